find_package(CURL 7.84 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
# Debian describes cpp-httplib only to pkg-config, and its own installation only to CMake.
find_package(httplib QUIET)
if(NOT httplib_FOUND)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

hoist_layer(hoist_engine hoist_inspect hoist_loader hoist_manifest)
target_link_libraries(hoist_kube PRIVATE CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json spdlog::spdlog
                                         httplib::httplib PkgConfig::prometheus Threads::Threads)
target_compile_definitions(hoist_kube PRIVATE HOIST_VERSION="${PROJECT_VERSION}")
