hone_test_suite(hone_generator)
add_dependencies(submission_tests hone hone-db)
