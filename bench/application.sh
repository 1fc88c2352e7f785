#!/bin/bash
# What an application of CLBlast gains from record, tune and run. Times those three commands, then
# runs the application with and without `hone run` in turn, and compares each product's best time:
# at the recorded shapes, and at those of 100 random shapes near them that are served.
# usage: bench/application.sh BUILD_FOLDER PROBLEMS.csv [FLAG_OF_TUNE...]
# Build the targets hone and bench_application first. TURNS sets the number of turns, ROUNDS the
# bursts of calls in each, SEED the random shapes, and WORK a folder that keeps the files.
set -euo pipefail
hone=$(realpath "$1")/hone
application=$(realpath "$1")/bench_application
problems=$(realpath "$2")
if [ -z "${WORK:-}" ]; then
  WORK=$(mktemp -d)
  trap 'rm -rf "$WORK"' EXIT
fi
cd "$WORK"
export HONE_CACHE_DIR=$PWD/cache

# Prints a line for each problem of a file: its shape, CLBlast's time, and that under hone run.
best_times() {
  for ((turn = 0; turn < ${TURNS:-3}; ++turn)); do
    "$application" "$1" "${ROUNDS:-7}" | awk '{ print "plain", NR, $0 }'
    "$hone" run --report -- "$application" "$1" "${ROUNDS:-7}" 2>report.txt | awk '{ print "served", NR, $0 }'
  done | awk '
    { name[$2] = $3; count = $2; if (!(($1, $2) in best) || $4 < best[$1, $2]) best[$1, $2] = $4 }
    END { for (i = 1; i <= count; ++i) print name[i], best["plain", i], best["served", i] }'
  grep '^hone:' report.txt >&2
}

SECONDS=0
"$hone" record --fresh --out calls.csv -- "$application" "$problems" 1 >/dev/null
"$hone" tune gemm --problems calls.csv "${@:3}"
"$hone" run -- "$application" "$problems" 1 >/dev/null
echo "The three commands took $SECONDS s."

best_times "$problems" | awk '
  BEGIN { printf "%-20s %12s %12s %9s\n", "m x n x k", "CLBlast, us", "hone run, us", "speed-up" }
  { logs += log($2 / $3); printf "%-20s %12.1f %12.1f %9.2f\n", $1, $2, $3, $2 / $3 }
  END { printf "geometric mean %41.2f\n", exp(logs / NR) }'

"$application" "$problems" --draw results "${SEED:-1}" >drawn.csv
echo "Of 100 random shapes within a factor of 8, $(($(wc -l <drawn.csv) - 1)) are served."
[ "$(wc -l <drawn.csv)" -gt 1 ] || exit 0
best_times drawn.csv | paste -d ' ' - <(awk -F, 'NR > 1 { print $NF }' drawn.csv) | tee drawn.txt | awk '
  { gain = $2 / $3; logs += log(gain); slower += $3 > 1.03 * $2 }
  NR == 1 || gain < worst { worst = gain; worst_at = $1 }
  NR == 1 || gain / $4 < dip { dip = gain / $4; dip_at = $1 }
  END {
    printf "Their speed-up is %.2f as a geometric mean, and %.2f at worst (%s).\n", exp(logs / NR), worst, worst_at
    printf "At worst it is %.2f of the least that was measured around the shape (%s).\n", dip, dip_at
    printf "%d of them are more than 3%% slower than the library.\n", slower
    exit (slower > 0)
  }'
