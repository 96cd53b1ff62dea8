# For a repository that has pmubench's sources in third_party/pmubench. Where they are a repository of their own on
# GitHub, write `uses: OWNER/pmubench/scripts/ci@COMMIT` instead.
name: Benchmarks

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - uses: ./third_party/pmubench/scripts/ci
        id: gate
        with:
          suite: bench/suite.toml
          options: --gate cpu-time --threshold 5%
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.gate.outputs.reports != '' }}
        with:
          name: benchmarks
          path: ${{ steps.gate.outputs.reports }}
