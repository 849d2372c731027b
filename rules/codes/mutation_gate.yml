mutation.low_score:
  meaning: The tests notice too few of the small faults (mutants) that were put into the changed lines.
  remedy: Add assertions on what the changed code returns and does, starting with the mutants shown.
mutation.nothing_asserted:
  meaning: A mutant survives, and no test that runs the changed lines holds an assertion. The score came from exceptions alone.
  remedy: Add assertions on what the changed code returns and does, starting with the mutants shown.
mutation.survived:
  meaning: Every test still passes with this fault in the code. It blocks only when the score is too low.
  remedy: Add an assertion that fails for it. If none can, a person may list it under `gates.mutation_gate.waivers`.
mutation.uncovered:
  meaning: No test runs this changed line, so it counts as a survivor. It blocks only when the score is too low.
  remedy: Add a test that runs the line and checks its effect.
mutation.no_longer_killed:
  meaning: A test that the change alters or deletes noticed this fault in unchanged code, and now no test does.
  remedy: Restore what that test checked. If it is meant to go, a person may list the mutant under `gates.mutation_gate.waivers`.
mutation.sample_too_small:
  meaning: The time budget, or the cap on import-time mutants, left too few tested mutants for a score.
  remedy: Raise `budget_seconds` or `max_import_time_mutants` under `gates.mutation_gate`, or shard the job.
mutation.pragma_ignored:
  meaning: "The change adds a `pragma: no mutate`. Only those that the target branch has already are honoured."
  remedy: Remove it. A person may list an equivalent mutant under `gates.mutation_gate.waivers`.
mutation.waiver_expired:
  meaning: The function that a waiver was written for has changed, so the waiver no longer applies.
  remedy: Ask a person to remove the waiver, or to renew it with the mutant's new name.
mutation.coverage_unused:
  meaning: The file given with `--coverage` could not be used. The result is the same, but took longer.
  remedy: Record it on the same commit, with `pytest --cov --cov-context=test`.
mutation.base_unusable:
  meaning: The base's version of the altered tests cannot run, so it is unknown whether they noticed more.
  remedy: Check by hand that the altered tests are no weaker.
