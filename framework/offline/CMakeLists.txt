hoist_layer($<TARGET_NAME_IF_EXISTS:hoist_engine> $<TARGET_NAME_IF_EXISTS:hoist_manifest> hoist_loader)
