hoist_python_tests()
hoist_unit_tests(hoist_rig)
add_test(NAME jobs_test.threads COMMAND jobs_test [threads])
set_tests_properties(jobs_test.threads PROPERTIES LABELS threads TIMEOUT 600)
