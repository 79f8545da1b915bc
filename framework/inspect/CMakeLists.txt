hoist_layer(hoist_engine hoist_loader hoist_manifest)
# Small files that share their headers.
set_target_properties(hoist_inspect PROPERTIES UNITY_BUILD ON)
