hone_test_suite(hone_generator)
target_compile_definitions(generator_tests PRIVATE HONE_CXX="${CMAKE_CXX_COMPILER}")
add_dependencies(generator_tests hone-db)
# The files are many and small, and each would pay for GoogleTest's headers.
set_target_properties(generator_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
