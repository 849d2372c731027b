"""The guard's stored records: hidden comments, or markers, at the end of its own notes.

Some, such as `Batch` and `Checkpoint`, subclass `Marker` in modules of their own. All of these formats
are stored in users' GitLab. Add fields with defaults; never rename or remove one.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum
from itertools import takewhile
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from forge import markdown
from forge.facts import Issue, Note
from ledger.accounts import Accounts
from rules.errors import MergeguardError
from rules.reasons import Reason
from rules.times import with_usable_times
from rules.words import Verdict

VERSION = 1
_MARKER_LINE = re.compile(r"<!-- mergeguard:v(\d{1,4}):([a-z_]+) (\{.*\}) -->")


class Marker(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A subclass's name, in snake case, is its kind in the stored text."""


class Refusal(Struct, frozen=True):
    """GitLab would not merge. It is not asked again until the head changes or a person does something."""

    key: str
    status: str
    said: str = ""


class PastVerdict(Struct, frozen=True):
    at: datetime
    head: str
    verdict: Verdict
    codes: tuple[str, ...] = ()


class Blame(Struct, frozen=True, kw_only=True):
    """This head failed alone on this tip, in a batch of the merge queue."""

    head: str
    tip: str
    at: datetime
    batch: int
    pipelines: tuple[int, ...]
    jobs: tuple[str, ...]
    url: str = ""


class Judged(Marker, frozen=True, kw_only=True):
    """The verdict note."""

    head: str
    verdict: Verdict
    since: datetime
    reasons: tuple[Reason, ...] = ()
    waiting_since: dict[str, datetime] = {}
    """By reason code, for this head."""
    open_to_answers: dict[str, datetime] = {}
    """By a finding's content key: since when that content has been there to see."""
    hold_label_events: tuple[int, ...] = ()
    """So that deleting or renaming a hold label does not lift it."""
    foreign_commits: tuple[str, ...] = ()
    """So that deleting the branch that they came from does not make them the agent's."""
    draft_title: str = ""
    """Set from just before the guard undrafts until it has merged or has put the draft back."""
    refusal: Refusal | None = None
    rebase_asked: bool = False
    queued: bool = False
    kept: dict[str, str] = {}
    """The names that people kept, with who kept each."""
    split: tuple[str, ...] = ()
    repairs: tuple[int, ...] = ()
    """The incidents that it was taken to repair."""
    batch: int | None = None
    """The number of the draft whose pipeline tested it together with others."""
    flaky: tuple[str, ...] = ()
    """Jobs that failed and then passed on this head."""
    history: tuple[PastVerdict, ...] = ()
    """The note is edited in place, so its latest verdicts are listed here, oldest first."""
    forgotten: int = 0
    """How many earlier verdicts no longer fit."""
    blame: Blame | None = None
    would_queue: bool = False
    """In advice: it was not tested on the target's tip."""
    pipeline_asked: bool = False
    objecting: tuple[str, ...] = ()
    """The rules that gave the reasons. A sweep asks these first."""
    findings: tuple[str, ...] = ()
    """The names of its findings so far, so that an answer stays one when its finding is gone."""
    issues: tuple[int, ...] = ()
    """Those that it has ever set out to close, so that an edit of the description sheds no stop."""
    other_issues: tuple[tuple[int, int], ...] = ()
    """Likewise in other projects, by the project's id and the issue's number."""
    issues_as_of: datetime | None = None
    """The last edit or push before they were read. A verdict can be written without reading them."""
    acknowledged: tuple[int, ...] = ()
    """The comments whose commands have got a reaction."""
    review: tuple[int, ...] = ()
    """The reviewers' notes that are for the agent."""
    review_asked: bool = False
    former_reviewers: dict[int, datetime] = {}
    """By the note of a former member's request for changes: only a word after that time lifts it."""

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.code for each in self.reasons))

    @property
    def verdicts(self) -> tuple[PastVerdict, ...]:
        """The last is the present one, also in a note that has no history."""
        return self.history or (PastVerdict(self.since, self.head, self.verdict, self.codes),)


class Called(Marker, frozen=True, kw_only=True):
    """People were told of these reasons for the hold that began at `since`."""

    since: datetime
    head: str = ""
    codes: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    is_deferred: bool = False
    """It mentions nobody, and leaves that to the next digest."""


class TakenOver(Marker, frozen=True, kw_only=True):
    """A person pushed to the agent's branch."""


class Kept(Marker, frozen=True, kw_only=True):
    """On an issue: the extras that this merge request brought along."""

    merge_request: int


class Split(Marker, frozen=True, kw_only=True):
    """An issue was filed for an extra."""

    merge_request: int
    name: str


class StandsFor(Marker, frozen=True, kw_only=True):
    """In an issue's description: it carries the fix requests of this merge request, whose notes count them."""

    merge_request: int


class Requested(Marker, frozen=True, kw_only=True):
    """A fix request. Their number is the attempt count."""

    commit: str
    agent: int
    failed: tuple[str, ...] = ()
    """Job names and reason codes."""
    by_job: bool = False
    """A job failed, as opposed to the guard refusing."""
    is_copy: bool = False
    """The request itself went to an issue, or was made by an earlier heal account."""
    remarks: tuple[int, ...] = ()
    """The reviewers' notes that it passes on."""


class Why(StrEnum):
    """The reason for a hand-over."""

    ATTEMPTS = "attempts"
    GAVE_UP = "gave_up"
    SILENCE = "silence"
    NEEDS_PERSON = "needs_person"


