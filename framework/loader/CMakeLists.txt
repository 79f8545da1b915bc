find_package(Boost REQUIRED)
hoist_layer(hoist_document)
target_link_libraries(hoist_loader PRIVATE Boost::headers spdlog::spdlog ${CMAKE_DL_LIBS})
target_compile_definitions(hoist_loader PRIVATE BOOST_DLL_USE_STD_FS)
