"""Runs old or new tests on old or new code, in a copy that is put back after each run."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import ExitStack
from enum import Enum
from functools import cached_property
from posixpath import dirname, splitext

from gates.change import Change, CheckContext
from gates.running.projects import Project, project_of
from gates.running.red_check import command_runner, go_runner, node_runner, pytest_runner
from gates.running.red_check.results import Results, Selection, Test, gist, lacks_a_name
from gates.running.red_check.sides import Sides
from gates.running.workspace import Interpreter, Workspace, find_interpreter, open_workspace
from gates.running.workspace.stamps import remove_additions, stamps_of
from rules.errors import MergeguardError
from rules.settings.red_check import RedCheck

_HANG_FACTOR = 10
_SPARE_SECONDS = 5


class Pairing(Enum):
    """Which version of the code runs with which version of the tests."""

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
    """Runs tests for each pairing, in a scratch copy."""

    def __init__(self, change: Change, settings: RedCheck, sides: Sides) -> None:
        self.settings = settings
        self.sides = sides
        self._run = change.run or CheckContext()
        self.is_repair = change.is_repair
        self._done: dict[tuple[Pairing, Selection, bool, int], Results] = {}
        self._stack = ExitStack()
        self._workspace: Workspace | None = None
        self._taken_back: set[str] = set()
        self._lacking_names: set[Pairing] = set()
        self._projects: dict[tuple[str, str], Project | None] = {}

    def close(self) -> None:
        self._stack.close()
        self._workspace, self._taken_back = None, set()

    def can_run(self, path: str) -> bool:
        return self.sides.is_test_file(path) and bool(
            self.settings.command or self._is_pytests(path) or self._project(path)
        )

    def listing(self, pairing: Pairing, scope: Selection) -> Results:
        """The tests that exist. Only pytest can tell without running them."""
        others = (path for path in self._present(pairing, scope) if not self._is_pytests(path))
        if (
            self.settings.command
            or (pairing, scope, False, 0) in self._done
            or any(map(self.can_run, others))
        ):
            return self.results(pairing, scope)
        return self._once(pairing, scope, list_only=True)

    def results(self, pairing: Pairing, scope: Selection, attempt: int = 0) -> Results:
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
        """Those of `tests` whose result turns."""
        turned, repeats = {test.id for test in tests if test.flaky}, self.settings.runs - 1
        suspects = [test for test in tests if test.id not in turned] if repeats else []
        if suspects and all(self._is_pytests(test.path) for test in suspects):
            # One process repeats these tests alone. What turns there may only rely on an earlier test, or leave
            # something behind, so whole files in new processes decide, and get more tries to show it again.
            scope = Selection(
                frozenset(test.path for test in suspects), only=frozenset(test.id for test in suspects)
            )
            alone = self._once(pairing, scope)
            suspects = [
                test for test in suspects if alone.of(test).flaky or alone.of(test).status != test.status
            ]
            repeats *= 2
        for attempt in range(1, repeats + 1):
            if not (suspects := [test for test in suspects if test.id not in turned]):
                break
            again = self._once(pairing, Selection(frozenset(test.path for test in suspects)), attempt=attempt)
            for test in suspects:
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

    def _once(
        self, pairing: Pairing, scope: Selection, *, list_only: bool = False, attempt: int = 0
    ) -> Results:
        key = (pairing, scope, list_only, attempt)
        if key not in self._done:
            self._run.progress(f"red_check: {pairing.value}", len(self._done), 0)
            mixed = pairing.old_code != pairing.old_tests and any(
                map(self._is_pytests, self._present(pairing, scope))
            )
            known = mixed and pairing in self._lacking_names
            results = self._execute(pairing, scope, list_only, stand_ins=known)
            if mixed and not known and any(map(lacks_a_name, [results.broken, *results.unloadable.values()])):
                self._lacking_names.add(pairing)
                results = self._execute(pairing, scope, list_only, stand_ins=True)
            self._done[key] = results
        return self._done[key]

    def _execute(self, pairing: Pairing, scope: Selection, list_only: bool, stand_ins: bool) -> Results:
        settings, present = self.settings, self._present(pairing, scope)
        files = [
            path for path in present if (self._interpreter if self._is_pytests(path) else self.can_run(path))
        ]
        if not files and not (settings.command and present and "{files}" not in settings.command):
            return Results()
        timeout, test_timeout = self._time_limits(pairing)
        workspace = self._laid_out(pairing)
        before, results = stamps_of(workspace.root), Results()
        by_project = defaultdict(list)
        for path in files:
            by_project[self._project(path)].append(path)
        if settings.command:
            results = command_runner.run(workspace, settings, files or present, timeout)
        for project, own in () if settings.command else by_project.items():
            left = timeout - results.seconds
            if project is None:
                assert self._interpreter
                lenient = [file.path for file in self.sides.tests] if stand_ins else []
                rounds = settings.runs - 1 if scope.only else 1
                compared = pairing in (Pairing.HEAD, Pairing.BASE) and not scope.only
                job = pytest_runner.PytestOptions(
                    scope, own, list_only, lenient, settings.pytest_args, left, test_timeout, rounds, compared
                )
                results.join(pytest_runner.run(workspace, self._interpreter, job))
            elif project.runner == "go":
                results.join(go_runner.run(workspace, own, left))
            else:
                results.join(node_runner.run(workspace, project, own, left))
        # A command's own build may trust the times of files that we swap.
        if settings.command or remove_additions(workspace.root, before):
            self.close()
        return results

    def _laid_out(self, pairing: Pairing) -> Workspace:
        """One copy serves many runs, which keeps what Python and Go have compiled."""
        diff, sides = self.sides.diff, self.sides
        if self._workspace is None:
            self._workspace = self._stack.enter_context(open_workspace(diff, diff.head, self._interpreter))
        old = [
            *((*sides.code, *sides.prose) if pairing.old_code else ()),
            *(sides.tests if pairing.old_tests else ()),
        ]
        wanted = {file.path for file in old}
        self._workspace.lay_over(diff.head, sorted(self._taken_back - wanted))
        self._workspace.lay_over(diff.base, sorted(wanted - self._taken_back))
        self._taken_back = wanted
        return self._workspace

    def _present(self, pairing: Pairing, scope: Selection) -> list[str]:
        diff = self.sides.diff
        return [path for path in (diff.base if pairing.old_tests else diff.head).entries if scope.holds(path)]

    def _is_pytests(self, path: str) -> bool:
        return path.endswith(".py") and not self.settings.command

    def _project(self, path: str) -> Project | None:
        key = (dirname(path), splitext(path)[1])
        if key not in self._projects:
            self._projects[key] = project_of(self.sides.diff.head, path)
        return self._projects[key]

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
        scope = self.sides.scope(self.sides.tests, widened=True)
        if any(
            self._is_pytests(path)
            for side in (Pairing.HEAD, Pairing.BASE)
            for path in self._present(side, scope)
            if self.sides.is_test_file(path) or path in scope.files
        ):
            return find_interpreter(self._run.python, needs=["pytest"])
        return find_interpreter(self._run.python, needs=[]) if self._run.python else None
