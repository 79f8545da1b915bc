find_package(nlohmann_json 3.11 REQUIRED)

hoist_layer(hoist_offline Threads::Threads)
target_link_libraries(hoist_report PRIVATE nlohmann_json::nlohmann_json)
