"""Runs old or new tests on old or new code, each time in a fresh copy, so that no run sees another's files."""

from collections.abc import Collection
from enum import Enum
from functools import cached_property

from gates.change import Change, Run
from gates.running.red_check import command_runner, pytest_runner
from gates.running.red_check.results import Results, Scope, Test, gist, lacks_a_name
from gates.running.red_check.sides import Sides
from gates.running.workspace import Interpreter, find_interpreter, open_workspace
from rules.errors import MergeguardError
from rules.settings.red_check import RedCheck

_HANG_FACTOR = 10
_SPARE_SECONDS = 5


class Pairing(Enum):
    HEAD = "new tests on the new code"
    WITHOUT_CHANGE = "new tests on the old code"
    OLD_TESTS = "old tests on the new code"
    BASE = "old tests on the old code"

    @property
    def old_code(self) -> bool:
        return self in (Pairing.WITHOUT_CHANGE, Pairing.BASE)

    @property
    def old_tests(self) -> bool:
        return self in (Pairing.OLD_TESTS, Pairing.BASE)


class Lab:
    def __init__(self, change: Change, settings: RedCheck, sides: Sides) -> None:
        self.settings = settings
        self.sides = sides
        self._run = change.run or Run()
        self._done: dict[tuple[Pairing, Scope, bool, int], Results] = {}

    def can_run(self, path: str) -> bool:
        return self.sides.is_test_file(path) and (bool(self.settings.command) or path.endswith(".py"))

    def listing(self, pairing: Pairing, scope: Scope) -> Results:
        """The tests that exist. Only pytest can tell without running them."""
        if self.settings.command or (pairing, scope, False, 0) in self._done:
            return self.results(pairing, scope)
        return self._once(pairing, scope, list_only=True)

    def results(self, pairing: Pairing, scope: Scope, attempt: int = 0) -> Results:
        results = self._once(pairing, scope, attempt=attempt)
        if pairing is Pairing.HEAD and results.timed_out:
            raise self.timeout_error(pairing)
        if pairing is Pairing.HEAD and results.broken:
            raise MergeguardError(
                f"The change's tests could not be run: {gist(results.broken)}.",
                "Make them run in this job: install the project's test dependencies, and check "
                "`--python` and the settings under `gates.red_check`.",
            )
        return results

    def flaky(self, pairing: Pairing, tests: Collection[Test]) -> list[Test]:
        """Those of `tests` whose result turns. Whole files run again, since a test may rely on an earlier one."""
        turned = {test.id for test in tests if test.flaky}
        for attempt in range(1, self.settings.runs if tests else 0):
            again = self._once(pairing, Scope(frozenset(test.path for test in tests)), attempt=attempt)
            for test in tests:
                if again.of(test).flaky or {test.status, again.of(test).status} == {"passed", "failed"}:
                    turned.add(test.id)
            if again.timed_out:
                break
        return [test for test in tests if test.id in turned]

    def timeout_error(self, pairing: Pairing) -> MergeguardError:
        return MergeguardError(
            f"The {pairing.value} did not finish in {self._time_limits(pairing)[0]:g} seconds.",
            "Correct the test that hangs, or raise `gates.red_check.timeout_seconds`.",
        )

    def _once(self, pairing: Pairing, scope: Scope, *, list_only: bool = False, attempt: int = 0) -> Results:
        key = (pairing, scope, list_only, attempt)
        if key not in self._done:
            self._run.progress(f"red_check: {pairing.value}", len(self._done), 0)
            results = self._execute(pairing, scope, list_only, stand_ins=False)
            mixed = pairing.old_code != pairing.old_tests and not self.settings.command
            if mixed and any(map(lacks_a_name, [results.broken, *results.unloadable.values()])):
                results = self._execute(pairing, scope, list_only, stand_ins=True)
            self._done[key] = results
        return self._done[key]

    def _execute(self, pairing: Pairing, scope: Scope, list_only: bool, stand_ins: bool) -> Results:
        diff, settings = self.sides.diff, self.settings
        present = [
            path for path in (diff.base if pairing.old_tests else diff.head).entries if scope.holds(path)
        ]
        files = [
            path for path in present if (self.can_run(path) if settings.command else path.endswith(".py"))
        ]
        if not files and not (settings.command and present and "{files}" not in settings.command):
            return Results()
        taken_back = [
            *((*self.sides.code, *self.sides.prose) if pairing.old_code else ()),
            *(self.sides.tests if pairing.old_tests else ()),
        ]
        timeout, test_timeout = self._time_limits(pairing)
        with open_workspace(diff, diff.head, self._interpreter) as workspace:
            workspace.lay_over(diff.base, [file.path for file in taken_back])
            if settings.command:
                return command_runner.run(workspace, settings, files or present, timeout)
            assert self._interpreter
            lenient = [file.path for file in self.sides.tests] if stand_ins else []
            job = pytest_runner.Job(
                scope, files, list_only, lenient, settings.pytest_args, timeout, test_timeout
            )
            return pytest_runner.run(workspace, self._interpreter, job)

    def _time_limits(self, pairing: Pairing) -> tuple[float, float | None]:
        """For the run and for one test. A test of a fixed endless loop hangs on the old code, often eating memory."""
        head = [results for key, results in self._done.items() if key[0] is Pairing.HEAD and not key[2]]
        if pairing is not Pairing.WITHOUT_CHANGE or not head:
            return self.settings.timeout_seconds, None
        whole = 60 + _HANG_FACTOR * max(results.seconds for results in head)
        slowest = max((test.seconds for results in head for test in results.tests.values()), default=0)
        return min(self.settings.timeout_seconds, whole), _SPARE_SECONDS + _HANG_FACTOR * slowest

    @cached_property
    def _interpreter(self) -> Interpreter | None:
        if not self.settings.command:
            return find_interpreter(self._run.python, needs=["pytest"])
        return find_interpreter(self._run.python, needs=[]) if self._run.python else None
