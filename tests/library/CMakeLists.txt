if(TARGET faulty_driver)
  hone_test_suite(hone_tuner faulty_driver)
endif()
