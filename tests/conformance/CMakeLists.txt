file(GLOB cases CONFIGURE_DEPENDS LIST_DIRECTORIES true cases/*)
# The volume cases run whenever the default profile has the volume rules.
set(default_profile ${PROJECT_SOURCE_DIR}/configs/profiles/default.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${default_profile})
file(STRINGS ${default_profile} has_volume_rules REGEX VolumeZone)
if(NOT has_volume_rules)
  list(FILTER cases EXCLUDE REGEX "/volumes-[0-9]+$")
endif()

add_test(NAME conformance
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/reference/conformance.py $<TARGET_FILE:hoist> ${cases})
set_tests_properties(conformance PROPERTIES LABELS e2e TIMEOUT 600)
