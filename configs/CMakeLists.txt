file(GLOB profiles CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/profiles profiles/*.json)
foreach(profile IN LISTS profiles)
  configure_file(profiles/${profile} ${HOIST_PROFILE_DIR}/${profile} COPYONLY)
endforeach()
