#!/bin/bash
# Makes the download for Windows and tests it under Wine. Then compares what hone-db writes there with
# what it writes on Linux, and runs the tests that need no device.
# usage: scripts/test-windows.sh [LINUX_BUILD_FOLDER]
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tests/packaging/checks.sh"
source "$(dirname "$0")/dependencies.sh"
linux=$(realpath "${1:-$source_folder/build}")
windows=$source_folder/build-windows-x86_64
suites=(os_tests core_tests database_tests generator_tests)
needs_unix_tools='FullDisk.*:CompiledTree.*:OldTree.*Compiler*:*Checkout.*:MergeConflict.*'

"$source_folder/scripts/install-packages.sh" wine
archive=$("$source_folder/scripts/make-archive.sh" windows-x86_64)
make_googletest "$windows/dependencies" -G Ninja --toolchain "$source_folder/cmake/mingw-w64.cmake"
quietly cmake "$windows" -DHONE_BUILD_TESTS=ON -DHONE_TEST_SUITES="os;core;database;generator"
cmake --build "$windows" --target "${suites[@]}" -- -k 0

export WINEPREFIX=$windows/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
trap 'wineserver --kill || true; rm -rf "$work"' EXIT
mkdir -p "$WINEPREFIX"
wineserver --persistent
wineboot --init >/dev/null 2>&1
"$source_folder/scripts/test-archive.sh" "$archive"
cd "$work" || exit

# usage: compare WHAT FLAG_OF_GENERATE...   (with $start as the first content of the folder "tree")
compare() {
  local system
  for system in linux windows; do
    rm -rf "$system" && mkdir "$system" && cp -r "$start" "$system/tree"
  done
  (cd linux && quietly "$linux/hone-db" generate "${@:2}")
  (cd windows && quietly wine "$windows/hone-db.exe" generate "${@:2}")
  ! diff -rq "$start" linux/tree >/dev/null || fail "$1: hone-db changed nothing"
  expect "$1: $(find linux -type f | wc -l) files have the same bytes" "" "$(diff -r linux windows)"
}

results="$work/résultats 日本"
POCL_DEVICES="pthread basic" quietly "$linux/hone" tune xaxpy --precision 32,64 --device all \
  --evaluations 3 -n 65536 --out "$results"
start=$(mktemp -d)
compare "new results" "$results" --out tree
if [[ -d $source_folder/results/hone ]]; then
  compare "the project's results" "$source_folder/results/hone" --out tree
fi
if [[ -n ${CLBLAST_CHECKOUT:-} ]]; then
  mkdir "$start/src" && cp -r "$CLBLAST_CHECKOUT"/src/{database,kernels} "$start/src"
  compare "a CLBlast checkout" "$results" --clblast tree --mix-kernel-sets
fi

# Wine's OpenCL.dll passes calls on to the drivers of Linux.
quietly wine "$windows/hone.exe" tune xaxpy --precision 32 --evaluations 3 -n 65536 --out "by wïne"
check_each_measured_once "by wïne" 1 3

for suite in "${suites[@]}"; do
  wine "$windows/$suite.exe" --gtest_brief=1 --gtest_filter="-$needs_unix_tools"
done
