find_package(nlohmann_json 3.11 REQUIRED)

hoist_layer(hoist_offline Threads::Threads)
target_link_libraries(hoist_report PRIVATE nlohmann_json::nlohmann_json)

# The page's style and scripts go into its HTML, and that into the program.
set(scripts page/elements.js page/tables.js page/details.js page/heat_map.js page/curves.js page/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html page/page.css ${scripts})
file(READ page/page.css PAGE_STYLE)
foreach(script IN LISTS scripts)
  file(READ ${script} text)
  string(APPEND PAGE_SCRIPT "${text}")
endforeach()
file(READ page/page.html html)
string(CONFIGURE "${html}" PAGE_HTML @ONLY)
configure_file(page/page_template.cpp.in page_template.cpp @ONLY)
target_sources(hoist_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
