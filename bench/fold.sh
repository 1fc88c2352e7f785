#!/usr/bin/env bash
# Times `hone-db generate` on many devices, and CLBlast's script on the same files if
# CLBLAST_CHECKOUT is set. Each device is a copy of one real device's CLBlast result files, with
# its own identity and with seeded noise on every time.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 HONE_DB RESULT_FOLDER [DEVICES...]   (default: 200 2000)" >&2
  exit 2
fi
hone_db=$1
template=$2
shift 2
(($# > 0)) || set -- 200 2000
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

make_devices() {
  local file
  mkdir "$work/results"
  for file in "$template"/*.json; do
    awk -v devices="$1" -v stem="$work/results/$(basename "$file" .json)" '
      { line[NR] = $0 }
      END {
        srand(NR)
        split("NVIDIA AMD Intel ARM", vendors)
        for (d = 0; d < devices; d++) {
          out = stem "_device" d ".json"
          for (i = 1; i <= NR; i++) {
            text = line[i]
            if (text ~ /^ *"time"/) {
              split(text, parts, ":")
              text = sprintf("      \"time\": %.3f,", 0.001 + parts[2] * (1 + rand()))
            } else if (text ~ /^ *"clblast_device_name"/) {
              text = "  \"clblast_device_name\": \"Device " d "\","
            } else if (text ~ /^ *"clblast_device_vendor"/) {
              text = "  \"clblast_device_vendor\": \"" vendors[d % 4 + 1] "\","
            } else if (text ~ /^ *"clblast_device_architecture"/) {
              text = "  \"clblast_device_architecture\": \"A" int(d / 20) "\","
            }
            print text > out
          }
          close(out)
        }
      }' "$file"
  done
}

# Prints the wall time, processor time and peak memory of a command.
measure() {
  local label=$1
  shift
  if ! command time -o "$work/time" -f '%e s, %U + %S s of processor time, %M KiB' \
    "$@" >"$work/log" 2>&1; then
    tail "$work/log" >&2
    exit 1
  fi
  printf '  %-18s %s\n' "$label" "$(cat "$work/time")"
}

run_script() {
  local root=$work/clblast family
  mkdir -p "$root/include" "$root/scripts/database"
  touch "$root/include/clblast.h"
  # Without this file the script downloads one.
  echo '{"sections": []}' >"$root/scripts/database/database.json"
  for family in "$work"/db/kernels/*/; do
    mkdir -p "$root/src/database/kernels/$(basename "$family")"
  done
  measure database.py python3 -B "$CLBLAST_CHECKOUT/scripts/database/database.py" \
    "$work/results" "$root"
}

for devices in "$@"; do
  rm -rf "${work:?}"/*
  make_devices "$devices"
  echo "$devices devices, $(du -sm "$work/results" | cut -f1) MiB of results:"
  measure hone-db "$hone_db" generate "$work/results" --out "$work/db"
  measure "hone-db --compat" "$hone_db" generate "$work/results" --out "$work/compat" --compat
  # The script's time grows too fast to wait for on the larger sets.
  if [[ -n ${CLBLAST_CHECKOUT:-} && $devices == "$1" ]]; then
    run_script
  fi
done
