#!/usr/bin/env bash
# Kills `hone tune`, and then `hone-db generate`, at seeded random moments, and checks after each
# kill that nothing was lost, repeated or left half written.
#
#   scripts/test-kills.sh [ROUNDS] [BUILD_FOLDER] [SEED]
set -euo pipefail
shopt -s nullglob
root=$(cd "$(dirname "$0")/.." && pwd)
rounds=${1:-100}
build=${2:-$root/build}
RANDOM=${3:-1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
round=0

fail() {
  echo "round $round: $*" >&2
  exit 1
}

# Kills the command after $1 milliseconds. Fails if it had ended by then.
kill_after() {
  "${@:2}" >/dev/null 2>"$work/errors" &
  sleep "$(printf '%d.%03d' $(($1 / 1000)) $(($1 % 1000)))"
  kill -KILL $! 2>/dev/null || true
  local status=0
  wait $! 2>/dev/null || status=$?
  ((status == 0 || status == 137)) || fail "it failed: $(cat "$work/errors")"
  ((status == 137))
}

milliseconds() { echo $(($(date +%s%N) / 1000000)); }

# The whole lines of the journal that hold a measurement.
measured() { cat "$work"/tuned/*/*/*.journal /dev/null | grep '^{"measured".*}}$' || true; }

# The goal keeps moving, so that each kill has a search, a race or a new result to hit.
tune=("$build/hone" tune --spec "$root/bench/scaling/family.json" --search random --out "$work/tuned")
"${tune[@]}" --evaluations 32 >/dev/null 2>&1
goal=64
start=$(milliseconds)
"${tune[@]}" --evaluations "$goal" >/dev/null 2>&1
span=$(($(milliseconds) - start))
for ((round = 1; round <= rounds; )); do
  measured >"$work/before"
  (($(wc -l <"$work/before") < goal)) || goal=$((goal + 32))
  if kill_after $((RANDOM % span)) "${tune[@]}" --evaluations "$goal"; then round=$((round + 1)); fi
  measured >"$work/after"
  head -n "$(wc -l <"$work/before")" "$work/after" | cmp -s - "$work/before" ||
    fail "a measurement was lost"
  [[ -z $(cut -d ']' -f 1 "$work/after" | sort | uniq -d) ]] || fail "a measurement was made twice"
  "$build/hone-db" generate "$work/tuned" --out "$work/opened" >/dev/null 2>&1 ||
    fail "a result does not open"
done
reused=$("${tune[@]}" --evaluations "$goal" --json 2>/dev/null |
  awk '$1 == "\"reused\":" { print $2 + 0 }')
((reused == $(wc -l <"$work/after"))) || fail "only $reused measurements were reused"
echo "hone tune: $rounds kills, $reused measurements, none lost or repeated"

# From the headers of another device to those with the committed results too, which changes them all.
devices=("$root"/results/hone/*/)
mkdir "$work/other"
for result in "${devices[0]}"*.json; do
  jq '.device.name = "Another device"' "$result" >"$work/other/${result##*/}"
done
"$build/hone-db" generate "$work/other" --out "$work/old" >/dev/null 2>&1
cp -r "$work/old" "$work/new"
start=$(milliseconds)
"$build/hone-db" generate "$root/results" --out "$work/new" >/dev/null 2>&1
span=$(($(milliseconds) - start))
if diff -rq "$work/old" "$work/new" >/dev/null; then fail "the committed results changed nothing"; fi
generate=("$build/hone-db" generate "$root/results" --out "$work/tree")
for ((round = 1; round <= rounds; )); do
  rm -rf "$work/tree"
  cp -r "$work/old" "$work/tree"
  if kill_after $((RANDOM % span)) "${generate[@]}"; then round=$((round + 1)); fi
  for header in "$work"/tree/kernels/*/*.hpp; do
    name=${header#"$work/tree/"}
    cmp -s "$header" "$work/old/$name" || cmp -s "$header" "$work/new/$name" ||
      fail "$name is neither old nor new"
  done
  "${generate[@]}" >/dev/null 2>&1
  diff -r "$work/tree" "$work/new" || fail "a second run did not complete the set"
done
echo "hone-db generate: $rounds kills, every header old or new"
