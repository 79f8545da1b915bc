cmake_minimum_required(VERSION 3.25)
project(licences VERSION 1.0 LANGUAGES CXX)
find_package(Hoist REQUIRED)

hoist_add_plugin(licences licences.cpp)
configure_file(profile.json profile.json COPYONLY)
