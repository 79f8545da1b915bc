# hoist_add_plugin(NAME SOURCE...) builds libNAME.so, which exports nothing but its entry point.
function(hoist_add_plugin name)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Hoist::sdk)
  # Lets GCC vectorise loops that compare floating-point numbers. It changes no result.
  target_compile_options(${name} PRIVATE -fno-trapping-math)
  target_compile_definitions(${name} PRIVATE HOIST_PLUGIN_VERSION="${PROJECT_VERSION}")
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON LINK_DEPENDS ${exports})
endfunction()

# hoist_add_plugin_test(NAME PLUGIN SOURCE...) builds a program on <hoist/test.hpp>, and makes it a test for ctest.
# In it, HOIST_TEST_LIBRARY is the path of the library of the target PLUGIN. Where there is a hoist program, the
# test runs the plugin in that program's engine.
function(hoist_add_plugin_test name plugin)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Hoist::sdk ${CMAKE_DL_LIBS})
  target_compile_definitions(${name} PRIVATE HOIST_TEST_LIBRARY="$<TARGET_FILE:${plugin}>")
  if(TARGET Hoist::hoist)
    target_compile_definitions(${name} PRIVATE HOIST_TEST_PROGRAM="$<TARGET_FILE:Hoist::hoist>")
  endif()
  target_compile_options(${name} PRIVATE -O0) # it runs for milliseconds, so optimising would only slow the build
  add_dependencies(${name} ${plugin})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
