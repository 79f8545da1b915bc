hoist_python_tests()

# The live tests use these too. The second build is the version that a reload brings.
foreach(name IN ITEMS unsound unsound_next)
  hoist_add_plugin(${name} unsound.cpp)
  target_compile_options(${name} PRIVATE -O0 -g1)
endforeach()
target_compile_definitions(unsound_next PRIVATE NEXT_VERSION)
hoist_add_plugin(sdk_samples samples.cpp)
target_compile_options(sdk_samples PRIVATE -O0)
