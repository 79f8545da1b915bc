hoist_python_tests()

# One library for each fault, in build/tests/faulty/. They are C, which compiles in no time.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty)
add_custom_target(faulty_plugins)
file(GLOB sources CONFIGURE_DEPENDS faulty/*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  hoist_add_plugin(faulty_${name} ${source})
  set_target_properties(faulty_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(faulty_plugins faulty_${name})
endforeach()

# As if it had been built without the SDK's flags.
set_target_properties(faulty_leaky PROPERTIES LINK_OPTIONS "" C_VISIBILITY_PRESET default)
