hoist_unit_tests(Hoist::sdk)
target_compile_definitions(test_kit_test PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                 HOIST_TEST_PROGRAM="$<TARGET_FILE:hoist>")

# The same tests hold for a project that has no hoist program.
add_executable(standalone_kit_test test_kit_test.cpp)
target_link_libraries(standalone_kit_test PRIVATE hoist_test_main Hoist::sdk ${CMAKE_DL_LIBS})
target_compile_definitions(standalone_kit_test PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
add_test(NAME standalone_kit_test COMMAND standalone_kit_test)
set_tests_properties(standalone_kit_test PROPERTIES LABELS unit TIMEOUT 600)

hoist_add_plugin(test_kit_probe probe.cpp)
target_compile_options(test_kit_probe PRIVATE -O0)
add_dependencies(standalone_kit_test test_kit_probe cheapest licences hoist_plugins)
add_dependencies(test_kit_test test_kit_probe cheapest licences approval elastic_quota load_aware hoist)
