"""One job's run: map the tests, make the mutants, and test this shard's within the budget."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from posixpath import basename, dirname, splitext
from threading import Event

from msgspec import structs

from forge.diff import Diff, Tree
from gates.change import CheckContext
from gates.running.mutation_gate import reuse
from gates.running.mutation_gate.elsewhere import lines_for_elsewhere
from gates.running.mutation_gate.former_tests import FormerTests
from gates.running.mutation_gate.judge import Judge
from gates.running.mutation_gate.lab import Choice, Lab, RedBaseline, cores, open_lab
from gates.running.mutation_gate.mutants import Mutant
from gates.running.mutation_gate.own_tests import own_tests
from gates.running.mutation_gate.plan import Plan, change_coverage, plan_mutants
from gates.running.mutation_gate.reached import ReachedFile, most_exposed, reached_files
from gates.running.mutation_gate.records import Measurement, MutantStatus, Note, OwnTest, Record, identity
from gates.running.mutation_gate.rounds import Rounds
from gates.running.mutation_gate.session import SessionOptions
from gates.running.mutation_gate.sources import Source, is_source, surroundings
from gates.running.mutation_gate.testmap import TestMap
from gates.running.mutation_gate.worker import Worker
from gates.running.workspace import find_interpreter
from rules.errors import MergeguardError
from rules.settings.mutation_gate import Isolation, MutationGate
from rules.testfiles import has_test_name
from rules.text import one_line, quoted, shortened

_LEAST_BASELINE_SECONDS = 600
_FEWEST_WORKERS = 4
_OLDEST_FOR_OWN_COVERAGE = (3, 11)
"""An older interpreter cannot load the coverage.py that comes with mergeguard."""


class Experiment:
    """One run of the gate, from the test map to the measurement."""

    def __init__(
        self,
        diff: Diff,
        run: CheckContext,
        settings: MutationGate,
        changed: list[Source],
        former: FormerTests,
    ) -> None:
        self._diff, self._run, self._settings = diff, run, settings
        self._changed, self._former = changed, former
        self._sources = {source.path: source for source in changed}
        self._notes: list[Note] = []
        self._stop = Event()
        self._stack = ExitStack()
        self._reached: dict[str, ReachedFile] = {}
        self._base: tuple[Lab, TestMap] | None = None
        self._own = own_tests(diff)

    def measure(self) -> Measurement:
        try:
            self._interpreter = find_interpreter(self._run.python, needs=["pytest"])
            if self._interpreter.version < _OLDEST_FOR_OWN_COVERAGE:
                find_interpreter(self._run.python, needs=["coverage"])
        except MergeguardError:
            # A change with nothing to mutate needs no interpreter.
            plan = plan_mutants(self._changed, self._settings)
            if plan.mutants or self._former.files:
                raise
            return self._empty(plan)
        with self._stack:
            return self._measure()

    def _measure(self) -> Measurement:
        self._run.progress("Collecting the tests", 0, 0)
        self._survey_the_base()
        if not self._sources:
            return self._empty(Plan())
        near = {path: surroundings(source, self._watched(path)) for path, source in self._sources.items()}
        recorded = self._recorded(near)
        lab = self._open_the_head(recorded)
        plan = plan_mutants(self._changed, self._settings)  # While pytest starts.
        if not plan.mutants and not self._reached:
            return self._empty(plan)
        try:
            return self._test(lab, plan, near, recorded)
        except RedBaseline:
            if not recorded:
                raise
        lab.workers[0].stop()  # The tests that were chosen may pass only after others, so all get their turn.
        return self._test(self._open_the_head(None), plan, near, None)

    def _test(
        self, lab: Lab, plan: Plan, near: dict[str, set[int]], recorded: reuse.Recorded | None
    ) -> Measurement:
        tests = lab.collect()
        for path, lines in recorded.at_import.items() if recorded else ():
            tests.at_import[path] |= lines
        wanted: Choice = recorded.include if recorded else lambda _: True
        rounds = Rounds(lab, tests, near, self._settings.budget_seconds, self._run.progress)
        judge = Judge(lab, tests, self._sources, plan.mutants, self._diff.paths)

        rounds.map_near(self._own.include)
        changed = self._chosen(rounds.open(plan.mutants), tests)
        rounds.kill_early(judge, changed)
        if rounds.open(changed) or self._reached:
            rounds.map_near(self._neighbours(changed))
        exposed = most_exposed(self._reached, tests, self._former, self._settings.max_reached_mutants)
        exposed = [mutant for mutant in exposed if not self._set_aside(mutant)]
        judge.mutants += exposed
        judge.unscored.update(exposed)
        rounds.kill_early(judge, [*changed, *exposed])
        all_traced = len(tests.seconds) == len(tests.tests)
        rounds.settle(judge, changed, wanted, share=2 / 3 if rounds.open(exposed) else 1)
        reached = self._compared_with_the_base(rounds, judge, exposed, wanted)

        self._require_tests_that_run(lab, tests, rounds)
        covered_lines, branches = change_coverage(self._changed, tests)
        return Measurement(
            change=identity(self._diff),
            shard=self._run.shard,
            mutants=sorted(
                self._records(plan.mutants, changed, rounds), key=lambda r: (r.path, r.line, r.id)
            ),
            reached_mutants=reached,
            own_tests=[self._with_its_skip(test, lab, tests) for test in self._own.tests],
            lines_without_mutants=plan.lines_without_mutants,
            line_coverage=covered_lines,
            branch_coverage=branches,
            all_tests_mapped=all_traced,
            notes=[*plan.notes, *self._notes],
            isolation="fork" if lab.forks else "fresh",
            workers=len(lab.workers),
            coverage_reused=recorded is not None,
        )

    def _empty(self, plan: Plan) -> Measurement:
        return Measurement(
            change=identity(self._diff),
            shard=self._run.shard,
            own_tests=self._own.tests,
            lines_without_mutants=plan.lines_without_mutants,
            notes=[*plan.notes, *self._notes],
        )

    def _job(self, trace: Sequence[str]) -> SessionOptions:
        return SessionOptions(
            python=self._interpreter.path,
            arguments=self._settings.pytest_args,
            limit=max(self._settings.budget_seconds, _LEAST_BASELINE_SECONDS),
            fork=self._settings.isolation is Isolation.AUTO,
            trace=trace,
        )

    def _open(self, tree: Tree, job: SessionOptions) -> Lab:
        lines = (
            sum(len(source.changed) for source in self._changed) + len(self._former.files) * _FEWEST_WORKERS
        )
        workers = self._settings.workers or min(cores(), _FEWEST_WORKERS + lines)
        return self._stack.enter_context(
            open_lab(
                self._diff, tree, self._interpreter, job, workers, self._stop, self._settings.workers or 1
            )
        )

    def _survey_the_base(self) -> None:
        paths = [path for path, entry in self._diff.base.entries.items() if is_source(entry, self._settings)]
        if not (self._former.files and paths):
            return
        lab = self._open(
            self._diff.base, replace(self._job(paths), tolerant=True, only_files=self._former.files)
        )
        try:
            self._base = lab, lab.survey(self._former.include)
        except RedBaseline as error:
            self._notes.append(Note("mutation.base_unusable", f"On the base, {error.cause}"))
            return
        self._reached = reached_files(self._diff, self._base[1], self._settings)
        self._sources |= {path: file.new for path, file in self._reached.items()}

    def _watched(self, path: str) -> frozenset[int]:
        return self._sources[path].changed | (self._reached[path].lines if path in self._reached else set())

    def _open_the_head(self, recorded: reuse.Recorded | None) -> Lab:
        shapes, skipped = [source.path for source in self._changed], recorded.skip_files if recorded else ()
        return self._open(
            self._diff.head, replace(self._job(list(self._sources)), shapes=shapes, skip_files=skipped)
        )

    def _neighbours(self, mutants: list[Mutant]) -> Choice:
        """The tests in a file that the change touches, and those named after a changed module, class or function."""
        modules = {_subject(source.path) for source in self._changed}
        names = {
            _letters(mutant.id.split(":")[-2].partition(".")[0]) for mutant in mutants if mutant.function
        }
        return lambda test: (
            test.file in self._own.files
            or _subject(test.file).removeprefix("test_").removesuffix("_test") in modules
            or any(name in _letters(test.id.partition("[")[0]) for name in names)
        )

    def _recorded(self, near: dict[str, set[int]]) -> reuse.Recorded | None:
        file = self._run.coverage or reuse.left_by_the_last_run(self._diff)
        try:
            return reuse.read_coverage(file, self._diff, self._sources, near) if file else None
        except reuse.Unusable as why:
            if self._run.coverage:
                message = f"{quoted(file)} {why}, so the whole suite was run to map its tests."
                self._notes.append(Note("mutation.coverage_unused", message))
            return None

    def _set_aside(self, mutant: Mutant) -> MutantStatus | None:
        number, total = self._run.shard
        if int(mutant.digest, 16) % total != number - 1:
            return MutantStatus.OTHER_SHARD
        return MutantStatus.WAIVED if any(w.mutant == mutant.id for w in self._settings.waivers) else None

    def _chosen(self, mutants: list[Mutant], tests: TestMap) -> list[Mutant]:
        slow = [mutant for mutant in mutants if tests.runs_at_import(mutant)]
        capped = set(slow[self._settings.max_import_time_mutants :])
        return [mutant for mutant in mutants if not self._set_aside(mutant) and mutant not in capped]

    def _records(self, mutants: list[Mutant], chosen: list[Mutant], rounds: Rounds) -> Iterator[Record]:
        fates, left = rounds.sample(chosen), set(rounds.open(mutants))
        elsewhere = {
            source.path: source.no_cover
            | lines_for_elsewhere(source, self._diff.head, self._interpreter.version)
            for source in self._changed
            if any(fate and fate.status is MutantStatus.UNCOVERED for fate in fates.values())
        }
        for mutant in mutants:
            if fate := fates.get(mutant):
                excused = fate.status is MutantStatus.UNCOVERED and mutant.line in elsewhere[mutant.path]
                status = MutantStatus.ELSEWHERE if excused else fate.status
                yield Record.of(mutant, status, fate.test, asserted=fate.asserted)
            elif mutant in left or rounds.fates[mutant]:
                yield Record.of(mutant, self._set_aside(mutant) or MutantStatus.NOT_SAMPLED)

    def _compared_with_the_base(
        self, rounds: Rounds, judge: Judge, exposed: list[Mutant], wanted: Choice
    ) -> list[Record]:
        """What the nearest tests let through goes to the base's. Only what those noticed needs the whole suite."""
        noticed: dict[Mutant, str] = {}
        if self._base and (missed := rounds.open(exposed)):
            old_sources = {file.old.path: file.old for file in self._reached.values()}
            old_judge = Judge(*self._base, old_sources, [], ())

            def former_killer(worker: Worker, mutant: Mutant) -> str:
                old = self._reached[mutant.path].on_the_base(mutant)
                return old_judge.killer(worker, old) if old else ""

            killers = rounds.each(self._base[0], "Running the base's tests", missed, former_killer, 1 / 2)
            noticed = dict(zip(missed, killers, strict=False))
            rounds.fates |= dict.fromkeys(mutant for mutant, test in noticed.items() if not test)
            rounds.settle(judge, list(noticed), wanted, share=1)
        untested = (Record.of(mutant, MutantStatus.NOT_SAMPLED) for mutant in rounds.open(exposed))
        fates = ((mutant, rounds.fates.get(mutant)) for mutant in exposed)
        return [*(Record.of(m, f.status, f.test, noticed.get(m, "")) for m, f in fates if f), *untested]

    def _require_tests_that_run(self, lab: Lab, tests: TestMap, rounds: Rounds) -> None:
        """Where the project has tests and none runs, every line would look untested."""
        skips = [*tests.skipped.values(), *lab.workers[0].skipped_files.values()]
        if (
            not rounds.all_mapped
            or tests.seconds.keys() - tests.skipped.keys()
            or lab.workers[0].job.skip_files
        ):
            return
        untouched = (path for path in self._diff.head.entries if path not in self._own.files)
        has_older_tests = any(
            path.endswith(".py")
            and has_test_name(path)
            and b"def test" in (self._diff.head.read(path) or b"")
            for path in untouched
        )
        if has_older_tests or (self._own.tests and not skips):
            why = f"skips every test: {shortened(one_line(skips[0]), 200)}" if skips else "finds no test"
            raise MergeguardError(
                f"In this job, pytest {why}.",
                "The code is not at fault. Give this job the set-up of the project's test job, and name the "
                "tests in `gates.mutation_gate.pytest_args`.",
            )

    def _with_its_skip(self, own: OwnTest, lab: Lab, tests: TestMap) -> OwnTest:
        keys = [key for key, test in tests.tests.items() if test.file == own.path and test.name == own.name]
        if not keys:
            return structs.replace(own, skipped=lab.workers[0].skipped_files.get(own.path, ""))
        return structs.replace(own, skipped=tests.skipped[keys[0]] if tests.skipped.keys() >= {*keys} else "")


def _letters(name: str) -> str:
    return name.lower().replace("_", "")


def _subject(path: str) -> str:
    return splitext(basename(dirname(path) if path.endswith("/__init__.py") else path))[0].strip("_")
