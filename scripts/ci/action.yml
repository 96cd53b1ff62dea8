name: pmubench gate
description: Builds a pull request and its base, compares them in interleaved runs, and publishes the summary

inputs:
  suite:
    description: The suite file; or else give command and build
    default: ""
  command:
    description: The command to measure, split at spaces outside quotes
    default: ""
  build:
    description: A shell command that builds each side
    default: ""
  against:
    description: The baseline; by default the commit that the pull request would be merged into
    default: ""
  options:
    description: Further options of pmubench ab, split at spaces outside quotes
    default: ""
  working-directory:
    description: Where the paths and the command start from
    default: .
  pmubench:
    description: The program; by default the one on the PATH, or else one that is built from this action's sources
    default: ""

outputs:
  exit-code:
    description: 0 passed, 1 regressed, 2 bad usage, 3 failed, 4 inconclusive
    value: ${{ steps.gate.outputs.exit-code }}
  reports:
    description: The folder with summary.md, report.html, junit.xml and result.json
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Find or build pmubench
      id: find
      shell: bash
      env:
        GATE_PMUBENCH: ${{ inputs.pmubench }}
      run: |
        program=${GATE_PMUBENCH:-$(command -v pmubench || true)}
        if [[ -z $program ]]; then
          trap 'echo "### pmubench could not be built; see the log" >>"$GITHUB_STEP_SUMMARY"' ERR
          cd "$GITHUB_ACTION_PATH/../.."
          scripts/install-packages build
          cmake --preset release -DBUILD_TESTING=OFF
          cmake --build --preset release --target pmubench
          program=$PWD/build/release/pmubench
        fi
        echo "program=${program%%$'\n'*}" >>"$GITHUB_OUTPUT"
    - name: Compare, and publish the summary
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_PMUBENCH: ${{ steps.find.outputs.program }}
        GATE_AGAINST: ${{ inputs.against }}
        GATE_SUITE: ${{ inputs.suite }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_OPTIONS: ${{ inputs.options }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        if [[ -z $GATE_AGAINST && -n $BASE_COMMIT ]]; then
          # GitHub checks out a merge of the request into its base, unless the workflow asks for the branch itself.
          mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
          if [[ ${parents[1]:-} == "$HEAD_COMMIT" ]]; then
            GATE_AGAINST=${parents[0]}
          else
            GATE_AGAINST=$BASE_COMMIT...
          fi
        fi
        GATE_REPORTS=$(mktemp -d "$RUNNER_TEMP/pmubench-XXXXXX")
        export GATE_REPORTS GATE_AGAINST=${GATE_AGAINST:-$QUEUE_BASE}
        status=0
        "$GITHUB_ACTION_PATH/gate" || status=$?
        cat "$GATE_REPORTS/summary.md" >>"$GITHUB_STEP_SUMMARY"
        printf 'exit-code=%s\nreports=%s\n' "$status" "$GATE_REPORTS" >>"$GITHUB_OUTPUT"
        exit "$status"
