workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

include:
  - local: templates/gates.yml
    inputs:
      # A change is judged by the mergeguard that it started from, not by its own.
      source: git+file://$CI_PROJECT_DIR@$CI_MERGE_REQUEST_DIFF_BASE_SHA
      mutation_gate: true
      red_check: true
      test_setup: .environment
      test_jobs: [test]
      python: .venv/bin/python
  # Once a guard serves this project, set the variable MERGEGUARD_GUARD to its path, and list the agents here.
  - local: templates/ring.yml
    rules:
      - if: $MERGEGUARD_GUARD
    inputs:
      guard_project: $MERGEGUARD_GUARD
      user_ids: "0"

.environment:
  image: python:3.11-trixie
  before_script:
    - make install

test:
  extends: .environment
  interruptible: true
  script:
    - .ci/run
