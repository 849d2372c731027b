"""Lists the extras: what a change does that its issue or task never asked for."""

from collections.abc import Iterator

from forge.diff import Diff, FileChange
from gates.change import Change
from gates.static.itemator import report
from gates.static.itemator.brief import Brief
from gates.static.itemator.extra import Extra, Kind, first_line, names_of, verb_for
from gates.static.itemator.markdown import read_lines
from gates.static.itemator.scope import Scope
from gates.static.itemator.survey import Survey
from gates.static.itemator.unplaced import unplaced
from gates.tasks import is_task_file, task_for
from rules.policy import Policy
from rules.tasks import Task
from rules.text import listed, quoted
from rules.words import GateResult

_GUARD_MARKER = "<!-- mergeguard"


def check(change: Change, policy: Policy) -> GateResult:
    settings, diff, task = policy.gates.itemator, change.diff, task_for(change, policy)
    if change.issue_unreadable and not (change.issue or task):
        return report.skipped("This job cannot read the issue, so the guard will judge.")
    brief, against = _brief(change, task, settings.routine_updates)
    # Task files have a gate of their own.
    files = [file for file in diff.files if not is_task_file(file.path, policy)]
    survey = Survey(change, brief, settings)
    extras = survey.extras(files)
    scope = Scope(brief, task.scope if task else (), diff.base)
    settled = survey.followers | {path for extra in extras for path in (extra.path, *extra.paths)}
    outside = [file for file in files if file.path not in survey.followers and scope.rules_out(file.path)]
    whole = {extra.path for extra in extras if extra.name == extra.path or extra.name.endswith("/")}
    extras += _outside(diff, [file for file in outside if file.path not in whole], _limits(scope))
    loose = [file for file in survey.plain if not scope.rules_out(file.path) and not scope.lists(file.path)]
    if settings.routine_updates and not (change.issue or task):
        tasks = [file for file in diff.files if is_task_file(file.path, policy)]
        extras += _outside(diff, [*loose, *tasks], "more than a routine update of versions")
        loose = []
    loose = [file for file in loose if file.path not in settled]
    return report.result(extras, unplaced(diff, loose, brief), change.description, against)


def _brief(change: Change, task: Task | None, routine: bool) -> tuple[Brief, str]:
    """What was asked for, and its name in the summary."""
    issue = change.issue
    if not (issue or task):
        if routine:
            return Brief([], []), "the rules for routine updates"
        return Brief([change.title], []), "the title, since there is no issue or task"
    titles, lines, sources = [], [], []
    if issue:
        titles.append(issue.title)
        lines += read_lines(issue.description)
        sources.append(f"the issue {quoted(issue.reference)}" if issue.reference else "the issue")
    if task:
        titles.append(task.title)
        lines += read_lines(task.description)
        lines += read_lines("\n".join(f"- {note}" for note in (*task.acceptance, *task.scope)))
        sources.append(f"the task {quoted(task.id)}")
    quotes_logs = change.is_repair or bool(issue and _GUARD_MARKER in issue.description)
    return Brief(titles, lines, trust_quotes=not quotes_logs), " and ".join(sources)


def _limits(scope: Scope) -> str:
    allowed = " and ".join(listed(patterns) for patterns in scope.limits)
    return f"outside the scope ({allowed})" if allowed else "ruled out by the issue"


def _outside(diff: Diff, files: list[FileChange], why: str) -> Iterator[Extra]:
    for file in files:
        does, aliases = f"{verb_for(file)} {quoted(file.path)}, which is {why}", tuple(names_of(file.path))
        yield Extra(Kind.SCOPE, file.path, file.path, does, first_line(diff, file), aliases=aliases)
