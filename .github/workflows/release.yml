name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and tests, but does not publish

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86-64, runner: ubuntu-24.04, command: build, args: --release --locked }
          - { name: linux-arm, runner: ubuntu-24.04-arm, command: build, args: --release --locked }
          - { name: macos-x86-64, runner: macos-15-intel, command: build, args: --release --locked }
          - { name: macos-arm, runner: macos-15, command: build, args: --release --locked }
          - { name: windows-x86-64, runner: windows-2025, command: build, args: --release --locked }
          - { name: source, runner: ubuntu-24.04, command: sdist, args: "" }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          command: ${{ matrix.command }}
          args: ${{ matrix.args }} --out dist
          rust-toolchain: stable
          manylinux: ${{ matrix.command == 'build' && '2_28' || 'off' }}
      - name: Install it and run the demo outside the checkout
        run: |
          python -m pip install dist/*
          cd "$RUNNER_TEMP"
          dotsrs demo -o demo
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "v$(python -c 'import dotsrs; print(dotsrs.__version__, end="")')" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
