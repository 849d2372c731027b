"""Judges the scanners' reports: which findings concern this change, and whether any report is lacking."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from forge.diff import Diff, FileChange
from gates.change import Change
from gates.scans import ScanError, ScanKind, read_scan
from gates.static.security_gate.gitlab_report import read_gitlab_report
from gates.static.security_gate.report_model import Report, Subject, Vulnerability
from gates.static.security_gate.sarif_report import read_sarif_report
from gates.static.security_gate.waivers import Alert
from rules.codes import catalogue
from rules.settings.security_gate import CodeFindings, DependencyFindings, SecurityGate
from rules.text import one_line, quoted, shortened
from rules.words import Finding, Outcome

_UNUSABLE = "security.report_unusable"
_DEEPEST_PATH = 200
_OUTSIDE = re.compile(r"/|\.\./|[A-Za-z]:/")
_IMAGE_RECIPE = re.compile(r"(?:docker|container)file[^/]*$", re.IGNORECASE)
_REMEDIES = {
    Subject.CODE: "Correct the code; the scanner's report has the details.",
    Subject.SECRET: "Take the secret out of every commit of the branch, and have its owner revoke it.",
    Subject.DEPENDENCY: "Move to a version of the dependency that has the fix.",
    Subject.IMAGE: "Move to a base image or package that has the fix.",
}


def judge_reports(change: Change, settings: SecurityGate) -> tuple[list[Alert], list[dict[str, Any]], int]:
    """The alerts, a summary of each report, and how many were mutation reports.

    The guard has no reports: it requires this gate's job.
    """
    if change.run is None:
        return [], [], 0
    places = _Places(change.diff)
    alerts: list[Alert] = []
    summaries, kinds, others = [], set(), 0
    for path in dict.fromkeys(change.run.scans):
        try:
            report = _read(path)
        except ScanError as error:
            alerts.append(_error(_UNUSABLE, path.name, error.cause, error.remedy))
            continue
        if report is None:
            others += 1
            continue
        if report.failure:
            alerts.append(_error(_UNUSABLE, path.name, f"The report {quoted(path)} {report.failure}."))
        if not places.is_committed(path):
            kinds.add(report.kind)
        own = list(_alerts(report, places, settings))
        alerts += own
        summaries.append(_summary(path, report, own))
    for kind in (kind for kind in dict.fromkeys(settings.expected_reports) if kind not in kinds):
        message = f"The policy expects a {quoted(kind)} report, and no job of this run gave one."
        alerts.append(_error("security.report_missing", kind.value, message))
    return list(dict.fromkeys(alerts)), summaries, others


def _read(path: Path) -> Report | None:
    """None for a mutation tool's report, which is another gate's."""
    scan = read_scan(path)
    if not scan.kind.is_security:
        return None
    try:
        return read_gitlab_report(scan) if scan.kind is ScanKind.GITLAB else read_sarif_report(scan)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = f"The report {quoted(path)} is malformed: {one_line(str(error))}."
        raise ScanError(cause, catalogue()[_UNUSABLE].remedy) from None


class _Places:
    """Ties a report's paths to the repository. Scanners run in other folders and on other systems."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff

    def files_for(self, reported: str) -> list[str]:
        """The path itself, the file that an absolute path ends in, or the files that end in a partial one."""
        path = posixpath.normpath(reported.replace("\\", "/"))
        entries, parts = self._diff.head.entries, path.split("/")[-_DEEPEST_PATH:]
        if path in entries:
            return [path]
        longer = [own for own in self._by_name.get(parts[-1], ()) if own.endswith(f"/{path.lstrip('/')}")]
        tails = ["/".join(parts[at:]) for at in range(len(parts))] if _OUTSIDE.match(path) else []
        return [tail for tail in tails if tail in entries][:1] + longer

    def is_own_commit(self, sha: str) -> bool:
        return bool(sha) and any(commit.sha.startswith(sha) for commit in self._diff.commits)

    def is_changed(self, path: str) -> bool:
        return path in self._changed

    def is_added(self, path: str, lines: range) -> bool:
        if not (self.is_changed(path) and lines):
            return self.is_changed(path)
        spans = (hunk.added for hunk in self._diff.hunks(self._changed[path]))
        return any(max(span.start, lines.start) < min(span.stop, lines.stop) for span in spans)

    def is_committed(self, report: Path) -> bool:
        """A report that came with the branch says nothing about a scan."""
        top, file = self._diff.repository.directory.resolve(), report.resolve()
        return file.is_relative_to(top) and file.relative_to(top).as_posix() in self._diff.head.entries

    @cached_property
    def image_changed(self) -> bool:
        return any(map(_IMAGE_RECIPE.search, self._changed))

    @cached_property
    def _changed(self) -> dict[str, FileChange]:
        """Without files that only moved."""
        kept = {
            file.old.id
            for file in self._diff.files
            if file.old and (not file.new or file.new.id == file.old.id)
        }
        return {file.path: file for file in self._diff.files if file.new and file.new.id not in kept}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path in self._diff.head.entries:
            names.setdefault(posixpath.basename(path), []).append(path)
        return names


