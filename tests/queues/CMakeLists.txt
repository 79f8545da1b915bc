hoist_unit_tests(hoist_rig)
add_test(NAME queues_test.threads COMMAND queues_test [threads])
set_tests_properties(queues_test.threads PROPERTIES LABELS threads TIMEOUT 600)
