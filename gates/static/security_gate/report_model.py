"""What GitLab's security reports and SARIF have in common."""

from dataclasses import dataclass
from enum import Enum, auto

from rules.settings.security_gate import Severity


class Subject(Enum):
    CODE = auto()
    SECRET = auto()
    DEPENDENCY = auto()
    IMAGE = auto()


@dataclass(frozen=True, kw_only=True)
class Vulnerability:
    """Holds no snippet and no per-finding message of a code scanner: those can quote a secret."""

    subject: Subject
    ids: tuple[str, ...]
    """The best known comes first."""
    title: str
    severity: Severity | None
    path: str = ""
    """As the report spells it."""
    lines: range = range(0)
    commit: str = ""
    """Where a secret scanner that reads history found it."""
    package: str = ""
    solution: str = ""
    said_to_be_old: bool = False
    """The report marks it as suppressed or as in its baseline."""
    is_further_place: bool = False
    """The same finding as the one before, at another of its places."""


@dataclass(frozen=True)
class Report:
    kind: str
    scanner: str
    vulnerabilities: list[Vulnerability]
    failure: str = ""
    """Why the scan cannot count as complete."""


def severity_named(word: object) -> Severity | None:
    spelling = str(word).strip().lower()
    return next((own for own in Severity if own == {"moderate": "medium"}.get(spelling, spelling)), None)


def line_range(start: int | None, end: int | None) -> range:
    return range(start, max(start, end or start) + 1) if start and start > 0 else range(0)
