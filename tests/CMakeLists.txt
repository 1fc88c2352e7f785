find_package(GTest REQUIRED)
include(GoogleTest)

hone_sources(sources support)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC hone_clblast GTest::gmock)
target_compile_definitions(test_support PRIVATE HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                HONE_BINARY_DIR="${PROJECT_BINARY_DIR}")
hone_warnings(test_support)
add_library(test_before_main OBJECT before_main.cpp)
target_link_libraries(test_before_main PRIVATE hone_base)
hone_warnings(test_before_main)
target_sources(test_support INTERFACE $<TARGET_OBJECTS:test_before_main>)
add_dependencies(test_support test_before_main)

find_package(BLAS QUIET)
find_path(CBLAS_HEADERS cblas.h)
if(BLAS_FOUND AND CBLAS_HEADERS)
  set(HONE_HAS_CBLAS ON)
endif()

# Has CTest report the calling folder's tests, or the named part of them, as skipped.
function(hone_skip_suite reason)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  string(JOIN . name ${folder} ${ARGN})
  message(STATUS "The tests ${name} will be skipped: ${reason}")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

# Makes <folder>_tests from the .cpp files of the calling folder, linked with the given libraries.
# ONE_PROCESS makes it one test for CTest, where each process would first load an OpenCL compiler.
# EXCLUDE gives a pattern of files to leave out.
function(hone_test_suite)
  cmake_parse_arguments(suite ONE_PROCESS EXCLUDE "" ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  hone_sources(sources . ${suite_EXCLUDE})
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support GTest::gtest_main
                                                ${suite_UNPARSED_ARGUMENTS})
  hone_warnings(${folder}_tests)
  if(NOT MSVC)
    # Optimising test code costs more build time than it saves in running.
    target_compile_options(${folder}_tests PRIVATE -O0)
  endif()
  if(suite_ONE_PROCESS)
    add_test(NAME ${folder} COMMAND ${folder}_tests)
    set_tests_properties(${folder} PROPERTIES TIMEOUT 600)
  else()
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
  endif()
endfunction()

set(HONE_TEST_SUITES * CACHE STRING "The folders of tests/ to build")
list(TRANSFORM HONE_TEST_SUITES APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
file(GLOB suites CONFIGURE_DEPENDS ${patterns})
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
