# shellcheck shell=bash
# Shared by the tests beside it and by scripts/test-*.sh. Sourcing it makes the folder $work, which
# is removed on exit.
set -euo pipefail

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# hone's device locks are kept there, so these runs wait for no others.
export TMPDIR=$work
export HONE_CACHE_DIR=$work/cache

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# usage: expect WHAT EXPECTED FOUND
expect() {
  [[ $2 == "$3" ]] || fail "$1: expected '$2', found '$3'"
  echo "ok: $1"
}

# usage: expect_part WHAT PART TEXT
expect_part() {
  [[ $3 == *"$2"* ]] || fail "$1: expected '$2' in '$3'"
  echo "ok: $1"
}

# Prints the parameters of a result file's winner, as NAME=VALUE words.
winner_of() {
  jq -r '.winner | to_entries | map("\(.key)=\(.value)") | join(" ")' "$1"
}

# Tunes, generates and looks up with the programs on PATH, in the current folder.
check_loop() {
  local device found
  quietly hone tune pad --precision 32 --device 0 -m 64 -n 64 --evaluations 2
  quietly hone-db generate results --out database
  mapfile -t device < <(hone devices --json | jq -r '.[0] | .vendor, .type, .architecture, .name')
  found=$(hone-db lookup --tree database --family pad --precision 32 --vendor "${device[0]}" \
    --type "${device[1]}" --architecture "${device[2]}" --name "${device[3]}")
  expect "the lookup gives the winner" "$(winner_of results/*/*/pad_32.json)"$'\nlevel: device' \
    "$found"
}

# Builds and runs a separate project, with none of the programs' dependencies in its reach.
# usage: check_consumer WHAT CMAKE_FLAG...
check_consumer() {
  local build package hidden=()
  build=$(mktemp -d)
  for package in OpenCL fmt CLI11 nlohmann_json; do
    hidden+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
  done
  quietly cmake -S "$source_folder/tests/packaging/consumer" -B "$build" "${hidden[@]}" \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed "${@:2}"
  quietly cmake --build "$build"
  quietly "$build/consumer"
  expect "$1 gives the lookup alone" "" "$(ldd "$build/consumer" | grep -iE 'opencl|fmt' || true)"
}

# Builds a C++17 project that multiplies through Hone::runtime, and runs it.
# usage: check_runtime_consumer WHAT CMAKE_FLAG...
check_runtime_consumer() {
  local build
  build=$(mktemp -d)
  quietly cmake -S "$source_folder/tests/packaging/consumer" -B "$build" -DWITH_RUNTIME=ON \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "${@:2}"
  quietly cmake --build "$build" --target multiply
  expect "$1 gives the run-time library" "642 1308" "$("$build/multiply")"
}

# Builds and runs the installed C example, and runs the Python one, in the current folder.
# usage: check_bindings PREFIX
check_bindings() (
  local examples=$1/share/doc/hone/examples library options output
  library=$(find "$1" -name libhone.so)
  export PYTHONPATH=$1/lib/python3/dist-packages PYTHONDONTWRITEBYTECODE=1
  export HONE_CACHE_DIR=$PWD/cache PYOPENCL_NO_CACHE=1
  expect "libhone exports only its own functions" \
    "hone_close hone_error hone_get_row hone_open hone_run hone_tune" \
    "$(nm --dynamic --defined-only --just-symbols "$library" | xargs)"
  read -ra options < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs hone)
  quietly cc -std=c99 -Wall -Wextra -Wconversion -Wpedantic -Werror "$examples/c/multiply.c" \
    "${options[@]}" "-Wl,-rpath,${library%/*}" -o multiply
  # A sanitized library needs its sanitizer loaded first. Python and the shell's tools leak, and
  # PoCL's compiler replaces the signal stack that the sanitizer would free.
  if ldd "$library" | grep -q libasan; then
    export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0
    LD_PRELOAD=$(ldd "$library" | awk '/libasan|libstdc/ { print $3 }' | xargs)
  fi
  output=$(./multiply 0.1 2>&1) || fail "$output"
  expect_part "C tunes" "tuned to" "$output"
  expect_part "its product is right" "product is right" "$output"

  if ! /usr/bin/python3 -c 'import pyopencl' 2>/dev/null; then
    echo "Skipped: the Python module's tests need PyOpenCL"
    exit 77
  fi
  expect "Python uses what C has found" "$(tail -n 2 <<<"$output")" \
    "$(/usr/bin/python3 "$examples/python/multiply.py")"
  output=$(HONE_CACHE_DIR='' /usr/bin/python3 "$examples/python/multiply.py" 0.1)
  expect_part "Python tunes" "tuned to" "$output"
  quietly /usr/bin/python3 "$source_folder/tests/packaging/module_test.py"
)

# usage: check_each_measured_once RESULTS_FOLDER RESULT_COUNT EVALUATIONS
check_each_measured_once() {
  local file values
  expect "the number of results" "$2" "$(find "$1" -name '*.json' | wc -l)"
  while read -r file; do
    jq -e --argjson least "$3" '.status == "complete" and (.measurements | length >= $least)' "$file" \
      >/dev/null || fail "$file is incomplete"
    # The journal has a line for every measurement that was made, kept or not.
    values=$(jq -c '.measured // empty | .values' "${file%.json}.journal" | sort)
    [[ -z $(uniq -d <<<"$values") ]] || fail "$file: measured twice: $(uniq -d <<<"$values")"
    [[ $values == "$(jq -c '.measurements[].values' "$file" | sort)" ]] ||
      fail "$file does not hold what its journal does"
    jq -e 'all(.measurements[]; .status == "ok")' "$file" >/dev/null || fail "$file has failures"
  done < <(find "$1" -name '*.json')
  # A journal is set aside when its work is started again.
  expect "nothing is missing or measured twice" "" "$(find "$1" -name '*.old')"
}
