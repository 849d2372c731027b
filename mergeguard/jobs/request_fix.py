"""The `request-fix` job."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from threading import Lock
from typing import Any

from autoheal.actions import Idle
from autoheal.healer import ActionResult, Healer
from forge.connection import HEAL_TOKEN
from forge.facts import MergeRequest
from forge.webhook import configured_webhook
from forge.writers import HealWriter
from ledger.batches import Ending
from ledger.read.batches import read_draft
from ledger.read.project import ProjectState
from mergeguard.console import Console, Exit
from mergeguard.jobs.artifacts import Artifacts
from mergeguard.jobs.session import Session, finish, open_session, reported
from mergeguard.sweep import BRANCHES, Problem
from rules.text import one_line

_Row = dict[str, Any]


def run(console: Console, save_traces: Path | None = None, **options: Any) -> Exit:
    job = _Job(console, open_session(console, HEAL_TOKEN, **options))
    with reported(job.sweep):
        job.sweep.run(job.visit, projects_are_apart=True)
    keeper = Artifacts(console, None, save_traces)
    written = [each for rows in job.written.values() for each in rows]
    for each in written:
        if number := each["merge_request"] or each["issue"]:
            keeper.touched(each["project"], "mr" if each["merge_request"] else "issue", number)
    keeper.write_traces(job.sweep)
    waiting = (rows for subjects in job.unwritten.values() for rows in subjects.values())
    actions = [*written, *(each for rows in waiting for each in rows)]
    actions.sort(key=lambda each: job.sweep.rank(each["project"]))
    if not console.wants_json and (actions or not job.sweep.problems):
        _show(console, actions)
    return finish(console, job.sweep, {"actions": actions})


class _Job:
    def __init__(self, console: Console, session: Session) -> None:
        self.console = console
        self.sweep = session.sweep
        self.transport = session.transports[HEAL_TOKEN]
        self.group_cap = Lock()
        self.written: dict[str, list[_Row]] = defaultdict(list)
        """By project, since projects are visited at the same time."""
        self.unwritten: dict[str, dict[object, list[_Row]]] = defaultdict(dict)
        """By project and subject. Only the last look at each counts."""

    def visit(self, state: ProjectState, iids: set[int] | None) -> set[int]:
        """Projects that share the group's cap take turns, or they could pass it together."""
        with nullcontext() if state.policy.max_open_issues_in_group is None else self.group_cap:
            return self._visit_until_settled(state, iids)

    def _visit_until_settled(self, state: ProjectState, iids: set[int] | None) -> set[int]:
        """An issue that ends late in a visit makes room for one that the cap held back before."""
        path = state.project.path_with_namespace
        seen = len(self.written[path])
        again = self._visit_once(state, iids)
        written = self.written[path][seen:]
        waiting = (each for found in self.unwritten[path].values() for each in found)
        was_held_back = any(each["action"] == "held_back" for each in (*written, *waiting))
        if was_held_back and any(each["action"] in ("close", "resolve") for each in written):
            return self._visit_once(state.fresh(), iids)
        return again

    def _visit_once(self, state: ProjectState, iids: set[int] | None) -> set[int]:
        if not state.policy.agents:
            return set()
        project = state.project
        self._warn_if_blind(state)
        writer = None if self.sweep.scope.dry_run else HealWriter(self.transport, project.id)
        healer = Healer(
            state, writer, lambda: self.sweep.others(project), configured_webhook(self.console.warn)
        )
        again: set[int] = set()
        mrs: list[MergeRequest | int] = [*(sorted(iids - {BRANCHES}) if iids else state.open_merge_requests)]
        for each in mrs:
            iid = each if isinstance(each, int) else each.iid
            if not isinstance(each, int):
                self.transport.leave_room()
            with self.sweep.isolated(project.path_with_namespace, iid):
                mr = state.reader.merge_request(each) if isinstance(each, int) else each
                if mr is not each and state.is_batch(mr) and (batch := read_draft(state, mr).record):
                    # Its ring is the only one that a member which failed in it gets.
                    mrs += [member.iid for member in batch.members if batch.ending is Ending.BLAMED]
                results = healer.merge_request(mr, is_listed=mr is each)
                again |= {iid} if self._collect(state, iid, results) else set()
        if iids is None or BRANCHES in iids:
            self._collect(state, None, healer.tidy())
            for branch, owner in healer.branches().items():
                with self.sweep.isolated(project.path_with_namespace):
                    again |= (
                        {BRANCHES} if self._collect(state, branch, healer.branch(branch, owner)) else set()
                    )
        return again

    def _warn_if_blind(self, state: ProjectState) -> None:
        if state.access.merger is None and not state.policy.guard_accounts:
            remedy = "Set MERGEGUARD_MERGE_TOKEN here too, or list its account under `guard_accounts`."
            path = state.project.path_with_namespace
            self.console.warn(f"{path}: verdicts cannot be read, only failed jobs. {remedy}")

    def _collect(
        self, state: ProjectState, subject: int | str | None, results: Iterable[ActionResult]
    ) -> bool:
        """Whether the subject is worth another look soon."""
        path, soon = state.project.path_with_namespace, False
        unwritten = self.unwritten[path][subject] = []
        for result in results:
            action, place = result.action, result.action.place
            if result.error:
                self.sweep.problems.append(
                    Problem(path, subject if isinstance(subject, int) else None, result.error)
                )
                continue
            soon |= isinstance(action, Idle) and action.soon
            (self.written[path] if result.done else unwritten).append(
                {
                    "project": path,
                    "merge_request": place.iid if place and place.on == "merge_requests" else None,
                    "issue": place.iid if place and place.on == "issues" else None,
                    "action": action.kind,
                    "done": result.done,
                    "planned": not (result.done or isinstance(action, Idle)),
                    "message": action.summary,
                    "mode": state.policy.mode,
                }
            )
        return soon


def _show(console: Console, actions: list[_Row]) -> None:
    for each in actions:
        number = (
            f"!{each['merge_request']}"
            if each["merge_request"]
            else f"#{each['issue']}"
            if each["issue"]
            else ""
        )
        why_not = "a dry run" if each["mode"] == "auto" else f"{each['mode']} mode"
        note = f" (not done: {why_not})" if each["planned"] else ""
        label = (f"{each['action']:<12}", "green" if each["done"] else "dim")
        console.say(
            label, (each["project"] + number, "bold"), f" {one_line(each['message'])}", (note, "yellow")
        )
    if not actions:
        console.say("Nothing needs a fix.")
