#!/usr/bin/env bash
# Fuzzes every parser under the address and undefined-behaviour sanitizers. It needs clang with
# libFuzzer (Debian: clang libclang-rt-dev). With CLBLAST_CHECKOUT, it also starts from real headers.
#
#   scripts/fuzz.sh [SECONDS_EACH] [PROGRAMS_AT_ONCE]
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
cores=$(getconf _NPROCESSORS_ONLN)
targets=(description header journal npy problems python results source space)

cmake --preset fuzz >/dev/null
cmake --build build-fuzz --parallel "$cores" --target hone-db "${targets[@]/#/fuzz_}" >/dev/null

corpus=build-fuzz/corpus
mkdir -p "${targets[@]/#/$corpus/}"
seed() {
  for file in "${@:2}"; do cp "$file" "$corpus/$1/$(cksum <"$file" | tr ' ' -)"; done
}
build-fuzz/hone-db generate tests/data/format-1/x*.json --out build-fuzz/seeds >/dev/null 2>&1
build-fuzz/hone-db export tests/data/format-1/x*.json --format clblast --mix-kernel-sets \
  --out build-fuzz/seeds >/dev/null 2>&1
seed description kernels/*/family.json examples/*/family.json
seed header build-fuzz/seeds/kernels/*/*.hpp \
  "${CLBLAST_CHECKOUT:-none}"/src/database/kernels/{invert,trsv_routine}/*_16.hp[p]
seed journal tests/data/format-*/*.journal
seed npy examples/sparse-product/data/{row_starts,x}.npy
seed results tests/data/format-*/*.json build-fuzz/seeds/*.json
seed source kernels/*/*.cl
printf 'a,"b c",time_ms\n1,x,0.5\n2,1.5,\n' >"$corpus/space/small"
echo '{"results":[{"configuration":{"a":1},"times":{"runtimes":[1]}}]}' >"$corpus/space/t4"
printf 'm;N;calls\n4;8;1,5\n' >"$corpus/problems/small"
echo '[2**i for i in range(6) if i != 2][1] // A in (1, 2) or not A' >"$corpus/python/small"
echo '{"sections": [{"kernel_family": "xaxpy", "kernel": "XaxpyFastest", "precision": "32",
  "clblast_device_type": "GPU", "clblast_device_vendor": "V", "clblast_device_name": "N",
  "parameter_names": ["VW", "WGS", "WPT"], "results": [["1,64,1", 0.5]]}]}' >"$corpus/results/database"

printf '%s\n' "${targets[@]}" | xargs -P "${2:-$cores}" -I '{}' sh -c \
  "build-fuzz/fuzz_{} -max_total_time=${1:-600} -max_len=16384 -timeout=30 \
     -artifact_prefix=build-fuzz/{}- $corpus/{} 2>build-fuzz/{}.log
   status=\$?; echo \"{}: \$(tail -n 1 build-fuzz/{}.log)\"; exit \$status"
