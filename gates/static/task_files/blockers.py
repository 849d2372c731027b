"""`blocked_by`: blockers exist, form no cycle, and are finished first. Only new faults count."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from gates.static.task_files.edits import Edit, Folder
from rules.tasks import TaskStatus
from rules.text import listed, quoted
from rules.words import Finding

Graph = dict[str, tuple[str, ...]]
_STARTED = (TaskStatus.IN_PROGRESS, TaskStatus.REVIEW, TaskStatus.DONE)


def findings(folder: Folder) -> Iterator[Finding]:
    yield from _unknown(folder)
    yield from _cycles(folder)
    for edit in folder.edits:
        yield from _started_too_early(edit, folder)


def _unknown(folder: Folder) -> Iterator[Finding]:
    known = folder.after.by_key.keys() | folder.unreadable
    for task in folder.after:
        old = folder.before.by_key.get(task.key)
        unknown_before = {key for key in (old.blocker_keys if old else ()) if key not in folder.before.by_key}
        unknown = [
            own for own in task.blocked_by if own.lower() not in known and own.lower() not in unknown_before
        ]
        if unknown:
            message = f"is blocked by {listed(unknown)}, and no valid task has that id."
            remedy = "Correct the id, or take it out of `blocked_by`."
            yield folder.edit(task).finding("task.unknown_blocker", "blocked_by", message, remedy)


def _started_too_early(edit: Edit, folder: Folder) -> Iterator[Finding]:
    moved = edit.old is None or edit.old.status is not edit.new.status
    waiting = [own for own in folder.after.waiting_for(edit.new) if own.lower() in folder.after.by_key]
    if moved and waiting and edit.new.status in _STARTED:
        message = f"cannot be {quoted(edit.new.status)} while it waits for {listed(waiting)}."
        yield edit.finding("task.still_blocked", "status", message, "Finish its blockers first.")


def _cycles(folder: Folder) -> Iterator[Finding]:
    graph = _near_cycles({task.key: task.blocker_keys for task in folder.after})
    reported: set[str] = set()
    for edit in (edit for edit in folder.edits if edit.new.key in graph):
        key = edit.new.key
        added = [own for own in graph[key] if not (edit.old and own in edit.old.blocker_keys)]
        if key not in reported and (way := _way_back(graph, added, key)):
            reported.update(way)
            through = listed(folder.after.by_key[step].id for step in way[:-1])
            message = f"waits for itself, through {through}." if through else "waits for itself."
            yield edit.finding(
                "task.cycle", "blocked_by", message, "Take one of these links out of `blocked_by`."
            )


def _near_cycles(graph: Graph) -> Graph:
    """Without the tasks that can be put in order, so a sound folder costs one pass."""
    sorter, ordered = TopologicalSorter(graph), set[str]()
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        ordered.update(ready)
        sorter.done(*ready)
    return {key: tuple(own for own in graph[key] if own not in ordered) for key in graph.keys() - ordered}


def _way_back(graph: Graph, starts: list[str], goal: str) -> list[str]:
    """The shortest way from one of `starts` to `goal`, or an empty list."""
    came_from, queue = dict.fromkeys(starts, ""), deque(starts)
    while queue and goal not in came_from:
        here = queue.popleft()
        fresh = [step for step in graph[here] if step not in came_from]
        came_from.update(dict.fromkeys(fresh, here))
        queue.extend(fresh)
    way, step = [], goal
    while step in came_from:
        way.append(step)
        step = came_from[step]
    return way[::-1]
