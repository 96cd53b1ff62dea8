# For a self-hosted runner with the label 'lab', on which pmubench is installed. The history lives on the runner's
# disk, outside the workspace.
name: Nightly benchmarks

on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: lab

env:
  LAB: /var/lib/pmubench

jobs:
  night:
    runs-on: [self-hosted, lab]
    timeout-minutes: 480
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the references, and every commit since
      - name: Measure, store and search
        run: >
          pmubench nightly --db "$LAB/lab.db" --suite suite.toml --site "$LAB/site"
          --commit-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/commit/{commit}" --export "$RUNNER_TEMP/night.md"
      - name: Show the verdict
        if: ${{ !cancelled() }}
        run: test ! -f "$RUNNER_TEMP/night.md" || cat "$RUNNER_TEMP/night.md" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: site
          path: ${{ env.LAB }}/site
