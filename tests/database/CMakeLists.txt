hone_test_suite(Hone::database)
