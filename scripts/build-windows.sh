#!/bin/bash
# Cross-builds Hone for Windows into build-windows/, from Debian's packages alone.
# usage: scripts/build-windows.sh [TARGET...]
# Needs g++-mingw-w64-x86-64-posix and googletest, besides what the Linux build needs.
# CMAKE_BUILD_TYPE=None in the environment gives a quicker, unoptimised build.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build-windows
root=$build/dependencies
cross=(-G Ninja --toolchain "$PWD/cmake/mingw-w64.cmake" -DCMAKE_FIND_ROOT_PATH="$root"
  -DCMAKE_PREFIX_PATH=/)

# usage: header_only PACKAGE FOLDER VERSION [DEFINITION]
header_only() {
  ln -sfn "/usr/include/$2" "$root/include/$2"
  mkdir -p "$root/share/$1"
  cat >"$root/share/$1/$1Config.cmake" <<END
add_library($1::$1 INTERFACE IMPORTED)
target_include_directories($1::$1 INTERFACE "$root/include")
target_compile_definitions($1::$1 INTERFACE ${4:-})
END
  printf 'set(PACKAGE_VERSION %s)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n' "$3" \
    >"$root/share/$1/$1ConfigVersion.cmake"
}

version_of() {
  dpkg-query --show --showformat '${source:Upstream-Version}' "$1"
}

# Every driver brings OpenCL.dll, so linking needs only the names of its functions.
opencl_import_library() {
  ln -sfn /usr/include/CL "$root/include/CL"
  { echo EXPORTS && grep -oE '^cl[A-Z]\w+' /usr/include/CL/cl.h | sort -u; } >"$root/OpenCL.def"
  x86_64-w64-mingw32-dlltool -d "$root/OpenCL.def" -D OpenCL.dll -l "$root/lib/libOpenCL.a"
}

if [[ ! -f $root/lib/libgtest.a ]]; then
  mkdir -p "$root/include" "$root/lib"
  header_only CLI11 CLI "$(version_of libcli11-dev)"
  header_only fmt fmt "$(version_of libfmt-dev)" FMT_HEADER_ONLY
  header_only nlohmann_json nlohmann "$(version_of nlohmann-json3-dev)"
  opencl_import_library
  cmake -S /usr/src/googletest -B "$build/googletest" "${cross[@]}" -DCMAKE_INSTALL_PREFIX="$root"
  cmake --build "$build/googletest" --target install
fi

cmake -S . -B "$build" "${cross[@]}" -DCMAKE_UNITY_BUILD=ON -DHONE_WERROR=ON \
  -DHONE_BUILD_TESTS=ON -DHONE_TEST_SUITES="os;core;database;generator"
(($# > 0)) || set -- hone hone-db
cmake --build "$build" --target "$@" -- -k 0
