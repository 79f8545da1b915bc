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
    set_target_properties(${folder} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HOIST_PLUGIN_DIR})
    add_dependencies(hoist_plugins ${folder})
    install(TARGETS ${folder} DESTINATION lib/hoist)
  endif()
endforeach()

# For the patterns by which Volcano's HyperNodes name their nodes.
target_link_libraries(gang PRIVATE PkgConfig::re2)

# For YuniKorn's user filters, and its queues.yaml.gz in base64. A benchmark builds Headroom's sources too.
pkg_check_modules(headroom_libraries REQUIRED IMPORTED_TARGET GLOBAL re2 zlib libcrypto)
target_link_libraries(headroom PRIVATE PkgConfig::headroom_libraries)

# Every vector width must give the same scores, so no multiplication may be fused with an addition.
target_compile_options(packing PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
