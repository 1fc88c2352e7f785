# This workflow has not run on GitHub yet. Its scripts have run on Debian 12 for x86-64, under Wine
# and under qemu, but not on Arm hardware, Windows or macOS.
name: Release

on:
  push:
    tags: ['v*']
  # Makes and tests the files, and attaches nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  debian:
    strategy:
      matrix:
        include:
          - {system: linux-x86_64, runner: ubuntu-24.04}
          - {system: linux-aarch64, runner: ubuntu-24.04-arm}
          - {system: windows-x86_64, runner: ubuntu-24.04}
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: mkdir dist && cp "$(scripts/make-archive.sh ${{ matrix.system }})" dist
      - uses: actions/upload-artifact@v4
        with: {name: '${{ matrix.system }}', path: dist}

  macos:
    runs-on: macos-14
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: mkdir dist && cp "$(scripts/make-archive.sh macos-arm64)" dist
      - uses: actions/upload-artifact@v4
        with: {name: macos-arm64, path: dist}

  # Each archive runs on a machine that did not build it.
  smoke:
    needs: [debian, macos]
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: linux-x86_64, runner: ubuntu-24.04, flags: ''}
          - {system: linux-aarch64, runner: ubuntu-24.04-arm, flags: ''}
          # These machines have no OpenCL device.
          - {system: windows-x86_64, runner: windows-2022, flags: --no-device}
          - {system: macos-arm64, runner: macos-15, flags: --no-device}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: '${{ matrix.system }}', path: dist}
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq pocl-opencl-icd
      - run: scripts/test-archive.sh dist/* ${{ matrix.flags }}

  package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: |
          scripts/install-packages.sh build archive
          cmake --preset release
          cmake --build --preset release --parallel "$(nproc)"
          cpack --config build/CPackConfig.cmake -B build
          mkdir dist && cp build/hone_*.deb dist
      - name: Install it, and tune and generate
        run: |
          apt-get install -y -qq ./dist/hone_*.deb
          source tests/packaging/checks.sh
          cd "$work"
          check_loop
      - uses: actions/upload-artifact@v4
        with: {name: debian-package, path: dist}

  attach:
    if: github.ref_type == 'tag'
    needs: [smoke, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {path: dist, merge-multiple: true}
      - name: Make a draft release, if the tag names the version that was built
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd dist
          ls "hone-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
          sha256sum hone* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --draft \
            --title "Hone ${GITHUB_REF_NAME#v}" --notes "CHANGELOG.md lists the changes and the upgrade steps."
