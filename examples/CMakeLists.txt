hoist_add_subdirectories()
