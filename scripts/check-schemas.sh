#!/usr/bin/env bash
# Validates the committed results and family descriptions against docs/schemas.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

validate() {
  local instances=()
  for file in "${@:2}"; do instances+=(--instance "$file"); done
  # The system's Python, for which the package is installed.
  /usr/bin/python3 -W ignore -m jsonschema --error-format $'{error.json_path}: {error.message}\n' \
    "${instances[@]}" "docs/schemas/$1.schema.json"
  echo "$(($# - 1)) files follow $1.schema.json"
}
validate result tests/data/format-*/*.json results/*/*/*.json
validate family kernels/*/family.json examples/*/family.json bench/*/family.json
