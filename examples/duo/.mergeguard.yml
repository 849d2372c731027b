# For GitLab Duo. Copy it to the root of the application project.
#
# A bot cannot start a Duo flow, so MERGEGUARD_HEAL_TOKEN must belong to a person's account
# (Developer role). Turn on the flow's "Assign" trigger, and leave its pipeline trigger off:
# that one would answer failures outside the caps below.
mode: auto
agents:
  # The flow's service account, which pushes. The merge request's author is the person who started it.
  - id: 4711
    username: duo-developer-acme
    ask: assign
# Requests about a merge request go to an issue, so that each request is an issue's assignment.
merge_request_failures: issue
owners: [maintainer]
required_jobs: [test]
max_fix_attempts: 3
max_requests_per_day: 20
