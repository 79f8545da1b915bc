find_package(nlohmann_json REQUIRED)

file(GLOB headroom_parts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/headroom/*.cpp)
list(FILTER headroom_parts EXCLUDE REGEX "/headroom.cpp$")
hoist_add_plugin(per_node per_node.cpp ${headroom_parts})
set_target_properties(per_node PROPERTIES EXCLUDE_FROM_ALL ON)
target_include_directories(per_node PRIVATE ${PROJECT_SOURCE_DIR}/plugins/headroom)
target_link_libraries(per_node PRIVATE PkgConfig::headroom_libraries)
target_compile_options(per_node PRIVATE -O3) # as the bundled plugins

add_executable(bare_parse EXCLUDE_FROM_ALL bare_parse.cpp)
target_link_libraries(bare_parse PRIVATE nlohmann_json::nlohmann_json)

hoist_add_plugin(beginner beginner.cpp)
set_target_properties(beginner PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_options(beginner PRIVATE -O3) # CMake's own flag for a release, which a stranger's project has
