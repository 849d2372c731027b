"""Weighs a command's lines and names the cause. Each rule is one function; the first that answers wins."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from autoheal.triage.lines import LogLine
from autoheal.triage.patterns import Role, matches_any, pattern, phrases
from rules.settings.triage import TriageSettings

_NEAR_THE_END = 40
"""How many lines, stack frames aside, may follow a fault that ended the command."""
_LAST_WORDS = 6
_QUIET = (Role.HARMLESS, Role.PROGRESS, Role.FRAME)
_OWN_FAULTS = (Role.DIAGNOSTIC, Role.MISTAKE)
_COMPARISON = re.compile(r"assert|\bexpected|received(?! unexpected)|live\.\w+: ")
# Exceptions that no outage raises.
_PROGRAMMING_ERROR = re.compile(
    r"\s*(?:[\w.]+\.)?(?:Assertion|Attribute|Import|Index|Key|ModuleNotFound|Name|NoMethod|NullPointer|Reference|Type"
    r"|Value|ZeroDivision)(?:Error|Exception)\b(?!: fetch failed)"
)


class FailureClass(StrEnum):
    CODE = "code"
    INFRASTRUCTURE = "infrastructure"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Cause:
    kind: FailureClass
    lines: Sequence[LogLine] = ()
    """Those that state it, the most telling first."""
    tests: tuple[str, ...] = ()
    related: Sequence[LogLine] = ()
    """Worth showing, and too loosely tied to it for the fingerprint."""
    fault: str = ""
    """The phrase that showed a fault of the infrastructure."""
    tallied: bool = False
    """A test runner counted failures."""

    @property
    def machine(self) -> bool:
        """A fault that makes tests fail. A kill only ends them."""
        return self.fault in phrases("disk", "machine")


def find_cause(lines: Sequence[LogLine], settings: TriageSettings) -> Cause | None:
    rules: Iterable[Callable[[Sequence[LogLine]], Cause | None]] = (
        lambda every: _own_pattern(every, settings),
        _undecided,
        _failed_tests,
        _machine_fault,
        _crash,
        _outside_fault,
        _diagnostics,
        _advisories,
        _warned_of_a_full_disk,
        _other_error,
        _complaint,
    )
    return next((cause for rule in rules if (cause := rule(lines))), None)


def looks_flaky(lines: Sequence[LogLine], cause: Cause, settings: TriageSettings) -> bool:
    """Only what a failure said counts, not a test's name, its source or a comparison of texts."""
    start = min((line.number for line in cause.lines), default=0)
    said = []
    for above, line in pairwise([*lines[start : start + 1], *lines[start:]]):
        if line.role in (Role.DETAIL, Role.ERROR) or (line.role is Role.PLAIN and above.role is Role.DETAIL):
            said.append(line)
        elif line.role in (Role.TEST, Role.HEADING):
            said.append(replace(line, lowered=line.lowered.replace(line.test.lower(), "")))
    said = [line for line in said if not _COMPARISON.search(line.lowered)]
    own = any(matches_any(settings.flaky, line.lowered) for line in lines if line.role is not Role.HARMLESS)
    return own or bool(_with_phrase(said, "flaky"))


def _own_pattern(lines: Sequence[LogLine], settings: TriageSettings) -> Cause | None:
    for kind, own in (
        (FailureClass.CODE, settings.code),
        (FailureClass.INFRASTRUCTURE, settings.infrastructure),
    ):
        if own and (found := [line for line in lines if matches_any(own, line.lowered)]):
            return Cause(kind, found, _test_names(lines))
    return None


def _undecided(lines: Sequence[LogLine]) -> Cause | None:
    """A live check that could not be made says nothing about the code. A gate that could not decide may."""
    if found := _having(lines[-_LAST_WORDS:], Role.LIVE_UNDECIDED):
        return Cause(FailureClass.INFRASTRUCTURE, found, fault="live checks undecided")
    if _having(lines[-_LAST_WORDS:], Role.GATE_UNDECIDED) and not any(
        line.text.startswith("fail ") for line in lines
    ):
        return Cause(FailureClass.UNKNOWN, _having(lines, Role.ERROR, Role.DIAGNOSTIC))
    return None


