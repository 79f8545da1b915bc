find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# hoist_layer(LIBRARY...) makes the current folder the static library hoist_FOLDER, which uses the given ones.
function(hoist_layer)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(hoist_${folder} STATIC ${sources})
  hoist_compile_by_folder(hoist_${folder})
  target_include_directories(hoist_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/framework)
  target_link_libraries(hoist_${folder} PUBLIC ${ARGN})
endfunction()

hoist_add_subdirectories()
