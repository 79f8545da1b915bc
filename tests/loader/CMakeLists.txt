hoist_unit_tests(hoist_loader)

# Each fixture is a library in build/tests/fixtures/, which the end-to-end tests use too.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
file(GLOB fixtures CONFIGURE_DEPENDS fixtures/*.c fixtures/*.cpp)
foreach(fixture IN LISTS fixtures)
  cmake_path(GET fixture STEM name)
  hoist_add_plugin(fixture_${name} ${fixture})
  set_target_properties(fixture_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(loader_test fixture_${name})
endforeach()

# It stays loaded for good, as a C++ library may.
target_link_options(fixture_version_one PRIVATE LINKER:-z,nodelete)
target_compile_definitions(loader_test PRIVATE FIXTURE_DIR="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
