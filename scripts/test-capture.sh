#!/usr/bin/env bash
# Captures kernels of other people's programs on PoCL, and tunes each with no edit.
#
#   scripts/test-capture.sh [BUILD_FOLDER [PROGRAM...]]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh test programs
hone=$(realpath "${1:-build}")/hone
programs=("${@:2}")
((${#programs[@]} > 0)) || programs=(opencv pyopencl clpeak ffmpeg)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export OPENCV_OPENCL_DEVICE=:CPU: PYOPENCL_CTX=0

# Takes a folder. Every candidate must give the program's own output.
tune() {
  "$hone" tune --spec "$1/family.json" --evaluations 3 --out "$1/results" | tail -n 3
  jq -e '[.measurements[].status == "ok"] | length > 0 and all' "$1"/results/*/*/*.json >/dev/null
}

# Takes the kernels and the command. The first run fills the program's cache of binaries.
check() {
  local kernels=$1 family
  shift
  "$@" >alone.txt
  "$hone" record -- "$@" >recorded.txt
  "$hone" record --kernel "$kernels" --out "$kernels" -- "$@" >captured.txt
  cmp alone.txt recorded.txt
  cmp alone.txt captured.txt
  [[ $kernels == *,* ]] || tune "$kernels"
  [[ $kernels != *,* ]] || for family in ${kernels//,/ }; do tune "$kernels/$family"; done
}

for program in "${programs[@]}"; do
  case $program in
    opencv)
      check bilateral,warpAffine,medianFilter5 /usr/bin/python3 -c '
import zlib, cv2, numpy
image = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (120, 160, 4), numpy.uint8))
gray = cv2.cvtColor(image, cv2.COLOR_BGRA2GRAY)
turn = cv2.getRotationMatrix2D((80, 60), 20, 1)
for made in cv2.bilateralFilter(gray, 9, 50, 5), cv2.warpAffine(image, turn, (160, 120)), cv2.medianBlur(image, 5):
    print(zlib.crc32(made.get()))'
      ;;
    pyopencl)
      check wave /usr/bin/python3 -c '
import numpy, pyopencl, pyopencl.array, pyopencl.elementwise
context = pyopencl.create_some_context(False)
x = pyopencl.array.to_device(pyopencl.CommandQueue(context), numpy.arange(5000, dtype=numpy.complex64))
wave = pyopencl.elementwise.ElementwiseKernel(
    context, "cfloat_t *x, float *y, float rate", "y[i] = sin(rate * cfloat_abs(x[i]))", "wave")
y = x.real
wave(x, y, 0.01)
print(y.get().sum())'
      ;;
    clpeak)
      # It prints times, which differ from run to run.
      "$hone" record --kernel global_bandwidth_v1_local_offset --out clpeak -- clpeak --kernel-latency
      tune clpeak
      ;;
    ffmpeg)
      check unsharp_local ffmpeg -v error -nostdin -init_hw_device opencl=device:0.0 -filter_hw_device device \
        -f lavfi -i testsrc=160x120:d=0.1 -vf format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p -f md5 -
      ;;
    *)
      echo "unknown program: $program" >&2
      exit 2
      ;;
  esac
done
echo "Every kernel was captured and tuned."
