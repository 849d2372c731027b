"""A short name for a failure, the same on every run that fails in the same way."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence

from autoheal.triage.cause import Cause, FailureClass
from autoheal.triage.lines import LogLine
from autoheal.triage.patterns import Role
from rules.masking import mask

_MOST_LINES = 200
_VOLATILE = [
    (re.compile(expression), replacement)
    for expression, replacement in (
        (r"(?:/private)?(?:/var)?/(?:tmp|folders)/[^\s'\":]*|\\Temp\\[^\s'\":]*|\btmp[\w-]{6,}", "TMP"),
        (r"/builds/(?:[\w-]{8,12}/\d+/)?", "/"),
        (r"\brunner-[\w-]+", "RUNNER"),
        (r"(?<=\w)\?[^\s'\"]+", ""),
        (
            r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b0x[0-9a-fA-F]+|(?<![a-zA-Z0-9])[0-9a-f]{7,}\b",
            "0",
        ),
        (r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b", ""),
        (r"\d{4}-\d\d-\d\d(?:[T _][\d:._-]+Z?)?", "0"),
        (r"\b(?:\d[\d.]{0,20} ?(?:[nµum]?s|m|h|min|sec(?:ond)?s?|[kKMG]i?B)(?![a-zA-Z]) ?)+", "0 "),
        (r"\b(?=[A-Za-z]{0,40}\d)(?=[\da-z]{0,40}[A-Z])(?=[\dA-Z]{0,40}[a-z])[A-Za-z\d]{16,}\b", "0"),
        (r"\s+", " "),
    )
]
# Digits that follow a letter are part of a name, such as TS2307 or utf8.
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+")
_POSITION = re.compile(r":\d+(?::\d+)?|\(line \d+\)|\d{5,}")
_EXCEPTION = re.compile(r"\b[A-Z]\w{0,60}(?:Error|Exception)\b")
_ADVISORY = re.compile(r"\b[A-Z]{2,7}(?:-\w{2,7}){2,3}\b")
_HOST = re.compile(r"://(?:[^\s/@]{1,300}@)?([a-z][\w.-]*)")


def fingerprint_of(lines: Sequence[LogLine], cause: Cause, command: str, fallback: str) -> str:
    """`fallback` tells apart failures of which the log says nothing."""
    if cause.tests:
        parts = [*(_POSITION.sub("", _steady(name)) for name in cause.tests), *_exception_kinds(lines)]
    elif cause.lines and cause.lines[0].role is Role.ADVISORY:
        parts = [name for line in cause.lines for name in _ADVISORY.findall(line.text)]
    elif cause.fault:
        hosts = _HOST.findall(cause.lines[0].text) if cause.lines else []
        parts = [cause.fault, *hosts[:1]]
    elif cause.lines:
        parts = [_general(f"{_file_of(line, lines)} {line.text}") for line in cause.lines[:_MOST_LINES]]
    else:
        last = lines[-1:] if cause.kind is not FailureClass.INFRASTRUCTURE else ()
        parts = [_general(text) for text in (command, fallback, *(line.text for line in last))]
    return _digest(parts)


def _exception_kinds(lines: Sequence[LogLine]) -> Iterator[str]:
    """What each failed test raised first. The values that it compared are often random, and this is not."""
    expecting = False
    for line in lines:
        if line.role is Role.DETAIL and expecting and (kind := _EXCEPTION.search(line.text)):
            yield kind[0]
        if line.role in (Role.TEST, Role.HEADING, Role.DETAIL, Role.HARMLESS):
            expecting = line.role in (Role.TEST, Role.HEADING)


def _file_of(line: LogLine, lines: Sequence[LogLine]) -> str:
    """Rust and ruff name the file below a diagnostic, ESLint above a group of them."""
    below = "".join(other.text.strip() for other in lines[line.number + 1 : line.number + 2])
    if below.startswith("--> "):
        return below
    if line.role is Role.DIAGNOSTIC and line.text.lstrip()[0].isdigit():
        above = reversed(lines[max(line.number - _MOST_LINES, 0) : line.number])
        return next((other.text for other in above if not other.text.startswith(" ")), "")
    return ""


def _steady(text: str) -> str:
    text = mask(text)
    for expression, replacement in _VOLATILE:
        text = expression.sub(replacement, text)
    return text.strip()


def _general(text: str) -> str:
    return _NUMBER.sub("0", _steady(text))


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(set(parts))).encode(errors="replace")).hexdigest()[:12]
