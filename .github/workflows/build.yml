# This workflow is checked with actionlint, but has never run.
name: Build, test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The project's own scripts, on the system that they are written for.
  debian:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Linux, test: .ci/run, package: linux }
          - { name: Windows under Wine, test: scripts/test_windows, package: windows }
          - { name: Arm under QEMU, test: scripts/test_arm }
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - if: matrix.test == '.ci/run'
        uses: mamba-org/setup-micromamba@v1
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: ${{ matrix.test }}
      - if: matrix.package
        run: scripts/package ${{ matrix.package }}
      - if: matrix.package
        uses: actions/upload-artifact@v4
        with:
          name: rigbake-${{ matrix.package }}
          path: dist/rigbake-*

  # Each system's own compiler, with static libraries from vcpkg.
  native:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Windows
            runner: windows-2022
            triplet: x64-windows-static
            options: -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded
          - name: macOS
            runner: macos-15
            triplet: arm64-osx
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: microsoft/vcpkg
          path: build-vcpkg
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Build
        run: |
          cmake -S . -B build --toolchain "$GITHUB_WORKSPACE/build-vcpkg/scripts/buildsystems/vcpkg.cmake" \
            -DVCPKG_TARGET_TRIPLET=${{ matrix.triplet }} -DRIGBAKE_PORTABLE=ON ${{ matrix.options }}
          cmake --build build --config Release --parallel 3
      - name: Test
        run: ctest --test-dir build -C Release -j 3 --output-on-failure --label-exclude 'corpus|preview'
      - name: Package, and bake the goldens with the result
        run: |
          cmake --install build --config Release --prefix dist/rigbake
          PATH=$PWD/dist/rigbake:$PATH samples/bake_results build/golden
          dist/rigbake/rigbake diff samples/results build/golden
          cmake -E chdir dist cmake -E tar cf rigbake-${{ matrix.triplet }}.zip --format=zip rigbake
      - uses: actions/upload-artifact@v4
        with:
          name: rigbake-${{ matrix.triplet }}
          path: dist/*.zip
