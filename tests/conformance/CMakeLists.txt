file(GLOB cases CONFIGURE_DEPENDS LIST_DIRECTORIES true cases/*)
add_test(NAME conformance
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/reference/conformance.py $<TARGET_FILE:hoist> ${cases})
set_tests_properties(conformance PROPERTIES LABELS e2e TIMEOUT 600)
