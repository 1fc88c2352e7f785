# Whole runs of the unchanged programs, on PoCL and on the faulty driver in front of it.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  hone_skip_suite("they need Linux")
  return()
endif()
hone_test_suite(faulty_driver)
add_dependencies(runs_tests hone hone-db)
