"""What the queue does next about a batch, and what the next batch holds. Both are pure functions."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from guard.queue.result import BatchResult, BatchStatus
from ledger.batches import Batch, Ending, Member
from rules.policy import Policy

HELD = "A person has held that batch, so the queue waits until they let it go on or close it."
HELD_AND_OUTDATED = (
    "A person has held that batch, and all its members have left. The queue waits until it is closed."
)
_MOST_UNLUCKY = 3


class Running(Struct, frozen=True, kw_only=True):
    batch: Batch
    opened_at: datetime
    target_tree: str
    branch_tip: str | None
    left: tuple[int, ...]
    """Members that have been pushed to, stopped, closed or given another target."""
    repair_waits: bool
    result: BatchResult
    is_held: bool = False


class End(Struct, frozen=True):
    ending: Ending
    why: str = ""


class Land(Struct, frozen=True):
    members: tuple[Member, ...]


class Explain(Struct, frozen=True):
    waits_for: str


class Candidate(Struct, frozen=True):
    iid: int
    head: str
    is_repair: bool = False


class Start(Struct, frozen=True, kw_only=True):
    candidates: tuple[Candidate, ...]
    suspects: tuple[str, ...] = ()
    unlucky: int = 0
    restarts: int = 0


def next_step(it: Running, policy: Policy, now: datetime) -> End | Land | Explain | None:
    """None while there is only waiting to do. The ring at the end of the pipeline ends that."""
    batch, result = it.batch, it.result
    merged = batch.merged_so_far(it.target_tree)
    if merged == len(batch.members):
        return End(Ending.LANDED)
    if it.is_held:
        # Another batch would land the same changes, and shed the stop.
        is_outdated = (merged or 0) + len(it.left) == len(batch.members)
        why = HELD_AND_OUTDATED if is_outdated else HELD
        return Explain(why) if batch.waits_for not in (why, HELD_AND_OUTDATED) else None
    if merged is None:
        return End(Ending.TARGET_MOVED)
    if it.left or (it.repair_waits and not batch.is_repair):
        return End(Ending.MEMBER_LEFT)
    if it.branch_tip != batch.commit:
        return _unlucky(batch, "Somebody has changed the batch's branch.")
    if result.status is BatchStatus.PASSED:
        return Land(batch.members[merged:])
    if result.status is BatchStatus.NO_PIPELINE:
        is_overdue = now > it.opened_at + timedelta(minutes=policy.short_wait_minutes)
        return End(Ending.UNUSABLE, result.why) if is_overdue else None
    if result.status is BatchStatus.RUNNING:
        return Explain("") if batch.waits_for in (HELD, HELD_AND_OUTDATED) else None
    if result.status is BatchStatus.UNUSABLE:
        return End(Ending.UNUSABLE, result.why)
    return _after_failure(it)


def next_batch(candidates: Sequence[Candidate], last: Batch | None, size: int) -> Start:
    """Chooses the next batch's members.

    `candidates` are in the queue's order. Of changes that have failed together, half are tried.
    """
    ending = (last.ending or Ending.UNLUCKY) if last else None
    heads = [member.head for member in last.members] if last and ending is Ending.FAILED else []
    heads = heads or (list(last.suspects) if last and ending not in (Ending.BLAMED, Ending.UNUSABLE) else [])
    suspects = [each for each in candidates if each.head in heads]
    repairs = [each for each in candidates if each.is_repair]
    if repairs:
        suspects = [each for each in suspects if each == repairs[0]]
    chosen = repairs[:1] or suspects[: (len(suspects) + 1) // 2] or candidates
    return Start(
        candidates=tuple(chosen[:size]),
        suspects=tuple(each.head for each in suspects),
        unlucky=last.unlucky + 1 if last and ending is Ending.UNLUCKY else 0,
        restarts=last.restarts + 1 if last and ending is Ending.TARGET_MOVED else 0,
    )


def _after_failure(it: Running) -> End | Explain | None:
    batch, result = it.batch, it.result
    if result.status is BatchStatus.UNLUCKY or (
        result.status is BatchStatus.MAY_BE_FLAKY and not batch.unlucky
    ):
        return _unlucky(batch, result.why)
    if result.waits_for and not batch.is_repair:
        return Explain(result.waits_for) if result.waits_for != batch.waits_for else None
    # One failure can be a flake that no log shows, so a change is blamed for its second.
    is_second = batch.suspects or result.status is BatchStatus.MAY_BE_FLAKY
    return End(Ending.BLAMED if len(batch.members) == 1 and is_second else Ending.FAILED, result.why)


def _unlucky(batch: Batch, why: str) -> End:
    return End(Ending.UNLUCKY if batch.unlucky + 1 < _MOST_UNLUCKY else Ending.UNUSABLE, why)
