import json
from datetime import date

import pytest

from forge.local import open_repository
from gates import scans
from gates.change import Change
from gates.static import security_gate
from rules.errors import DocumentError
from rules.policy import parse_policy


def gitlab(kind="sast", severity="High", status="success", **location):
    identifiers = [{"type": "cwe", "name": "CWE-79", "value": "79"}]
    found = {"name": "XSS", "description": "hunter22", "severity": severity, "identifiers": identifiers}
    vulnerabilities = [found | {"location": location}] if location else []
    return {"version": "15.0.0", "scan": {"type": kind, "status": status}, "vulnerabilities": vulnerabilities}


def sarif(uri="src/app.js", line=2, rule=None, **result):
    place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}
    found = {
        "ruleId": "xss",
        "level": "error",
        "message": {"text": "hunter22"},
        "locations": [place],
    } | result
    driver = {"name": "scanner", "rules": [{"id": "xss", **(rule or {})}]}
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": [found]}]}


def policy_with(settings):
    return f"gates: {{security_gate: {{{settings}}}}}"


@pytest.fixture
def scanned(repo):
    """The change adds line 2 of src/app.js, renames one file and leaves the others alone."""
    base = {"src/app.js": "a\nc\n", "src/old.js": "b\n", "go.sum": "x\n", "before.js": "d\n"}
    repo.change(base, {"src/app.js": "a\nb\nc\n", "before.js": None, "after.js": "d\n"})

    def check(report, settings=""):
        file = repo.path.parent / "report"
        file.write_bytes(report if isinstance(report, bytes) else json.dumps(report).encode())
        checked = repo.check("--scan", file, gate="security_gate", policy=policy_with(settings))
        assert "hunter22" not in json.dumps(checked.json)
        return checked

    return check


PACKAGE = {"dependency": {"package": {"name": "libc6"}, "version": "2.28"}}
LATER = "reason: No fix yet, expires: 2999-01-01"


@pytest.mark.parametrize(
    ("report", "settings", "outcome"),
    [
        (gitlab(file="src/app.js", start_line=1), "", "fail"),
        (gitlab(file="src/app.js", start_line=1), "code_findings: changed_lines", "pass"),
        (gitlab(file="./src/app.js", start_line="1", end_line=3), "code_findings: changed_lines", "fail"),
        (gitlab(file="src/old.js"), "", "pass"),
        (gitlab(file="src/old.js"), "code_findings: all", "fail"),
        (gitlab(file="after.js"), "", "pass"),
        (gitlab("secret_detection", file="deleted.env"), "", "fail"),
        (gitlab(severity="Medium", file="src/app.js"), "", "pass"),
        (gitlab(severity="MEDIUM", file="src/app.js"), "threshold: medium", "fail"),
        (gitlab(severity="Unknown", file="src/app.js"), "", "hold"),
        (gitlab("dependency_scanning", file="go.sum", **PACKAGE), "", "fail"),
        (
            gitlab("dependency_scanning", file="go.sum", **PACKAGE),
            "dependency_findings: changed_files",
            "pass",
        ),
        (gitlab("container_scanning", image="app", **PACKAGE), "", "fail"),
        (gitlab("container_scanning", image="app", **PACKAGE), "dependency_findings: changed_files", "pass"),
        (gitlab("container_scanning", image="app"), f"waivers: [{{id: cwe-79, {LATER}}}]", "pass"),
        (
            gitlab("container_scanning", image="app"),
            f"waivers: [{{id: CWE-79, {LATER}, paths: '*'}}]",
            "fail",
        ),
        (sarif(level="warning"), "", "pass"),
        (sarif(level=None, rule={"defaultConfiguration": {"level": "error"}}), "", "fail"),
        (sarif(level="note", rule={"properties": {"security-severity": "8.8"}}), "", "fail"),
        (sarif(kind="pass"), "", "pass"),
        (sarif(suppressions=[{"kind": "inSource"}]), "", "fail"),
        (sarif(line=1, suppressions=[{"kind": "inSource"}]), "", "pass"),
        (sarif("go.sum", ruleId="CVE-2026-1"), "", "fail"),
        (sarif(locations=[]), "", "fail"),
    ],
)
def test_which_findings_block(scanned, report, settings, outcome):
    assert scanned(report, settings).outcome == outcome


def test_paths_are_tied_to_the_repository_however_the_scanner_spells_them(scanned):
    for uri in ("file:///builds/shop/src/{}", "C:\\shop\\src\\{}", "{}", "file:///C:/my%20shop/src/{}"):
        [finding] = scanned(sarif(uri.format("app.js"))).findings
        assert (finding["path"], finding["line"], finding["name"]) == ("src/app.js", 2, "xss")
        assert scanned(sarif(uri.format("old.js"))).findings == []


def test_a_file_outside_the_repository_is_not_taken_for_an_unchanged_namesake(scanned):
    assert scanned(sarif("generated/src/old.js")).outcome == "fail"


def test_a_secret_in_one_of_the_changes_commits_counts_though_its_file_is_as_before(repo, scanned):
    for ref, outcome in (("change", "fail"), ("main", "pass")):
        report = gitlab("secret_detection", file="src/old.js", commit={"sha": repo.git("rev-parse", ref)})
        assert scanned(report).outcome == outcome


def test_a_report_saved_by_windows_means_the_same(scanned):
    assert scanned(json.dumps(sarif(), indent=1).replace("\n", "\r\n").encode("utf-16")).outcome == "fail"


