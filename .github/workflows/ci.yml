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
    # Nothing has ever run on macOS, so a failure there is news and holds nothing up.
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
          - { os: macos-15, kind: app }
          - { os: macos-15, kind: tarball }
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.os == 'macos-15' }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: scripts/package ${{ matrix.kind }}
      - name: The package has a sandbox under Ubuntu's AppArmor
        if: matrix.kind == 'deb'
        run: |
          sudo apt-get install -y --no-install-recommends ./target/packages/porthole_*.deb
          porthole doctor >doctor.txt || true
          cat doctor.txt
          grep -q 'bubblewrap, with a private network' doctor.txt
      - uses: actions/upload-artifact@v4
        with:
          name: porthole-${{ runner.os }}-${{ matrix.kind }}
          path: target/packages
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [check, licences, bundle]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: porthole-{Linux,macOS}-*
          merge-multiple: true
          path: packages
      - name: The tag names the version that was built
        run: ls "packages/porthole_${TAG#v}_"*.deb
      - name: Attach the packages to the tag's release, or to a new draft
        working-directory: packages
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release view "$TAG" >/dev/null || gh release create "$TAG" --draft --verify-tag --generate-notes
          gh release upload "$TAG" --clobber ./* ../SHA256SUMS

  # Files, processes and permissions are written for Unix, so on Windows Porthole lives in WSL 2.
  windows:
    runs-on: windows-2025
    continue-on-error: true
    timeout-minutes: 150
    defaults:
      run:
        shell: wsl-bash {0}
    steps:
      - uses: actions/checkout@v4
      - uses: Vampire/setup-wsl@v6
        with:
          distribution: Debian-13
          additional-packages: ca-certificates git nodejs npm rustup
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      # A Windows drive is slow from here, and its checkout has other line ends and no file modes.
      - name: Clone into WSL's own disk
        run: git config --global safe.directory '*' && git clone . ~/porthole
      - run: bash ~/porthole/.ci/run
      - if: github.event_name != 'pull_request'
        run: ~/porthole/scripts/package deb && cp -r ~/porthole/target/packages .
      - if: github.event_name != 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: porthole-Windows-wsl-deb
          path: packages
          if-no-files-found: error
