# Account ids belong to one GitLab, so none is listed, and nothing merges until a maintainer adds `agents`.
mode: advise
required_jobs: [test]

approval:
  # The code that decides on a merge, or holds a token.
  paths: [/guard/, /ledger/, /forge/]

gates:
  human_only_files:
    paths: [/.ci/, /Makefile, /constraints.txt, /templates/]
    keys:
      - {file: /pyproject.toml, keys: [tool]}
  mutation_gate:
    level: block
    # Only guard/ and ledger/ are mutated.
    exclude: ["/*", "!/guard/", "!/ledger/"]
    pytest_args: [tests/guard, tests/autoheal]
  red_check: block
