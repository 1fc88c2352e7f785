hone_test_suite(hone_tuner)
