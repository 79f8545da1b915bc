cmake_minimum_required(VERSION 3.25)
project(min_generation VERSION 1.0 LANGUAGES CXX)
find_package(Hoist REQUIRED)

hoist_add_plugin(min_generation min_generation.cpp)
configure_file(profile.json profile.json COPYONLY)
