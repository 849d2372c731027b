# For Renovate. Copy it to the root of the application project, and leave Renovate's `automerge` off.
mode: auto
agents:
  # It is never asked for a fix or rebased, and its version updates are not taken for extras.
  - id: 4712
    username: renovate-bot
    profile: dependency-bot
owners: [maintainer]
required_jobs: [test]
# Lock files overlap, so have Renovate rebase: `"rebaseWhen": "behind-base-branch"`.
up_to_date: overlap
max_merges_per_day: 10
