hoist_unit_tests(Hoist::sdk ${CMAKE_DL_LIBS})
target_compile_definitions(test_kit_test PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")

hoist_add_plugin(test_kit_probe probe.cpp)
target_compile_options(test_kit_probe PRIVATE -O0)
add_dependencies(test_kit_test test_kit_probe cheapest licences ports resource_fit taints)
