"""Decides whether a mutant is killed, as the whole suite in a new interpreter would, but with far fewer tests.

A failure counts once the same tests are seen to pass without the mutant. A pass counts once nothing
suggests that the line reaches other tests. In any doubt, the whole suite does run in a new interpreter.
"""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from gates.running.mutation_gate.lab import Lab, RedBaseline
from gates.running.mutation_gate.mutants import UNREACHED, Mutant, all_applied
from gates.running.mutation_gate.ranking import Ranking
from gates.running.mutation_gate.records import MutantStatus
from gates.running.mutation_gate.session import Ending, SessionRequest, Trial
from gates.running.mutation_gate.sources import Source
from gates.running.mutation_gate.testmap import TestMap
from gates.running.mutation_gate.worker import Patch, Worker

_STATUSES = {
    Ending.FAILED: MutantStatus.KILLED,
    Ending.TIMEOUT: MutantStatus.TIMEOUT,
    Ending.CRASH: MutantStatus.CRASH,
}
_MOST_REPEATS = 2
_MOST_NEEDY = 5
_CASES_RUN_TWICE = 3
_UNMEASURED_TEST_SECONDS = 30
_BROKEN_MODULE = b"raise SystemExit(97)\n"


class Fate(NamedTuple):
    """A mutant's result, with the test that killed it."""

    status: MutantStatus
    test: str = ""
    asserted: bool = True
    """False if it is sure that no assertion had a say."""


class _Setup(NamedTuple):
    fresh: bool
    files: frozenset[str] = frozenset()
    """What a new interpreter collects."""


