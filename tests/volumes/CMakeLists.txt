hoist_unit_tests(hoist_rig)
