# For an agent in a CI job. This file goes to the application project; the other two, to the agent's own.
mode: auto
agents:
  # The account of AGENT_TOKEN.
  - id: 4713
    username: coding-agent
    ask: pipeline
    pipeline: {project: acme-agents/runner, ref: main}
owners: [maintainer]
required_jobs: [test]
