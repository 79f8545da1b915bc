hoist_layer(hoist_document)
