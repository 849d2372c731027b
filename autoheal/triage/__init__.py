"""Reads one job log: whose fault the failure is, the lines that show it, and a name that survives a rerun."""

import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from autoheal.triage.cause import Cause, FailureClass, find_cause, looks_flaky
from autoheal.triage.cleaning import cleaned
from autoheal.triage.excerpt import excerpt_of, paths_named
from autoheal.triage.fingerprint import fingerprint_of
from autoheal.triage.layout import Layout, layout_of
from autoheal.triage.lines import LogLine, read_lines
from autoheal.triage.patterns import Role, pattern, role_of
from rules.failure_reasons import cause_group
from rules.policy import Policy
from rules.settings.triage import TriageSettings
from rules.text import one_line, shortened

__all__ = ["FailureClass", "Triage", "triage"]

_FEW_LINES = 4
_MOST_TESTS = 100
_LONGEST_NAME = 500
_TIMED_OUT = re.compile(r"execution took longer than|script timeout|deadline exceeded$")
_KILLED = re.compile(r"exit (?:code|status) (?:137|143)\b|signal: (?:killed|terminated)|OOMKilled")
_SCRIPT_FAILED = re.compile(r"Job failed: (?:command terminated with )?exit (?:code|status)|Job failed$")


class Triage(Struct, frozen=True, kw_only=True):
    kind: FailureClass
    excerpt: str
    """At most 2,000 characters, with secrets masked. It is still text that others wrote."""
    fingerprint: str
    command: str = ""
    """The script line that failed."""
    paths: tuple[str, ...] = ()
    """Files that the cause names, as the log spells them: not always from the repository's root."""
    tests: tuple[str, ...] = ()
    """Failed tests that the log names."""
    suspected_flake: bool = False
    """A test failed on a timeout, a port in use or the like."""
    truncated: bool = False
    """The runner cut the log at its limit, so the cause may be missing."""


def triage(
    log: bytes, policy: Policy, *, failure_reason: str = "", failed_tests: Sequence[str] = ()
) -> Triage:
    """`failure_reason` is GitLab's word for the job, and `failed_tests` are from its test report."""
    text = cleaned(log)
    layout = layout_of(text)
    lines, seen = _read(text, layout, policy.triage)
    cause = _weighed(seen, layout, failure_reason, failed_tests)
    is_code = cause.kind is FailureClass.CODE
    closing = layout.closing or ("The runner cut the log at its size limit." if layout.truncated else "")
    earlier = (
        _before_command(text, layout, policy.triage) if len(lines) < _FEW_LINES and not cause.fault else []
    )
    return Triage(
        kind=cause.kind,
        excerpt=excerpt_of(lines, cause, layout.command, closing, earlier),
        fingerprint=fingerprint_of(lines, cause, layout.command, layout.closing or failure_reason),
        command=_name(layout.command),
        paths=paths_named(lines, cause, text) if is_code else (),
        tests=tuple(map(_name, seen.tests[:_MOST_TESTS])) if seen else (),
        suspected_flake=is_code and bool(cause.tests) and looks_flaky(lines, cause, policy.triage),
        truncated=layout.truncated,
    )


def _read(text: bytes, layout: Layout, settings: TriageSettings) -> tuple[list[LogLine], Cause | None]:
    """Earlier commands passed, so what they printed is no cause, unless the last one only relays a status."""
    lines = read_lines(text, layout.output, settings)
    cause = find_cause(lines, settings)
    if not (cause and cause.tests) and len(lines) < _FEW_LINES and pattern("relays").search(layout.command):
        whole = read_lines(text, layout.script, settings)
        return whole, find_cause(whole, settings)
    if (
        not cause
        and lines
        and _SCRIPT_FAILED.search(layout.closing)
        and pattern("linters").search(layout.command)
    ):
        return lines, Cause(FailureClass.CODE, lines[-_FEW_LINES:])
    return lines, cause


def _before_command(text: bytes, layout: Layout, settings: TriageSettings) -> list[LogLine]:
    """A command that says little, such as `test -f`, often fails on what an earlier one left."""
    end = text.rfind(b"\n", layout.script.start, layout.output.start) if layout.command else -1
    start = text.find(b"\n", max(layout.script.start, end - 4096), max(end, 0))
    return read_lines(text, range(start, end), settings)[-8:] if start >= 0 else []


def _weighed(seen: Cause | None, layout: Layout, failure_reason: str, failed_tests: Sequence[str]) -> Cause:
    """Sets what the output says against what the runner and GitLab say."""
    group = cause_group(failure_reason)
    closing = layout.closing
    outage = seen if seen and seen.kind is FailureClass.INFRASTRUCTURE else None
    if closing == "Job succeeded" and not failure_reason:
        return Cause(FailureClass.UNKNOWN)
    if (
        group not in ("infrastructure", "setup")
        and role_of(closing.removeprefix("ERROR: "))[0] is Role.MISSING
    ):
        return Cause(FailureClass.CODE)  # The CI file names an image that does not exist.
    tests_failed = bool(seen and (seen.tests or seen.tallied))
    if seen and tests_failed and _KILLED.search(closing):
        return seen
    if group in ("infrastructure", "setup") or "(system failure)" in closing:
        return outage or Cause(FailureClass.INFRASTRUCTURE)
    if seen and tests_failed:
        return seen
    if failed_tests and not (outage and outage.machine):
        return replace(seen or Cause(FailureClass.CODE), kind=FailureClass.CODE, tests=tuple(failed_tests))
    if group == "timeout" or _TIMED_OUT.search(closing) or _KILLED.search(closing):
        return outage or Cause(FailureClass.INFRASTRUCTURE)
    return _without_tests(seen, layout)


def _without_tests(seen: Cause | None, layout: Layout) -> Cause:
    closing = layout.closing
    if seen and seen.kind is FailureClass.INFRASTRUCTURE:
        return Cause(FailureClass.UNKNOWN, seen.lines) if layout.truncated else seen
    if "Job failed: canceled" in closing:
        return Cause(FailureClass.UNKNOWN)
    runner_failed = closing.startswith("ERROR") and not _SCRIPT_FAILED.search(closing)
    if runner_failed or (layout.outside_script and (closing or seen)):
        return Cause(FailureClass.INFRASTRUCTURE, seen.lines if seen and layout.outside_script else ())
    if layout.truncated and not (seen and any(line.role is Role.DIAGNOSTIC for line in seen.lines)):
        return Cause(FailureClass.UNKNOWN)
    silent_check = closing and pattern("silent_checks").match(layout.command)
    return seen or Cause(FailureClass.CODE if silent_check else FailureClass.UNKNOWN)


def _name(text: str) -> str:
    return shortened(one_line(text), _LONGEST_NAME)
