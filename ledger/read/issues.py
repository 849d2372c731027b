"""Finds out whether a person has closed or held an issue, also where somebody else has undone that."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from functools import partial

from msgspec import Struct

from forge.facts import Issue, User
from forge.reader import ProjectReader
from ledger.comments import comment_in
from ledger.markers import has_marker
from ledger.read.closing import reader_of
from ledger.read.project import ProjectState

Act = tuple[bool, User | None, datetime]
"""Whether it sets or lifts a stop, by whom, and when."""


class How(StrEnum):
    CLOSED = "closed"
    LABEL = "label"
    COMMENT = "comment"


_HAPPENED = {
    How.CLOSED: "was closed by a person",
    How.LABEL: "was given a hold label",
    How.COMMENT: "was put on hold",
}


class IssueStop(Struct, frozen=True, kw_only=True):
    iid: int
    url: str
    how: How
    at: datetime
    by: User | None = None

    @property
    def happened(self) -> str:
        return _HAPPENED[self.how]

    @property
    def message(self) -> str:
        return f"Its issue #{self.iid} {self.happened}."


def stops_on(state: ProjectState, issues: Iterable[Issue]) -> tuple[IssueStop, ...]:
    return tuple(stop for issue in issues for stop in stops_on_issue(state, issue))


def stops_on_issue(state: ProjectState, issue: Issue) -> Iterator[IssueStop]:
    reader = reader_of(state, issue.project_id)
    seen = (issue.project_id, issue.iid, issue.updated_at, issue.state, issue.labels, issue.user_notes_count)
    for how, read in ((How.CLOSED, _closings), (How.LABEL, _labellings), (How.COMMENT, _commands)):
        stop = None
        for sets, user, moment in state.reader.once((how, seen), partial(read, state, reader, issue)):
            if sets and not state.is_known_machine(user):
                stop = IssueStop(iid=issue.iid, url=issue.web_url, how=how, at=moment, by=user)
            elif stop and not sets and state.is_human(user):
                stop = None
        if stop:
            yield stop


def _closings(state: ProjectState, reader: ProjectReader, issue: Issue) -> list[Act]:
    """The heal account, which may be a person's, closes and reopens the issues that it files."""
    if issue.state != "closed" and issue.updated_at == issue.created_at:
        return []
    own = state.accounts.guard if has_marker(issue.description or "") else frozenset()
    return [
        (event.state == "closed", event.user, event.created_at or state.now())
        for event in reader.state_events(issue.iid, "issues")
        if not (event.user and event.user.id in own)
    ]


def _labellings(state: ProjectState, reader: ProjectReader, issue: Issue) -> list[Act]:
    is_hold = state.policy.is_hold_label
    present = any(map(is_hold, issue.labels))
    if not present and issue.updated_at == issue.created_at:
        return []
    events = [
        event
        for event in reader.label_events(issue.iid, "issues")
        # A deleted label has no name, so it may have been a hold, unless it is older than the guard.
        if (is_hold(event.label.name) if event.label else event.created_at >= state.installed_at)
    ]
    if present:
        # While a hold label is on, it does not matter who put it there.
        last = next((event for event in reversed(events) if event.action == "add"), None)
        setter = last.user if last and not state.is_known_machine(last.user) else None
        return [(True, setter, last.created_at if last else issue.updated_at or issue.created_at)]
    standing: list[tuple[str, Act]] = []
    for event in events:
        name = event.label.name.casefold() if event.label else ""
        if event.action == "add":
            standing.append((name, (True, event.user, event.created_at)))
        elif standing and state.is_human(event.user):
            standing = [each for each in standing if each[0] not in (name, "")]
    return [act for _, act in standing]


def _commands(state: ProjectState, reader: ProjectReader, issue: Issue) -> list[Act]:
    acts: list[Act] = []
    for note in reader.issue_notes(issue.iid) if issue.user_notes_count else ():
        said, role = comment_in(note, state.accounts), state.policy.approval.role.access_level
        if (said.holds or said.tells_somebody_to_hold) and not note.system:
            acts.append((True, note.author, note.created_at))
        elif said.resumes and not said.says_more and (state.access_level(note.author.id) or 0) >= role:
            acts.append((False, note.author, note.created_at))
    return acts
