# Stands alone: a plugin project may add this folder and nothing else.
cmake_minimum_required(VERSION 3.25)
project(HoistSdk LANGUAGES NONE)

add_library(hoist_sdk INTERFACE)
add_library(Hoist::sdk ALIAS hoist_sdk)
set_target_properties(hoist_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(hoist_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:include>)
target_compile_features(hoist_sdk INTERFACE c_std_11 cxx_std_20)
# A fused multiply-add rounds once where kube-scheduler rounds twice, which changes scores.
target_compile_options(hoist_sdk INTERFACE -ffp-contract=off)

include(cmake/HoistAddPlugin.cmake)
