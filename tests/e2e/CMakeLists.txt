hoist_python_tests()

foreach(plugin IN ITEMS contrary evictor)
  hoist_add_plugin(${plugin} ${plugin}.cpp)
  target_compile_options(${plugin} PRIVATE -O0)
endforeach()
