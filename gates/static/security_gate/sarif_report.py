"""Reads SARIF 2.1."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from gates.scans import Scan
from gates.static.security_gate.report_model import Report, Subject, Vulnerability, line_range, severity_named
from rules.settings.security_gate import ReportKind, Severity

_LEVELS = {"error": Severity.HIGH, "warning": Severity.MEDIUM, "note": Severity.LOW, "none": Severity.INFO}
_LEAST_SCORES = {Severity.CRITICAL: 9.0, Severity.HIGH: 7.0, Severity.MEDIUM: 4.0, Severity.LOW: 0.1}
_NO_FAULT = ("pass", "notapplicable", "informational")
_ADVISORY = re.compile(r"(?:CVE|GHSA|RUSTSEC|PYSEC|GO|OSV|SNYK)-")
_SECRET_SCANNERS = ("gitleaks", "trufflehog")


class _Part(Struct, frozen=True, rename="camel"):
    pass


class _Text(_Part, frozen=True):
    text: str = ""


class _Configuration(_Part, frozen=True):
    level: str = ""


class _Rule(_Part, frozen=True):
    id: str = ""
    name: str = ""
    short_description: _Text = _Text()
    default_configuration: _Configuration = _Configuration()
    properties: dict[str, Any] = {}


class _Component(_Part, frozen=True):
    name: str = ""
    rules: list[_Rule] | None = None


class _Tool(_Part, frozen=True):
    driver: _Component = _Component()
    extensions: list[_Component] = []


class _File(_Part, frozen=True):
    uri: str = ""
    index: int = -1


class _Artifact(_Part, frozen=True):
    location: _File = _File()


class _Region(_Part, frozen=True):
    start_line: int | None = None
    end_line: int | None = None


class _PhysicalLocation(_Part, frozen=True):
    artifact_location: _File = _File()
    region: _Region = _Region()


class _Location(_Part, frozen=True):
    physical_location: _PhysicalLocation = _PhysicalLocation()


class _RuleReference(_Part, frozen=True):
    id: str = ""
    index: int = -1


class _Result(_Part, frozen=True):
    rule_id: str = ""
    rule_index: int = -1
    rule: _RuleReference = _RuleReference()
    kind: str = "fail"
    level: str | None = None
    baseline_state: str = ""
    suppressions: list[dict[str, Any]] | None = None
    locations: list[_Location] | None = None
    partial_fingerprints: dict[str, Any] = {}
    properties: dict[str, Any] = {}


class _Invocation(_Part, frozen=True):
    execution_successful: bool = True


class _Run(_Part, frozen=True):
    tool: _Tool = _Tool()
    results: list[_Result] | None = None
    invocations: list[_Invocation] = []
    artifacts: list[_Artifact] = []


class _Log(_Part, frozen=True):
    runs: list[_Run]
    version: str | float = "2.1.0"


def read_sarif_report(scan: Scan) -> Report:
    """Raises `msgspec.ValidationError`."""
    log = msgspec.convert(scan.document, _Log, strict=False)
    failure = ""
    if not str(log.version).startswith("2.1"):
        failure = "is not in version 2.1 of SARIF"
    elif not log.runs or any(run.results is None for run in log.runs):
        # In SARIF a clean scan has an empty list. No list means that the tool did not get that far.
        failure = "holds no results, not even an empty list"
    elif not all(own.execution_successful for run in log.runs for own in run.invocations):
        failure = "says that its scan failed"
    scanner = ", ".join(dict.fromkeys(run.tool.driver.name for run in log.runs))
    return Report(ReportKind.SARIF, scanner, [found for run in log.runs for found in _results(run)], failure)


def _results(run: _Run) -> Iterator[Vulnerability]:
    components = (*run.tool.extensions, run.tool.driver)
    by_id = {rule.id: rule for component in components for rule in component.rules or ()}
    by_index = dict(enumerate(run.tool.driver.rules or ()))
    files = {at: artifact.location.uri for at, artifact in enumerate(run.artifacts)}
    finds_secrets = run.tool.driver.name.lower().startswith(_SECRET_SCANNERS)
    for result in run.results or ():
        if result.kind.lower() in _NO_FAULT or result.baseline_state == "absent":
            continue
        rule_id = result.rule_id or result.rule.id
        rule = by_id.get(rule_id) or by_index.get(max(result.rule_index, result.rule.index), _Rule())
        rule_id = rule_id or rule.id
        subject = Subject.DEPENDENCY if _ADVISORY.match(rule_id) else Subject.CODE
        for at, location in enumerate(result.locations or [_Location()]):
            file, region = location.physical_location.artifact_location, location.physical_location.region
            yield Vulnerability(
                subject=Subject.SECRET if finds_secrets else subject,
                ids=tuple(filter(None, (rule_id, rule.name))),
                title=rule.short_description.text or rule.name,
                # Secret scanners give no level, and SARIF's default would let every secret through.
                severity=_severity(result, rule, "error" if finds_secrets else "warning"),
                path=unquote(re.sub(r"^file:(?://[^/]*)?", "", file.uri or files.get(file.index, ""))),
                lines=line_range(region.start_line, region.end_line),
                commit=str(result.partial_fingerprints.get("commitSha", "")),
                said_to_be_old=bool(result.suppressions) or result.baseline_state == "unchanged",
                is_further_place=at > 0,
            )


def _severity(result: _Result, rule: _Rule, usual_level: str) -> Severity | None:
    """A security rating says more than SARIF's three levels."""
    for properties in (result.properties, rule.properties):
        rating = properties.get("security-severity", properties.get("issue_severity"))
        if named := severity_named(rating):
            return named
        with suppress(ValueError):
            if 0 < (score := float(str(rating))) <= 10:
                return next((own for own, least in _LEAST_SCORES.items() if score >= least), Severity.INFO)
    return _LEVELS.get((result.level or rule.default_configuration.level or usual_level).strip().lower())
