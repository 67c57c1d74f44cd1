# This file passes actionlint, and has never run on GitHub. Porthole has been run only on Debian 12.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    # The code for macOS has never been compiled, so a failure there is news and holds nothing up.
    continue-on-error: ${{ matrix.os == 'macos-15' }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - name: Let the sandbox make its namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  licences:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: cargo install --locked cargo-deny
      - run: scripts/licences

  bundle:
    if: github.event_name != 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, kind: deb }
          # The older glibc lets it run on more machines.
          - { os: ubuntu-22.04, kind: tarball }
          - { os: macos-15, kind: tarball }
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.os == 'macos-15' }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: scripts/package ${{ matrix.kind }}
      - uses: actions/upload-artifact@v4
        with:
          name: porthole-${{ runner.os }}-${{ matrix.kind }}
          path: target/packages
          if-no-files-found: error

  # Files, processes and the sandbox are written for Unix, so the programs do not compile here and
  # there is nothing to bundle. This keeps the parts that need no porting that way.
  windows:
    runs-on: windows-2022
    continue-on-error: true
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: npm ci && npm run typecheck && npm run test:unit && npm run build
      - run: >-
          cargo check --locked -p porthole-protocol -p porthole-text -p porthole-llm
          -p porthole-store
