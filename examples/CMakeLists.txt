# Each example is a project of its own, which builds against an installed hoist. Here the SDK's target and functions
# exist already, so its find_package(Hoist) is given nothing to do.
file(TOUCH ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/HoistConfig.cmake)

hoist_add_subdirectories()
