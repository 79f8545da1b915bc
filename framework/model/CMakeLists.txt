hoist_layer(Hoist::sdk)
