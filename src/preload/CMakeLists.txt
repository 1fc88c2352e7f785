# What `hone record` and `hone run` put into an application. calls.hpp and recording.hpp say how
# the parts fit.
include(GNUInstallDirs)
hone_layer(hone_preload ${CMAKE_CURRENT_SOURCE_DIR} USES hone_runtime hone_clblast EXCLUDE "^(front|module|recorder)/")
if(NOT LINUX)
  return()
endif()

function(hone_preload_library target folder)
  hone_sources(sources ${folder})
  add_library(${target} MODULE ${sources})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-Bsymbolic,--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  hone_warnings(${target})
endfunction()

hone_preload_library(hone-serve module)
target_link_libraries(hone-serve PRIVATE hone_preload)
hone_preload_library(hone-record recorder)
target_link_libraries(hone-record PRIVATE hone_runtime)

# It must not bring a C++ library or an OpenCL loader into an application that has its own.
hone_preload_library(hone-preload front)
target_include_directories(hone-preload PRIVATE ${PROJECT_SOURCE_DIR}/src ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(hone-preload PRIVATE CL_TARGET_OPENCL_VERSION=120
                                                HONE_SERVER_FILE="libhone-serve.so"
                                                HONE_RECORDER_FILE="libhone-record.so")
add_dependencies(hone-preload hone-record)
target_compile_options(hone-preload PRIVATE -fno-exceptions -fno-rtti -fno-sanitize=all)
target_link_options(hone-preload PRIVATE -fno-sanitize=all)
target_link_libraries(hone-preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(hone-preload PROPERTIES UNITY_BUILD OFF)
# Its dlsym must end in a jump, in any kind of build.
set_source_files_properties(front/libraries.cpp PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")

file(RELATIVE_PATH folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/hone)
target_compile_definitions(hone_preload INTERFACE HONE_PRELOAD_FILE="libhone-preload.so"
                                                  HONE_PRELOAD_FOLDER="${folder}")
