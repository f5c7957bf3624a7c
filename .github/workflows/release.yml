# Tests, then builds a wheel and a plain binary for each platform. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test

  build:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86-64, runner: ubuntu-24.04 }
          - { name: linux-arm64, runner: ubuntu-24.04-arm }
          - { name: macos-arm64, runner: macos-15 }
          - { name: windows-x86-64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the wheel and the binary
        run: |
          python -m pip install 'maturin>=1.9,<2'
          maturin build --release --out dist
          python -m zipfile -e dist/*.whl unpacked
          # An artifact loses its executable bit, and so does what zipfile unpacks. A tar file keeps it.
          chmod +x unpacked/*.data/scripts/hanoi*
          (cd unpacked/*.data/scripts && tar czf - hanoi*) >dist/hanoi-${{ matrix.name }}.tar.gz
      - name: Try the packed binary
        run: |
          mkdir plain
          tar xzf dist/*.tar.gz -C plain
          plain/hanoi --version
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          hanoi verify
      - name: Check a program
        if: runner.os != 'Windows'
        run: hanoi check examples/class/student-01/tower.py
      - uses: actions/upload-artifact@v6
        with:
          name: hanoi-${{ matrix.name }}
          path: dist
