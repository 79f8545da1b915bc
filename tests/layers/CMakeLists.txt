hoist_python_tests()
