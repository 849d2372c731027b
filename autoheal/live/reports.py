"""A live report as JSON, as JUnit, and as the lines of a job log, which triage reads."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import structs

from autoheal.live.results import LiveResult, Report
from autoheal.triage.cleaning import cleaned
from rules.text import counted, one_line, printable
from rules.words import Outcome

_MARKS = {Outcome.FAIL: "failure", Outcome.ERROR: "error", Outcome.SKIP: "skipped"}
_LABELS = {Outcome.PASS: "ok", Outcome.SKIP: "SKIPPED", Outcome.ERROR: "UNDECIDED", Outcome.FAIL: "FAILED"}
_EVIDENCE_LINES = 15


def as_json(report: Report) -> dict[str, Any]:
    return {
        "outcome": report.outcome,
        "superseded": report.superseded,
        "summary": summary(report),
        "expected_commit": report.expected_commit,
        "deployed_commit": report.deployed_commit,
        "checks": [
            {
                "name": result.name,
                "outcome": result.outcome,
                "attempts": result.attempts,
                "seconds": round(result.seconds, 3),
                "problems": [structs.asdict(problem) for problem in result.problems],
                "evidence": result.evidence,
            }
            for result in report.results
        ],
    }


def as_junit(report: Report) -> str:
    outcomes = [result.outcome for result in report.results]
    counts = {"failures": Outcome.FAIL, "errors": Outcome.ERROR, "skipped": Outcome.SKIP}
    totals = {"tests": str(len(outcomes))} | {key: str(outcomes.count(one)) for key, one in counts.items()}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="e2e_live")
    for result in report.results:
        name, seconds = _xml(one_line(result.name)), f"{result.seconds:.3f}"
        case = SubElement(suite, "testcase", classname="e2e_live", name=name, time=seconds)
        if mark := _MARKS.get(result.outcome):
            said = " ".join(problem.message for problem in result.problems)
            message = _xml(said or (summary(report) if report.superseded else ""))
            SubElement(case, mark, message=message).text = _xml(f"{said}\n{result.evidence}".strip())
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def as_lines(report: Report) -> Iterator[str]:
    """Failures come last, where a reader of the log looks first."""
    results = sorted(report.results, key=lambda result: list(_LABELS).index(result.outcome))
    if report.command_output:
        output = cleaned(report.command_output.encode()).translate(None, b"\x01\x02").decode(errors="replace")
        # Where a report names the tests, the margin keeps triage from finding them again under other names.
        margin = "  | " if any(result.evidence for result in results) else "  "
        yield from (margin + line for line in printable(output).strip().split("\n"))
    for result in results:
        yield from _lines_of(result)


def summary(report: Report) -> str:
    outcomes = [result.outcome for result in report.results]
    if report.superseded:
        return f"superseded: a later commit, {str(report.deployed_commit)[:8]}, is deployed."
    if report.outcome is Outcome.FAIL:
        return f"{outcomes.count(Outcome.FAIL)} of {counted(len(outcomes), 'live check')} failed."
    if report.outcome is Outcome.ERROR:
        return "the live checks could not decide."
    where = f" on {report.deployed_commit[:8]}" if report.deployed_commit else ""
    return f"{counted(outcomes.count(Outcome.PASS), 'live check')} passed{where}."


def _lines_of(result: LiveResult) -> Iterator[str]:
    late = f" (on try {result.attempts})" if result.attempts > 1 and result.outcome is Outcome.PASS else ""
    yield f"{_LABELS[result.outcome]} live check: {one_line(result.name)}{late}"
    for problem in result.problems:
        yield f"  {problem.code}: {one_line(problem.message)}"
    for line in result.evidence.splitlines()[:_EVIDENCE_LINES]:
        yield f"  | {line}"


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
