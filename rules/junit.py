"""JUnit XML, as test runners of all languages write it."""

from collections.abc import Iterator
from enum import StrEnum
from math import isfinite
from xml.etree.ElementTree import Element

from msgspec import Struct

from rules.errors import DocumentError
from rules.text import quoted
from rules.xml import read_xml


class CaseStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"


_MARKS = {"error": CaseStatus.ERROR, "failure": CaseStatus.FAILED, "skipped": CaseStatus.SKIPPED}
_NOT_RUN = ("notrun", "disabled", "skipped", "ignored", "pending")


class JunitCase(Struct, frozen=True, kw_only=True):
    """Every text in it is the runner's or a test's."""

    name: str
    status: CaseStatus
    classname: str = ""
    suite: str = ""
    file: str = ""
    seconds: float = 0
    message: str = ""
    """Why it failed or was skipped, in short."""
    text: str = ""
    """The same in full, such as a stack trace."""
    flaky: bool = False
    """It passed only when the runner tried it again."""

    @property
    def id(self) -> str:
        owner = self.classname or self.suite
        return f"{owner}::{self.name}" if owner and owner != self.name else self.name

    @property
    def failed(self) -> bool:
        return self.status in (CaseStatus.FAILED, CaseStatus.ERROR)


def read_junit(data: bytes, name: str) -> tuple[JunitCase, ...]:
    """Every case, in order. An empty result means that no test ran."""
    root = read_xml(data, name)
    if root.tag not in ("testsuites", "testsuite"):
        cause = f"{name} is not a JUnit report: it starts with {quoted(root.tag)}."
        raise DocumentError(cause, "Have the test runner write JUnit XML.")
    return tuple(_cases(root, suite="", file=""))


def _cases(group: Element, suite: str, file: str) -> Iterator[JunitCase]:
    if group.tag == "testsuite":
        suite, file = group.get("name") or suite, group.get("file") or group.get("filepath") or file
    for child in group:
        if child.tag == "testcase":
            yield _case(child, suite, file)
        elif child.tag in ("testsuite", "testsuites"):
            yield from _cases(child, suite, file)
    # Some runners hang the failure of a whole file, or of its set-up, on the suite itself.
    whole = _case(group, suite, file)
    if whole.failed:
        yield whole


def _case(element: Element, suite: str, file: str) -> JunitCase:
    mark = next((found for tag in _MARKS if (found := element.find(tag)) is not None), None)
    if mark is None:
        said = element.get("status", "").lower()
        status = CaseStatus.FAILED if said in ("fail", "failed") else CaseStatus.PASSED
        status, message, text = CaseStatus.SKIPPED if said in _NOT_RUN else status, "", ""
    else:
        status, text = _MARKS[mark.tag], "".join(mark.itertext()).strip()
        message = mark.get("message", "").strip() or text.partition("\n")[0]
    return JunitCase(
        name=element.get("name", ""),
        status=status,
        classname=element.get("classname", ""),
        suite=suite,
        file=element.get("file") or file,
        seconds=_seconds(element.get("time", "")),
        message=message,
        text=text,
        flaky=any(child.tag in ("flakyFailure", "flakyError") for child in element),
    )


def _seconds(text: str) -> float:
    try:
        seconds = float(text.replace(",", "" if "." in text else "."))
    except ValueError:
        return 0
    return seconds if isfinite(seconds) else 0
