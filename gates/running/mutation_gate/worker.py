"""One copy of the tree with its pytest process. A worker tests one mutant at a time."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import count
from threading import Event, Lock
from typing import NamedTuple

from forge.diff import Tree
from gates.running.mutation_gate.session import Session, SessionOptions, SessionRequest, Trial
from gates.running.workspace import Workspace
from gates.running.workspace.stamps import remove_additions, stamps_of

REPOSITORY_LOCK = Lock()
"""A repository reads its blobs through one pipe."""


class Patch(NamedTuple):
    path: str
    content: bytes


class Worker:
    def __init__(self, workspace: Workspace, tree: Tree, job: SessionOptions, stop: Event) -> None:
        self.workspace = workspace
        self._tree = tree
        self.job = job
        self.skipped_files: dict[str, str] = {}
        self._stop = stop
        self._session: Session | None = None
        self._collected: Trial | None = None
        self._pristine = stamps_of(workspace.root)
        # Python trusts cached bytecode while the source has the same size and the same second.
        self._stamps = count(1_000_000_000, 2)

    def start(self) -> Session:
        if self._session is None:
            self._session, self._collected = Session(self.workspace, self.job, self._stop), None
        return self._session

    def collect(self) -> Trial:
        session = self.start()
        if self._collected is None:
            self._collected, self.skipped_files = session.collect(), session.skipped_files
            self._pristine = stamps_of(self.workspace.root) | self._pristine
        return self._collected

    def stop(self) -> None:
        if self._session:
            self._session.close()
            self._session = None

    def request_exit(self) -> None:
        if self._session:
            self._session.request_exit()

    def run(self, request: SessionRequest, patch: Patch | None = None, swap: bool = True) -> Trial:
        """In a fork of the session. The patch is on the disk too, for late imports and for programs."""
        if not (collected := self.collect()).passed:
            return collected
        session = self.start()
        if patch and swap:
            request = replace(request, swap=patch.path, original=str(self.workspace.scratch / "original"))
        with self._patched(patch):
            trial = session.run(request)
        if not session.alive:
            self.stop()
        self._tidy(trial)
        return trial

    def run_fresh(
        self, request: SessionRequest, patch: Patch | None, files: Collection[str] | None, limit: float
    ) -> Trial:
        """In a new interpreter that collects only `files`, within `limit` seconds."""
        job = replace(self.job, fork=False, trace=(), only_files=files, skip_files=(), limit=limit)
        with self._patched(patch), closing(Session(self.workspace, job, self._stop)) as session:
            trial = session.collect()
            if trial.passed:
                # A mutant may change what is collected, through a constant that feeds `parametrize`.
                known = {test.key for test in session.tests}
                batches = request.batches and [
                    [key for key in keys if key in known] for keys in request.batches
                ]
                trial = session.run(replace(request, batches=batches))
        self._tidy(trial)
        return trial

    @contextmanager
    def _patched(self, patch: Patch | None) -> Iterator[None]:
        if patch is None:
            yield
            return
        file, aside = self.workspace.root / patch.path, self.workspace.scratch / "original"
        file.rename(aside)
        try:
            file.write_bytes(patch.content)
            shutil.copymode(aside, file)
            os.utime(file, (stamp := next(self._stamps), stamp))
            yield
        finally:
            file.parent.mkdir(parents=True, exist_ok=True)
            aside.replace(file)

    def _tidy(self, trial: Trial) -> None:
        """What one mutant's tests wrote must not decide the next mutant's fate."""
        temporary = self.workspace.scratch / "t"
        with suppress(OSError):
            if any(temporary.iterdir()):
                shutil.rmtree(temporary, ignore_errors=True)
        temporary.mkdir(exist_ok=True)
        if trial.facts and not trial.traits.keys() & {"writes", "spawns", "unseen"}:
            return
        if damaged := remove_additions(self.workspace.root, self._pristine):
            with REPOSITORY_LOCK:
                self.workspace.lay_over(self._tree, sorted(damaged & self._tree.entries.keys()))
            self._pristine = stamps_of(self.workspace.root)
