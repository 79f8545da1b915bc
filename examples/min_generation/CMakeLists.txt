hoist_add_plugin(min_generation min_generation.cpp)
configure_file(profile.json profile.json COPYONLY)