def test_a_report_that_proves_nothing_is_an_error(scanned):
    reports = [
        b"",
        json.dumps(gitlab()).encode()[:-1],
        b"[" * 100_000,
        b'{"version": "15", "vulnerabilities": [{}], "vulnerabilities": []}',
        b"<testsuite/>",
        b"<mutations><mutation>",
        b'<!DOCTYPE mutations [<!ENTITY a "a">]><mutations/>',
        {},
        gitlab(status="failure"),
        gitlab() | {"vulnerabilities": ["High"]},
        sarif(kind="pass") | {"version": "1.0.0"},
        sarif() | {"runs": []},
        sarif() | {"runs": [{"tool": {}}]},
        sarif() | {"runs": [{"results": [], "invocations": [{"executionSuccessful": False}]}]},
    ]
    for report in reports:
        checked = scanned(report)
        assert (checked.exit_code, checked.codes) == (2, ["security.report_unusable"]), report


def test_a_missing_or_oversized_report_is_refused(tmp_path, monkeypatch):
    with pytest.raises(scans.ScanError, match="is missing"):
        scans.read_scan(tmp_path / "report")
    monkeypatch.setattr(scans, "MAX_SCAN_BYTES", 10)
    (tmp_path / "report").write_text(json.dumps(gitlab()))
    with pytest.raises(scans.ScanError, match="is larger than"):
        scans.read_scan(tmp_path / "report")


def test_each_expected_kind_must_be_given(scanned):
    assert scanned(gitlab(), "expected_reports: sast").outcome == "pass"
    for report in (gitlab("secret_detection"), b"<mutations/>"):
        checked = scanned(report, "expected_reports: sast")
        assert (checked.exit_code, checked.codes) == (2, ["security.report_missing"])


def test_a_committed_report_does_not_meet_the_expectation(repo):
    repo.change({}, {"report.json": json.dumps(gitlab())})
    checked = repo.check(
        "--scan", "report.json", gate="security_gate", policy=policy_with("expected_reports: sast")
    )
    assert checked.codes == ["security.report_missing"]


def test_the_guard_expects_no_report(repo):
    policy = parse_policy(policy_with("expected_reports: sast").encode())
    with open_repository(repo.change({}, {"a.js": "a"}).path) as repository:
        change = Change(diff=repository.diff("main", "HEAD"), today=date(2026, 1, 1))
        assert security_gate.check(change, policy).outcome == "pass"


@pytest.mark.parametrize(
    "waiver", ["id: a, reason: b", "id: a, expires: 2027-01-01", "id: a, reason: b, expires: soon"]
)
def test_a_waiver_needs_a_reason_and_a_date(waiver):
    with pytest.raises(DocumentError, match=r"^\.mergeguard\.yml:1: "):
        parse_policy(policy_with(f"waivers: [{{{waiver}}}]").encode())


@pytest.mark.parametrize(
    ("name", "kind", "severities", "outcome"),
    [
        (
            "gl-container-scanning-report-newer-layout.json",
            "container_scanning",
            {"high": 4, "medium": 1},
            "fail",
        ),
        (
            "gl-dependency-scanning-report-newer-layout.json",
            "dependency_scanning",
            {"high": 5, "unknown": 1},
            "fail",
        ),
        ("gl-sast-report-empty.json", "sast", {}, "pass"),
        ("gl-sast-report-older-layout.json", "sast", {"high": 8}, "fail"),
        ("gl-sast-report-semgrep-2025.json", "sast", {"medium": 9}, "pass"),
        ("gl-secret-detection-report-empty-2026.json", "secret_detection", {}, "pass"),
        ("gl-secret-detection-report-newer-layout.json", "secret_detection", {"critical": 3}, "fail"),
        ("dockle.sarif", "sarif", {"high": 1, "low": 3}, "fail"),
        ("flawfinder.sarif", "sarif", {"high": 2, "medium": 1, "low": 50}, "fail"),
        ("njsscan.sarif", "sarif", {"high": 1, "medium": 1}, "fail"),
        ("python-taint.sarif", "sarif", {"critical": 1, "high": 7, "medium": 1, "low": 2}, "fail"),
        ("spotbugs.sarif", "sarif", {"low": 56}, "error"),
    ],
)
def test_real_scanners_reports(shared, repo, name, kind, severities, outcome):
    checked = repo.change({}, {"a.js": "a"}).check(
        "--scan", shared / "samples/reports" / name, gate="security_gate"
    )
    [summary] = checked.gate("security_gate")["reports"]
    assert (summary["kind"], summary["severities"], checked.outcome) == (kind, severities, outcome)


def test_real_mutation_reports_are_told_from_security_reports(shared):
    names = ["cargo-mutants-outcomes.json", "mutation-stryker-net.json", "pit-mutations.xml"]
    assert [scans.read_scan(shared / "samples/reports" / name).kind for name in names] == [
        "cargo-mutants",
        "stryker",
        "pit",
    ]


def test_findings_outside_the_change_are_counted_aloud(scanned):
    gate = scanned(gitlab("secret_detection", file="src/old.js")).gate("security_gate")
    assert (gate["outcome"], gate["summary"]) == (
        "pass",
        "1 report read; 1 finding outside the change left out",
    )


def test_a_mutation_report_is_not_passed_over_in_silence(scanned):
    gate = scanned({"schemaVersion": "1", "thresholds": {}, "files": {}}).gate("security_gate")
    assert gate["summary"] == "1 mutation report left to `--gate mutation_gate`"
