find_package(Catch2 REQUIRED)
# The system's interpreter, where there is one, since only it sees the system's Python packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
# So that a test program finds the bundled plugins and profiles as the host does.
foreach(folder IN ITEMS lib share)
  file(CREATE_LINK ../${folder} ${PROJECT_BINARY_DIR}/tests/${folder} SYMBOLIC)
endforeach()

# Tests spend their time in the code under test, so optimising them would only slow the build.
add_library(hoist_test_main STATIC main.cpp)
target_link_libraries(hoist_test_main PUBLIC Catch2::Catch2)
target_include_directories(hoist_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(hoist_test_main PUBLIC -O0)
target_compile_definitions(hoist_test_main PUBLIC CATCH_CONFIG_FAST_COMPILE)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_compile_definitions(hoist_test_main PUBLIC HOIST_CATCH2_V3)
  target_link_libraries(hoist_test_main PUBLIC Catch2::Catch2WithMain)
endif()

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

# hoist_python_tests() makes each test_NAME.py of the current folder the test FOLDER.NAME. See e2e/harness.py.
function(hoist_python_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
  set(python_path ${PROJECT_SOURCE_DIR}/tests/e2e:${PROJECT_SOURCE_DIR}/tests/reference)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^test_(.*)\\.py$" "${folder}.\\1" name ${script})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${script}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 600
                         ENVIRONMENT "HOIST=${PROJECT_BINARY_DIR}/bin/hoist;PYTHONPATH=${python_path}")
  endforeach()
endfunction()

hoist_add_subdirectories()
