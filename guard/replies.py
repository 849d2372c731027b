"""Every command gets a response: a reaction if it works, and otherwise a reply with what would."""

from msgspec import Struct

from forge.facts import Note
from guard import talk
from guard.decide import Decision
from guard.snapshot import Snapshot
from ledger.answers import Choice, answers_in, spelling
from ledger.comments import Comment, comment_in
from ledger.markers import Notice, recorded
from rules.codes import can_be_accepted
from rules.policy import Policy
from rules.text import listed, quoted
from rules.words import Verdict

REPLIED = "replied"
_MOST_AT_ONCE = 20
_COMMANDS = "`mergeguard hold`, `mergeguard resume`, and `mergeguard keep NAME` with `remove` and `split`"
_EDIT = "As it stands, the comment holds the merge: edit it, or reply `mergeguard resume` when it may merge."


class Response(Struct, frozen=True):
    to: Note
    trouble: str
    """Empty if the command works."""


def due(snapshot: Snapshot, decision: Decision, policy: Policy) -> list[Response]:
    """Bots get none, or two of them could talk for ever."""
    accounts, replied = snapshot.accounts, replied_to(snapshot)
    found = []
    for note in snapshot.notes:
        said, reply = comment_in(note, accounts), replied.get(note.id)
        if note.system or not said.is_for_the_guard or note.id in decision.record.acknowledged:
            continue
        if (reply and (note.updated_at or note.created_at) <= reply.created_at) or accounts.is_machine(
            note.author
        ):
            continue
        if not (snapshot.is_agents_work(policy) or "revert.unproven" in decision.codes):
            return []
        # A reaction touches the note, which would make a lifted comment stand again.
        if talk.was_lifted(note, snapshot, policy):
            continue
        trouble = _trouble(note, said, snapshot, decision, policy)
        found += [] if reply and trouble else [Response(note, trouble)]
    return found[:_MOST_AT_ONCE]


def replied_to(snapshot: Snapshot) -> dict[int, Note]:
    """The guard's reply to each note that has one."""
    return {
        int(name): each.note
        for each in recorded(snapshot.notes, Notice, snapshot.accounts)
        if each.marker.topic == REPLIED
        for name in each.marker.names
    }


def _trouble(note: Note, said: Comment, snapshot: Snapshot, decision: Decision, policy: Policy) -> str:
    role = snapshot.role(policy)
    if said.holds:
        return ""
    if said.unclear:
        example = f"mergeguard {said.meant}" + " NAME" * (said.meant in list(Choice))
        hint = (
            f"Did you mean {quoted(example)}, alone on its line?" if said.meant else f"There are {_COMMANDS}."
        )
        return f"That is no command. {hint} {_EDIT}"
    if not snapshot.accounts.is_person(note.author, role.access_level):
        return f"That takes a member with at least the {role} role. Ask one to write it."
    if unknown := talk.unknown_names(note, snapshot):
        names = talk.present_names(snapshot)
        hint = f"The findings are {listed(names)}." if names else "There is none to answer."
        return f"No finding is named {listed(unknown)}. {hint} {_EDIT}"
    if said.says_more and said.resumes:
        return "To resume, write `mergeguard resume` in a comment that says nothing else."
    if final := _final_findings(note, snapshot):
        return f"Nobody can accept {listed(final)}. The agent has to take it out, or you merge it by hand."
    if said.says_more:
        return f"The answer counts, but the comment says more. {_EDIT}"
    if said.resumes and decision.verdict is Verdict.HOLD:
        first = decision.reasons[0]
        return f"Resuming does not settle this: {first.message} {first.remedy}"
    return ""


def _final_findings(note: Note, snapshot: Snapshot) -> list[str]:
    given = answers_in(note, snapshot.accounts.names)
    kept = {spelling(each.name) for each in given if each.choice is Choice.KEEP}
    found = (each.finding for each in snapshot.observations) if kept else ()
    return [
        each.name
        for each in found
        if spelling(each.name) in kept and not can_be_accepted(each.code, each.outcome)
    ]
