"""The decide step for the task queue: where each task stands, why, and what to do about it."""

from dataclasses import dataclass, replace
from datetime import timedelta

from msgspec import structs

from autoheal import texts
from autoheal.actions import Action, FixRequest, Idle, OpenIssue, Place, PostNote, SetState
from autoheal.follow_up import after_giving_up, after_silence, deliveries, hand_over, take_over
from autoheal.orchestrator import wording
from autoheal.orchestrator.issues import TaskIssue
from autoheal.orchestrator.read import Queue
from ledger.incidents import TASK_LABEL
from ledger.markers import Filed, Notice, Requested, Why
from rules.policy import Policy
from rules.tasks import Owner, Task, TaskStatus
from rules.text import counted, quoted

_WAYS_OUT = {
    "no_work": "If it is done, reopen this issue and close it yourself.",
    "unverified": "Deploy it and run the live job.",
}


@dataclass(frozen=True)
class TaskState:
    """Where one task stands, why, and the steps to take."""

    task: Task
    state: str
    reason: str
    issue: int | None = None
    steps: tuple[Action, ...] = ()
    takes_a_place: bool = False
    """It counts towards the limit on work in progress."""


def plan(queue: Queue, policy: Policy) -> tuple[TaskState, ...]:
    """Each task's state, in the order in which tasks are filed."""
    ordered = sorted(queue.tasks, key=lambda task: (task.rank, len(task.key), task.key))
    standings = [_standing(task, queue, policy) for task in ordered]
    limit, busy = policy.orchestrator.max_in_progress, sum(each.takes_a_place for each in standings)
    # An issue that a killed run left unfinished goes first, or a second one would be filed beside it.
    ready = [at for at, each in enumerate(standings) if each.state == "ready"]
    for at in sorted(ready, key=lambda at: standings[at].issue is None):
        if busy < limit:
            standings[at] = replace(standings[at], steps=_start(standings[at].task, queue, policy))
            busy += 1
        else:
            reason = f"The limit of {counted(limit, 'task')} in progress is reached."
            standings[at] = replace(standings[at], state="queued", reason=reason)
    return tuple(replace(each, steps=(*_duplicates(each.task, queue), *each.steps)) for each in standings)


def _standing(task: Task, queue: Queue, policy: Policy) -> TaskState:
    filing = next(iter(queue.filings.get(task.key, ())), None)
    if task.status.is_finished:
        standing = _finished(task, filing, queue, policy)
    elif filing and filing.dismissed:
        # GitLab names whoever merged as the closer, and the guard closes the issue of a task that is done.
        reason = "A person closed its issue. Reopen that, or give the task a new id."
        standing = _left_unfinished(task, filing, queue, policy) or TaskState(task, "dismissed", reason)
    elif task.owner is Owner.HUMAN:
        standing = TaskState(task, "for_a_person", "Its owner is a person.")
    elif task.status is TaskStatus.PROPOSED:
        standing = TaskState(task, "proposed", "No person has accepted it yet.")
    elif filing and filing.confirmed:
        standing = _under_way(task, filing, queue, policy)
    elif filing and filing.talk.attempts.inherited:
        asked = structs.replace(filing.talk.attempts.inherited[0], is_copy=True)
        step = take_over(filing.talk.place, asked, Filed(task=task.key))
        standing = TaskState(task, "in_progress", step.summary, steps=(step,), takes_a_place=True)
    else:
        standing = _unfiled(task, queue)
    return replace(standing, issue=filing.issue.iid if filing else None)


def _unfiled(task: Task, queue: Queue) -> TaskState:
    if task.status is TaskStatus.BLOCKED:
        return TaskState(task, "blocked", "Its status is `blocked`. Only a task that is `todo` is filed.")
    if task.status is not TaskStatus.TODO:
        reason = f"Its status is {quoted(task.status)}, so somebody is at it already."
        return TaskState(task, "in_progress", reason, takes_a_place=True)
    if waits := [wait for blocker in task.blocked_by if (wait := _wait_for(blocker, queue))]:
        return TaskState(task, "blocked", " ".join(waits))
    if queue.freezes:
        return TaskState(task, "frozen", " ".join(queue.freezes))
    return TaskState(task, "ready", "It is next, and nothing blocks it.")


def _wait_for(name: str, queue: Queue) -> str:
    blocker = queue.tasks.by_key.get(name.lower())
    if blocker is None:
        return f"Its blocker {quoted(name)} is in no valid task file."
    if not blocker.status.is_finished:
        return f"Its blocker {quoted(name)} is not done on {quoted(queue.branch)}."
    doubt = queue.doubts.get(blocker.key)
    return f"Its blocker {quoted(name)} {doubt.text}." if doubt else ""


