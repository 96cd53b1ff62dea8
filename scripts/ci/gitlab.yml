# Include this file, and let a job extend .pmubench-gate with the GATE_ variables of docs/ci.md. The job's image needs
# bash, git, pmubench and pmubench-gate (scripts/ci/gate), which are installed together.
.pmubench-gate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      # A pipeline for merged results has the target's tip merged in. Any other has only the source branch.
      export GATE_AGAINST="${GATE_AGAINST:-${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}}"
      export GATE_REPORTS=pmubench-reports
      pmubench-gate
  artifacts:
    when: always
    expose_as: benchmarks
    paths:
      - pmubench-reports/summary.md
      - pmubench-reports/report.html
      - pmubench-reports/result.json
    reports:
      junit: pmubench-reports/junit.xml
