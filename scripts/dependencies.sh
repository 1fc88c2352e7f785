# shellcheck shell=bash
# Debian's libraries are built for its own compiler and processor, and need many others. These
# functions make what another toolchain or a download needs, in the folder that each gets first.

# usage: header_only FOLDER PACKAGE HEADERS VERSION [DEFINITION]
header_only() {
  ln -sfn "$3" "$1/include/${3##*/}"
  mkdir -p "$1/share/$2"
  cat >"$1/share/$2/$2Config.cmake" <<END
add_library($2::$2 INTERFACE IMPORTED)
target_include_directories($2::$2 INTERFACE "$1/include")
target_compile_definitions($2::$2 INTERFACE ${5:-})
END
  printf 'set(PACKAGE_VERSION %s)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n' "$4" \
    >"$1/share/$2/$2ConfigVersion.cmake"
}

version_of() {
  dpkg-query --show --showformat '${source:Upstream-Version}' "$1"
}

make_header_libraries() {
  mkdir -p "$1/include" "$1/lib"
  header_only "$1" CLI11 /usr/include/CLI "$(version_of libcli11-dev)"
  header_only "$1" fmt /usr/include/fmt "$(version_of libfmt-dev)" FMT_HEADER_ONLY
  header_only "$1" nlohmann_json /usr/include/nlohmann "$(version_of nlohmann-json3-dev)"
  ln -sfn /usr/include/CL "$1/include/CL"
}

# usage: make_googletest FOLDER CMAKE_FLAG...
make_googletest() {
  [[ ! -f $1/lib/libgtest.a ]] || return 0
  cmake -S /usr/src/googletest -B "$1/googletest" "${@:2}" -DCMAKE_INSTALL_PREFIX="$1" >/dev/null
  cmake --build "$1/googletest" --target install >/dev/null
}

opencl_functions() {
  grep -oE '^cl[A-Z]\w+' /usr/include/CL/cl.h | sort -u
}

# Prints the C source of a loader that finds no platform.
empty_loader() {
  opencl_functions | sed 's/.*/int &(void) { return -1001; }/'
}

# Unpacks Debian's packages for any processor into FOLDER/debian, and the source of libarchive into
# FOLDER/libarchive. apt keeps its lists in the folder too, so the system stays as it is.
# usage: fetch_packages FOLDER ARCHITECTURE PACKAGE...
fetch_packages() (
  [[ ! -d $1/libarchive ]] || return 0
  rm -rf "$1/apt" && mkdir -p "$1/apt/lists/partial" && cd "$1/apt" || return
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u |
    sed 's/.*/deb &\ndeb-src &/' >debian.list
  apt=(apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD"
    -o Dir::Etc::SourceParts="$PWD" -o Dir::Etc::SourceList=/dev/null -o APT::Sandbox::User="$(id -un)"
    -o APT::Architecture="$2" -o APT::Architectures="$2")
  "${apt[@]}" update
  for package in "${@:3}"; do
    "${apt[@]}" download "$package:$2"
    dpkg-deb --extract "$package"_*.deb "$1/debian"
  done
  "${apt[@]}" source --download-only libarchive
  dpkg-source --no-check --extract libarchive_*.dsc "$1/libarchive" >/dev/null
)

# A static libarchive with the decompressors that were fetched. Debian's own also needs libraries for
# XML and encryption, some of them under the LGPL, and there is none for Windows.
# usage: make_libarchive FOLDER CMAKE_FLAG...
make_libarchive() {
  [[ ! -f $1/lib/libarchive.a ]] || return 0
  local decompressors
  find "$1/debian" -name '*.a' ! -name '*.dll.a' ! -path '*/i686-*' -exec cp {} "$1/lib" \;
  find "$1/debian" -path '*/include/*' -prune ! -path '*/i686-*' -exec cp -r {} "$1/include" \;
  decompressors=$(find "$1/debian" -name 'lib*.a' ! -name '*.dll.a' -printf '%f\n' | sort -u | xargs)
  cmake --fresh -S "$1/libarchive" -B "$1/libarchive-build" "${@:2}" --no-warn-unused-cli -Wno-dev \
    -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_C_FLAGS=-w -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DENABLE_{OPENSSL,CNG,LIBB2,LZ4,LIBXML2,EXPAT,PCREPOSIX,ICONV,XATTR,ACL,TAR,CPIO,CAT,TEST}=OFF \
    >/dev/null
  cmake --build "$1/libarchive-build" --target archive_static -- --quiet
  cp "$1"/libarchive/libarchive/archive{,_entry}.h "$1/include"
  cp "$1"/libarchive-build/libarchive/libarchive*.a "$1/lib/libarchive-alone.a"
  # The linker reads this as a script, and so finds the decompressors too.
  echo "INPUT(libarchive-alone.a $decompressors)" >"$1/lib/libarchive.a"
}

# The library that a download for Linux calls in place of libOpenCL.so.1. An "auxiliary" library
# replaces its functions if that can be loaded. So the system's loader is used if there is one, which
# may know drivers that no other does, and else the one in the download.
# usage: make_loader_switch FOLDER C_COMPILER
make_loader_switch() {
  [[ ! -f $1/lib/libOpenCL.so ]] || return 0
  mkdir -p "$1/lib/hone/loader"
  cp "$1"/debian/usr/lib/*/libOpenCL.so.1 "$1/lib/hone/loader"
  # shellcheck disable=SC2016
  empty_loader | "$2" -shared -fPIC -s -x c - -o "$1/lib/hone/libhone-opencl.so" \
    -Wl,-soname,libhone-opencl.so -Wl,--auxiliary=libOpenCL.so.1 \
    -Wl,--auxiliary='$ORIGIN/loader/libOpenCL.so.1'
  cp "$1/lib/hone/libhone-opencl.so" "$1/lib"
  ln -s libhone-opencl.so "$1/lib/libOpenCL.so"
}

# Only this function, which the C++ library calls, would need glibc 2.36 and rule out Ubuntu 22.04.
# usage: make_arc4random FOLDER C_COMPILER
make_arc4random() {
  "$2" -c -fPIC -fvisibility=hidden -x c - -o "$1/lib/arc4random.o" <<END
#include <stdlib.h>
#include <unistd.h>
unsigned arc4random(void) {
  unsigned bits;
  if (getentropy(&bits, sizeof bits) != 0) abort();
  return bits;
}
END
}

# Every driver for Windows brings OpenCL.dll, so linking needs only the names of its functions.
make_windows_loader() {
  [[ ! -f $1/lib/libOpenCL.a ]] || return 0
  { echo EXPORTS && opencl_functions; } >"$1/OpenCL.def"
  x86_64-w64-mingw32-dlltool -d "$1/OpenCL.def" -D OpenCL.dll -l "$1/lib/libOpenCL.a"
}
