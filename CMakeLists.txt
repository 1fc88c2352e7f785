cmake_minimum_required(VERSION 3.25)
project(Hone VERSION 0.1.0 DESCRIPTION "OpenCL auto-tuner that generates database sources"
        LANGUAGES CXX)

option(HONE_BUILD_PROGRAMS "Build hone and hone-db, not only the lookup library"
       ${PROJECT_IS_TOP_LEVEL})
option(HONE_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(HONE_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(HONE_INSTALL_CLBLAST_TUNERS "Also install hone under the names of CLBlast's tuners" OFF)
option(HONE_BUILD_FUZZERS "Build the fuzz targets, which need clang" OFF)
option(HONE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/HoneGenerateDatabase.cmake)
include(cmake/Targets.cmake)
add_subdirectory(src/database)

if(HONE_BUILD_PROGRAMS)
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json 3.11 REQUIRED)
  find_package(OpenCL REQUIRED)
  find_package(Threads REQUIRED)
  add_subdirectory(src)
  add_subdirectory(generator)
  add_subdirectory(tuner)
endif()

if(HONE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(HONE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(HONE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
