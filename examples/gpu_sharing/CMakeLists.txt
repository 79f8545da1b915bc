cmake_minimum_required(VERSION 3.25)
project(GpuSharing LANGUAGES CXX)

if(NOT TARGET Hoist::sdk)
  find_package(Hoist REQUIRED)
endif()

hoist_add_plugin(gpu_sharing gpu_sharing.cpp)
configure_file(profile.json profile.json COPYONLY)
