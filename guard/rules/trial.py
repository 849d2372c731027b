"""What an agent makes for a trial is measured, never merged."""

from collections.abc import Iterator

from guard.snapshot import Snapshot
from ledger.trials import overlapping
from rules.policy import Policy
from rules.reasons import Reason, reason
from rules.text import quoted

CODE = "stop.trial"


def is_no_trials_work(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    """Once given, the reason stays: the evidence for it can be edited away, or grow too old to be read."""
    earlier = [each for each in snapshot.record.reasons if each.code == CODE] if snapshot.record else []
    if earlier:
        yield earlier[0]
    elif trial := overlapping(snapshot.trials, snapshot.mr, snapshot.authorship, policy):
        yield reason(CODE, f"The agent worked on it during the trial {quoted(trial.branch)}, or soon after.")
    elif snapshot.closes_trial_issue:
        yield reason(CODE, "It closes the issue of a trial.")
