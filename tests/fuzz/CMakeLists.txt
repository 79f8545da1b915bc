# tests/slow/fuzz builds these with Clang and libFuzzer. Compiling them here keeps them in step with the code.
add_library(hoist_fuzz_targets OBJECT cel_fuzzer.cpp constraint_fuzzer.cpp decoder_fuzzer.cpp quantity_fuzzer.cpp)
target_link_libraries(hoist_fuzz_targets PRIVATE hoist_cel hoist_manifest)
target_compile_options(hoist_fuzz_targets PRIVATE -O0)
