hone_layer(hone_search search USES hone_space)
hone_layer(hone_measure measure USES hone_runtime)
hone_layer(hone_pool pool USES hone_measure)
hone_layer(hone_tuning tuning USES hone_pool hone_search hone_tables)
hone_layer(hone_in_process in_process USES hone_tuning)
target_link_libraries(hone_runtime_api INTERFACE $<LINK_ONLY:hone_in_process>)

# An application may compile the C++ bindings with other settings, so ours get another namespace.
target_compile_definitions(hone_measure PUBLIC CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_ENABLE_EXCEPTIONS cl=hone_cl)
if(NOT HONE_BUILD_PROGRAMS)
  return()
endif()

hone_layer(hone_tuner_clblast clblast USES hone_tuning hone_preload)
hone_layer(hone_tuner commands USES hone_inputs hone_tuner_clblast)
target_link_libraries(hone_tuner PUBLIC Hone::database)

hone_program(hone hone_tuner)
if(LINUX)
  add_dependencies(hone hone-preload hone-serve)
endif()
