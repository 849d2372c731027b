# Ready-made agent settings, spelled as under `agents` in the policy.
dependency-bot:
  # Renovate and its kin take no instructions, and abandon a branch that anyone else pushes to.
  ask: none
  rebase: false
  gates:
    itemator: {routine_updates: true}
    task_files: {require_task: false}
    mutation_gate: {level: "off"}
    red_check: {level: "off"}
