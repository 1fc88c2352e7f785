add_executable(os_test_child child.cpp)
target_link_libraries(os_test_child PRIVATE hone_base)
hone_warnings(os_test_child)

add_executable(os_tests os_test.cpp)
target_link_libraries(os_tests PRIVATE test_support GTest::gtest_main)
add_dependencies(os_tests os_test_child)
hone_warnings(os_tests)
gtest_discover_tests(os_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
