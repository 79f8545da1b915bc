hoist_unit_tests(hoist_cel)
hoist_python_tests()
