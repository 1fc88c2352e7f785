if(NOT TARGET faulty_driver)
  hone_skip_suite("they need the faulty driver")
  return()
endif()
add_executable(self_tuning_application application.cpp)
# Without CL_HPP_ENABLE_EXCEPTIONS, unlike the tuner.
target_compile_definitions(self_tuning_application PRIVATE CL_HPP_TARGET_OPENCL_VERSION=120
                                                           CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(self_tuning_application PRIVATE Hone::runtime)
hone_warnings(self_tuning_application)

hone_test_suite(faulty_driver EXCLUDE application.cpp)
add_dependencies(self_tuning_tests self_tuning_application hone-db)
