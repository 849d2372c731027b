"""A task: one piece of planned work, kept as one YAML or JSON file."""

import re
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from rules.settings.base import Name, Section, check_syntax, doc
from rules.text import quoted
from rules.validation import parse

TaskId = Annotated[
    str,
    Meta(
        pattern=r"^[A-Za-z0-9]([A-Za-z0-9._-]{0,62}[A-Za-z0-9])?$",
        description="An id has up to 64 letters, digits, dots, dashes and underscores, such as `T-12`.",
    ),
]
_RANKS = {"critical": 0, "urgent": 0, "high": 1, "medium": 2, "normal": 2, "low": 3}


class TaskType(StrEnum):
    FEATURE = "feature"
    FIX = "fix"
    REFACTOR = "refactor"
    TESTS = "tests"
    DOCS = "docs"
    CHORE = "chore"


class TaskStatus(StrEnum):
    PROPOSED = "proposed"
    TODO = "todo"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    REVIEW = "review"
    DONE = "done"
    CANCELLED = "cancelled"

    @property
    def is_finished(self) -> bool:
        return self in (TaskStatus.DONE, TaskStatus.CANCELLED)

    @property
    def is_open(self) -> bool:
        """A person has accepted the task, and work on it remains."""
        return self is not TaskStatus.PROPOSED and not self.is_finished


class Owner(StrEnum):
    AGENT = "agent"
    HUMAN = "human"


class Task(Section, frozen=True, kw_only=True):
    id: TaskId
    title: Annotated[Name, doc("One line that says what is wanted.")]
    type: Annotated[TaskType, doc("The kind of work.")]
    status: Annotated[TaskStatus, doc("A `proposed` task counts for nothing until a person accepts it.")]
    priority: Annotated[
        Name, doc("`critical`, `high`, `medium`, `low`, or a number (`1`, `P1`). 0 is first.")
    ]
    owner: Annotated[Owner, doc("Who does the work.")]
    blocked_by: Annotated[tuple[TaskId, ...], doc("Ids of the tasks that must be finished first.")] = ()
    scope: Annotated[
        tuple[Name, ...],
        Meta(max_length=1_000),
        doc("Path patterns that the work may touch. Empty means any."),
    ] = ()
    acceptance: Annotated[tuple[Name, ...], doc("What must be true when the work is done.")] = ()
    description: Annotated[str, doc("The request in full.")] = ""

    def __post_init__(self) -> None:
        check_syntax(self.scope)
        if not (self.priority.lower() in _RANKS or re.fullmatch(r"[Pp]?[0-9]{1,6}(\.0)?", self.priority)):
            choices = "`critical`, `high`, `medium`, `low` or a number"
            raise ValueError(f"`priority` must be {choices}, not {quoted(self.priority)}")

    @property
    def key(self) -> str:
        """Ids are the same in any letter case."""
        return self.id.lower()

    @property
    def blocker_keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(blocker.lower() for blocker in self.blocked_by))

    @property
    def rank(self) -> int:
        """The priority as a number. The lowest comes first."""
        word = self.priority.lower()
        return _RANKS[word] if word in _RANKS else int(word.removeprefix("p").removesuffix(".0"))


def parse_task(data: bytes, name: str) -> Task:
    """Raises `DocumentError`."""
    return parse(data, Task, name)
