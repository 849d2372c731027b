mutation_report.below_minimum:
  meaning: By a Stryker, PIT or cargo-mutants report, the tests notice too few of the mutants on the changed lines.
  remedy: Add assertions that fail for the surviving mutants.
mutation_report.survivor:
  meaning: A mutant on a changed line that no test notices or reaches. It is shown while the score is under the minimum.
  remedy: Add a test that fails with this mutant in place.
mutation_report.file_absent:
  meaning: A changed source file is in no mutation report, so it is not judged. This is a warning.
  remedy: If it holds logic, have the mutation tool include it.
