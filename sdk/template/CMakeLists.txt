cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Release, RelWithDebInfo or Debug")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
project(plugin_name VERSION 0.1.0 LANGUAGES CXX)

# The hint is the hoist that made this project. One on CMAKE_PREFIX_PATH comes before it, and one on PATH after.
find_package(Hoist REQUIRED HINTS [=[hoist_prefix]=])

hoist_add_plugin(plugin plugin.cpp)
set_target_properties(plugin PROPERTIES OUTPUT_NAME plugin_name)
configure_file(profile.json profile.json COPYONLY)

enable_testing()
hoist_add_plugin_test(plugin_test plugin plugin_test.cpp)
add_test(NAME plugin_check
         COMMAND Hoist::hoist plugin check $<TARGET_FILE:plugin> --profile profile.json
                 -f ${PROJECT_SOURCE_DIR}/cluster.yaml)
