#!/usr/bin/env bash
# Searches a space of 100 million combinations, and prints the coordinator's processor time per
# evaluation and the memory of it and its workers as the evaluations pile up. Linux only.
#
#   bench/scaling.sh [EVALUATIONS] [tune's options]
set -euo pipefail
here=$(dirname "$0")
hone=${HONE:-$here/../build/hone}
total=${1:-10000}
work=$(mktemp -d)
trap 'pkill -P $$ || true; wait; rm -rf "$work"' EXIT

count() { cat "$work"/bench/*/*.journal 2>/dev/null | grep -c "^{\"$1\"" || true; }
megabytes() { awk '/^VmRSS/ && $2 > most { most = $2 } END { printf "%d", most / 1024 }' "$@"; }
ticks() { awk '{ print $14 + $15 }' "/proc/$run/stat"; }

start=$(date +%s%N)
# It is asked for more than we watch, so that it is still there to be read at the last step.
"$hone" tune --spec "$here/scaling/family.json" --evaluations $((2 * total)) --out "$work" "${@:2}" \
  >/dev/null 2>&1 &
run=$!
wait_for() { while (($(count "$1") < $2)); do kill -0 "$run" && sleep "$3"; done; }

wait_for begin 1 0.02
echo "first candidate after $((($(date +%s%N) - start) / 1000000)) ms"
printf '%12s %20s %15s %18s\n' evaluations 'coordinator ms each' 'coordinator MB' 'largest worker MB'
seen=0
spent=0
for ((step = 1; step <= 10; ++step)); do
  wait_for measured $((step * total / 10)) 0.5
  now=$(count measured)
  ((now > seen)) || continue
  used=$(ticks)
  mapfile -t workers < <(pgrep -P "$run" | sed 's|.*|/proc/&/status|')
  printf '%12d %20s %15d %18d\n' "$now" \
    "$(awk "BEGIN { printf \"%.2f\", ($used - $spent) * 1000 / $(getconf CLK_TCK) / ($now - $seen) }")" \
    "$(megabytes "/proc/$run/status")" "$(megabytes "${workers[@]}" </dev/null 2>/dev/null || true)"
  seen=$now
  spent=$used
done
