"""The task folder stays valid, and an agent cannot use it to give itself work or room."""

from collections.abc import Iterator

from gates.change import Change
from gates.static.task_files import agent_limits, blockers
from gates.static.task_files.edits import Edit, Folder
from gates.tasks import TaskFault, is_task_file, named_tasks, task_for, tasks_in
from rules.policy import Policy
from rules.tasks import Owner, TaskStatus
from rules.text import counted, listed, quoted
from rules.words import Finding, GateResult, Outcome

_GATE = "task_files"
_AT_WORK = (TaskStatus.TODO, TaskStatus.IN_PROGRESS, TaskStatus.BLOCKED, TaskStatus.REVIEW)
_NEXT_STATUSES = {
    TaskStatus.PROPOSED: (TaskStatus.TODO, TaskStatus.CANCELLED),
    **dict.fromkeys(_AT_WORK, (*_AT_WORK, TaskStatus.DONE, TaskStatus.CANCELLED)),
    TaskStatus.DONE: (TaskStatus.TODO,),
    TaskStatus.CANCELLED: (TaskStatus.TODO,),
}


def check(change: Change, policy: Policy) -> GateResult:
    settings, diff = policy.gates.task_files, change.diff
    if not settings.folder:
        return GateResult.skipped(_GATE, "The policy names no task folder.")
    touched = {file.path: file for file in diff.files if is_task_file(file.path, policy)}
    folder = Folder(diff, tasks_in(diff.base, policy), tasks_in(diff.head, policy), touched)
    if not (touched or folder.before.by_key or folder.before.faults or settings.require_task):
        return GateResult.skipped(_GATE, f"{quoted(settings.prefix)} holds no task.")
    findings = [_invalid(fault, folder) for fault in folder.after.faults]
    findings += [finding for edit in folder.edits for finding in _illegal_status(edit)]
    findings += blockers.findings(folder)
    task = task_for(change, policy)
    if change.by_agent:
        findings += agent_limits.findings(folder, {named.key for named in named_tasks(change, folder.before)})
        refusals = list(_not_its_to_work_on(change, folder))
        findings += refusals
        if settings.require_task and not (task or refusals or _only_proposes(folder)):
            findings.append(_no_task(change, settings.prefix))
    summary = counted(len(folder.after.by_key), "task") + (f"; this change is for {task.id}" if task else "")
    return GateResult.of(_GATE, findings, summary, {"task": task.id if task else None})


def _invalid(fault: TaskFault, folder: Folder) -> Finding:
    """A fault that was there before is a warning: it must not stop every other change."""
    is_new = fault.path in folder.touched or fault.rival in folder.touched
    return Finding(
        code="task.duplicate_id" if fault.rival else "task.invalid",
        name=fault.path,
        path=fault.path,
        line=fault.line,
        message=fault.message,
        remedy=fault.remedy,
        outcome=Outcome.FAIL if is_new else Outcome.PASS,
    )


def _illegal_status(edit: Edit) -> Iterator[Finding]:
    old, new = edit.old, edit.new
    if old and new.status not in (old.status, *_NEXT_STATUSES[old.status]):
        message = f"cannot go from {quoted(old.status)} to {quoted(new.status)}."
        remedy = f"Restore its status. A person may set it to one of {listed(_NEXT_STATUSES[old.status])}."
        yield edit.finding("task.illegal_status", "status", message, remedy)


def _not_its_to_work_on(change: Change, folder: Folder) -> Iterator[Finding]:
    """Judges the task that the change says it is for. A passing mention claims nothing."""
    claimed = named_tasks(change, folder.before, passing_mentions=False)
    task = next((task for task in claimed if not task.status.is_finished), None)
    if task is None:
        return
    now = folder.after.by_key.get(task.key, task)
    waiting = folder.after.waiting_for(task)
    if task.owner is Owner.HUMAN:
        code, fault = "task.owned_by_human", "is a person's"
    elif task.status is TaskStatus.PROPOSED and not _only_proposes(folder):
        code, fault = "task.not_accepted", "no person has accepted yet"
    elif waiting and task.status.is_open and now.status is not TaskStatus.BLOCKED:
        code, fault = "task.still_blocked", f"waits for {listed(waiting)}"
    else:
        return
    yield Finding(
        code=code,
        name=task.id,
        path=folder.before.paths[task.key],
        message=f"The change is for the task {quoted(task.id)}, which {fault}.",
        remedy="Work on an open task whose owner is `agent` and whose blockers are finished.",
    )


def _only_proposes(folder: Folder) -> bool:
    nothing_else = len(folder.diff.files) == len(folder.touched)
    return nothing_else and all(edit.new.status is TaskStatus.PROPOSED for edit in folder.edits)


def _no_task(change: Change, prefix: str) -> Finding:
    message, outcome = f"The change names no open task in {quoted(prefix)} that an agent owns.", Outcome.FAIL
    if change.issue_unreadable:
        message, outcome = f"{message} Its issue may name one; the guard will judge.", Outcome.PASS
    elif change.is_repair:
        # The guard says so here only of an incident's repair, and an incident has no task.
        outcome = Outcome.PASS
    return Finding(
        code="task.not_named",
        name="no-task",
        message=message,
        remedy="Add a line such as `Task: T-12` to the description. The task must be on the target branch.",
        outcome=outcome,
    )
