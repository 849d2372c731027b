- id: mergeguard-check
  name: mergeguard check
  description: Runs the static gates on everything that this branch changes.
  entry: mergeguard check --static
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