def _alerts(report: Report, places: _Places, settings: SecurityGate) -> Iterator[Alert]:
    for found in report.vulnerabilities:
        files = places.files_for(found.path) if found.path else []
        concerned = [path for path in files if _concerns(found, path, places, settings)]
        if concerned:
            yield _alert(found, concerned[0], report, settings)
        elif not files and _counts_without_a_file(found, places, settings):
            yield _alert(found, found.path, report, settings)


def _concerns(found: Vulnerability, path: str, places: _Places, settings: SecurityGate) -> bool:
    if places.is_own_commit(found.commit):
        return True
    if found.subject in (Subject.DEPENDENCY, Subject.IMAGE):
        always = settings.dependency_findings is DependencyFindings.ALL and not found.said_to_be_old
        return always or places.is_changed(path)
    # A suppression on a line that the change wrote is the change's own.
    if found.said_to_be_old or settings.code_findings is CodeFindings.CHANGED_LINES:
        return places.is_added(path, found.lines)
    return settings.code_findings is CodeFindings.ALL or places.is_changed(path)


def _counts_without_a_file(found: Vulnerability, places: _Places, settings: SecurityGate) -> bool:
    """What cannot be placed cannot be shown to be old."""
    if found.subject is Subject.IMAGE and settings.dependency_findings is DependencyFindings.CHANGED_FILES:
        return places.image_changed
    return True


def _alert(found: Vulnerability, path: str, report: Report, settings: SecurityGate) -> Alert:
    rule = found.ids[0] if found.ids else found.title or "unnamed"
    if found.severity is None:
        outcome = Outcome.HOLD
    else:
        outcome = Outcome.FAIL if found.severity.reaches(settings.threshold) else Outcome.PASS
    scanner = quoted(report.scanner) if report.scanner else "A scanner"
    where = f" in {quoted(found.package or path)}" if found.package or path else ""
    title = f": {quoted(found.title)}" if found.title not in ("", rule) else ""
    solution = f" The scanner says: {quoted(found.solution)}" if found.solution else ""
    finding = Finding(
        code="security.vulnerability",
        name=shortened(one_line(rule), 80),
        path=path,
        line=found.lines.start or 1,
        message=f"{scanner} reports {quoted(rule)}{where}, of {found.severity or 'unknown'} severity{title}.",
        remedy=f"{_REMEDIES[found.subject]}{solution}",
        outcome=outcome,
    )
    return Alert(finding, (rule, *found.ids))


def _summary(path: Path, report: Report, alerts: list[Alert]) -> dict[str, Any]:
    distinct = (found for found in report.vulnerabilities if not found.is_further_place)
    severities = Counter(str(found.severity or "unknown") for found in distinct)
    about = {"file": str(path), "kind": str(report.kind), "scanner": report.scanner}
    outside = len(report.vulnerabilities) - len(alerts)
    counts = {"concerning_the_change": len(alerts), "outside_the_change": outside}
    return about | {"severities": dict(severities)} | counts


def _error(code: str, name: str, message: str, remedy: str = "") -> Alert:
    remedy = remedy or catalogue()[code].remedy
    return Alert(Finding(code=code, name=name, message=message, remedy=remedy, outcome=Outcome.ERROR))
