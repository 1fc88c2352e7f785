hone_test_suite()
