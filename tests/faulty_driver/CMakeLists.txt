if(NOT LINUX)
  hone_skip_suite("the faulty driver needs Linux")
  return()
endif()
find_package(OpenCL REQUIRED)

add_library(faulty_layer MODULE layer/layer.cpp layer/faults.cpp layer/pose.cpp layer/times.cpp)
target_include_directories(faulty_layer PRIVATE ${PROJECT_SOURCE_DIR} ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(faulty_layer PRIVATE CL_TARGET_OPENCL_VERSION=120
                                                CL_USE_DEPRECATED_OPENCL_1_1_APIS)
target_link_libraries(faulty_layer PRIVATE ${CMAKE_DL_LIBS})
# Its own entry points, and not the loader's of the same names.
target_link_options(faulty_layer PRIVATE LINKER:-Bsymbolic)
hone_warnings(faulty_layer)

add_library(faulty_driver STATIC faulty_driver.cpp)
target_link_libraries(faulty_driver PUBLIC test_support OpenCL::OpenCL)
target_compile_definitions(faulty_driver PUBLIC CL_TARGET_OPENCL_VERSION=120
                                  HONE_FAULTY_LAYER="$<TARGET_FILE:faulty_layer>")
add_dependencies(faulty_driver faulty_layer)
hone_warnings(faulty_driver)

add_executable(faulty_driver_probe probe.cpp)
target_link_libraries(faulty_driver_probe PRIVATE hone_base OpenCL::OpenCL)
target_compile_definitions(faulty_driver_probe PRIVATE CL_TARGET_OPENCL_VERSION=120)
hone_warnings(faulty_driver_probe)

add_executable(faulty_driver_tests faulty_driver_test.cpp)
target_link_libraries(faulty_driver_tests PRIVATE faulty_driver GTest::gtest_main)
target_compile_options(faulty_driver_tests PRIVATE -O0)
add_dependencies(faulty_driver_tests faulty_driver_probe)
hone_warnings(faulty_driver_tests)
gtest_discover_tests(faulty_driver_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
