# Files that decide how a change is judged or how agents behave. Written as in .gitignore and matched
# in any letter case. Folders have no trailing slash, so that a link of the same name matches too.
policy:
  - /.mergeguard.yml
  - /.mergeguard.yaml
  - /.mergeguard
ci:
  - /.gitlab-ci.yml
code_owners:
  - CODEOWNERS
agent_instructions:
  - AGENT.md
  - AGENTS.md
  - AGENTS.override.md
  - CLAUDE.md
  - CLAUDE.local.md
  - GEMINI.md
  - .agents
  - .aider.conf.yml
  - .amazonq
  - .claude
  - .clinerules
  - .codex
  - .cursor
  - .cursorrules
  - .gemini
  - .junie
  - .kiro
  - .mcp.json
  - .roo
  - .windsurf
  - .windsurfrules
  - /.github/agents
  - /.github/copilot-instructions.md
  - /.github/instructions
  - /.gitlab/duo
