"""Carries `init` out: plans, shows, asks, applies."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from forge.local import open_repository
from mergeguard.cli.console import Console, Exit
from mergeguard.setup.files import Fate, File, Folder
from mergeguard.setup.guard_project import GuardPlan, Wishes, guard_files
from mergeguard.setup.includes import includes_from
from mergeguard.setup.repository import RepositoryPlan
from mergeguard.setup.server import SETUP_TOKEN, Operator, project_here, project_path, sign_in
from rules.errors import MergeguardError
from rules.text import quoted

_FATES = {
    Fate.CREATE: ("created", "would create", "green"),
    Fate.UPDATE: ("updated", "would update", "green"),
    Fate.SAME: ("unchanged", "unchanged", "dim"),
    Fate.KEEP: ("kept", "kept", "yellow"),
}


@dataclass(frozen=True)
class Options:
    url: str | None
    ca_file: Path | None
    projects: tuple[str, ...]
    group: str | None
    guard_project: str | None
    source: str | None
    components: str | None
    update: bool
    dry_run: bool
    mode: str | None
    agents: tuple[str, ...]
    jobs: tuple[str, ...]
    shards: int
    cron: str | None
    schedule_only: bool
    replace_tokens: bool
    yes: bool


def init_repository(console: Console, options: Options) -> Exit:
    if (
        options.group
        or len(options.projects) > 1
        or options.cron
        or options.replace_tokens
        or options.shards > 1
    ):
        remedy = (
            "Run `mergeguard init guard` with those options, and plain `mergeguard init` in each repository."
        )
        raise MergeguardError("Groups, schedules, shards and tokens belong to the guard project.", remedy)
    includes = includes_from(options.source, options.components)
    with open_repository(Path.cwd()) as repository:
        folder = Folder(repository.directory)
    operator = sign_in(options.url, options.ca_file)
    name = options.projects[0] if options.projects else project_here()
    project = operator.project(name) if operator and name else None
    plan = RepositoryPlan(folder, includes, operator, project, options.update)
    guard = None if options.schedule_only else options.guard_project
    plan.make(options.mode, options.agents, options.jobs, guard)
    closing = "Review the files, merge them into the default branch, and run `mergeguard doctor`."
    return _write(console, folder, plan.files, [*plan.notes, *_kept(plan.files)], closing, options.dry_run)


def init_guard(console: Console, options: Options) -> Exit:
    if options.mode or options.agents or options.jobs:
        remedy = "Run plain `mergeguard init` with those options in each repository."
        raise MergeguardError("`--mode`, `--agent` and `--job` belong to a project's policy.", remedy)
    if not (options.group or options.projects):
        raise MergeguardError("Nothing to guard is named.", "Pass `--group` or `--project`.")
    if options.cron and not re.fullmatch(r"[\w*/,#-]+( +[\w*/,#-]+){4}", options.cron, re.ASCII):
        raise MergeguardError(
            f"{quoted(options.cron)} is not a schedule.", "Write five fields, like `17 * * * *`."
        )
    operator = sign_in(options.url, options.ca_file)
    wishes = _wishes(options, operator)
    if operator is None:
        if options.guard_project:
            remedy = "Set it to an Owner's token with the `api` scope, or drop `--guard-project` to get only files."
            raise MergeguardError(f"{SETUP_TOKEN} is not set.", remedy)
        folder = Folder(Path.cwd())
        files = guard_files(wishes, folder.read)
        closing = "Push the files to a new private project, and make the settings that docs/setup.md lists."
        return _write(
            console, folder, files, [*wishes.includes.notes, *_kept(files)], closing, options.dry_run
        )
    if not options.guard_project:
        raise MergeguardError(
            "The guard project is not named.", "Pass `--guard-project GROUP/NAME`. It may be new."
        )
    plan = GuardPlan(operator, project_path(options.guard_project, operator), wishes)
    plan.make()
    return _apply(console, plan, options)


def _wishes(options: Options, operator: Operator | None) -> Wishes:
    group = options.group and project_path(options.group, operator)
    projects = [project_path(name, operator) for name in options.projects]
    if operator:
        projects = [operator.project(name).path_with_namespace for name in projects]
        found = operator.settings.group(group) if group else None
        if group and not found:
            raise MergeguardError(
                f"The group {quoted(group)} was not found.", "Check the name, and your membership."
            )
        group = found.full_path if found else None
    return Wishes(
        includes_from(options.source, options.components),
        group,
        tuple(dict.fromkeys(projects)),
        options.shards,
        options.cron,
        options.schedule_only,
        options.update,
        options.replace_tokens,
    )


def _write(
    console: Console, folder: Folder, files: list[File], notes: list[str], closing: str, dry_run: bool
) -> Exit:
    if not dry_run:
        folder.write(files)
    changed = any(file.is_written for file in files)
    if console.wants_json:
        console.emit(
            {"files": _described(files), "steps": [], "notes": notes, "changed": changed and not dry_run}
        )
        return Exit.FINE
    for file in files:
        done, planned, colour = _FATES[file.fate]
        console.say((f"{planned if dry_run else done:<13}", colour), file.path)
    _show_notes(console, notes)
    console.say(closing if changed and not dry_run else "Nothing was changed.")
    return Exit.FINE


def _apply(console: Console, plan: GuardPlan, options: Options) -> Exit:
    notes, done = [*plan.notes, *_kept(plan.files)], 0
    if plan.steps:
        console.say((f"The plan for {plan.path} on {plan.operator.transport.connection.url}:", "bold"))
    for number, step in enumerate(plan.steps, 1):
        console.say(f"  {number}. {step.text}")
    _show_notes(console, notes)
    is_agreed = not plan.steps or options.dry_run or options.yes or _confirmed()
    for step in plan.steps if is_agreed and not options.dry_run else ():
        try:
            step.apply()
        except MergeguardError as error:
            remedy = f"{error.remedy} Running this again carries on from there."
            raise MergeguardError(f"Step {done + 1} failed. {error.cause}", remedy) from None
        done += 1
    if done:
        console.say(
            ("Done. ", "green"), "Now run `mergeguard init` in each repository, then `mergeguard doctor`."
        )
    elif plan.steps:
        console.say("Nothing was changed." + ("" if is_agreed else " To apply the plan, pass `--yes`."))
    else:
        console.say(f"{plan.path} is set up. Nothing was changed.")
    if console.wants_json:
        steps = [step.text for step in plan.steps]
        console.emit({"files": _described(plan.files), "steps": steps, "notes": notes, "changed": bool(done)})
    return Exit.FINE if is_agreed else Exit.UNDECIDED


def _confirmed() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and click.confirm("Apply it?", err=True)


def _kept(files: list[File]) -> list[str]:
    kept = (file.path for file in files if file.fate is Fate.KEEP)
    return [f"{path} differs from what these options would write. `--update` replaces it." for path in kept]


def _described(files: list[File]) -> list[dict[str, Any]]:
    return [{"path": file.path, "action": file.fate} for file in files]


def _show_notes(console: Console, notes: list[str]) -> None:
    for note in notes:
        console.say(("Note: ", "yellow"), note)
