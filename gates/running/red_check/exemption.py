"""When new tests need not fail on the old code. Nothing that the agent writes is enough for that."""

import re
from dataclasses import replace

from gates.change import Change
from gates.running.red_check.sides import Sides
from gates.tasks import named_tasks, task_for, tasks_in
from rules.paths import PathPatterns
from rules.policy import Policy
from rules.tasks import TaskType
from rules.text import quoted

_KEEPS_BEHAVIOUR = (TaskType.REFACTOR, TaskType.TESTS)
_TYPED_TITLE = re.compile(r"\[?refactor(ing)?(\([^)]*\))?[]:]|refactor\s", re.IGNORECASE)
_TYPED_LINE = re.compile(
    r"^[ *-]*type[*:]+[ `]*(refactor|tests?([ _-]only)?)[` ]*$", re.IGNORECASE | re.MULTILINE
)


def exemption(change: Change, policy: Policy, sides: Sides) -> str:
    """The reason, or nothing."""
    if not sides.alters_code:
        return "The change alters no code, so its tests need not fail without it."
    if change.is_repair:
        return ""
    # Where a person's issue is known, it alone says which task this is.
    asked = replace(change, title="", description="", branch="") if change.issue else change
    if task := task_for(asked, policy):
        named = named_tasks(asked, tasks_in(change.diff.base, policy))
        in_scope = not task.scope or all(PathPatterns(task.scope).matches(file.path) for file in sides.code)
        if in_scope and all(other.type in _KEEPS_BEHAVIOUR for other in named if other.status.is_open):
            return f"The task {quoted(task.id)} has the type {task.type}, so new tests need not fail first."
    elif change.issue and (
        _TYPED_TITLE.match(change.issue.title) or _TYPED_LINE.search(change.issue.description)
    ):
        return "The issue asks for a refactoring or for tests, so new tests need not fail first."
    return ""
