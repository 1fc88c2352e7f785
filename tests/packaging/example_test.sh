#!/bin/bash
# Takes the installed examples/convolution from its description to a running application.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/checks.sh"

quietly cmake --install "$1" --prefix "$work/prefix"
cp -r "$work/prefix/share/doc/hone/examples/convolution" "$work/my project"
cd "$work/my project" || exit
export POCL_DEVICES=pthread

tune() {
  quietly "$work/prefix/bin/hone" tune --spec family.json --size width=75,height=41 "$@"
}

tune --evaluations 4
result=$(echo results/example/*/convolution_32.json)
check_each_measured_once results 1 4
quietly cmake -S . -B build -DCMAKE_PREFIX_PATH="$work/prefix" \
  -DCMAKE_CXX_FLAGS="${CXXFLAGS:-} -Wall -Wextra -Wconversion -Werror"
quietly cmake --build build
output=$(build/blur)
expect_part "the application uses the winner" "device row: $(winner_of "$result")" "$output"
expect_part "its image is right" "image is right" "$output"
expect_part "an untuned device gets a default" "vendor row" "$(POCL_DEVICES=basic build/blur)"

output=$(cmake --build build)
expect "nothing is regenerated without cause" "" "$(grep Folding <<<"$output" || true)"

echo '#error the source was edited' >>convolution.cl
quietly cmake --build build
expect_part "an edited kernel is built in again" "the source was edited" "$(build/blur 2>&1 || true)"
sed -i '$d' convolution.cl

POCL_DEVICES=basic tune --evaluations 1
added=$(find results -name convolution_32.json ! -samefile "$result")
expect "tune starts from the database beside the description" vendor \
  "$(jq -r .baseline.level "$added")"
quietly cmake --build build
expect_part "one build takes in a new result" "device row" "$(POCL_DEVICES=basic build/blur)"
