#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. HONE_WERROR=ON makes warnings errors.
#
#   scripts/test.sh [test|quick|sanitize] [ctest's options]
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-test}
cores=$(getconf _NPROCESSORS_ONLN)

scripts/install-packages.sh build test
cmake --preset "$preset" >/dev/null
cmake --build --preset "$preset" --parallel "$cores"
ctest --preset "$preset" --parallel "$cores" "${@:2}"
