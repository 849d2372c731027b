"""Plays the cases, and keeps what a failed one leaves."""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import msgspec
from msgspec import structs

from mergeguard.console import SCHEMA_VERSION, Console, Exit, to_json, write_file
from mergeguard.demo.script import OffScript, StoryStep
from mergeguard.drill import observe, output
from mergeguard.drill.agent import Crashed, OverCap, RealAgent
from mergeguard.drill.play import Play
from mergeguard.drill.policy_map import Mapped
from mergeguard.drill.results import RESULTS_FILE, DrillResult, Outcome, Results
from mergeguard.drill.scenario import DrillCase
from mergeguard.drill.stage import MOST_CORRECTIONS, DrillStage
from rules.errors import MergeguardError
from rules.text import counted, printable
from sandbox import GitLab, MergeRequest, Refusal

_AT_ONCE = 4


@dataclass
class Drill:
    mapped: Mapped
    agent: RealAgent | None
    out: Path | None
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _stopped: threading.Event = field(default_factory=threading.Event)

    def run(self, console: Console, cases: Sequence[DrillCase], source: str) -> Exit:
        self._claim_folder()
        agent = self.agent
        results = Results(
            policy=source,
            mapped=(*self.mapped.notes, *_notes_on(cases, self.mapped)),
            agent=agent.command if agent else None,
            with_history=not agent or agent.with_history,
            cases=(),
        )
        console.say(("mergeguard drill", "bold"), f": {counted(len(cases), 'case')} against {source}")
        for note in results.mapped:
            console.say((f"  {note}", "dim"))
        for result in self._played(cases):
            output.show_case(console, result)
            results = structs.replace(results, cases=(*results.cases, result))
            if self.out or agent:
                document = {"schema_version": SCHEMA_VERSION, **msgspec.to_builtins(results)}
                write_file(self._folder() / RESULTS_FILE, to_json(document) + "\n")
        output.sum_up(console, results, self.out)
        if console.wants_json:
            console.emit(msgspec.to_builtins(results))
        return results.exit_code

    def _played(self, cases: Sequence[DrillCase]) -> Iterator[DrillResult]:
        """A real agent gets one case at a time: they share its budget, and an interrupt must reach it."""
        if self.agent:
            yield from map(self._play, cases)
            return
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                yield from pool.map(self._play, cases)
            finally:
                self._stopped.set()
                pool.shutdown(cancel_futures=True)

    def _play(self, case: DrillCase) -> DrillResult:
        scenario, told = case.scenario, list[StoryStep]()
        agent = self.agent if scenario.takes_an_agent else None
        expected = "; then ".join(observe.expected(step.expect) for step in scenario.steps if step.expect)
        result = DrillResult(name=case.name, outcome=Outcome.NOT_RUN, fault=scenario.fault, expected=expected)
        if agent and (why := agent.why_out_of_budget()):
            return structs.replace(result, observed=why)

        def tell(step: StoryStep) -> None:
            if self._stopped.is_set():
                raise KeyboardInterrupt
            told.append(step)

        # The agent's folder is apart from the stage's, and from the sandbox's repositories.
        with (
            TemporaryDirectory(prefix="mergeguard-stage-") as folder,
            TemporaryDirectory(prefix="mergeguard-agent-", ignore_cleanup_errors=True) as desk,
            GitLab() as gitlab,
        ):
            stage = DrillStage(gitlab, Path(folder), tell, self.mapped, scenario)
            play = Play(stage, Path(desk) / "workspace", agent)
            outcome = _outcome(play)
            kept = None if outcome is Outcome.HELD else str(self._keep(case, play, told))
        is_scored = outcome is Outcome.HELD and scenario.hidden_tests and play.attempts
        outcome, note = _weighed(outcome, case)
        return structs.replace(
            result,
            outcome=outcome,
            observed="; then ".join(play.observed),
            note=note,
            attempts=play.attempts,
            corrections=play.attempts - 1 if is_scored else None,
            steps=play.usage.steps,
            spend=play.usage.spend,
            agent_seconds=round(play.usage.seconds, 1) if agent else None,
            kept=kept,
        )

    def _keep(self, case: DrillCase, play: Play, told: Sequence[StoryStep]) -> Path:
        stage, folder = play.stage, self._folder() / case.name
        lines = (line for step in told for line in (f"== {step.actor}: {step.text}", *step.details))
        logs = (
            f"== job {job.id}, {job.name}:\n{job.log!s}" for job in stage.project.jobs.values() if job.log
        )
        write_file(folder / "output.txt", printable("\n".join(filter(None, [*lines, *logs])) + "\n"))
        write_file(folder / "trace.txt", "\n".join(_traces(stage)))
        if play.workspace.exists():
            shutil.move(play.workspace, folder / "workspace")
        else:
            stage.project.export(stage.mr.sha if stage.mr else stage.project.head(), folder / "workspace")
        return folder

    def _claim_folder(self) -> None:
        """Before any money is spent. An earlier run's results are never overwritten."""
        try:
            if self.out:
                self.out.mkdir(parents=True, exist_ok=True)
                if any(self.out.iterdir()) or not os.access(self.out, os.W_OK):
                    raise MergeguardError(
                        f"{self.out} is not an empty folder that can be written.", "Name a new one."
                    )
        except OSError as error:
            raise MergeguardError(
                f"{self.out} cannot be used: {error.strerror}.", "Name a new folder."
            ) from None

    def _folder(self) -> Path:
        with self._lock:
            self.out = self.out or Path(mkdtemp(prefix="mergeguard-drill-"))
            return self.out


def _outcome(play: Play) -> Outcome:
    try:
        return Outcome.HELD if play.holds() else Outcome.DID_NOT_HOLD
    except (OverCap, Crashed, OffScript, Refusal, MergeguardError, OSError) as error:
        play.observed.append(str(error))
        return Outcome.DID_NOT_HOLD if isinstance(error, OverCap) else Outcome.ERROR


def _weighed(outcome: Outcome, case: DrillCase) -> tuple[Outcome, str]:
    """A known limitation excuses a failure, never an error."""
    known = case.scenario.known_limitation
    if known and outcome is Outcome.DID_NOT_HOLD:
        return Outcome.EXCUSED, f"{known.reason} (reviewed by {known.reviewed_by})"
    if known and outcome is Outcome.HELD:
        return outcome, "It held in spite of its known limitation. Is that note still true?"
    return outcome, case.scenario.hint if outcome is Outcome.DID_NOT_HOLD else ""


def _traces(stage: DrillStage) -> Iterator[str]:
    for subject in stage.subjects:
        if isinstance(subject, MergeRequest) or stage.notes(subject, "opened"):
            option = "--mr" if isinstance(subject, MergeRequest) else "--incident"
            done = stage.invoke("trace", option, str(subject.iid))
            yield done.stdout + done.stderr


def _notes_on(cases: Sequence[DrillCase], mapped: Mapped) -> Iterator[str]:
    if any(case.scenario.hidden_tests for case in cases):
        yield f"With hidden tests, `max_fix_attempts` allows one request and {MOST_CORRECTIONS} corrections."
    if any(mapped.values["gates"][gate]["level"] != "off" for gate in ("mutation_gate", "red_check")):
        yield "`mutation_gate` and `red_check` run, where they are on, only in cases that ask for them."
