#!/usr/bin/env bash
# Installs what is missing, builds, and goes once round the loop: tune, generate, look up.
# All that it writes stays in build/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake --preset release >/dev/null
cmake --build --preset release --parallel "$(getconf _NPROCESSORS_ONLN)"

show() {
  printf '\n$%s\n' "$(printf ' %q' "$@")"
  "$@"
}
demo=build/quickstart
rm -rf "$demo"
show build/hone devices
show build/hone tune pad xdot --precision 32 --evaluations 8 --out "$demo/results"
show build/hone-db generate "$demo/results" --out "$demo/database"
show cat "$demo/database/kernels/pad/pad_32.hpp"

device() { sed -n "s/^    \"$1\": \"\(.*\)\",\$/\1/p" "$demo"/results/*/*/pad_32.json; }
show build/hone-db lookup --tree "$demo/database" --family pad --precision 32 \
  --vendor "$(device vendor)" --type "$(device type)" --architecture "$(device architecture)" \
  --name "$(device name)"
