#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing for the given purposes.
#
#   scripts/install-packages.sh build [test] [lint]
set -euo pipefail

wanted=()
for purpose in "$@"; do
  case $purpose in
    build)
      wanted+=(g++ cmake make libcli11-dev libfmt-dev nlohmann-json3-dev ocl-icd-opencl-dev
        opencl-c-headers opencl-clhpp-headers)
      # PoCL makes the processor a device, on a machine that has no OpenCL driver.
      compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || wanted+=(pocl-opencl-icd)
      ;;
    test)
      wanted+=(pocl-opencl-icd libgtest-dev libgmock-dev libopenblas-dev libclblast-dev pkgconf git
        procps jq python3-jsonschema)
      ;;
    lint) wanted+=(clang-format-14 clang-tidy-14 shellcheck git) ;;
    *)
      echo "usage: $0 build|test|lint..." >&2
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
