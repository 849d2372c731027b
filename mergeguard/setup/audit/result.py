"""What one check of the set-up found."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"
    WARNING = "warning"
    FAILURE = "failure"


@dataclass(frozen=True)
class Result:
    status: Status
    message: str
    fix: str = ""


@dataclass(frozen=True)
class AuditRow:
    subject: str
    check: str
    result: Result


def ok(message: str) -> Result:
    return Result(Status.OK, message)


def warning(message: str, fix: str) -> Result:
    return Result(Status.WARNING, message, fix)


def failure(message: str, fix: str) -> Result:
    return Result(Status.FAILURE, message, fix)


def unknown(message: str, fix: str) -> Result:
    return Result(Status.UNKNOWN, message, fix)


def unreadable(what: str, role: str = "a Maintainer of the project") -> Result:
    return unknown(f"This token cannot read {what}.", f"Set MERGEGUARD_SETUP_TOKEN to a token of {role}.")
