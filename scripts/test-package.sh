#!/bin/bash
# Builds the last commit from a file:// git URL, installs it and makes the Debian package. Then
# deletes that checkout and its build folder, and uses both installations.
# usage: scripts/test-package.sh [--system] [CMAKE_FLAG...]
# With --system, root really installs the package with apt, and removes it at the end.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tests/packaging/checks.sh"
system=false
if [[ ${1:-} == --system ]]; then system=true && shift; fi
url=file://$source_folder
commit=$(git -C "$source_folder" rev-parse HEAD)
cd "$work" || exit

quietly git clone "$url" checkout
quietly cmake -S checkout -B checkout/build "$@"
quietly cmake --build checkout/build --parallel "$(nproc)"
quietly cmake --install checkout/build --prefix "$work/from-git"
quietly cpack --config checkout/build/CPackConfig.cmake -B "$work/packages"
rm -rf checkout packages/_CPack_Packages

package=$(echo "$work"/packages/hone_*.deb)
dpkg-deb --field "$package"
expect_part "the package depends on an OpenCL loader" libopencl1 "$(dpkg-deb -f "$package" Depends)"
if $system; then
  ! dpkg --status hone &>/dev/null || fail "hone is installed already"
  trap 'dpkg --purge hone; rm -rf "$work"' EXIT
  quietly apt-get install --yes --no-install-recommends "$package"
  from_package=/usr
else
  quietly apt-get install --simulate "$package"
  dpkg-deb --extract "$package" unpacked
  from_package=$work/unpacked/usr
fi

for prefix in "$work/from-git" "$from_package"; do
  echo "== $prefix"
  cd "$(mktemp -d)" || exit
  expect "the programs are there" "$("$prefix/bin/hone" --version)" \
    "$("$prefix/bin/hone-db" --version | sed s/-db//)"
  PATH=$prefix/bin:$PATH check_loop
  check_bindings "$prefix"
  check_consumer find_package -DCMAKE_PREFIX_PATH="$prefix"
  check_runtime_consumer find_package -DCMAKE_PREFIX_PATH="$prefix"
done
check_consumer FetchContent -DHONE_URL="$url" -DHONE_TAG="$commit"
check_runtime_consumer FetchContent -DHONE_URL="$url" -DHONE_TAG="$commit"