def _failed_tests(lines: Sequence[LogLine]) -> Cause | None:
    """Whatever a failed test says about connections or time, it is the project's test that failed."""
    failures = _having(lines, Role.TEST, Role.HEADING)
    if not failures:
        return _counted_failures(lines)
    said = _having(lines, Role.DETAIL, Role.DIAGNOSTIC)
    # Passing tests log exceptions too. Go alone prints a test's complaints before its name.
    own = [line for line in said if line.number > failures[0].number] or said[-_LAST_WORDS:]
    return Cause(
        FailureClass.CODE,
        [*failures[:1], *own[:3], *sorted(failures[1:] + own[3:], key=_place)],
        _test_names(lines),
    )


def _counted_failures(lines: Sequence[LogLine]) -> Cause | None:
    tallies = [line for line in lines[-_NEAR_THE_END:] if pattern("tally").match(line.text)]
    if not tallies or ((fault := _machine_fault(lines)) and fault.machine):
        return None
    cause = _diagnostics(lines) or _other_error(lines) or Cause(FailureClass.CODE, tallies)
    return replace(cause, related=[*tallies, *cause.related], tallied=True)


def _machine_fault(lines: Sequence[LogLine]) -> Cause | None:
    stated = [line for line in lines if line.role not in (*_QUIET, Role.WARNING)][-5 * _NEAR_THE_END :]
    # A compiler that meets such a fault ends its line with it. Elsewhere in the line it quotes the source.
    found = [
        (line, phrase)
        for line, phrase in _with_phrase(stated, "disk", "killed", "machine")
        if line.role is not Role.DIAGNOSTIC or line.lowered.endswith(phrase)
    ]
    if found:
        return Cause(FailureClass.INFRASTRUCTURE, [line for line, _ in found], fault=found[0][1])
    killed = [line for line in lines[-_LAST_WORDS:] if re.search(r"^killed$|\d killed  ", line.lowered)]
    return Cause(FailureClass.INFRASTRUCTURE, killed, fault="killed") if killed else None


def _crash(lines: Sequence[LogLine]) -> Cause | None:
    """A compiler that dies after it has objected to the source may well have died of that."""
    crashes = _having(lines, Role.CRASH)
    if not crashes or _having(lines[: crashes[0].number], Role.DIAGNOSTIC):
        return None
    return Cause(FailureClass.INFRASTRUCTURE, crashes, fault="crash")


def _warned_of_a_full_disk(lines: Sequence[LogLine]) -> Cause | None:
    """The errors that follow seldom name it."""
    found = _with_phrase(_having(lines, Role.WARNING), "disk")
    if not found or any(map(_is_own_fault, lines[found[-1][0].number :])):
        return None
    return Cause(FailureClass.INFRASTRUCTURE, [line for line, _ in found], fault=found[0][1])


def _advisories(lines: Sequence[LogLine]) -> Cause | None:
    found = _having(lines, Role.ADVISORY)
    verdicts = [line for line in lines[-_NEAR_THE_END:] if pattern("audit").search(line.text)]
    if not (found and verdicts) or any(map(_is_own_fault, lines[verdicts[-1].number + 1 :])):
        return None
    packages = [above for line in found[:3] for above in lines[max(line.number - 4, 0) : line.number]]
    return Cause(FailureClass.CODE, found, related=[verdicts[-1], *packages])


def _is_own_fault(line: LogLine) -> bool:
    return line.role in _OWN_FAULTS or bool(_PROGRAMMING_ERROR.match(line.text))


def _outside_fault(lines: Sequence[LogLine]) -> Cause | None:
    """A network fault is the cause only if the command ended on it."""
    ending = _unrecovered(lines)[-_NEAR_THE_END:]
    invented = any(pattern("no_such_name").search(line.lowered) for line in ending)
    said = _with_phrase(ending, "outside") if invented else _with_phrase(ending, "outside", "rights")
    found = [(line, phrase) for line, phrase in said if _is_final(line, ending)]
    if not found:
        return None
    last = found[-1][0]
    faulty = {line.number for line, _ in found}
    others = [line for line in ending if line.number not in faulty]
    if _having(others, Role.DIAGNOSTIC) or any(
        _is_own_fault(line) for line in others if line.number > last.number
    ):
        return None
    return Cause(FailureClass.INFRASTRUCTURE, [line for line, _ in reversed(found)], fault=found[-1][1])


