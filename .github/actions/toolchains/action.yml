name: Toolchains
description: Rust and Node.js, in the oldest versions that Porthole takes.
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 20
        cache: npm
    - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      shell: bash