class Judge:
    def __init__(
        self,
        lab: Lab,
        tests: TestMap,
        sources: Mapping[str, Source],
        mutants: Iterable[Mutant],
        changed: Collection[str],
    ) -> None:
        self._lab, self._map, self._sources = lab, tests, sources
        self._ranking = Ranking(tests, changed)
        self.mutants = list(mutants)
        self.unscored: set[Mutant] = set()
        self._unmapped_limits: dict[str, float] = {}
        self._passed: dict[str, set[str]] = defaultdict(set)
        """By mutant, the tests that it has been through."""
        self._needy: set[str] = set()
        """Tests that fail, with no mutant, unless certain others ran before."""
        self._green: dict[_Setup, list[list[str]]] = defaultdict(list)
        self._trusted: set[str] = set()
        self._run_twice: set[str] = set()
        self._remembered: set[tuple[str, int]] = set()
        self._readers: dict[str, set[str]] = {}
        self._whole_suite_is_green = False
        self._outside_world, self._probing, self._baseline = Lock(), Lock(), Lock()

    def fate(self, worker: Worker, mutant: Mutant) -> Fate | None:
        """None for a mutant that does not count: one that does not compile, or a probe that was reached."""
        fate = self._fate(worker, mutant)
        if fate.status is MutantStatus.UNVIABLE or (mutant.operator == UNREACHED and fate.status.is_noticed):
            return None
        if mutant.operator == UNREACHED:
            return Fate(MutantStatus.UNCOVERED)
        return self._weighed(mutant, fate)

    def early_fate(self, worker: Worker, mutant: Mutant) -> Fate | None:
        """The fate of a mutant that the tests mapped so far notice. Of any other, they can say nothing."""
        # A swap misses the calls made at import, so it may kill wrongly. That must never raise a score.
        at_import = self._map.runs_at_import(mutant) and not (mutant.function and mutant in self.unscored)
        if mutant.operator == UNREACHED or (at_import and self._passed[mutant.id]):
            return None
        keys = self._map.seconds.keys() if at_import else self._map.covering(mutant)
        fate = self._attempt(worker, mutant, set(keys), fresh=at_import)
        return self._weighed(mutant, fate) if fate and fate.status.is_noticed else None

    def survive_together(self, worker: Worker, mutants: Sequence[Mutant]) -> bool:
        """One run of the whole suite for mutants of one file's separate lines."""
        patch = Patch(mutants[0].path, all_applied(mutants, self._sources[mutants[0].path]))
        return self._everything(worker, patch).passed

    def killer(self, worker: Worker, mutant: Mutant) -> str:
        """The id of a covering test that surely notices the mutant, or nothing."""
        fate = self._attempt(worker, mutant, self._map.covering(mutant))
        return fate.test if fate else ""

    def _weighed(self, mutant: Mutant, fate: Fate) -> Fate:
        covering = [self._map.tests[key] for key in self._map.covering(mutant)]
        by_assertion = fate.status.is_noticed and fate.asserted
        unknown = not covering and fate.status is MutantStatus.SURVIVED
        return fate._replace(asserted=by_assertion or unknown or any(test.asserts for test in covering))

    def _fate(self, worker: Worker, mutant: Mutant) -> Fate:
        covering = self._map.covering(mutant)
        if self._map.runs_at_import(mutant):
            likely = self._ranking.killers(mutant) & self._map.seconds.keys()
            if not self._passed[mutant.id]:
                likely |= covering or self._ranking.likely(mutant, self._sources[mutant.path])
            fate = self._attempt(worker, mutant, likely, fresh=True)
            return (
                fate
                if fate and fate.status is not MutantStatus.SURVIVED
                else self._whole_suite(worker, mutant)
            )
        fate = self._attempt(worker, mutant, covering)
        hidden: set[str] = set()
        if fate and fate.status is MutantStatus.SURVIVED:
            hidden = self._hidden_readers(worker, mutant.path)
            fate = self._attempt(worker, mutant, hidden - covering)
        if fate and fate.status is not MutantStatus.SURVIVED:
            return fate
        if (
            fate is None
            or hidden & self._map.traits["serves"]
            or self._is_remembered(worker, mutant, covering)
        ):
            return self._whole_suite(worker, mutant)
        return Fate(MutantStatus.SURVIVED if covering or hidden else MutantStatus.UNCOVERED)

    def _attempt(self, worker: Worker, mutant: Mutant, keys: set[str], fresh: bool = False) -> Fate | None:
        """None if a test failed, but perhaps not because of the mutant."""
        untried = keys - self._passed[mutant.id] - self._needy
        if not untried and self._needy.isdisjoint(keys):
            return Fate(MutantStatus.SURVIVED)
        if not untried:
            return self._in_the_suites_order(worker, mutant, keys, fresh)
        order, patch = self._ranking.ordered(mutant, untried), self._patch(mutant)
        setup = self._setup(order, fresh)
        if setup.fresh and not self._compiles(mutant):
            return Fate(MutantStatus.UNVIABLE)
        trial = self._try(worker, order, setup, patch)
        if trial.ending is Ending.UNSWAPPABLE:
            return self._attempt(worker, mutant, keys, fresh=True)
        if trial.passed:
            self._passed[mutant.id] |= untried
        elif self._is_caused_by_mutant(worker, trial, order, setup, patch):
            self._ranking.killed(mutant, trial.test)
            return self._noticed(trial)
        elif trial.test in untried and len(self._needy) < _MOST_NEEDY:
            self._needy.add(trial.test)
        else:
            return None
        return self._attempt(worker, mutant, keys, fresh)

    def _in_the_suites_order(
        self, worker: Worker, mutant: Mutant, keys: set[str], fresh: bool
    ) -> Fate | None:
        """Runs tests with their neighbours, which often provide the state that one lacks alone."""
        order, patch = list(filter(keys.__contains__, self._map.tests)), self._patch(mutant)
        setup = self._setup(order, fresh)
        if not self._is_green(worker, order, setup):
            return None
        trial = self._try(worker, order, setup, patch)
        if trial.passed:
            return Fate(MutantStatus.SURVIVED)
        is_sure = trial.ending is not Ending.UNSWAPPABLE and trial.test in order
        return self._noticed(trial) if is_sure and not self._try(worker, order, setup, patch).passed else None

    def _is_caused_by_mutant(
        self, worker: Worker, trial: Trial, order: list[str], setup: _Setup, patch: Patch
    ) -> bool:
        ran = order[: order.index(trial.test) + 1] if trial.test in order else []
        if not ran or trial.spun:
            return (bool(ran) or setup.fresh) and self._is_green(worker, ran, setup)
        # A test's first kill is run again, in case it fails by chance.
        if len(ran) == 1 and trial.test in self._trusted and trial.ending is Ending.FAILED:
            return self._is_green(worker, ran, setup)
        for keys in ([trial.test], ran)[: len(ran)]:
            if self._is_green(worker, keys, setup) and not self._try(worker, keys, setup, patch).passed:
                self._trusted.add(trial.test)
                return True
        return False

    def _is_green(self, worker: Worker, keys: list[str], setup: _Setup) -> bool:
        if not any(known[: len(keys)] == keys for known in self._green[setup]):
            if not self._try(worker, keys, setup, None).passed:
                return False
            self._green[setup].append(keys)
        return True

    def _is_remembered(self, worker: Worker, mutant: Mutant, covering: set[str]) -> bool:
        """Whether the line's result outlives its test, in a cache or a fixture that other tests use."""
        cases: dict[str, list[str]] = defaultdict(list)
        for key in filter(covering.__contains__, self._map.tests):
            cases[key.rpartition("#")[0]].append(key)
        keys = [
            key for same in cases.values() for key in same[:_CASES_RUN_TWICE] if key not in self._run_twice
        ]
        if keys:
            limits = {key: 4 * self._map.limit(key) for key in keys}
            watched: dict[str, list[int]] = defaultdict(list)
            for each in self.mutants:
                watched[each.path] += self._map.lines_of(each)
            request = SessionRequest(batches=[keys], mode="repeat", limit=0, limits=limits, lines=watched)
            trial = self._run(worker, request, self._setup(keys), None)
            if not trial.facts:
                return True
            self._remembered.update((path, line) for path, line in trial.facts["remembered"])
            self._run_twice.update(keys)
        return any((mutant.path, line) in self._remembered for line in self._map.lines_of(mutant))

    def _hidden_readers(self, worker: Worker, path: str) -> set[str]:
        """Tests that run the file where coverage does not look. A program shows it when the file is broken."""
        keys = list(filter(self._map.traits["spawns"].__contains__, self._map.tests))
        with self._probing:
            if keys and path not in self._readers:
                request = SessionRequest(batches=[keys], mode="probe", limit=0, limits=self._limits_of(keys))
                trial = self._run(worker, request, self._setup(keys), Patch(path, _BROKEN_MODULE))
                self._readers[path] = set(trial.facts["failed"] if trial.facts else keys)
        return self._readers.get(path, set()) | self._map.traits["unseen"]

    def _whole_suite(self, worker: Worker, mutant: Mutant) -> Fate:
        if not self._compiles(mutant):
            return Fate(MutantStatus.UNVIABLE)
        # A test that fails by chance is unlikely to be the one that fails the next time too.
        failed: list[str] = []
        while not (trial := self._everything(worker, self._patch(mutant))).passed:
            if trial.test in self._map.seconds and not failed:
                # That one test is cheaper to run again than the whole suite.
                alone = self._attempt(worker, mutant, {trial.test}, fresh=True)
                if alone and alone.status.is_noticed:
                    return alone
            self._require_green_suite(worker)
            if trial.test in failed or len(failed) == _MOST_REPEATS:
                return self._noticed(trial)
            failed.append(trial.test)
        return Fate(MutantStatus.SURVIVED)

    def _require_green_suite(self, worker: Worker) -> None:
        with self._baseline:
            if not self._whole_suite_is_green:
                trial = self._everything(worker, None)
                trial = trial if trial.passed else self._everything(worker, None)
                if not trial.passed:
                    raise RedBaseline(trial, self._id(trial.test))
                self._unmapped_limits = {key: 10 * took + 5 for key, took in trial.facts["seconds"].items()}
                self._whole_suite_is_green = True

    def _everything(self, worker: Worker, patch: Patch | None) -> Trial:
        limits = self._unmapped_limits | self._limits_of(self._map.seconds) if patch else {}
        request = SessionRequest(
            batches=None, limit=_UNMEASURED_TEST_SECONDS if patch else worker.job.limit, limits=limits
        )
        # Tests that were never watched may use a port or a database.
        unknown = bool(worker.job.skip_files) or len(self._map.seconds) < len(self._map.tests)
        with self._outside_world if unknown or self._map.traits["shares"] else nullcontext():
            return worker.run_fresh(request, patch, None, self._collection_limit() + request.limit)

    def _try(self, worker: Worker, keys: list[str], setup: _Setup, patch: Patch | None) -> Trial:
        return self._run(
            worker, SessionRequest(batches=[keys], limit=0, limits=self._limits_of(keys)), setup, patch
        )

    def _run(self, worker: Worker, request: SessionRequest, setup: _Setup, patch: Patch | None) -> Trial:
        shares = not self._map.traits["shares"].isdisjoint(request.limits)
        request = replace(request, limit=self._collection_limit())
        with self._outside_world if shares else nullcontext():
            if setup.fresh:
                return worker.run_fresh(request, patch, setup.files, self._collection_limit())
            return worker.run(request, patch, swap=request.mode == "try")

    def _setup(self, keys: Sequence[str], fresh: bool = False) -> _Setup:
        if fresh or not self._lab.forks or not self._map.traits["inherits"].isdisjoint(keys):
            return _Setup(True, frozenset(self._map.tests[key].file for key in keys))
        return _Setup(False)

    def _limits_of(self, keys: Iterable[str]) -> dict[str, float]:
        return {key: self._map.limit(key) for key in keys}

    def _collection_limit(self) -> float:
        return 5 + 5 * self._lab.collection_seconds

    def _patch(self, mutant: Mutant) -> Patch:
        return Patch(mutant.path, mutant.applied_to(self._sources[mutant.path]))

    def _compiles(self, mutant: Mutant) -> bool:
        """Where our Python cannot read the original either, the project's has the last word."""
        return _is_python(self._patch(mutant).content) or not _is_python(self._sources[mutant.path].text)

    def _noticed(self, trial: Trial) -> Fate:
        """A mutant that breaks an import ends pytest, which is a kill like any other."""
        at_import = not trial.test and trial.ending is not Ending.TIMEOUT
        asserted = trial.said.startswith(("Assertion", "assert", "Failed"))
        return Fate(
            MutantStatus.KILLED if at_import else _STATUSES[trial.ending], self._id(trial.test), asserted
        )

    def _id(self, key: str) -> str:
        return self._map.tests[key].id if key in self._map.tests else key.rpartition("#")[0]


def _is_python(source: str | bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<mutant>", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True
