hoist_layer(hoist_model hoist_document spdlog::spdlog Threads::Threads)
target_compile_options(hoist_engine PRIVATE $<$<CONFIG:Release>:-O3>)
