"""Was it tested on what it would land on, and has what it builds on landed?"""

from collections.abc import Iterator

from forge.facts import MergeRequest
from guard.snapshot import Snapshot
from guard.unread import known
from ledger.markers import Blame
from rules.policy import Mode, Policy
from rules.reasons import Reason, reason
from rules.settings.merging import UpToDate
from rules.text import listed, quoted
from rules.words import Verdict

QUEUED = frozenset({"queue.waiting", "queue.testing", "queue.target_busy"})
"""With no other reason, it is a candidate for a batch."""


def has_queue(snapshot: Snapshot, policy: Policy) -> bool:
    """A train does the same. A linear history cannot take a batch's merge commits."""
    project = snapshot.project
    is_fit = project.merge_method == "merge" and not project.merge_trains_enabled
    return policy.up_to_date is UpToDate.QUEUE and is_fit


def can_run_batches(snapshot: Snapshot, policy: Policy) -> bool:
    """Otherwise it is rebased in turn."""
    if policy.mode is not Mode.AUTO:
        return True
    pause = known(snapshot.place).pause
    return known(snapshot.can_rebase) and (pause is None or pause.target_is_busy)


def would_be_queued(snapshot: Snapshot, policy: Policy) -> bool:
    is_advice = has_queue(snapshot, policy) and policy.mode is not Mode.AUTO
    return is_advice and bool(known(snapshot.untested))


def batch_that_tested_it(snapshot: Snapshot, policy: Policy) -> int | None:
    place = known(snapshot.place) if has_queue(snapshot, policy) and policy.mode is Mode.AUTO else None
    return place.batch if place and place.is_next else None


def was_tested_on_the_tip(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    if not (has_queue(snapshot, policy) and policy.mode is Mode.AUTO) or known(snapshot.place).is_next:
        return
    place, landing, target = known(snapshot.place), known(snapshot.landing), quoted(snapshot.mr.target_branch)
    if landing.conflicts or not landing.paths:
        return
    if place.batch:
        waits = place.waits_for or "It merges when that has passed."
        yield reason(
            "queue.testing", f"It is tested on {target} in the batch !{place.batch}. {waits}", url=place.url
        )
    elif _is_behind_a_batch(snapshot):
        yield _waits_in_line(snapshot.mr)
    elif not known(snapshot.untested):
        return
    elif place.pause and place.pause.target_is_busy:
        verdict = Verdict.HOLD if place.pause.told_on == snapshot.mr.iid else None
        yield reason(
            "queue.target_busy", f"{target} keeps moving before a batch has passed.", verdict=verdict
        )
    elif can_run_batches(snapshot, policy):
        yield _waits_in_line(snapshot.mr)


def _is_behind_a_batch(snapshot: Snapshot) -> bool:
    """A merge past a running batch would make that start again. A repair cannot wait, as all else is frozen."""
    if not known(snapshot.place).batch_is_running or snapshot.revert or snapshot.incidents:
        return False
    # Every sweep asks this of all in line, and `untested` takes their pipelines.
    return known(snapshot.can_rebase) or not known(snapshot.untested)


def _waits_in_line(mr: MergeRequest) -> Reason:
    return reason("queue.waiting", f"It waits in the queue for a batch on {quoted(mr.target_branch)}.")


def did_not_fail_on_the_tip(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    if blame := standing_blame(snapshot, policy):
        message = (
            f"Merged with {quoted(snapshot.mr.target_branch)} at {quoted(blame.tip[:8])}, "
            f"it fails {listed(blame.jobs)}, as the batch !{blame.batch} has shown."
        )
        remedy = (
            f"Merge {quoted(snapshot.mr.target_branch)} into the branch first. Then fix the cause and push."
        )
        yield reason("queue.failed", message, url=blame.url, remedy=remedy)


def standing_blame(snapshot: Snapshot, policy: Policy) -> Blame | None:
    """It lasts until a push, or until a person's approval asks for another try."""
    if not (has_queue(snapshot, policy) and policy.mode is Mode.AUTO):
        return None
    record = snapshot.record_of_head
    blame = (record and record.blame) or known(snapshot.place).blame
    is_own = blame is not None and blame.head == snapshot.head
    return blame if blame and is_own and not snapshot.is_approved(policy, after=blame.at) else None


def parent_has_merged(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    """For a stack whose merge requests all target the default branch. See also `target_is_allowed`."""
    for other in known(snapshot.related):
        if other.is_parent:
            yield reason("stack.waiting", f"It builds on !{other.iid}, which has to merge first.")
