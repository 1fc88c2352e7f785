#!/usr/bin/env bash
# Builds Hone as a Mac or a phone would, unoptimised, and checks that hone-db then writes the same
# headers. Then it runs the suites that need no OpenCL driver, unless --no-suites is given.
#
#   scripts/test-toolchain.sh libc++|aarch64 [--no-suites]
#
# Both use clang. aarch64 runs under qemu, and needs Linux 6.7 or later.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
source "$(dirname "$0")/dependencies.sh"
cd "$(dirname "$0")/.."
toolchain=${1:-}
build=$PWD/build-$toolchain
root=$build/dependencies
suites=(os core database generator scheduling tuner search)
[[ ${2:-} != --no-suites ]] || suites=()

# Runs a program of the build. For Arm, the kernel is told to hand it and its children to qemu, in a
# namespace that ends with it.
run() {
  if [[ $toolchain != aarch64 ]]; then
    "$@"
    return
  fi
  # An ELF header with the machine 0xb7, and the mask of the bytes that count.
  local rule=':arm:M::\x7fELF\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xb7:\xff\xff\xff\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xff:'
  # shellcheck disable=SC2016
  QEMU_LD_PREFIX=/usr/aarch64-linux-gnu unshare --map-root-user --mount sh -ec '
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    printf %s "$0" >/proc/sys/fs/binfmt_misc/register
    exec "$@"' "${rule//\\0/\\x00}/usr/bin/qemu-aarch64:" "$@"
}

export CC=clang-22 CXX=clang++-22
flags=(-G Ninja --no-warn-unused-cli -DCMAKE_BUILD_TYPE=None)
# Precompiling these saves a third of the build or more.
precompiled=(fmt/format.h)
case $toolchain in
  libc++)
    target=(-stdlib=libc++)
    # Linked statically, since the shared libc++ may be another clang's.
    flags+=(-DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++ -DCMAKE_PREFIX_PATH="$root")
    ;;
  aarch64)
    target=(--target=aarch64-linux-gnu)
    # With libc++, these would hide the missing includes that it is there to find.
    precompiled+=(algorithm chrono complex filesystem fstream functional map set thread variant)
    flags+=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
      -DCMAKE_CROSSCOMPILING_EMULATOR=env -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_PREFIX_PATH=/
      -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}"=ONLY")
    ;;
  *)
    echo "usage: $0 libc++|aarch64 [--no-suites]" >&2
    exit 2
    ;;
esac
flags+=(-DCMAKE_CXX_FLAGS="${target[*]} -isystem '$root/include'")

scripts/install-packages.sh build "$toolchain"
make_header_libraries "$root"
if [[ $toolchain == libc++ && ! -d $root/include/bits ]]; then
  # On macOS, int64_t is long long, and so is never the same type as size_t or ptrdiff_t.
  mkdir "$root/include/bits"
  for header in /usr/include/"$(g++ -print-multiarch)"/bits/stdint-*intn.h; do
    sed 's/__int64_t/long long/; s/__uint64_t/unsigned long long/' "$header" \
      >"$root/include/bits/${header##*/}"
  done
fi
if [[ $toolchain == aarch64 && ! -f $root/lib/libOpenCL.a ]]; then
  empty_loader | "$CC" "${target[@]}" -c -fPIC -x c - -o "$root/OpenCL.o"
  aarch64-linux-gnu-ar rcs "$root/lib/libOpenCL.a" "$root/OpenCL.o"
fi
((${#suites[@]} == 0)) || make_googletest "$root" "${flags[@]}"

if [[ ! -f $root/common.pch ]]; then
  printf '#include <%s>\n' "${precompiled[@]}" >"$root/common.hpp"
  "$CXX" "${target[@]}" -isystem "$root/include" -std=c++20 -fPIC -DFMT_HEADER_ONLY \
    -fpch-instantiate-templates "$root/common.hpp" -o "$root/common.pch"
fi
echo "target_compile_options(fmt::fmt INTERFACE -fPIC \"SHELL:-include-pch '$root/common.pch'\")" \
  >>"$root/share/fmt/fmtConfig.cmake"

cmake -S . -B "$build" "${flags[@]}" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
  -DHONE_INSTALL=OFF -DHONE_BUILD_TESTS="${#suites[@]}" \
  -DHONE_TEST_SUITES="$(IFS=';' && echo "${suites[*]}")" >/dev/null
cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" \
  --target hone hone-db "${suites[@]/%/_tests}" -- -k 0

rm -rf "$build/headers"
run "$build/hone-db" generate --out "$build/headers" >/dev/null
diff -r "$build/headers/kernels" src/database/kernels
status=0
for suite in "${suites[@]}"; do
  run "$build/${suite}_tests" --gtest_brief=1 || status=1
done
exit "$status"
