"""The decide step: a pure function from a snapshot and a policy to a verdict."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from msgspec import Struct, structs

from forge.facts import User
from guard import rules
from guard.record import new_record
from guard.rules import identity, people, review
from guard.rules.queue import QUEUED
from guard.rules.request import TRANSIENT
from guard.snapshot import Snapshot
from guard.unread import NotRead, Unread
from ledger.accounts import NotLookedUp
from ledger.markers import Judged
from ledger.pushes import Whose
from rules.codes import catalogue
from rules.policy import Policy
from rules.reasons import Reason, reason
from rules.words import Verdict

T = TypeVar("T")
Missing = Unread | User
"""A fact, or whether this user is a person."""

NOT_READ = "read.failed"
_MINUTES_IN_THREE_WEEKS = 21 * 24 * 60


class Decision(Struct, frozen=True, kw_only=True):
    """A verdict, its reasons, and the record to store with it."""

    verdict: Verdict
    reasons: tuple[Reason, ...]
    """Gravest first."""
    record: Judged
    """What the verdict note is to remember."""
    missing: dict[str, Missing] = {}
    """By rule, what kept it from giving its whole answer. With any, the verdict is never `merge`."""

    @property
    def codes(self) -> set[str]:
        return {each.code for each in self.reasons}


def name_of(missing: Missing) -> str:
    return missing.value if isinstance(missing, Unread) else f"user {missing.id}"


def decide(snapshot: Snapshot, policy: Policy) -> Decision:
    ignored = identity.reason_to_ignore(snapshot, policy)
    if ignored and snapshot.authorship.whose is not Whose.TAKEN_OVER:
        record = Judged(head=snapshot.head, verdict=Verdict.IGNORE, since=snapshot.now, reasons=(ignored,))
        return Decision(verdict=Verdict.IGNORE, reasons=(ignored,), record=record)
    asking = _Asking()
    is_agents = not ignored and asking.ask("is_agents_work", lambda: snapshot.is_agents_work(policy), False)
    said = {} if ignored else _ask_rules(snapshot, policy, asking, is_agents=is_agents)
    found = [ignored] if ignored else [each for reasons in said.values() for each in reasons]
    found += _unread(snapshot, list(asking.missing.values()), is_alone=not found)
    earlier = snapshot.record_of_head.waiting_since if snapshot.record_of_head else {}
    waiting_since = {
        each.code: earlier.get(each.code, snapshot.now)
        for each in found
        if each.verdict in (Verdict.WAIT, Verdict.REFUSE)
    }
    escalated = (_escalated(each, waiting_since.get(each.code), snapshot, policy) for each in found)
    reasons = tuple(sorted(dict.fromkeys(escalated), key=lambda each: list(Verdict).index(each.verdict)))
    verdict = reasons[0].verdict if reasons else Verdict.MERGE
    base = Judged(
        head=snapshot.head,
        verdict=verdict,
        since=snapshot.now,
        reasons=reasons,
        waiting_since=waiting_since,
        objecting=tuple(said),
    )
    record = new_record(snapshot, policy, base, asking.ask if is_agents else _as_it_was)
    if asking.missing and verdict is Verdict.MERGE:
        # Only the record lacks something. What it would have held must not be lost with the merge.
        lacking = dict.fromkeys(map(name_of, asking.missing.values()), "")
        waiting = decide(structs.replace(snapshot, refused=lacking | snapshot.refused), policy)
        # The record of a wait asks less than that of a merge.
        return structs.replace(waiting, missing=asking.missing)
    return Decision(verdict=verdict, reasons=reasons, record=record, missing=asking.missing)


class _Asking:
    def __init__(self) -> None:
        self.missing: dict[str, Missing] = {}

    def ask(self, name: str, question: Callable[[], T], otherwise: T) -> T:
        try:
            return question()
        except NotRead as error:
            self.missing[name] = error.fact
        except NotLookedUp as error:
            self.missing[name] = error.user
        return otherwise


def _as_it_was(name: str, question: Callable[[], T], otherwise: T) -> T:
    """Keeps the last full reading's record while push events are late."""
    return otherwise


def _ask_rules(
    snapshot: Snapshot, policy: Policy, asking: _Asking, *, is_agents: bool
) -> dict[str, list[Reason]]:
    """The reasons of each rule that has any. Those that it gave before it met an unread fact count."""
    said: dict[str, list[Reason]] = {}
    for rule in (*rules.ALWAYS, *(rules.ON_AN_AGENTS_WORK if is_agents else ())):
        reasons = said[rule.__name__] = []
        asking.ask(rule.__name__, lambda: reasons.extend(rule(snapshot, policy)), None)  # noqa: B023
    said = {name: reasons for name, reasons in said.items() if reasons}
    if any(review.comes_before_a_review(each) for reasons in said.values() for each in reasons):
        said.pop(review.bots_have_reviewed.__name__, None)
    # Both change with every move of the target. Beside a real reason, they would only make the note flicker.
    # What GitLab has settled on outranks the queue: it would keep a batch that has passed from landing.
    order = [frozenset({"gitlab.checking"}), QUEUED]
    was_blocked = snapshot.record_of_head is not None and "gitlab.checking" in snapshot.record_of_head.codes
    is_settled = was_blocked or snapshot.mr.detailed_merge_status not in TRANSIENT
    for passing in reversed(order) if is_settled else order:
        said = {name: each for name, each in said.items() if each[0].code not in passing} or said
    return said


def _unread(snapshot: Snapshot, missing: list[Missing], *, is_alone: bool) -> list[Reason]:
    """Only a "no" may stand unread, and a refusal is told even then."""
    answers = dict.fromkeys(filter(None, snapshot.refused.values()))
    names = dict.fromkeys([*snapshot.refused, *map(name_of, missing)])
    if is_alone and names and not answers:
        return [reason(NOT_READ, f"Not read: {', '.join(names).replace('_', ' ')}.")]
    return [reason(NOT_READ, answer) for answer in answers]


def _escalated(found: Reason, since: datetime | None, snapshot: Snapshot, policy: Policy) -> Reason:
    """Turns a reason into a hold once it is overdue, or if the agent will not act on it."""
    if found.verdict is Verdict.REFUSE and (why := people.why_the_agent_will_not_act(snapshot, policy)):
        return structs.replace(found, verdict=Verdict.HOLD, remedy=f"{why} Fix it by hand, or close it.")
    entry = catalogue().get(found.code)
    deadlines = {
        "short": policy.short_wait_minutes,
        "long": policy.long_wait_minutes,
        "review": policy.reviews.wait_minutes,
        "weeks": _MINUTES_IN_THREE_WEEKS,
    }
    minutes = deadlines.get(entry.deadline if entry and found.verdict is Verdict.WAIT else "long")
    if since is None or minutes is None or snapshot.now < since + timedelta(minutes=minutes):
        return found
    message = f"{found.message} That has lasted more than {minutes:g} minutes."
    remedy = entry.overdue if entry and entry.overdue and found.verdict is Verdict.WAIT else found.remedy
    return reason(found.code, message, url=found.url, place=found.place, remedy=remedy, verdict=Verdict.HOLD)
