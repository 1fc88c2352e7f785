#!/usr/bin/env bash
# Makes an archive of Hone that runs where it is unpacked, and prints its path.
#
#   scripts/make-archive.sh linux-x86_64|linux-aarch64|windows-x86_64    on Debian 12
#   scripts/make-archive.sh macos-arm64|macos-x86_64                     on such a Mac, with Homebrew
#
# CMAKE_BUILD_TYPE=None in the environment gives a quicker, unoptimised build, and
# CMAKE_BUILD_PARALLEL_LEVEL limits the jobs. The part for macOS has not been run.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
source "$(dirname "$0")/dependencies.sh"
cd "$(dirname "$0")/.."
system=${1:-}
processor=${system#*-}
build=$PWD/build-$system
root=$build/dependencies
flags=(-G Ninja)
# The files or folders that hold the licences of what is linked in.
licences=()

# Libraries are found only among the dependencies, so none of this machine's slips in.
prepare_debian() {
  make_header_libraries "$root"
  flags+=(-DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_PREFIX_PATH=/
    -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}"=ONLY")
  make_libarchive "$root" "${flags[@]}"
  licences+=(/usr/share/doc/{libcli11-dev,libfmt-dev,nlohmann-json3-dev}/copyright
    /usr/share/doc/{opencl-c-headers,opencl-clhpp-headers}/copyright
    /usr/share/common-licenses/Apache-2.0 "$root"/libarchive/COPYING
    "$root"/debian/usr/share/doc/*/copyright)
}

prepare_linux() {
  local compiler=$processor-linux-gnu architecture=amd64
  [[ $processor == x86_64 ]] || architecture=arm64
  scripts/install-packages.sh build archive
  if [[ $processor != "$(uname -m)" ]]; then
    [[ $processor != aarch64 ]] || scripts/install-packages.sh arm
    flags+=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$processor")
  fi
  flags+=(-DCMAKE_C_COMPILER="/usr/bin/$compiler-gcc" -DCMAKE_CXX_COMPILER="/usr/bin/$compiler-g++")
  mkdir -p "$root"
  fetch_packages "$root" "$architecture" zlib1g-dev libbz2-dev libbz2-1.0 liblzma-dev \
    libzstd-dev ocl-icd-libopencl1
  prepare_debian
  make_loader_switch "$root" "$compiler-gcc"
  make_arc4random "$root" "$compiler-gcc"
  local linking="-static-libstdc++ -static-libgcc '$root/lib/arc4random.o'"
  # shellcheck disable=SC2016
  flags+=(-DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS"=$linking"
    -DCMAKE_INSTALL_RPATH='$ORIGIN/../lib/hone;$ORIGIN/hone;$ORIGIN')
}

prepare_windows() {
  scripts/install-packages.sh build archive windows
  flags+=(--toolchain "$PWD/cmake/mingw-w64.cmake" -DHONE_WERROR=ON)
  mkdir -p "$root"
  fetch_packages "$root" amd64 libz-mingw-w64-dev
  prepare_debian
  make_windows_loader "$root"
  licences+=(/usr/share/doc/mingw-w64-common/copyright)
}

# macOS has an OpenCL driver and a libarchive of its own, and Homebrew has the headers for both.
prepare_macos() {
  local formula formulae=(cli11 fmt nlohmann-json opencl-headers opencl-clhpp-headers)
  brew install --quiet cmake ninja jq libarchive "${formulae[@]}"
  mkdir -p "$root/include"
  header_only "$root" fmt "$(brew --prefix fmt)/include/fmt" 0 FMT_HEADER_ONLY
  flags+=(-Dfmt_DIR="$root/share/fmt" -DCMAKE_OSX_DEPLOYMENT_TARGET=13.3
    -DCMAKE_PREFIX_PATH="$(brew --prefix "${formulae[@]}" | paste -sd ';' -)"
    -DLibArchive_INCLUDE_DIR="$(brew --prefix libarchive)/include"
    -DLibArchive_LIBRARY="$(xcrun --show-sdk-path)/usr/lib/libarchive.tbd")
  for formula in "${formulae[@]}"; do licences+=("$(brew --prefix "$formula")"/LICENSE*); done
}

case $system in
  linux-x86_64 | linux-aarch64 | windows-x86_64 | macos-arm64 | macos-x86_64)
    "prepare_${system%-*}" >&2
    ;;
  *)
    sed -n '2,5s/^# \{0,1\}//p' scripts/make-archive.sh >&2
    exit 2
    ;;
esac

# With an old cache and another compiler, CMake would silently drop these flags.
cmake --fresh -S . -B "$build" "${flags[@]}" --no-warn-unused-cli -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_INSTALL_LIBDIR=lib -DHONE_BUILD_TESTS=OFF \
  -DCMAKE_REQUIRE_FIND_PACKAGE_LibArchive=ON >/dev/null
cmake --build "$build" -- -k 0 >&2

name=hone-$(jq -r .version vcpkg.json)-$system
cd "$build"
rm -rf "$name" "$name".{zip,tar.gz}
cmake --install . --prefix "$PWD/$name" --strip >/dev/null
[[ $system != linux-* ]] || cp -r "$root/lib/hone" "$name/lib"
mkdir "$name/share/doc/hone/licences"
for file in "${licences[@]}"; do
  cp "$file" "$name/share/doc/hone/licences/$(basename "$(dirname "$file")")-${file##*/}"
done

if [[ $system == windows-* ]]; then
  cmake -E tar cf "$name.zip" --format=zip "$name"
  echo "$build/$name.zip"
else
  cmake -E tar czf "$name.tar.gz" "$name"
  echo "$build/$name.tar.gz"
fi
