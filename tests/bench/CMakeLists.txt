find_package(nlohmann_json REQUIRED)

add_executable(bare_parse EXCLUDE_FROM_ALL bare_parse.cpp)
target_link_libraries(bare_parse PRIVATE nlohmann_json::nlohmann_json)
