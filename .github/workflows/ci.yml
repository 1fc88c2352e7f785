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
