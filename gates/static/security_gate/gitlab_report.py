"""Reads GitLab's SAST, secret detection, dependency scanning and container scanning reports."""

import msgspec
from msgspec import Struct

from gates.scans import Scan
from gates.static.security_gate.report_model import Report, Subject, Vulnerability, line_range, severity_named
from rules.settings.security_gate import ReportKind


class _Named(Struct, frozen=True):
    name: str | None = None


class _Dependency(Struct, frozen=True):
    package: _Named | None = None
    version: str | None = None


class _Commit(Struct, frozen=True):
    sha: str | None = None


class _Location(Struct, frozen=True):
    file: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    dependency: _Dependency | None = None
    image: str | None = None
    commit: _Commit | None = None


class _Identifier(Struct, frozen=True):
    type: str = ""
    name: str = ""
    value: str | int = ""


class _Vulnerability(Struct, frozen=True):
    id: str | int | None = None
    category: str | None = None
    name: str | None = None
    severity: str | None = None
    solution: str | None = None
    location: _Location | None = None
    identifiers: list[_Identifier] | None = None


class _Scan(Struct, frozen=True):
    type: str = ""
    status: str = "success"
    scanner: _Named = _Named()


class _Report(Struct, frozen=True):
    vulnerabilities: list[_Vulnerability]
    scan: _Scan = _Scan()


def read_gitlab_report(scan: Scan) -> Report:
    """Raises `msgspec.ValidationError`."""
    report = msgspec.convert(scan.document, _Report, strict=False)
    # Old layouts have no `scan`, and an empty one of those has only its name to go by.
    by_name = (kind.value for kind in ReportKind if kind.replace("_", "-") in scan.path.name.lower())
    by_category = (found.category for found in report.vulnerabilities if found.category)
    kind = (report.scan.type or next(by_category, "") or next(by_name, "unknown")).lower()
    failure = "" if report.scan.status.lower() == "success" else "says that its scan failed"
    vulnerabilities = [_vulnerability(found, kind) for found in report.vulnerabilities]
    return Report(kind, report.scan.scanner.name or "", vulnerabilities, failure)


def _vulnerability(found: _Vulnerability, kind: str) -> Vulnerability:
    place = found.location or _Location()
    identifiers = sorted(found.identifiers or [], key=lambda own: own.type.lower() != "cve")
    ids = [*(own.name for own in identifiers), *(str(own.value) for own in identifiers), str(found.id or "")]
    dependency = place.dependency or _Dependency()
    package = (dependency.package or _Named()).name or ""
    if place.image or kind == ReportKind.CONTAINER_SCANNING:
        subject = Subject.IMAGE
    elif package or kind == ReportKind.DEPENDENCY_SCANNING:
        subject = Subject.DEPENDENCY
    else:
        subject = Subject.SECRET if kind == ReportKind.SECRET_DETECTION else Subject.CODE
    return Vulnerability(
        subject=subject,
        ids=tuple(dict.fromkeys(filter(None, ids))),
        title=found.name or "",
        severity=severity_named(found.severity),
        path=place.file or "",
        lines=line_range(place.start_line, place.end_line),
        commit=(place.commit or _Commit()).sha or "",
        package=f"{package} {dependency.version or ''}".strip(),
        solution=(found.solution or "") if package else "",
    )
