name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    # Other versions of the linters judge differently.
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
        with:
          # hone-db review compares with the base branch.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: scripts/quickstart.sh && test -z "$(git status --porcelain)"

  # The jobs below have not run on GitHub yet. Only the scripts of the first two have run anywhere.
  libcxx:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test-toolchain.sh libc++

  wine:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: |
          scripts/install-packages.sh build test
          cmake --preset release
          cmake --build --preset release --parallel "$(nproc)"
          scripts/test-windows.sh

  # These machines have no OpenCL device, so they run the suites that need none.
  windows:
    runs-on: windows-2022
    timeout-minutes: 45
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          install: diffutils
          pacboy: >-
            gcc:p cmake:p ninja:p cli11:p fmt:p nlohmann-json:p libarchive:p gtest:p opencl-icd:p
            opencl-headers:p opencl-clhpp:p
      - run: |
          cmake --preset quick -G Ninja -DHONE_TEST_SUITES='os;core;database' -DCMAKE_CXX_FLAGS=-Wa,-mbig-obj
          cmake --build build --target hone hone-db os_tests core_tests database_tests
          ctest --preset quick
          build/hone-db generate --check

  macos:
    runs-on: macos-14
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test-archive.sh "$(scripts/make-archive.sh macos-arm64)" --no-device
      - run: |
          brew install --quiet googletest
          cmake build-macos-arm64 -DHONE_BUILD_TESTS=ON -DHONE_TEST_SUITES='os;core;database'
          cmake --build build-macos-arm64 --target os_tests core_tests database_tests
          ctest --test-dir build-macos-arm64 --output-on-failure
