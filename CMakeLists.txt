cmake_minimum_required(VERSION 3.25)
project(Hoist VERSION 0.2.0 LANGUAGES NONE)

# A project that fetches this one wants to build plugins, and needs none of the host's libraries for that.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(sdk)
  return()
endif()

enable_language(C CXX)
option(HOIST_WERROR "Treat warnings as errors" OFF)
option(HOIST_TESTS "Build the tests and benchmarks" ON)
set(HOIST_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Only the engine and the plugins gain from -O3, and they ask for it.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${HOIST_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC 12 reports it for plain std::string concatenation
endif()
if(HOIST_SANITIZE)
  add_compile_options(-fsanitize=${HOIST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HOIST_SANITIZE})
endif()

# The build tree has the layout of an installation, so the host finds its plugins and profiles in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(HOIST_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/hoist)
set(HOIST_PROFILE_DIR ${PROJECT_BINARY_DIR}/share/hoist/profiles)

# Adds each folder below the current one that has a CMakeLists.txt.
function(hoist_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Compiles the target's sources of each folder as one file. Most of a compiler's time goes into the headers and templates
# that they share, so this halves the first build. Two sources of a folder must not use the same file-local name.
function(hoist_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(count EQUAL 1)
    return()
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

add_subdirectory(sdk)
add_subdirectory(framework)
add_subdirectory(plugins)
add_subdirectory(configs)
add_subdirectory(examples)
if(HOIST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
