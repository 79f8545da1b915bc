cmake_minimum_required(VERSION 3.25)
project(approval VERSION 1.0 LANGUAGES CXX)
find_package(Hoist REQUIRED)

hoist_add_plugin(approval approval.cpp)
configure_file(profile.json profile.json COPYONLY)