def _start(task: Task, queue: Queue, policy: Policy) -> tuple[Action, ...]:
    agent, marker = policy.task_agent, Filed(task=task.key)
    assert agent
    brief = wording.brief(task, queue.tasks.paths[task.key])
    if task.key not in queue.filings:
        return (_file(task, queue),)
    filing = queue.filings[task.key][0]
    if filing.issue.state == "closed":
        return (_reopen(filing),)
    is_intact = str(brief) in (filing.issue.description or "")
    request = FixRequest(
        summary=f"Asked the agent to do {quoted(task.id)}.",
        place=filing.talk.place,
        text=wording.request(task, queue.branch, filing.issue.iid, None if is_intact else brief),
        markers=(Requested(commit=queue.tip, agent=agent.id), marker),
        agent=agent,
    )
    return (request,)


def _file(task: Task, queue: Queue) -> OpenIssue:
    return OpenIssue(
        kind="task",
        summary=f"Filed {quoted(task.id)}.",
        title=f"Task {task.id}: {task.title}",
        description=wording.brief(task, queue.tasks.paths[task.key]),
        marker=Filed(task=task.key),
        labels=(TASK_LABEL,),
    )


def _under_way(task: Task, filing: TaskIssue, queue: Queue, policy: Policy) -> TaskState:
    """A silent agent keeps its place: filing more for it would only call the owners again."""
    place, attempts, work = filing.talk.place, filing.talk.attempts, queue.work.get(task.key, [])
    request = attempts.requests[0]
    commit = request.marker.commit
    if attempts.gave_up:
        told = any(each.why is Why.GAVE_UP for each in attempts.hand_overs)
        steps = () if told else (after_giving_up(place, attempts.gave_up, commit, policy),)
        return TaskState(task, "handed_over", "The agent gave up.", steps=steps)
    if mr := next((each for each in work if each.state in ("opened", "locked")), None):
        return TaskState(task, "in_progress", f"!{mr.iid} is open for it.", takes_a_place=True)
    if unfinished := _left_unfinished(task, filing, queue, policy):
        return unfinished
    reopening = [_reopen(filing)] if filing.issue.state == "closed" else []
    if attempts.hand_overs:
        reason = "The agent has not answered, and the owners were told. Closing the issue frees its place."
        return TaskState(task, "handed_over", reason, steps=tuple(reopening), takes_a_place=True)
    since = max([request.note.created_at, *(each.merged_at or each.created_at for each in work)])
    silence = after_silence(place, commit, since, queue.now, policy)
    follow_up = [silence] if silence else deliveries(filing.talk, request, policy)
    next_steps = tuple(step for step in (*reopening, *follow_up) if not isinstance(step, Idle))
    reason = "The agent has been asked, and has no merge request open for it."
    return TaskState(task, "in_progress", reason, steps=next_steps, takes_a_place=True)


def _left_unfinished(task: Task, filing: TaskIssue, queue: Queue, policy: Policy) -> TaskState | None:
    merged = [each for each in queue.work.get(task.key, []) if each.state == "merged"]
    if not (merged and filing.confirmed and filing.issue.state == "closed"):
        return None
    place, attempts = filing.talk.place, filing.talk.attempts
    reason = (
        f"!{merged[-1].iid} was merged, but the task's file does not say `done`. Finish or cancel it there."
    )
    told = any(each.why is Why.NEEDS_PERSON for each in attempts.hand_overs)
    step = hand_over(place, Why.NEEDS_PERSON, attempts.requests[0].marker.commit, policy, reason)
    return TaskState(task, "handed_over", reason, steps=() if told else (step,))


def _finished(task: Task, filing: TaskIssue | None, queue: Queue, policy: Policy) -> TaskState:
    steps: list[Action] = []
    doubt = queue.doubts.get(task.key)
    if filing and filing.issue.state != "closed" and not (doubt and doubt.code == "no_work"):
        steps.append(
            SetState(kind="close", summary=f"{quoted(task.id)} is {task.status}.", place=filing.talk.place)
        )
    if doubt is None:
        return TaskState(task, str(task.status), f"It is {task.status}.", steps=tuple(steps))
    patience = timedelta(minutes=policy.long_wait_minutes)
    is_overdue = doubt.code == "no_work" or (doubt.since is not None and queue.now >= doubt.since + patience)
    if filing is None and is_overdue:
        steps.append(_file(task, queue))  # For a place in which to tell the owners.
    if filing and is_overdue and not filing.talk.attempts.noticed(doubt.code):
        message = f"Other tasks wait: {quoted(task.id)} {doubt.text}. {_WAYS_OUT[doubt.code]}"
        text, markers = texts.to_owners(policy, message), (Notice(topic=doubt.code),)
        steps.append(
            PostNote(kind="hand_over", summary=message, place=filing.talk.place, text=text, markers=markers)
        )
    return TaskState(task, "unverified", f"It {doubt.text}.", steps=tuple(steps))


def _duplicates(task: Task, queue: Queue) -> list[Action]:
    """Issues that an overlapping run filed for the same task. Nobody was asked in them."""
    return [
        SetState(kind="close", summary="Closed a duplicate.", place=Place("issues", each.issue.iid))
        for each in queue.filings.get(task.key, [])[1:]
        if each.issue.state != "closed" and not each.confirmed
    ]


def _reopen(filing: TaskIssue) -> SetState:
    return SetState(kind="reopen", summary="Reopened: the task is not done.", place=filing.talk.place)
