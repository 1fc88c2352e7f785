#!/bin/bash
# How near Kernel::tune comes to a full `hone tune`, on a device that the tables do not know.
#
# usage: bench/self_tuning.sh BUILD DEVICE RESULT 'MxNxK...' SECONDS...
#
# RESULT is the full run's gemm_32.json, with those shapes among its problems. The tables are
# generated from results/ without that device's architecture. Each shape starts with empty caches.
set -euo pipefail
build=$1 device=$2 result=$3 shapes=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

architecture=$(grep -m 1 -o '"architecture": "[^"]*"' "$result")
mapfile -t others < <(grep -LF "$architecture" "$(dirname "$0")"/../results/hone/*/gemm_32.json)
"$build/hone-db" generate "${others[@]}" --out "$work/tables" >/dev/null
for shape in $shapes; do
  HONE_CACHE_DIR=$work/$shape/hone POCL_CACHE_DIR=$work/$shape/pocl \
    CUDA_CACHE_PATH=$work/$shape/nvidia \
    "$build/bench_self_tuning" "$device" "$work/tables" "$result" "$shape" "${@:5}"
done
