#!/bin/bash
# Tunes on two of PoCL's devices at once, with the programs in $1.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/checks.sh"
PATH=$1:$PATH
cd "$work" || exit

# Prints the summary as JSON.
tune() {
  hone tune xaxpy --precision 32 -n 65536 --device all --jobs 2 --json "$@"
}

export POCL_DEVICES="pthread pthread"
expect "PoCL shows two devices of one name" 2/1 \
  "$(hone devices --json | jq -r '"\(length)/\(map(.name) | unique | length)"')"
expect "identical devices share one search" '[8]' \
  "$(tune --evaluations 8 --out same | jq -c 'map(.evaluations)')"
check_each_measured_once same 1 8

export POCL_DEVICES="pthread basic"
expect "different devices get a search each" '[3,3]' \
  "$(tune --evaluations 3 --out different | jq -c 'map(.evaluations)')"
check_each_measured_once different 2 3
expect "a second run measures nothing" '[3,3]' \
  "$(tune --evaluations 3 --out different | jq -c 'map(.reused)')"
quietly hone-db generate different --out database
while read -r name; do
  expect_part "the header has a row for $name" "\"$name\"" "$(cat database/kernels/xaxpy/xaxpy_32.hpp)"
done < <(hone devices --json | jq -r '.[].name')
