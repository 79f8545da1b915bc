find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)

hoist_layer(hoist_model)
target_link_libraries(hoist_document PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ${YAML_LIBRARY})
