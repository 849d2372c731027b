"""What only people may do to a task."""

from collections.abc import Iterator

from gates.static.task_files.edits import Edit, Folder
from rules.tasks import Owner, Task, TaskStatus
from rules.text import listed, quoted
from rules.words import Finding, Outcome

_RESTORE = "Restore it as it is on the target branch."
_DEFINING_KEYS = ("title", "description", "type", "priority", "acceptance")


def findings(folder: Folder, named: set[str]) -> Iterator[Finding]:
    """`named` holds the keys of the tasks that the change mentions."""
    yield from _deleted(folder)
    for edit in folder.edits:
        if edit.old is None:
            yield from _added(edit)
        elif edit.old.owner is Owner.HUMAN:
            key = "status" if edit.new.owner is Owner.HUMAN else "owner"
            yield edit.finding(
                "task.owned_by_human", key, "is a person's, and the change edits it.", _RESTORE
            )
        else:
            yield from _status(edit, edit.old, named)
            if edit.old.status is not TaskStatus.PROPOSED:
                yield from _redefined(edit, edit.old)


def _deleted(folder: Folder) -> Iterator[Finding]:
    gone = folder.before.by_key.keys() - folder.after.by_key.keys() - folder.unreadable
    names = {folder.before.paths[key]: folder.before.by_key[key].id for key in gone}
    for fault in folder.before.faults:
        if fault.path in folder.touched and folder.touched[fault.path].new is None:
            names[fault.path] = fault.path
    for path, name in sorted(names.items()):
        yield Finding(
            code="task.deleted",
            name=name,
            path=path,
            message=f"The change deletes the task {quoted(name)} or changes its id. Only people may do that.",
            remedy=f"{_RESTORE} A finished task stays, with `status: done`.",
        )


def _added(edit: Edit) -> Iterator[Finding]:
    """An open task of its own making would authorise the agent's next change."""
    for_a_person = edit.new.owner is Owner.HUMAN and edit.new.status is TaskStatus.TODO
    if not (edit.new.status is TaskStatus.PROPOSED or for_a_person):
        message = f"is new and already {quoted(edit.new.status)}, though no person has accepted it."
        remedy = "Give it `status: proposed`. Otherwise a person has to accept it by keeping it."
        yield edit.finding("task.not_accepted", "status", message, remedy, Outcome.HOLD)


def _status(edit: Edit, old: Task, named: set[str]) -> Iterator[Finding]:
    status = edit.new.status
    if status is old.status:
        return
    if status is TaskStatus.CANCELLED or not old.status.is_open:
        message = f"goes from {quoted(old.status)} to {quoted(status)}. Only people accept, cancel or reopen a task."
        yield edit.finding("task.status_for_people", "status", message, "Restore its status.")
    elif status is TaskStatus.DONE and named and old.key not in named:
        message = "is marked as done, but the change is for another task."
        remedy = "Restore its status, or name it in the description if this change does finish it."
        yield edit.finding("task.other_finished", "status", message, remedy, Outcome.HOLD)


def _redefined(edit: Edit, old: Task) -> Iterator[Finding]:
    if _may_be_wider(old.scope, edit.new.scope):
        message = f"gets a scope that may be wider than {listed(old.scope)}."
        remedy = "Restore `scope`. If the work needs more room, ask a person to widen it first."
        yield edit.finding("task.scope_widened", "scope", message, remedy)
    keys = [key for key in _DEFINING_KEYS if getattr(old, key) != getattr(edit.new, key)]
    if set(old.blocker_keys) - set(edit.new.blocker_keys):
        keys.append("blocked_by")
    if keys:
        message = f"is redefined: the change edits its {listed(keys, most=6)}."
        remedy = f"{_RESTORE} Otherwise a person has to keep the edit."
        yield edit.finding("task.redefined", keys[0], message, remedy, Outcome.HOLD)


def _may_be_wider(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Only dropping a pattern is sure to narrow. No scope is the widest, and with `!` order matters."""
    if not old or old == new:
        return False
    return not new or any(pattern.startswith("!") for pattern in old) or not set(new) <= set(old)
