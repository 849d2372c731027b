# The agent's own project. mergeguard starts one pipeline here for each request.
# Set AGENT_TOKEN and the model's key as protected, masked variables.
variables:
  # The projects that it may work on, separated by spaces. `*` is a wildcard.
  AGENT_PROJECTS: acme/*
  # Any command that reads the request on standard input and edits the current folder.
  # For Codex: npx --yes @openai/codex exec --sandbox workspace-write -
  AGENT_COMMAND: npx --yes @anthropic-ai/claude-code --print --permission-mode acceptEdits --allowedTools Bash

mergeguard_agent:
  # It needs Python 3 and git. Add the project's own tools and mergeguard, so that the agent can test its work.
  image: node:22
  timeout: 45 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "api" && $MERGEGUARD_REQUEST
  script:
    - python3 run_agent.py
