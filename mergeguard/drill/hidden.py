"""Runs a case's hidden tests on a commit. Only a failed test's name and first line of message get out."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mergeguard.demo.shell import Overdue, Shell
from rules.errors import DocumentError
from rules.junit import CaseStatus, read_junit
from rules.text import one_line, shortened

HIDDEN_JOB = "hidden_tests"
_FILE = "test_hidden.py"
_LONGEST_MESSAGE = 200


def failures(shell: Shell, source: str, checkout: Path) -> list[str]:
    """The tests are written anew outside the checkout, so its pytest settings and plugins have no say."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / _FILE).write_text(source, encoding="utf-8")
        (folder / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
        # The checkout joins the path last, so it cannot stand in for pytest or the standard library.
        (folder / "conftest.py").write_text(
            f"import sys\nsys.path.append({str(checkout)!r})\n", encoding="utf-8"
        )
        try:
            shell.run("python", "-B", "-m", "pytest", "--junitxml=report.xml", _FILE, inside=folder)
            cases = read_junit((folder / "report.xml").read_bytes(), "report.xml")
        except Overdue:
            return [f"{_FILE} - The tests did not end."]
        except (OSError, DocumentError):
            cases = ()
    if not cases:
        return [f"{_FILE} - The tests ended without a result."]
    return [
        f"{_FILE}::{one_line(case.name)} - {shortened(one_line(case.message.partition(chr(10))[0]), _LONGEST_MESSAGE)}"
        for case in cases
        if case.status is not CaseStatus.PASSED
    ]


def job_log(failed: list[str]) -> str:
    if not failed:
        return "Job succeeded\n"
    lines = "".join(f"FAILED {each}\n" for each in failed)
    return f"=== short test summary info ===\n{lines}=== {len(failed)} failed ===\nERROR: Job failed: exit code 1\n"
