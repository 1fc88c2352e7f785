#!/usr/bin/env bash
# Runs the tests of Hone::runtime under the thread sanitizer. The first race that it finds fails them.
#
#   scripts/test-threads.sh [GoogleTest's options]
set -euo pipefail
cd "$(dirname "$0")/.."
build='build-threads'

cmake -S . -B "$build" -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DHONE_BUILD_TESTS=ON \
  -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DHONE_TEST_SUITES=runtime \
  -DCMAKE_CXX_FLAGS="-O0 -g1 -fsanitize=thread" >/dev/null
cmake --build "$build" --target runtime_tests --parallel "$(getconf _NPROCESSORS_ONLN)"
# The driver is not built with the sanitizer, which so cannot see how its threads take turns.
export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1:detect_deadlocks=0
# Older sanitizers cannot cope with the address randomisation of newer kernels.
unrandomised=(setarch --addr-no-randomize)
"${unrandomised[@]}" true 2>/dev/null || unrandomised=(env)
POCL_WORK_GROUP_SPECIALIZATION=0 "${unrandomised[@]}" "$build/runtime_tests" "$@"
