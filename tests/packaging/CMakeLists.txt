# Shell scripts that use the programs as a user would. Each gets the build folder.
if(NOT HONE_INSTALL OR NOT LINUX OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(environment CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS} -O0"
                CMAKE_GENERATOR=${CMAKE_GENERATOR})
foreach(name install example many_devices)
  add_test(NAME packaging.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
# Both write the build folder's list of installed files.
set_tests_properties(packaging.install packaging.example PROPERTIES RESOURCE_LOCK install_manifest)
