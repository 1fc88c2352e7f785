# The C interface, libhone, and the Python module on top of it.
add_library(hone_c SHARED hone.cpp)
target_link_libraries(hone_c PRIVATE Hone::runtime)
target_compile_definitions(hone_c PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(hone_c PROPERTIES PREFIX lib OUTPUT_NAME hone SOVERSION 0
                      DEFINE_SYMBOL HONE_EXPORTS LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
hone_warnings(hone_c)
set(opencl_flag -lOpenCL)
if(APPLE)
  set(opencl_flag "-framework OpenCL")
  target_link_options(hone_c PRIVATE LINKER:-exported_symbol,_hone_*)
elseif(NOT WIN32)
  target_link_options(hone_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

if(NOT HONE_INSTALL)
  return()
endif()
include(GNUInstallDirs)
set(HONE_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING "Where the Python module goes")
install(TARGETS hone_c)
install(FILES hone.h TYPE INCLUDE)

# Both find the library by a relative path, so an installation can be moved.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(hone.pc.in hone.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

cmake_path(ABSOLUTE_PATH HONE_INSTALL_PYTHONDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE python)
if(WIN32)
  file(RELATIVE_PATH library ${python}/hone ${CMAKE_INSTALL_FULL_BINDIR}/libhone.dll)
else()
  file(RELATIVE_PATH library ${python}/hone
       ${CMAKE_INSTALL_FULL_LIBDIR}/$<TARGET_SONAME_FILE_NAME:hone_c>)
endif()
file(GENERATE OUTPUT library_path.txt CONTENT "${library}")
install(FILES python/hone/__init__.py python/hone/py.typed
              ${CMAKE_CURRENT_BINARY_DIR}/library_path.txt DESTINATION ${HONE_INSTALL_PYTHONDIR}/hone)
