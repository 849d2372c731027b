"""Which calls for a person are due: one for each cause, across pushes and across merge requests."""

from collections.abc import Iterator

from msgspec import Struct

from forge.facts import Note
from forge.system_notes import Did, did
from guard import replies, reviews, talk
from guard.decide import Decision
from guard.snapshot import Snapshot
from guard.unread import known
from ledger.calls import cause_of, is_shared, standing_calls
from ledger.comments import comment_in
from rules.paths import PathPatterns
from rules.policy import Policy
from rules.reasons import Reason
from rules.words import Verdict

_UNDONE_BY_HAND = ("stop.label", "stop.draft", "stop.closed")
"""No answer lifts these, so none can lapse."""


class Call(Struct, frozen=True, kw_only=True):
    reason: Reason
    cause: str
    reviewer: str = ""
    """Whose own stop it is. Otherwise `whom_to_call` says who can act."""
    paths: tuple[str, ...] = ()
    changes_url: str = ""
    """What the agent has pushed in answer to the review."""
    is_unanswered: bool = False
    """The agent was asked, and has not pushed."""

    @property
    def can_wait(self) -> bool:
        """For a digest: it blocks this merge request only."""
        return not is_shared(self.reason)


def due(snapshot: Snapshot, decision: Decision, policy: Policy) -> list[Call]:
    if decision.verdict is not Verdict.HOLD:
        return []
    held = [each for each in decision.reasons if each.verdict is Verdict.HOLD]
    # While a review bot looks at the fix, nobody else need settle what it had asked for.
    spoken = [each for each in held if each.code in talk.CODES and reviews.PENDING not in decision.codes]
    found = list(_of_reviewers(snapshot, decision, policy, spoken)) if spoken else []
    for reason in held:
        if reason.code not in talk.CODES and not _is_told(reason, snapshot, decision, policy):
            found.append(Call(reason=reason, cause=cause_of(reason), paths=_paths(reason, snapshot, policy)))
    return found


def _is_told(reason: Reason, snapshot: Snapshot, decision: Decision, policy: Policy) -> bool:
    code, cause = reason.code, cause_of(reason)
    is_handed_over = any(each.commit == snapshot.head for each in snapshot.attempts.hand_overs)
    if is_handed_over and (
        code.startswith("pipeline.") or code in ("caps.handed_over", *decision.record.waiting_since)
    ):
        return True
    calls = standing_calls(snapshot.notes, snapshot.accounts, cause, [code])
    if is_shared(reason):
        return bool(calls) or cause in known(snapshot.called_elsewhere)
    return bool(calls) and (
        code in _UNDONE_BY_HAND or not _answer_has_lapsed(calls[-1].note, snapshot, policy)
    )


def _answer_has_lapsed(call: Note, snapshot: Snapshot, policy: Policy) -> bool:
    """A person answered the call, and then the agent changed what they had answered."""
    accounts, role = snapshot.accounts, snapshot.role(policy).access_level
    answers = (
        note
        for note in snapshot.notes
        if note.id > call.id and (did(note) is Did.APPROVE or comment_in(note, accounts).answers)
    )
    lapsed = (note.author for note in answers if note.created_at < snapshot.changed_at)
    # Whoever has left may have had the role. The answer of a member without it never counted.
    return any(
        accounts.is_person(user, role) or not (accounts.is_machine(user) or accounts.is_person(user))
        for user in lapsed
    )


def _of_reviewers(
    snapshot: Snapshot, decision: Decision, policy: Policy, spoken: list[Reason]
) -> Iterator[Call]:
    accounts, role = snapshot.accounts, snapshot.role(policy).access_level
    voices: dict[str, list[Note]] = {}
    for note in talk.standing_notes(snapshot, policy):
        # The stop of whoever cannot lift it, a bot for one, is somebody else's to settle.
        name = note.author.username if accounts.is_person(note.author, role) else ""
        voices.setdefault(name, []).append(note)
    remarks = reviews.remarks(snapshot, policy)
    for name, notes in voices.items():
        own, cause = [each for each in remarks if each.note in notes], f"talk {name}".strip()
        if any(reviews.is_agents_turn(each, snapshot, policy) for each in own):
            continue
        was_asked = any(each.asked_at for each in own)
        responded = {*decision.record.acknowledged, *replies.replied_to(snapshot)}
        # A response stands for the call only if somebody who can lift the stop has a part in it.
        has_response = any(voices) and any(note.id in responded for note in notes)
        if snapshot.attempts.hand_over(snapshot.head) if was_asked else has_response:
            continue
        calls = standing_calls(snapshot.notes, accounts, cause, talk.CODES)
        if calls and not _has_news(name, own, calls[-1].note, snapshot):
            continue
        links = {snapshot.link_to(note) for note in notes}
        first = min((each.answer for each in own if each.answer), key=lambda push: push.at, default=None)
        compared = f"{snapshot.project.web_url}/-/compare/{first.before}...{snapshot.head}" if first else ""
        yield Call(
            reason=min(spoken, key=lambda each: (each.url not in links, bool(each.url))),
            cause=cause,
            reviewer=name,
            changes_url=compared,
            is_unanswered=was_asked and first is None,
        )


def _has_news(reviewer: str, remarks: list[reviews.Remark], call: Note, snapshot: Snapshot) -> bool:
    """The agent has had another turn since the call, or the reviewer has approved and may think it done."""
    moments = [each.answer.at if each.answer else each.asked_at for each in remarks]
    own = (note for note in snapshot.notes if note.author.username == reviewer)
    approved = [note.created_at for note in own if did(note) is Did.APPROVE]
    return any(at > call.created_at for at in (*moments, *approved) if at)


def _paths(reason: Reason, snapshot: Snapshot, policy: Policy) -> tuple[str, ...]:
    if reason.code != "approval.missing":
        return (reason.place.rpartition(":")[0],) if reason.place else ()
    changed = known(snapshot.landing).paths
    patterns = [PathPatterns(each.approval.paths, any_case=True) for each in snapshot.policies(policy)]
    return tuple(path for path in changed if any(each.matches(path) for each in patterns)) or changed
