cmake_minimum_required(VERSION 3.25)
project(load_aware VERSION 1.0 LANGUAGES CXX)
find_package(Hoist REQUIRED)

hoist_add_plugin(load_aware load_aware.cpp)
configure_file(profile.json profile.json COPYONLY)
configure_file(from-source.json from-source.json COPYONLY)
configure_file(load.json load.json COPYONLY)
