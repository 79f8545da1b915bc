# The Python tests here need Kubernetes, so `./dev test-live` runs them and ctest does not. They reload these two.
foreach(node a b)
  hoist_add_plugin(pinning_${node} plugins/pinning.cpp)
  target_compile_definitions(pinning_${node} PRIVATE NODE="${node}")
  target_compile_options(pinning_${node} PRIVATE -O0)
endforeach()
hoist_add_plugin(troubled plugins/troubled.cpp)
target_compile_options(troubled PRIVATE -O0)