def _is_final(line: LogLine, ending: Sequence[LogLine]) -> bool:
    """A warning or a retry counts when nothing came of it: the log stops, or a download is then missing."""
    if line.role is Role.DIAGNOSTIC:
        # Go reports a failed download at the line of the import.
        return "://" in line.text or "dial tcp" in line.text
    if _PROGRAMMING_ERROR.match(line.text) or pattern("not_executable").search(line.lowered):
        return False
    later = [other for other in ending if other.number > line.number and other.role is not Role.SUMMARY]
    if pattern("retry").search(line.lowered):
        return not later or any(pattern("last_retry").search(one.lowered) for one in (line, *later[:2]))
    if line.role is Role.WARNING:
        stops = all(other.role is Role.WARNING for other in ending if other.number > line.number)
        return stops or bool(_having(later, Role.MISSING))
    return True


def _diagnostics(lines: Sequence[LogLine]) -> Cause | None:
    found = _having(lines, Role.DIAGNOSTIC)
    # Clippy's and some of rustc's errors have no number: the arrow below tells them.
    found += [
        line
        for line, below in pairwise(lines)
        if line.role is Role.ERROR and below.text.lstrip().startswith("--> ")
    ]
    return Cause(FailureClass.CODE, sorted(found, key=_place)) if found else None


def _other_error(lines: Sequence[LogLine]) -> Cause | None:
    """Without a known tool's layout, the last error counts, and the earlier ones may explain it."""
    errors = _having(_unrecovered(lines), Role.MISSING, Role.MISTAKE, Role.DETAIL, Role.ERROR)
    if not errors:
        return None
    last = [line for line in errors if errors[-1].number - line.number < _NEAR_THE_END]
    named = _having(last, Role.MISSING, Role.MISTAKE, Role.DETAIL)
    stating = list({line.number: line for line in (*named[-1:], *named[:1], *last[:2], last[-1])}.values())
    earlier = _having(lines, Role.MISSING, Role.MISTAKE, Role.DETAIL)
    return Cause(FailureClass.CODE, stating, related=[*earlier[:2], *errors[:2], *last, *reversed(errors)])


def _complaint(lines: Sequence[LogLine]) -> Cause | None:
    last = _having(lines[-_LAST_WORDS:], Role.PLAIN, Role.SUMMARY)
    found = [line for line in last if pattern("complaint").search(line.text)]
    return Cause(FailureClass.CODE, found) if found else None


def _test_names(lines: Sequence[LogLine]) -> tuple[str, ...]:
    named = _having(lines, Role.TEST) or _having(lines, Role.HEADING)
    return tuple(dict.fromkeys(line.test for line in named if line.test))


def _unrecovered(lines: Sequence[LogLine]) -> list[LogLine]:
    """What follows the last sign of progress."""
    start = max((line.number for line in _having(lines, Role.PROGRESS)), default=-1)
    return [line for line in lines if line.number > start and line.role not in _QUIET]


def _having(lines: Sequence[LogLine], *roles: Role) -> list[LogLine]:
    return [line for line in lines if line.role in roles]


def _with_phrase(lines: Sequence[LogLine], *kinds: str) -> list[tuple[LogLine, str]]:
    whole = "\n".join(line.lowered for line in lines)
    # `enotfound` is also the middle of `ModuleNotFoundError`.
    present = {
        phrase: re.compile(
            rf"(?<![a-z]){re.escape(phrase)}" if len(phrase) < 10 and phrase.isalpha() else re.escape(phrase)
        )
        for phrase in phrases(*kinds)
        if phrase in whole
    }
    found = (
        (line, next((phrase for phrase, own in present.items() if own.search(line.lowered)), ""))
        for line in lines
    )
    return [(line, phrase) for line, phrase in found if phrase]


def _place(line: LogLine) -> int:
    return line.number
