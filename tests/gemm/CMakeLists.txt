find_package(BLAS REQUIRED)
hone_test_suite(ONE_PROCESS hone_runtime BLAS::BLAS)
