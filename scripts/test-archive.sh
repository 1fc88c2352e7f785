#!/usr/bin/env bash
# Unpacks an archive of scripts/make-archive.sh, and generates and tunes with it. One for Windows runs
# under Wine if this is Linux, and one for Arm under qemu, which cannot tune, if this is x86-64.
#
#   scripts/test-archive.sh ARCHIVE [--no-device]
#
# It needs cmake and jq, and a driver unless --no-device leaves the tuning out.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tests/packaging/checks.sh"
archive=$(cd "$(dirname "$1")" && pwd)/${1##*/}
mkdir "$work/any folder" && cd "$work/any folder" || exit
cmake -E tar xf "$archive"
prefix=$(echo "$PWD"/hone-*)

run() {
  case $prefix:$(uname -sm) in
    *-windows-*:Linux*) WINEDEBUG=-all wine "$prefix/bin/$1.exe" "${@:2}" ;;
    *-linux-aarch64:*x86_64) qemu-aarch64 -L /usr/aarch64-linux-gnu "$prefix/bin/$1" "${@:2}" ;;
    *) "$prefix/bin/$1" "${@:2}" ;;
  esac
}
hone() { run hone "$@"; }
hone-db() { run hone-db "$@"; }

if [[ $prefix == *-linux-* ]]; then
  binaries=$(find "$prefix/bin" "$prefix/lib" -type f \( -path '*/bin/*' -o -name '*.so*' \) \
    -exec readelf --dynamic --version-info {} +)
  expect "it needs only the C library" "" "$(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$binaries" |
    grep -vE '^(libc\.|libm\.|ld-linux|libhone)' || true)"
  expect "it needs glibc 2.35 at most" GLIBC_2.35 \
    "$(grep -oE 'GLIBC_[0-9.]+' <<<"$binaries GLIBC_2.35" | sort -V | tail -n 1)"
fi

(cd "$source_folder" && cmake -E tar czf "$work/results.tar.gz" results &&
  cmake -E tar cf "$work/results.zip" --format=zip results)
for kind in tar.gz zip; do
  quietly hone-db generate "../results.$kind" --out "$kind"
  expect "the results in a $kind file give the project's headers" "" \
    "$(diff -rq "$kind/kernels" "$source_folder/src/database/kernels")"
done

[[ ${2:-} != --no-device ]] || exit 0
check_loop
quietly hone-db submit --zip mine.zip
expect_part "a contribution is packed" pad_32.json "$(cmake -E tar tf mine.zip)"
if [[ $prefix == *-linux-* ]]; then
  expect_part "hone record finds its library" libhone-preload.so \
    "$(hone record -- cat /proc/self/maps 2>&1)"
fi
