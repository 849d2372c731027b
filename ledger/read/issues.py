"""Finds out whether a person has closed or held an issue, also where somebody else has undone that."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from functools import partial

from msgspec import Struct, structs

from forge.closing import Reference
from forge.facts import Issue, MergeRequest, Note, User
from forge.reader import ProjectReader
from forge.system_notes import EDITS, did
from ledger.accounts import Accounts
from ledger.comments import comment_in
from ledger.markers import Judged, has_marker, latest
from ledger.pushes import Push
from ledger.read.closing import closed_by, issues_at, issues_named, naming, reader_of
from ledger.read.project import ProjectState
from ledger.read.work import references_of, work_of

Act = tuple[bool, User | None, datetime]
"""Whether it sets or lifts a stop, by whom, and when."""
TakenOut = tuple[Issue, datetime, datetime]
"""An issue, and the time within which a merge request may have named it."""
Replaced = Callable[[datetime], Iterable[tuple[Iterable[Reference], datetime]]]
"""For each push since a given time: what the commits before it named, and when it came."""
_NUMBER = re.compile(r"(?:#|/issues/|/work_items/)(\d{1,9})\b")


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


def read_issues(
    state: ProjectState, mr: MergeRequest, notes: Sequence[Note], pushes: Sequence[Push]
) -> list[Issue]:
    """Those that it closes, and those that an agent has taken out of it after a person stopped them."""

    def replaced(since: datetime) -> Iterator[tuple[Iterable[Reference], datetime]]:
        for push in pushes:
            if push.before and push.at > since and push.user_id in state.accounts.agents:
                yield references_of(state, structs.replace(mr, sha=push.before)), push.at

    return _with_taken_out(state, mr, notes, closed_by(state, mr), replaced)


def issues_of_other(state: ProjectState, mr: MergeRequest, notes: Sequence[Note]) -> list[Issue]:
    """All that another merge request of the same work was for. Its branch may be gone."""
    if not (work := work_of(state, mr.iid)):
        return []

    def replaced(since: datetime) -> Iterator[tuple[Iterable[Reference], datetime]]:
        return ((each.issues, each.until) for each in work.earlier if each.until > since)

    found = _with_taken_out(state, mr, notes, issues_named(state, work.issues), replaced)
    return with_recorded(state, found, notes)


def with_recorded(state: ProjectState, issues: Sequence[Issue], notes: Sequence[Note]) -> list[Issue]:
    """Adds those that its verdict remembers: an agent can edit `Closes #12` out."""
    record, own = _record(state, notes), state.project.id
    remembered = {*((own, iid) for iid in record.issues), *record.other_issues} if record else set()
    return [*issues, *issues_at(state, remembered - {(each.project_id, each.iid) for each in issues})]


def last_change(
    mr: MergeRequest, notes: Sequence[Note], pushes: Sequence[Push], accounts: Accounts
) -> datetime:
    """The last moment at which the issues that it names can have changed."""
    edits = (note.created_at for note in _edits(notes, accounts))
    return max((mr.created_at, *edits, *(push.at for push in pushes)))


def _edits(notes: Sequence[Note], accounts: Accounts) -> list[Note]:
    return [note for note in notes if did(note) in EDITS and note.author.id not in accounts.guard]


def _record(state: ProjectState, notes: Sequence[Note]) -> Judged | None:
    verdict = latest(notes, Judged, state.accounts)
    return verdict.marker if verdict else None


def _with_taken_out(
    state: ProjectState, mr: MergeRequest, notes: Sequence[Note], named: Iterable[Issue], replaced: Replaced
) -> list[Issue]:
    """What its verdict has on record is not looked for again."""
    found, record = {(issue.project_id, issue.iid): issue for issue in named}, _record(state, notes)
    on_record = record.issues_as_of if record else None
    taken_out, seen = list(_edited_out(state, mr, notes, on_record)), on_record or mr.created_at
    for references, until in replaced(seen):
        gone = set(references).difference(references_of(state, mr))
        taken_out += [(issue, seen, until) for issue in issues_named(state, gone)]
    for issue, since, until in taken_out:
        address = (issue.project_id, issue.iid)
        if address not in found and any(since < it.at <= until for it in stops_on_issue(state, issue)):
            found[address] = issue
    return list(found.values())


def _edited_out(
    state: ProjectState, mr: MergeRequest, notes: Sequence[Note], on_record: datetime | None
) -> Iterator[TakenOut]:
    """GitLab keeps no earlier text, but an issue remembers what has named it, also in a comment."""
    agents = state.accounts.agents
    edits = [it for it in _edits(notes, state.accounts) if not on_record or it.created_at > on_record]
    # The text that the first of these replaced is on record, if any is.
    since, unseen = (edits[0].created_at, edits[1:]) if on_record and edits else (mr.created_at, edits)
    last = max((it.created_at for it in unseen if it.author.id in agents), default=None)
    if last is None or not state.project.issues_enabled:
        return
    comments = (note.body for note in notes if not note.system and note.author.id not in agents)
    in_comments = {int(number) for body in comments for number in _NUMBER.findall(body)}
    for issue in state.reader.issues(since):
        may_be_stopped = issue.created_at <= last and (issue.closed_at or since) >= since
        if may_be_stopped and issue.iid not in in_comments:
            yield from ((issue, since, last) for each in naming(state, issue.iid) if each.iid == mr.iid)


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
