# Toolchain file for 64-bit Windows programs with Debian's g++-mingw-w64-x86-64-posix. Name the
# folder of the dependencies in CMAKE_FIND_ROOT_PATH, as scripts/make-archive.sh does.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# Unoptimised objects can have more sections than the usual format holds.
# In a unity build, GCC takes every source for a header and warns of its private types.
set(CMAKE_CXX_FLAGS_INIT "-Wa,-mbig-obj -Wno-subobject-linkage -DLIBARCHIVE_STATIC")
# The programs then need no DLL but Windows' own and OpenCL.dll.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
