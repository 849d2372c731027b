"""One job's run: map the tests, make the mutants, and test this shard's within the budget."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from threading import Event, Timer
from typing import TypeVar

from forge.diff import Diff, Tree
from gates.change import Run
from gates.running.mutation_gate import reuse
from gates.running.mutation_gate.former_tests import FormerTests
from gates.running.mutation_gate.judge import Judge
from gates.running.mutation_gate.lab import Lab, RedBaseline, cores, open_lab
from gates.running.mutation_gate.mutants import UNREACHED, Mutant
from gates.running.mutation_gate.plan import Plan, change_coverage, plan_mutants
from gates.running.mutation_gate.reached import ReachedFile, most_exposed, reached_files
from gates.running.mutation_gate.records import Measurement, Note, Record, Status, identity
from gates.running.mutation_gate.session import Job
from gates.running.mutation_gate.sources import Source, is_source, surroundings
from gates.running.mutation_gate.testmap import TestMap
from gates.running.mutation_gate.worker import Worker
from gates.running.workspace import find_interpreter
from rules.errors import MergeguardError
from rules.settings.mutation_gate import Isolation, MutationGate
from rules.text import quoted

R = TypeVar("R")
_LEAST_BASELINE_SECONDS = 600
_FEWEST_WORKERS = 4


class Experiment:
    def __init__(
        self, diff: Diff, run: Run, settings: MutationGate, changed: list[Source], former: FormerTests
    ) -> None:
        self._diff, self._run, self._settings = diff, run, settings
        self._changed, self._former = changed, former
        self._sources = {source.path: source for source in changed}
        self._notes: list[Note] = []
        self._stop = Event()
        self._stack = ExitStack()
        self._reached: dict[str, ReachedFile] = {}
        self._base: tuple[Lab, TestMap] | None = None
        self._coverage_reused = False

    def measure(self) -> Measurement:
        try:
            self._interpreter = find_interpreter(self._run.python)
        except MergeguardError:
            # A change with nothing to mutate needs no interpreter.
            plan = plan_mutants(self._changed, self._settings)
            if plan.mutants or self._former.files:
                raise
            return self._empty(plan)
        with self._stack:
            return self._measure()

    def _measure(self) -> Measurement:
        self._run.progress("Running the tests unmutated", 0, 0)
        self._survey_the_base()
        if not self._sources:
            return self._empty(Plan())
        near = {path: surroundings(source, self._watched(path)) for path, source in self._sources.items()}
        recorded = self._recorded(near)
        lab = self._open_the_head(recorded.skip_files if recorded else ())
        with ThreadPoolExecutor(1) as background:
            # Loading libcst and making the mutants overlaps with the start of pytest.
            planning = background.submit(plan_mutants, self._changed, self._settings)
            planning.add_done_callback(
                lambda done: self._stop.set() if done.exception() or self._is_idle(done.result()) else None
            )
            try:
                lab, tests = self._survey_the_head(lab, recorded, near)
            except Exception:
                if self._is_idle(planning.result()):
                    return self._empty(planning.result())
                raise
        plan = planning.result()
        if self._is_idle(plan):
            return self._empty(plan)
        mutants = [m for m in plan.mutants if m.operator != UNREACHED or not _is_run(m, tests)]
        exposed = most_exposed(self._reached, tests, self._former, self._settings.max_reached_mutants)
        judge = Judge(lab, tests, self._sources, [*mutants, *exposed], self._diff.paths)
        with self._budget() as deadline:
            kept_back = self._settings.budget_seconds / 3 if exposed else 0
            records = self._test_changed(lab, judge, tests, mutants, deadline - kept_back)
            reached = self._test_reached(lab, judge, exposed, deadline)
        lines, branches = change_coverage(self._changed, tests)
        return Measurement(
            change=identity(self._diff),
            shard=self._run.shard,
            mutants=records,
            reached_mutants=reached,
            lines_without_mutants=plan.lines_without_mutants,
            line_coverage=lines,
            branch_coverage=branches,
            notes=[*plan.notes, *self._notes],
            isolation="fork" if lab.forks else "fresh",
            workers=len(lab.workers),
            coverage_reused=self._coverage_reused,
        )

    def _is_idle(self, plan: Plan) -> bool:
        return not plan.mutants and not self._reached

    def _empty(self, plan: Plan) -> Measurement:
        return Measurement(
            change=identity(self._diff),
            shard=self._run.shard,
            lines_without_mutants=plan.lines_without_mutants,
            notes=[*plan.notes, *self._notes],
        )

    def _job(self, trace: Sequence[str]) -> Job:
        return Job(
            python=self._interpreter.path,
            arguments=self._settings.pytest_args,
            limit=max(self._settings.budget_seconds, _LEAST_BASELINE_SECONDS),
            fork=self._settings.isolation is Isolation.AUTO,
            trace=trace,
        )

    def _open(self, tree: Tree, job: Job) -> Lab:
        """Each worker costs a copy and a collection, which a small change does not repay on many cores."""
        lines = (
            sum(len(source.changed) for source in self._changed) + len(self._former.files) * _FEWEST_WORKERS
        )
        workers = self._settings.workers or min(cores(), _FEWEST_WORKERS + lines)
        return self._stack.enter_context(
            open_lab(self._diff, tree, self._interpreter, job, workers, self._stop)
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

    def _open_the_head(self, skip_files: Collection[str]) -> Lab:
        shapes = [source.path for source in self._changed]
        return self._open(
            self._diff.head, replace(self._job(list(self._sources)), shapes=shapes, skip_files=skip_files)
        )

    def _survey_the_head(
        self, lab: Lab, recorded: reuse.Recorded | None, near: dict[str, set[int]]
    ) -> tuple[Lab, TestMap]:
        if recorded:
            try:
                tests = lab.survey(recorded.include)
            except RedBaseline:
                lab.workers[0].stop()  # These tests may pass only after others, so all get their turn.
                lab = self._open_the_head(())
            else:
                for path, lines in recorded.at_import.items():
                    tests.at_import[path] |= lines
                self._coverage_reused = True
                return lab, tests
        return lab, lab.survey(lambda _: True, near)

    def _recorded(self, near: dict[str, set[int]]) -> reuse.Recorded | None:
        file = self._run.coverage or reuse.left_by_the_last_run(self._diff)
        try:
            return reuse.read_coverage(file, self._diff, self._sources, near) if file else None
        except reuse.Unusable as why:
            if self._run.coverage:
                message = f"{quoted(file)} {why}, so the whole suite was run to map its tests."
                self._notes.append(Note("mutation.coverage_unused", message))
            return None

    @contextmanager
    def _budget(self) -> Iterator[float]:
        timer = Timer(self._settings.budget_seconds, self._stop.set)
        timer.start()
        try:
            yield time.monotonic() + self._settings.budget_seconds
        finally:
            timer.cancel()

    def _set_aside(self, mutant: Mutant) -> Status | None:
        number, total = self._run.shard
        if int(mutant.digest, 16) % total != number - 1:
            return Status.OTHER_SHARD
        return Status.WAIVED if any(w.mutant == mutant.id for w in self._settings.waivers) else None

    def _test_changed(
        self, lab: Lab, judge: Judge, tests: TestMap, mutants: list[Mutant], until: float
    ) -> list[Record]:
        slow = [mutant.id for mutant in mutants if tests.runs_at_import(mutant)]
        capped = set(slow[self._settings.max_import_time_mutants :])
        own = [mutant for mutant in mutants if not self._set_aside(mutant) and mutant.id not in capped]
        fates = dict(zip(own, self._each(lab, "Testing mutants", own, judge.fate, until), strict=False))
        records = []
        for mutant in mutants:
            if mutant not in fates:
                records.append(Record.of(mutant, self._set_aside(mutant) or Status.NOT_SAMPLED))
            elif fate := fates[mutant]:
                records.append(Record.of(mutant, fate.status, fate.test, asserted=fate.asserted))
        return sorted(records, key=lambda record: (record.path, record.line, record.id))

    def _test_reached(self, lab: Lab, judge: Judge, exposed: list[Mutant], deadline: float) -> list[Record]:
        """First on the base, where a few tests decide; only what they noticed goes on to the head."""
        own = [mutant for mutant in exposed if not self._set_aside(mutant)]
        if not (own and self._base):
            return []
        old_sources = {file.old.path: file.old for file in self._reached.values()}
        old_judge = Judge(*self._base, old_sources, [], ())

        def former_killer(worker: Worker, mutant: Mutant) -> str:
            old = self._reached[mutant.path].on_the_base(mutant)
            return old_judge.killer(worker, old) if old else ""

        halfway = (time.monotonic() + deadline) / 2
        killers = self._each(self._base[0], "Running the base's tests", own, former_killer, halfway)
        noticed = {mutant: test for mutant, test in zip(own, killers, strict=False) if test}
        fates = self._each(lab, "Comparing with the base's tests", list(noticed), judge.fate, deadline)
        records = [
            Record.of(mutant, fate.status, fate.test, noticed[mutant])
            for mutant, fate in zip(noticed, fates, strict=False)
            if fate
        ]
        untested = [*list(noticed)[len(fates) :], *own[len(killers) :]]
        return [*records, *(Record.of(mutant, Status.NOT_SAMPLED) for mutant in untested)]

    def _each(
        self,
        lab: Lab,
        task: str,
        mutants: list[Mutant],
        work: Callable[[Worker, Mutant], R],
        until: float,
    ) -> list[R]:
        done = count(1)

        def shown(worker: Worker, mutant: Mutant) -> R:
            result = work(worker, mutant)
            self._run.progress(task, next(done), len(mutants))
            return result

        self._run.progress(task, 0, len(mutants))
        return lab.each(mutants, shown, until)


def _is_run(mutant: Mutant, tests: TestMap) -> bool:
    return tests.runs_at_import(mutant) or bool(tests.covering(mutant))
