#!/usr/bin/env bash
# Runs a command with another OpenCL driver as the only one, after installing that driver if need be.
# With no arguments, it tunes briefly on each. All three compute on the processor.
#
#   scripts/with-driver.sh [intel|rusticl|oclgrind COMMAND...]
#
# The drivers go in $HONE_DRIVERS (default: build-drivers), and the system's list of drivers stays as
# it is. Intel's runtime comes from conda-forge under Intel's own licence, and needs micromamba.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
drivers=$(realpath -m "${HONE_DRIVERS:-$root/build-drivers}")

# Each of these prints the path of the driver's library.
install_intel() {
  micromamba create --quiet --yes --prefix "$drivers/intel" --override-channels \
    --channel conda-forge intel-opencl-rt >&2
  cat "$drivers"/intel/etc/OpenCL/vendors/*.icd
}

install_rusticl() {
  # Installing the package would list the driver for every program, so it is only unpacked.
  "$root/scripts/install-packages.sh" rusticl >&2
  (cd "$drivers" && apt-get download -qq mesa-opencl-icd) >&2
  dpkg-deb --extract "$drivers"/mesa-opencl-icd_*.deb "$drivers/rusticl"
  rm "$drivers"/mesa-opencl-icd_*.deb
  echo "$drivers"/rusticl/usr/lib/*/libRusticlOpenCL.so.1
}

install_oclgrind() {
  "$root/scripts/install-packages.sh" oclgrind >&2
  dpkg --listfiles oclgrind | grep 'rt-icd\.so$'
}

tune_on_each() {
  local driver
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  for driver in intel rusticl oclgrind; do
    echo "== $driver"
    "$0" "$driver" "${HONE:-$root/build/hone}" tune xaxpy xdot --precision 32 --evaluations 4 \
      -n 4096 --out "$work"
  done
}

if (($# == 0)); then
  tune_on_each
  exit
fi
if (($# < 2)) || [[ ! $1 =~ ^(intel|rusticl|oclgrind)$ ]]; then
  echo "usage: $0 [intel|rusticl|oclgrind COMMAND...]" >&2
  exit 2
fi

vendors=$drivers/vendors/$1
if [[ ! -s $vendors/$1.icd || ! -e $(cat "$vendors/$1.icd") ]]; then
  mkdir -p "$vendors"
  shopt -s inherit_errexit
  library=$("install_$1")
  echo "$library" >"$vendors/$1.icd"
fi

export OCL_ICD_VENDORS=$vendors/
case $1 in
  # It needs a newer C++ library than Debian's.
  intel) export LD_LIBRARY_PATH=$drivers/intel/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ;;
  # The first is for Mesa 22, and the others for later versions.
  rusticl) export LP_CL=1 RUSTICL_ENABLE=llvmpipe RUSTICL_FEATURES=fp16 ;;
  # Its reports of races and bad accesses go to the workers' standard error.
  oclgrind) export OCLGRIND_DATA_RACES=1 HONE_DRIVER_OUTPUT=1 ;;
esac
exec "${@:2}"
