from collections import Counter

import pytest

from rules.errors import DocumentError
from rules.junit import CaseStatus, read_junit

REPORT = """<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="outer" file="a.js"><testsuite name="inner">
  <testcase name="grüße" time="1,234.5"/>
  <testcase classname="c" name="breaks"><failure>\x1b[31mboom&#27;[0m\nat a.js:3</failure></testcase>
</testsuite></testsuite></testsuites>
"""


@pytest.mark.parametrize(
    ("sample", "counts"),
    [
        ("gotestsum", {"passed": 42, "failed": 13, "skipped": 5}),
        ("jest", {"passed": 1, "failed": 4, "skipped": 1}),
        ("pytest-skips", {"passed": 80, "skipped": 17}),
        ("pytest", {"passed": 6, "failed": 2, "skipped": 2}),
        ("rspec", {"passed": 31}),
        ("surefire", {"passed": 2, "failed": 2, "skipped": 1}),
    ],
)
def test_real_reports_are_read_and_a_cut_off_one_is_an_error(shared, sample, counts):
    data = (shared / f"samples/reports/junit-{sample}.xml").read_bytes()
    assert Counter(case.status for case in read_junit(data, sample)) == counts
    for length in (0, len(data) // 2, len(data.rstrip()) - 1):
        with pytest.raises(DocumentError, match="cut off"):
            read_junit(data[:length], sample)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_nested_suites_colours_and_any_usual_encoding_are_read(encoding):
    passed, failed = read_junit(("\n" + REPORT).replace("\n", "\r\n").encode(encoding), "report")
    assert (passed.id, passed.file, passed.seconds, passed.failed) == ("inner::grüße", "a.js", 1234.5, False)
    assert (failed.id, failed.status) == ("c::breaks", CaseStatus.FAILED)
    assert "boom" in failed.message and failed.text.endswith("at a.js:3")


def test_an_error_of_a_whole_suite_is_a_failed_case():
    (case,) = read_junit(b'<testsuite name="db"><error message="no server"/></testsuite>', "report")
    assert (case.id, case.status, case.message) == ("db", CaseStatus.ERROR, "no server")


def test_a_case_that_was_not_run_has_not_passed():
    (case,) = read_junit(b'<testsuite><testcase name="a" status="notrun"/></testsuite>', "report")
    assert case.status is CaseStatus.SKIPPED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE t [<!ENTITY a "aa">]><testsuite name="&a;"/>', "declares an XML entity"),
        ("<testsuite>" * 101 + "</testsuite>" * 101, "nested more than 100"),
        ("<html><body>502</body></html>", "not a JUnit report"),
    ],
)
def test_what_is_no_plain_report_is_refused(text, cause):
    with pytest.raises(DocumentError, match=cause):
        read_junit(text.encode(), "report")
