add_test(NAME rollouts COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/reference/check_rollouts.py
                               $<TARGET_FILE:hoist> ${CMAKE_CURRENT_SOURCE_DIR}/cases)
set_tests_properties(rollouts PROPERTIES LABELS e2e TIMEOUT 600)
