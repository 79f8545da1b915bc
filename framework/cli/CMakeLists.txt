find_package(CLI11 REQUIRED)

hoist_layer(hoist_kube hoist_report spdlog::spdlog)

add_executable(hoist main.cpp)
target_link_libraries(hoist PRIVATE hoist_cli CLI11::CLI11)
target_compile_definitions(hoist PRIVATE HOIST_VERSION="${PROJECT_VERSION}")
# It only parses the command line, and CLI11 takes a long time to optimise.
target_compile_options(hoist PRIVATE -O0)
add_dependencies(hoist hoist_plugins)
