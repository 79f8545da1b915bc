# find_package(Hoist) gives the headers as Hoist::sdk, the program as Hoist::hoist, and the functions below.
include(${CMAKE_CURRENT_LIST_DIR}/HoistTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HoistAddPlugin.cmake)
