#!/bin/bash
# Cross-builds Hone for Windows into build-windows/, from Debian's packages alone. Debian has no
# libarchive for Windows, so that hone-db opens no archives.
# usage: scripts/build-windows.sh [TARGET...]
# CMAKE_BUILD_TYPE=None in the environment gives a quicker, unoptimised build.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
source "$(dirname "$0")/dependencies.sh"
cd "$(dirname "$0")/.."
build=$PWD/build-windows
root=$build/dependencies
cross=(-G Ninja --toolchain "$PWD/cmake/mingw-w64.cmake" -DCMAKE_FIND_ROOT_PATH="$root"
  -DCMAKE_PREFIX_PATH=/)

scripts/install-packages.sh build windows
make_header_libraries "$root"
make_googletest "$root" "${cross[@]}"
# Every driver brings OpenCL.dll, so linking needs only the names of its functions.
{ echo EXPORTS && opencl_functions; } >"$root/OpenCL.def"
x86_64-w64-mingw32-dlltool -d "$root/OpenCL.def" -D OpenCL.dll -l "$root/lib/libOpenCL.a"

cmake -S . -B "$build" "${cross[@]}" -DCMAKE_UNITY_BUILD=ON -DHONE_WERROR=ON \
  -DHONE_BUILD_TESTS=ON -DHONE_TEST_SUITES="os;core;database;generator"
(($# > 0)) || set -- hone hone-db
cmake --build "$build" --target "$@" -- -k 0
