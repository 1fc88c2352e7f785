#!/usr/bin/env bash
# Prints how many configurations a second `hone tune` gets through from a cold compiler cache,
# start-up and races included. Takes any of tune's options:
#
#   bench/rate.sh xgemm --precision 32 --clblast ../CLBlast
set -euo pipefail
hone=${HONE:-$(dirname "$0")/../build/hone}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

options=("$@")
[[ " $* " == *" --out"[\ =]* ]] || options+=(--out "$work/results")
[[ " $* " == *" --json "* ]] || options+=(--json)

TIMEFORMAT=%R
{
  time CUDA_CACHE_PATH="$work/cuda" POCL_CACHE_DIR="$work/pocl" \
    "$hone" tune "${options[@]}" >"$work/summary" 2>&3
} 3>&2 2>"$work/seconds"

LC_ALL=C awk -v seconds="$(tr , . <"$work/seconds")" '
  $1 == "\"evaluations\":" { count += $2 }
  $1 == "\"reused\":" { count -= $2 }
  END { printf "%d configurations in %.1f s: %.1f a second\n", count, seconds, count / seconds }
' "$work/summary"
