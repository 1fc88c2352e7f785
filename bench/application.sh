#!/bin/bash
# What an application of CLBlast gains from record, tune and run. Times those three commands, then
# runs the application with and without `hone run` in turn, and compares each product's best time.
# usage: bench/application.sh BUILD_FOLDER PROBLEMS.csv [FLAG_OF_TUNE...]
# Build the targets hone and bench_application first. TURNS sets the number of turns.
set -euo pipefail
hone=$(realpath "$1")/hone
application=("$(realpath "$1")/bench_application" "$(realpath "$2")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export HONE_CACHE_DIR=$work/cache

SECONDS=0
"$hone" record --out calls.csv -- "${application[@]}" >/dev/null
"$hone" tune gemm --problems calls.csv "${@:3}"
"$hone" run --report -- "${application[@]}" >/dev/null
echo "The three commands took $SECONDS s."

for ((turn = 0; turn < ${TURNS:-3}; ++turn)); do
  "${application[@]}" | awk '{ print "plain", NR, $0 }'
  "$hone" run -- "${application[@]}" | awk '{ print "served", NR, $0 }'
done | awk '
  { name[$2] = $3; count = $2; if (!(($1, $2) in best) || $4 < best[$1, $2]) best[$1, $2] = $4 }
  END {
    printf "%-20s %12s %12s %9s\n", "m x n x k", "CLBlast, us", "hone run, us", "speed-up"
    for (i = 1; i <= count; ++i) {
      gain = best["plain", i] / best["served", i]
      logs += log(gain)
      printf "%-20s %12.1f %12.1f %9.2f\n", name[i], best["plain", i], best["served", i], gain
    }
    printf "geometric mean %41.2f\n", exp(logs / count)
  }'
