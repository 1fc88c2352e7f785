# The layers that both programs share, lowest first. docs/developing.md says what each is for.

if(WIN32)
  hone_layer(hone_base base USES hone_lookup EXCLUDE os/posix)
else()
  hone_layer(hone_base base USES hone_lookup EXCLUDE os/windows)
endif()
hone_layer(hone_family family USES hone_base)
hone_layer(hone_space space USES hone_family)
hone_layer(hone_results results USES hone_space)
hone_layer(hone_tables tables USES hone_results)
hone_layer(hone_runtime runtime USES hone_tables)
hone_layer(hone_clblast clblast USES hone_tables)
if(HONE_BUILD_PROGRAMS)
  add_subdirectory(preload)
endif()

target_include_directories(hone_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_definitions(hone_base PUBLIC HONE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hone_base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS}
                                       $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Since version 12.2, fmt/core.h declares fmt::format only on request.
target_compile_definitions(hone_base PUBLIC FMT_DEPRECATED_HEAVY_CORE)
if(APPLE)
  # The system's OpenCL framework lacks Khronos's headers, and Homebrew has them in two places.
  find_path(HONE_OPENCL_HEADERS CL/cl_half.h REQUIRED)
  find_path(HONE_OPENCL_BINDINGS CL/opencl.hpp REQUIRED)
  target_include_directories(hone_base SYSTEM PUBLIC $<BUILD_INTERFACE:${HONE_OPENCL_HEADERS}>
                                                     $<BUILD_INTERFACE:${HONE_OPENCL_BINDINGS}>)
elseif(ANDROID)
  # Termux has posix_spawn in a library of its own.
  target_link_libraries(hone_base PUBLIC android-spawn)
elseif(WIN32)
  # Every program that links the library gets the manifest that makes its narrow strings UTF-8.
  set(manifest ${PROJECT_SOURCE_DIR}/cmake/windows.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  target_sources(hone_base INTERFACE $<BUILD_INTERFACE:$<${is_program}:${manifest}>>)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  set_source_files_properties(base/os/windows_utf8.cpp
                              PROPERTIES COMPILE_DEFINITIONS HONE_WRAPS_MBRTOWC)
  target_link_options(hone_base INTERFACE LINKER:--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
endif()

target_link_libraries(hone_runtime PUBLIC hone_database OpenCL::OpenCL)
target_compile_definitions(hone_runtime PUBLIC CL_TARGET_OPENCL_VERSION=120)
# What an application links: the library, without the settings of the layers beneath it.
add_library(hone_runtime_api INTERFACE)
add_library(Hone::runtime ALIAS hone_runtime_api)
target_link_libraries(hone_runtime_api INTERFACE $<LINK_ONLY:hone_runtime> hone_database
                                                 OpenCL::OpenCL)

hone_embed(hone_family kernels embedded_files)

if(HONE_BUILD_PROGRAMS)
  add_subdirectory(inputs)
endif()
