"""Settings of the `red_check` gate."""

from typing import Annotated

from msgspec import Meta

from rules.settings.base import GateLevel, GateSettings, Level, Name, check_patterns, doc


class RedCheck(GateSettings, frozen=True, kw_only=True):
    level: GateLevel = Level.OFF
    pytest_args: Annotated[tuple[Name, ...], doc("Options for pytest, such as `-m`, one to an item.")] = ()
    command: Annotated[
        str,
        doc(
            "A shell command that runs the tests, in place of pytest. `{files}` stands for the test files "
            "to run, and `{report}` for a file to write JUnit XML to."
        ),
    ] = ""
    report: Annotated[
        str, doc("Where `command` writes JUnit XML if it has no `{report}`: a path, which may hold `*`.")
    ] = ""
    test_paths: Annotated[tuple[Name, ...], doc("Path patterns of tests that are not in a usual place.")] = ()
    source_paths: Annotated[
        tuple[Name, ...], doc("Path patterns of product code that looks like tests, such as `src/lib/test/`.")
    ] = ()
    runs: Annotated[
        int, Meta(ge=1, le=20), doc("How often a result must come out the same. 1 finds no flaky test.")
    ] = 3
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400), doc("Time for one run of the tests.")] = 600

    def __post_init__(self) -> None:
        check_patterns((*self.test_paths, *self.source_paths))
        if self.command and bool(self.report) == ("{report}" in self.command):
            raise ValueError("`command` needs either `{report}` in it or the key `report`, and not both")
        if self.report and not self.command:
            raise ValueError("`report` needs `command`")
        if self.report.startswith("/") or ".." in self.report.split("/"):
            raise ValueError("`report` must be a path inside the repository")
