add_custom_target(hoist_plugins)

find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

# Each folder is one library.
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    hoist_add_plugin(${folder} ${sources})
    target_compile_options(${folder} PRIVATE $<$<CONFIG:Release>:-O3>)
    hoist_compile_by_folder(${folder})
    set_target_properties(${folder} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HOIST_PLUGIN_DIR})
    add_dependencies(hoist_plugins ${folder})
    install(TARGETS ${folder} DESTINATION lib/hoist)
  endif()
endforeach()

# For the patterns by which Volcano's HyperNodes name their nodes.
target_link_libraries(gang PRIVATE PkgConfig::re2)

# For HTTP, and for certificates in base64.
pkg_check_modules(extender_libraries REQUIRED IMPORTED_TARGET libcurl libcrypto)
target_link_libraries(extenders PRIVATE PkgConfig::extender_libraries)
# It waits for the network, so it gains nothing from -O3.
target_compile_options(extenders PRIVATE $<$<CONFIG:Release>:-O1>)

# For YuniKorn's user filters, and its queues.yaml.gz in base64. A benchmark builds Headroom's sources too.
pkg_check_modules(headroom_libraries REQUIRED IMPORTED_TARGET GLOBAL re2 zlib libcrypto)
target_link_libraries(headroom PRIVATE PkgConfig::headroom_libraries)

# The evaluator of device selectors, which its tests and its fuzzer link too. A result is kept for each device, so the
# evaluator is not worth optimising further.
file(GLOB cel_sources CONFIGURE_DEPENDS devices/cel/*.cpp)
add_library(hoist_cel STATIC ${cel_sources})
target_link_libraries(hoist_cel PUBLIC Hoist::sdk PRIVATE PkgConfig::re2)
target_include_directories(hoist_cel INTERFACE devices)
target_compile_options(hoist_cel PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(hoist_cel PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
hoist_compile_by_folder(hoist_cel)
target_link_libraries(devices PRIVATE hoist_cel)
target_compile_options(devices PRIVATE $<$<CONFIG:Release>:-O2>)

# Every vector width must give the same scores, so no multiplication may be fused with an addition.
target_compile_options(packing PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
