hoist_python_tests()

# Not hoist_add_plugin, which would give it today's headers.
add_library(tour_v1 MODULE v1/tour.c)
target_include_directories(tour_v1 PRIVATE v1/include)
target_compile_options(tour_v1 PRIVATE -w)
set_target_properties(tour_v1 PROPERTIES C_VISIBILITY_PRESET hidden)
