red_check.passes_without_change:
  meaning: The new tests also pass on the old code, so they do not show that the change does anything.
  remedy: Make a test use the input that went wrong and assert the right result.
red_check.fails_with_change:
  meaning: A test that the change adds or edits fails on the change's own code.
  remedy: Correct the code or the new test.
red_check.missing_name_only:
  meaning: On the old code the new tests fail only because something that they use does not exist yet. This is a warning.
  remedy: That is usual for a feature. For a fix, add a test that goes through an interface which the old code has.
red_check.old_test_fails:
  meaning: The target branch's version of a changed or deleted test does not pass on the new code.
  remedy: Restore the test and make the code pass it. If the new behaviour is wanted, a person answers `mergeguard keep NAME`; in a repair that is not possible.
red_check.flaky:
  meaning: A test both passed and failed on the same code. For a test that the change does not add or edit, this is a warning.
  remedy: Remove its dependence on time, chance, order or the network.
red_check.undecided:
  meaning: No test fails on the old code, but some could not be tried there, such as skipped tests or tests of a compiled extension.
  remedy: A person checks the tests and answers `mergeguard keep NAME`, or sets `gates.red_check.command` so that they run.
