"""What a project's past leaves for later runs. It only saves calls: without it, they read further back.

It is a record in a comment on the default branch's first commit, which a Developer can neither edit nor
delete, and which every project has, also one without issues.
"""

from collections.abc import Hashable
from datetime import datetime, timedelta
from typing import Protocol

from msgspec import Struct

from forge.closing import Reference
from forge.facts import Pipeline
from ledger.markers import Marker
from ledger.pushes import Push

OVERLAP = timedelta(minutes=2)
"""A note moves `updated_at` at most once a minute (GitLab's app/models/concerns/throttled_touch.rb)."""


class Version(Struct, frozen=True, omit_defaults=True):
    """What a merge request held until a push replaced it."""

    sha: str
    until: datetime
    patch: tuple[str, ...] = ()
    issues: tuple[Reference, ...] = ()
    """Those that its commits said it closes."""


class Work(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An agent's merge request, or a revert."""

    iid: int = 0
    """Zero for a revert, whose patch is the one that it took back."""
    sha: str
    state: str
    target: str
    patch: tuple[str, ...] = ()
    is_batch: bool = False
    """A draft of the queue's that an agent closed."""
    earlier: tuple[Version, ...] = ()
    """Of one that has not merged. A person may have stopped any of them."""
    issues: tuple[Reference, ...] = ()
    """Those that its text or commits have said it closes, unless it is on the default branch."""

    @property
    def issues_ever(self) -> set[Reference]:
        return {*self.issues, *(issue for version in self.earlier for issue in version.issues)}


class Pause(Struct, frozen=True, kw_only=True):
    """The merge queue starts no batch for a while."""

    target: str
    at: datetime
    after: str
    """The commit of the batch that led to it."""
    told_on: int
    """The merge request on which the owners are told."""
    target_is_busy: bool = False
    """Otherwise no batch can run, and changes are rebased in turn."""


class Checkpoint(Marker, frozen=True, kw_only=True):
    """The stored summary of a project's freezes, red jobs and stopped work up to `at`."""

    at: datetime
    """What has not changed since then is summed up here."""
    tip: str
    agents: tuple[int, ...] = ()
    """Former ones too: an agent that leaves does not become a person."""
    freeze_label: str = ""
    freeze_label_ids: tuple[int, ...] = ()
    freezes: tuple[int, ...] = ()
    watched_jobs: tuple[str, ...] = ()
    pipelines: tuple[Pipeline, ...] = ()
    """Those of the default branch that hold the last result of a watched job."""
    pushes: tuple[Push, ...] = ()
    """All pushes of agents' branches and of trials."""
    traced_tips: tuple[str, ...] = ()
    """For the commits that these reach, it is known who pushed them first."""
    first_pushes: tuple[Push, ...] = ()
    """Those among them that no agent made."""
    work: tuple[Work, ...] = ()
    pause: Pause | None = None


class Backlog:
    """What a run had to read because the checkpoint is old."""

    def __init__(self, now: datetime) -> None:
        self._settled = now - OVERLAP
        self.reads: set[Hashable] = set()
        self.has_news = False
        """Something was seen that GitLab may not show later."""

    def add(self, what: Hashable, changed_at: datetime | None = None) -> None:
        """What has only just changed would be read again anyway."""
        if changed_at is None or changed_at < self._settled:
            self.reads.add(what)


class Past(Protocol):
    """The first two cost calls, so they are asked only where older things matter."""

    @property
    def checkpoint(self) -> Checkpoint | None: ...

    @property
    def settled_at(self) -> datetime: ...

    @property
    def backlog(self) -> Backlog: ...
