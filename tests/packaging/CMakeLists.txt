# Shell scripts that use the programs as a user would. Each gets the build folder.
find_program(JQ_PROGRAM jq)
if(NOT HONE_INSTALL OR NOT LINUX OR CMAKE_CROSSCOMPILING OR NOT JQ_PROGRAM)
  hone_skip_suite("they need a native build on Linux, HONE_INSTALL and jq")
  return()
endif()

add_executable(with_test_driver with_test_driver.cpp)
target_link_libraries(with_test_driver PRIVATE test_support)
hone_warnings(with_test_driver)

set(environment CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS} -O0"
                CMAKE_GENERATOR=${CMAKE_GENERATOR})
foreach(name install example bindings many_devices)
  add_test(NAME packaging.${name}
           COMMAND with_test_driver ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh
                   ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}"
                                                    SKIP_RETURN_CODE 77)
endforeach()
# They write the build folder's list of installed files.
set_tests_properties(packaging.install packaging.example packaging.bindings
                     PROPERTIES RESOURCE_LOCK install_manifest)
