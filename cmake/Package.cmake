# `cpack` in the build folder makes a Debian package on Linux, and a zip file elsewhere.
if(LINUX)
  set(CPACK_GENERATOR DEB)
else()
  set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_PACKAGE_NAME hone)
set(CPACK_PACKAGE_VENDOR "The Hone contributors")
set(CPACK_PACKAGE_CONTACT "The Hone contributors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "hone searches an OpenCL kernel's parameters on the attached device, and
hone-db folds the results into C++ headers. The run-time library launches
and tunes kernels from C++, C and Python, and hone run serves the matrix
products of an application that calls CLBlast.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclblast1, cmake, jq, libfmt-dev, ocl-icd-opencl-dev, python3-pyopencl")
if(HONE_INSTALL_CLBLAST_TUNERS)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS clblast-utils)
endif()
include(CPack)
