"""The `merge-guard` job."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autoheal.diagnosis import Remedy, diagnose
from forge.connection import HEAL_TOKEN, MERGE_TOKEN
from forge.errors import GitLabError
from forge.facts import MergeRequest
from forge.writers import HealWriter, MergeWriter
from guard.judge import Guard, Judgement
from guard.queue.result import Cause
from guard.queue.run import MergeQueue
from ledger.pipelines import Failure
from ledger.read.project import ProjectState
from mergeguard.console import Console, Exit
from mergeguard.digest.send import DigestSender
from mergeguard.jobs.artifacts import Artifacts
from mergeguard.jobs.invalid_policy import tell_of_invalid_policies
from mergeguard.jobs.retry import retry_default_branch
from mergeguard.jobs.session import Session, finish, open_session, reported
from rules.reasons import CLEARS_SOON, Reason
from rules.text import counted, one_line, shortened
from rules.words import Verdict

_NO_RING_FOLLOWS = frozenset({"gitlab.checking", "mr.changing"})
_COLOURS = {"ignore": "dim", "refuse": "red", "hold": "yellow", "wait": "cyan", "merge": "green"}


def run(
    console: Console, save_snapshots: Path | None = None, save_traces: Path | None = None, **options: Any
) -> Exit:
    session = open_session(console, MERGE_TOKEN, **options)
    job = _Job(session, Artifacts(console, save_snapshots, save_traces))
    with reported(session.sweep):
        session.sweep.run(job.visit, projects_are_apart=True)
    tell_of_invalid_policies(console, session.sweep)
    job.keeper.write_traces(session.sweep)
    results = sorted(job.results.values(), key=lambda each: session.sweep.rank(each["project"]))
    if not console.wants_json and (results or not session.sweep.problems):
        _show(console, results, session.sweep.scope.dry_run)
    return finish(console, session.sweep, {"merge_requests": results})


@dataclass
class _Job:
    session: Session
    keeper: Artifacts
    results: dict[tuple[str, int], dict[str, Any]] = field(default_factory=dict)

    def visit(self, state: ProjectState, iids: set[int] | None) -> set[int]:
        retry_default_branch(self.keeper.console, self.session, state, iids)
        guard, again = self._guard(state), set[int]()

        def judge(mr: MergeRequest | int) -> Judgement | None:
            iid = mr if isinstance(mr, int) else mr.iid
            with self.session.sweep.isolated(state.project.path_with_namespace, iid):
                current = guard.state.reader.merge_request(mr) if isinstance(mr, int) else mr
                judgement = guard.judge(current, is_listed=current is mr)
                again.discard(iid)
                soon = self._collect(judgement, guard.state)
                # The queue also judges others, whose own pipelines are going to ring.
                if iids is None or iid in iids or judgement.decision.codes <= _NO_RING_FOLLOWS:
                    again.update(soon)
                return judgement
            return None

        queue = (
            MergeQueue(guard, guard.writer, guard.rebaser, judge, _cause)
            if guard.writer and guard.rebaser
            else None
        )
        for mr in sorted(iids) if iids else state.open_merge_requests:
            judge(mr)
        for mr in guard.next_to_rebase() if iids else guard.left_without_a_call():
            judge(mr)
        if queue:
            with self.session.sweep.isolated(state.project.path_with_namespace):
                # A batch's own ring comes a moment before its pipeline ends. No other run waits for a batch.
                again |= queue.advance() & (iids or set())
        if iids is None:
            guard.finish_earlier_merges()
        try:
            guard.keep_checkpoint()
        except GitLabError as error:
            self.keeper.console.warn(
                f"The checkpoint was not saved, so later runs read further back. {error.cause}"
            )
        if iids is None and guard.writer:
            with self.session.sweep.isolated(state.project.path_with_namespace):
                self._send_digest(guard.state)
        return again

    def _send_digest(self, state: ProjectState) -> None:
        if state.policy.digest:
            transport = self.session.transports[MERGE_TOKEN]
            DigestSender(state.again(), self.session.sweep, transport, self.keeper.console.warn).send_if_due()

    def _guard(self, state: ProjectState) -> Guard:
        transports = self.session.transports
        project, heal = state.project.id, transports.get(HEAL_TOKEN)
        writer = None if self.session.sweep.scope.dry_run else MergeWriter(transports[MERGE_TOKEN], project)
        return Guard(state, writer, HealWriter(heal, project) if heal else None)

    def _collect(self, judgement: Judgement, state: ProjectState) -> set[int]:
        """Its number, if it is worth another look soon."""
        iid, decision = judgement.snapshot.mr.iid, judgement.decision
        key = (state.project.path_with_namespace, iid)
        was_rebased = key in self.results and self.results[key]["rebased"]
        self.results[key] = _described(judgement, state) | {"rebased": judgement.rebased or was_rebased}
        self.keeper.judged(judgement, state)
        return {iid} if decision.verdict is Verdict.WAIT and decision.codes <= CLEARS_SOON else set()


def _cause(state: ProjectState, failures: Sequence[Failure]) -> Cause:
    """Of a batch's failure. Triage is healing's, which the guard cannot import."""
    found = diagnose(state.reader, failures, state.policy)
    own = [each for each in found if each.after_retry is Remedy.AGENT]
    if not own:
        return Cause.RUNNER
    return Cause.FLAKE if all(each.remedy is Remedy.RETRY for each in own) else Cause.CODE


def _described(judgement: Judgement, state: ProjectState) -> dict[str, Any]:
    mr, decision = judgement.snapshot.mr, judgement.decision
    return {
        "project": state.project.path_with_namespace,
        "iid": mr.iid,
        "sha": mr.sha,
        "verdict": decision.verdict,
        "merged": judgement.merged,
        "reasons": [_reason(each) for each in decision.reasons],
        "rebased": judgement.rebased,
        "mode": judgement.mode,
        "title": mr.title,
        "url": mr.web_url,
    }


def _reason(reason: Reason) -> dict[str, str]:
    return {
        "code": reason.code,
        "message": reason.message,
        "actor": reason.actor,
        "remedy": reason.remedy,
        "place": reason.place,
        "url": reason.url,
    }


def _show(console: Console, results: list[dict[str, Any]], dry_run: bool) -> None:
    """In a sweep, people's merge requests are only counted."""
    shown = [
        each
        for each in results
        if len(results) == 1 or [r["code"] for r in each["reasons"]] != ["identity.not_agent"]
    ]
    for each in shown:
        verdict = "merged" if each["merged"] else each["verdict"]
        mode = "" if each["mode"] == "auto" else f" ({each['mode']} mode)"
        name = f"{each['project']}!{each['iid']}"
        console.say(
            (f"{verdict:<7}", _COLOURS[each["verdict"]]),
            (name, "bold"),
            f" {(each['sha'] or '')[:8]} {shortened(one_line(each['title']), 60)}",
            (mode, "dim"),
        )
        for reason in each["reasons"]:
            console.say("       ", (reason["code"], "dim"), f" {one_line(reason['message'])}")
            if reason["remedy"] != "Nothing.":
                console.say(f"         → {one_line(reason['remedy'])}")
    merged, others = sum(each["merged"] for each in results), len(results) - len(shown)
    closing = f"{counted(len(results), 'merge request')}, {merged} merged" + (
        f", {others} left alone as not an agent's" if others else ""
    )
    console.say((closing + (". Dry run: nothing was written." if dry_run else "."), "dim"))
