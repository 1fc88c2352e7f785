# shellcheck shell=bash
# Debian's libraries are built for its own compiler and processor. These functions make the ones that
# another toolchain needs, from Debian's headers and sources, in the folder that each gets first.

# usage: header_only FOLDER PACKAGE INCLUDE_FOLDER DEBIAN_PACKAGE [DEFINITION]
header_only() {
  ln -sfn "/usr/include/$3" "$1/include/$3"
  mkdir -p "$1/share/$2"
  cat >"$1/share/$2/$2Config.cmake" <<END
add_library($2::$2 INTERFACE IMPORTED)
target_include_directories($2::$2 INTERFACE "$1/include")
target_compile_definitions($2::$2 INTERFACE ${5:-})
END
  printf 'set(PACKAGE_VERSION %s)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n' \
    "$(dpkg-query --show --showformat '${source:Upstream-Version}' "$4")" \
    >"$1/share/$2/$2ConfigVersion.cmake"
}

make_header_libraries() {
  mkdir -p "$1/include" "$1/lib"
  header_only "$1" CLI11 CLI libcli11-dev
  header_only "$1" fmt fmt libfmt-dev FMT_HEADER_ONLY
  header_only "$1" nlohmann_json nlohmann nlohmann-json3-dev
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
