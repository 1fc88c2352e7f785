hone_test_suite(hone_runtime ONE_PROCESS)
target_compile_definitions(runtime_tests PRIVATE CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_ENABLE_EXCEPTIONS)
