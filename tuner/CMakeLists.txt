find_package(OpenCL REQUIRED)

hone_layer(hone_search search USES hone_space)
hone_layer(hone_measure measure USES hone_runtime)
hone_layer(hone_pool pool USES hone_measure)
hone_layer(hone_tuning tuning USES hone_pool hone_search hone_tables)
hone_layer(hone_tuner_clblast clblast USES hone_tuning hone_preload)
hone_layer(hone_tuner commands USES hone_inputs hone_tuner_clblast)

target_compile_definitions(hone_measure PUBLIC CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_ENABLE_EXCEPTIONS
                           CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(hone_measure PUBLIC OpenCL::OpenCL)
target_link_libraries(hone_tuner PUBLIC Hone::database)

add_executable(hone main.cpp)
target_link_libraries(hone PRIVATE hone_tuner CLI11::CLI11)
hone_warnings(hone)
if(LINUX)
  add_dependencies(hone hone-preload hone-serve)
endif()
