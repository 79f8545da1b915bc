cmake_minimum_required(VERSION 3.25)
project(gpu_sharing VERSION 1.0 LANGUAGES CXX)
find_package(Hoist REQUIRED)

hoist_add_plugin(gpu_sharing gpu_sharing.cpp)
configure_file(profile.json profile.json COPYONLY)
