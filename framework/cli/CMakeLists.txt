find_package(CLI11 REQUIRED)

hoist_layer(hoist_inspect hoist_kube hoist_report spdlog::spdlog)

add_executable(hoist main.cpp)
target_link_libraries(hoist PRIVATE hoist_cli CLI11::CLI11)
target_compile_definitions(hoist PRIVATE HOIST_VERSION="${PROJECT_VERSION}")
# It only parses the command line, and CLI11 takes a long time to optimise. Not -O0: the linker would give every layer
# these files' copies of inline functions, such as std::string::push_back.
target_compile_options(hoist PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(hoist hoist_plugins)
