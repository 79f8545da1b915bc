cmake_minimum_required(VERSION 3.25)
project(elastic_quota VERSION 1.0 LANGUAGES CXX)
find_package(Hoist REQUIRED)

hoist_add_plugin(elastic_quota elastic_quota.cpp)
configure_file(profile.json profile.json COPYONLY)