class HandedOver(Marker, frozen=True, kw_only=True):
    why: Why
    commit: str
    is_deferred: bool = False
    """As for `Called`."""

    def covers(self, head: str | None) -> bool:
        """A late answer ends a silence, and a new commit may not need a person. The other two are final."""
        return self.commit == head or self.why in (Why.ATTEMPTS, Why.GAVE_UP)


class Notice(Marker, frozen=True, kw_only=True):
    """Something that is said once."""

    topic: str
    key: str = ""
    names: tuple[str, ...] = ()


class Opened(Marker, frozen=True, kw_only=True):
    """An incident."""

    branch: str
    fingerprint: str
    jobs: tuple[str, ...]
    commit: str
    agent: int | None = None
    suspects: tuple[str, ...] = ()
    """Paths that the failure names, or that changed since the jobs last passed."""


class Tied(Marker, frozen=True, kw_only=True):
    """On an incident: this merge request is one of its repairs."""

    merge_request: int


class Resolved(Marker, frozen=True, kw_only=True):
    """On an incident: its jobs have passed."""


class Filed(Marker, frozen=True, kw_only=True):
    """On an issue: it stands for this task, whose id is given in lower case."""

    task: str


class Reverted(Marker, frozen=True, kw_only=True):
    """On an incident: the merge request `by` undoes the merge of `suspect`."""

    suspect: int
    by: int
    batch: tuple[int, ...] = ()
    """It also undoes these, which were merged just before `suspect`. Oldest first."""
    job: str = ""
    """The job that failed, if it is not the live check."""


class DigestIssue(Marker, frozen=True, kw_only=True):
    """In an issue's description: the daily digests go here."""


class Digested(Marker, frozen=True, kw_only=True):
    """The digest of this day, which tells of everything before `until`."""

    day: date
    until: datetime
    calls: tuple[int, ...] = ()
    """The notes of the deferred calls that have been made, on what is still open."""
    is_sending: bool = False
    """It may or may not have reached the chat. `until` and `calls` are still those of the digest before."""


M = TypeVar("M", bound=Marker)


class Marked(Struct, Generic[M], frozen=True):
    """A marker with the note that carries it."""

    marker: M
    note: Note


def marked(body: markdown.Markdown, *markers: Marker) -> markdown.Markdown:
    return markdown.paragraphs(body, *map(_comment, markers))


def without_markers(text: str) -> str:
    return _MARKER_LINE.sub("", text).strip()


def has_marker(text: str) -> bool:
    return "<!-- mergeguard:" in text


def ends_in_marker(text: str) -> bool:
    """As the guard's notes do. A person's reply that quotes one does not."""
    return bool(_MARKER_LINE.fullmatch(text.rstrip().rpartition("\n")[2].strip()))


def is_of_kind(text: str, kind: type[Marker]) -> bool:
    """Also if its record is damaged."""
    return f"<!-- mergeguard:v{VERSION}:{_kind(kind)} " in text


def marker_in(text: str, kind: type[M]) -> M | None:
    """The text's marker of this kind.

    Only the lines at the very end count, so nothing quoted above them can pass for a marker.
    """
    lines = (line.strip() for line in reversed(text.split("\n")) if line.strip())
    trailing = takewhile(bool, map(_MARKER_LINE.fullmatch, lines))
    found = next((line for line in trailing if line and line[2] == _kind(kind)), None)
    if found is None:
        return None
    if int(found[1]) > VERSION:
        raise MergeguardError("A note was written by a newer mergeguard.", "Upgrade this installation.")
    try:
        return with_usable_times(msgspec.json.decode(found[3], type=kind))
    except (msgspec.MsgspecError, RecursionError, ValueError) as error:
        cause = f"The hidden record in one of the guard's notes is damaged: {error}."
        raise MergeguardError(cause, "Undo the edit of that note, or delete the note.") from None


def described(issue: Issue, kind: type[M]) -> M | None:
    """The marker in a description. A Developer can edit that, so it finds an issue again but proves nothing."""
    try:
        return marker_in(issue.description or "", kind)
    except MergeguardError:
        return None


def recorded(notes: Iterable[Note], kind: type[M], accounts: Accounts) -> list[Marked[M]]:
    """Oldest first. Anyone can copy a marker, so only those in the guard's own notes count."""
    own = (note for note in notes if note.author.id in accounts.guard and not note.system)
    return [Marked(marker, note) for note in own if (marker := marker_in(note.body, kind)) is not None]


def inherited(notes: Iterable[Note], kind: type[M], accounts: Accounts) -> list[Marked[M]]:
    """Those that a replaced account of the guard's may have written. They can stop something, and allow nothing."""
    found = []
    for note in notes:
        if not (note.system or note.author.id in accounts.guard or note.author.id in accounts.agents):
            with suppress(MergeguardError):
                found += [Marked(marker, note)] if (marker := marker_in(note.body, kind)) else []
    return found


def latest(notes: Iterable[Note], kind: type[M], accounts: Accounts) -> Marked[M] | None:
    return next(reversed(recorded(notes, kind, accounts)), None)


def _comment(marker: Marker) -> markdown.Markdown:
    payload = msgspec.json.encode(marker).decode()
    for char in "<>@`\u2028\u2029\x85":
        payload = payload.replace(char, f"\\u{ord(char):04x}")
    payload = payload.replace("--", "-\\u002d")
    return markdown.comment(f"mergeguard:v{VERSION}:{_kind(type(marker))} {payload}")


def _kind(kind: type[Marker]) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
