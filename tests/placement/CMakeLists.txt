hoist_unit_tests(hoist_rig)
add_test(NAME placement_test.threads COMMAND placement_test [threads])
set_tests_properties(placement_test.threads PROPERTIES LABELS threads TIMEOUT 600)
