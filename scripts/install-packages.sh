#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing for the given purposes.
#
#   scripts/install-packages.sh build|test|lint|browser...
#
# The scripts beside this one also ask it for what their toolchains and drivers need.
set -euo pipefail

# A removed driver leaves its .icd file behind, so the library that it names must be there too.
has_opencl_driver() {
  local icd library
  [[ -z ${OCL_ICD_FILENAMES:-} ]] || return 0
  for icd in /etc/OpenCL/vendors/*.icd; do
    [[ -s $icd ]] || continue
    library=$(head -n 1 "$icd")
    # PoCL is judged by its package, like everything else that we install.
    [[ $library == *pocl* ]] && continue
    [[ -e $library || $(/sbin/ldconfig -p) == *"$library"* ]] && return 0
  done
  return 1
}

wanted=()
for purpose in "$@"; do
  case $purpose in
    build)
      wanted+=(g++ cmake make libcli11-dev libfmt-dev nlohmann-json3-dev ocl-icd-opencl-dev
        opencl-c-headers opencl-clhpp-headers libarchive-dev)
      # PoCL makes the processor a device, on a machine that has no other OpenCL driver.
      has_opencl_driver || wanted+=(pocl-opencl-icd)
      ;;
    test)
      wanted+=(pocl-opencl-icd libgtest-dev libgmock-dev libopenblas-dev libclblast-dev pkgconf git
        procps jq python3-jsonschema python3-pyopencl python3-numpy)
      ;;
    lint) wanted+=(clang-format-14 clang-tidy-22 shellcheck git mypy python3-numpy) ;;
    # Not part of `test`, as Ubuntu has it only as a snap.
    browser) wanted+=(chromium) ;;
    libc++) wanted+=(clang-22 libc++-22-dev libc++abi-22-dev googletest ninja-build) ;;
    aarch64) wanted+=(clang-22 g++-aarch64-linux-gnu qemu-user googletest ninja-build) ;;
    archive) wanted+=(ninja-build dpkg-dev file jq) ;;
    arm) wanted+=(g++-aarch64-linux-gnu qemu-user) ;;
    windows) wanted+=(g++-mingw-w64-x86-64-posix googletest ninja-build) ;;
    wine) wanted+=(wine wine64) ;;
    # What the driver's package depends on, without the package. See with-driver.sh.
    rusticl)
      mapfile -t -O "${#wanted[@]}" wanted < <(apt-cache depends --important mesa-opencl-icd |
        awk '/Depends: [^<]/ { print $2 }')
      ;;
    programs) wanted+=(python3-opencv python3-pyopencl clpeak ffmpeg) ;;
    oclgrind) wanted+=(oclgrind) ;;
    *)
      echo "usage: $0 build|test|lint|browser..." >&2
      exit 2
      ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. Make sure that it has its own form of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
