"""The `orchestrate` job."""

from dataclasses import dataclass, field
from typing import Any

from autoheal.actions import Idle
from autoheal.healer import ActionResult
from autoheal.orchestrator import Orchestrator
from autoheal.orchestrator.plan import TaskState
from forge.connection import HEAL_TOKEN
from forge.diff import Tree
from forge.writers import HealWriter
from gates.tasks import tasks_in
from ledger.read.project import ProjectState
from mergeguard.console import Console, Exit
from mergeguard.jobs.session import Session, finish, open_session, reported
from mergeguard.sweep import Problem
from rules.text import counted, one_line, shortened

_COLOURS = {"in_progress": "green", "ready": "green", "handed_over": "yellow", "unverified": "yellow"}
_FINISHED = ("done", "cancelled")


def run(console: Console, **options: Any) -> Exit:
    job = _Job(open_session(console, HEAL_TOKEN, **options))
    with reported(job.session.sweep):
        job.session.sweep.run(job.visit)
    projects = sorted(job.projects.values(), key=lambda each: job.session.sweep.rank(each["project"]))
    if not console.wants_json:
        for project in projects:
            _show(console, project)
    return finish(console, job.session.sweep, {"projects": projects})


@dataclass
class _Job:
    session: Session
    projects: dict[str, dict[str, Any]] = field(default_factory=dict)

    def visit(self, state: ProjectState, iids: set[int] | None) -> set[int]:
        """The queue belongs to the whole project, so `--mr` narrows nothing."""
        sweep, project, policy = self.session.sweep, state.project, state.policy
        path = project.path_with_namespace
        earlier = self.projects.get(path, {}).get("actions", [])
        report: dict[str, Any] = {
            "project": path,
            "enabled": policy.orchestrator.enabled,
            "mode": policy.mode,
        }
        report |= {"tasks": [], "actions": [each for each in earlier if each["done"]], "invalid_files": []}
        self.projects[path] = report
        if not policy.orchestrator.enabled:
            return set()
        writer = None if sweep.scope.dry_run else HealWriter(self.session.transports[HEAL_TOKEN], project.id)
        orchestrator = Orchestrator(state, writer, lambda: sweep.others(project))
        for result in orchestrator.tasks():
            if result.error:
                sweep.problems.append(Problem(path, None, result.error))
            else:
                report["actions"].append(_action(result))
        held_back = next((each["message"] for each in report["actions"] if each["action"] == "held_back"), "")
        report["tasks"] = [_task(each, held_back) for each in orchestrator.standings]
        faults = tasks_in(Tree(state.mirror, state.tips[state.default_branch]), policy).faults
        report["invalid_files"] = [{"path": each.path, "message": each.message} for each in faults]
        return {0} if any(each.state == "unverified" for each in orchestrator.standings) else set()


def _action(result: ActionResult) -> dict[str, Any]:
    action = result.action
    return {
        "issue": action.place.iid if action.place else None,
        "action": action.kind,
        "done": result.done,
        "planned": not (result.done or isinstance(action, Idle)),
        "message": action.summary,
    }


def _task(standing: TaskState, held_back: str) -> dict[str, Any]:
    is_held = bool(held_back) and standing.state == "ready"
    return {
        "id": standing.task.id,
        "title": standing.task.title,
        "state": "queued" if is_held else standing.state,
        "reason": held_back if is_held else standing.reason,
        "issue": standing.issue,
    }


def _show(console: Console, project: dict[str, Any]) -> None:
    if not project["enabled"]:
        console.say((project["project"], "bold"), " The policy does not say `orchestrator: true`.")
        return
    unfinished = [each for each in project["tasks"] if each["state"] not in _FINISHED]
    finished = len(project["tasks"]) - len(unfinished)
    console.say(
        (project["project"], "bold"), f" {counted(len(project['tasks']), 'task')}, {finished} finished"
    )
    why_not = "a dry run" if project["mode"] == "auto" else f"{project['mode']} mode"
    for each in project["actions"]:
        label = (f"{each['action']:<13}", "green" if each["done"] else "dim")
        note = f" (not done: {why_not})" if each["planned"] else ""
        console.say("  ", label, one_line(each["message"]), (note, "yellow"))
    for each in unfinished:
        label = (f"{each['state']:<13}", _COLOURS.get(each["state"], "dim"))
        issue = f" (#{each['issue']})" if each["issue"] else ""
        console.say("  ", label, (each["id"], "bold"), f" {shortened(one_line(each['title']), 60)}{issue}")
        console.say(" " * 15, one_line(each["reason"]))
    for each in project["invalid_files"]:
        console.say("  ", (f"{'invalid':<13}", "red"), one_line(each["message"]))
