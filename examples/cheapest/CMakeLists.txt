cmake_minimum_required(VERSION 3.25)
project(cheapest VERSION 1.0 LANGUAGES C)
find_package(Hoist REQUIRED)

hoist_add_plugin(cheapest cheapest.c)
configure_file(profile.json profile.json COPYONLY)
