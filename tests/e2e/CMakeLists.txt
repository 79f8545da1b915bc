hoist_python_tests()

hoist_add_plugin(evictor evictor.cpp)
target_compile_options(evictor PRIVATE -O0)
