find_package(Catch2 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Tests spend their time in the code under test, so optimising them would only slow the build.
add_library(hoist_test_main STATIC main.cpp)
target_link_libraries(hoist_test_main PUBLIC Catch2::Catch2)
target_include_directories(hoist_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(hoist_test_main PUBLIC -O0)
target_compile_definitions(hoist_test_main PUBLIC CATCH_CONFIG_FAST_COMPILE)

# hoist_unit_tests(LIBRARY...) makes the current folder's *_test.cpp files the program and test FOLDER_test.
# They are compiled several at a time, since most of the cost is in the headers that they share.
function(hoist_unit_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE hoist_test_main ${ARGN})
  set_target_properties(${folder}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
  add_test(NAME ${folder}_test COMMAND ${folder}_test)
  set_tests_properties(${folder}_test PROPERTIES LABELS unit TIMEOUT 600)
endfunction()

hoist_add_subdirectories()
