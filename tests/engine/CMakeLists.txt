find_package(spdlog REQUIRED)
hoist_unit_tests(hoist_rig spdlog::spdlog)
add_test(NAME engine_test.threads COMMAND engine_test [threads])
set_tests_properties(engine_test.threads PROPERTIES LABELS threads TIMEOUT 600)
