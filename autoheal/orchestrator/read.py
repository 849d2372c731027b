"""The read step for the task queue."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile

from autoheal.orchestrator.issues import TaskIssue, filings, is_for
from forge.diff import Diff, Tree
from forge.facts import MergeRequest
from gates.tasks import Tasks, is_task_file, tasks_in
from ledger.read.authorship import may_be_agents
from ledger.read.freezes import read_freezes
from ledger.read.live import has_live_checks, job_results, tip_before
from ledger.read.project import ProjectState
from rules.tasks import TaskStatus
from rules.text import listed, quoted


@dataclass(frozen=True, kw_only=True)
class Unverified:
    """Why a task whose file says `done` does not free the tasks that it blocks."""

    code: str
    text: str
    since: datetime | None


@dataclass(frozen=True, kw_only=True)
class Queue:
    """Everything that the plan for the tasks rests on."""

    now: datetime
    branch: str
    tip: str
    tasks: Tasks
    filings: dict[str, list[TaskIssue]]
    work: dict[str, list[MergeRequest]]
    """By task, the merge requests that name it or its issue: the agents', and all that are merged."""
    doubts: dict[str, Unverified]
    freezes: tuple[str, ...]


def read_queue(state: ProjectState, *, thorough: bool) -> Queue:
    tip = state.tips[state.default_branch]
    tasks = tasks_in(Tree(state.mirror, tip), state.policy)
    unfinished = [task for task in tasks if task.status.is_open]
    blockers = {key for task in unfinished for key in task.blocker_keys}
    needed = {task.key for task in unfinished} | blockers
    filed = filings(state, needed, thorough=thorough)
    counting = [filed[key][0] for key in needed & filed.keys()]
    since = min((each.issue.created_at for each in counting), default=None)
    recent = state.reader.merge_requests("all", updated_after=since.isoformat()) if since else []
    own = [mr for mr in recent if mr.target_branch == state.default_branch and not mr.is_fork]
    work = {
        each.key: [
            mr for mr in own if is_for(mr, each) and (mr.state == "merged" or may_be_agents(state, mr))
        ]
        for each in counting
    }
    done = [task.key for task in tasks if task.key in blockers and task.status is TaskStatus.DONE]
    merged = sorted((mr for mr in own if mr.state == "merged"), key=lambda mr: mr.merged_at or mr.updated_at)
    verifier = _Verifier(state, tip, merged, _last_verified(state) if done else None)
    doubts = {
        key: verifier.doubt(tasks.paths[key], filed[key][0] if key in filed else None, work.get(key, []))
        for key in done
    }
    return Queue(
        now=state.now(),
        branch=state.default_branch,
        tip=tip,
        tasks=tasks,
        filings=filed,
        work=work,
        doubts={key: doubt for key, doubt in doubts.items() if doubt},
        freezes=tuple(_freezes(state)) if unfinished else (),
    )


@dataclass(frozen=True)
class _Verifier:
    state: ProjectState
    tip: str
    merged: list[MergeRequest]
    """Oldest first."""
    verified: str | None

    def doubt(self, path: str, filing: TaskIssue | None, work: list[MergeRequest]) -> Unverified | None:
        """Why a finished task is not verified yet.

        Only the default branch and its pipelines count: an agent can write to neither.
        """
        mirror = self.state.mirror
        [commit] = mirror.commits_touching([path], "--first-parent", "--max-count=1", self.tip)
        finisher = next((mr for mr in self.merged if self._brought(mr, commit)), None) if filing else None
        since = (finisher and finisher.merged_at) or self._first_built(commit)
        is_guards = finisher is not None and finisher.merger_id in self.state.mergers
        is_in_doubt = is_guards and filing is not None and not filing.dismissed
        if finisher and is_in_doubt and not any(map(self._did_work, (finisher, *work))):
            text = f"was marked done by !{finisher.iid}, and nothing but task files was merged for it"
            return Unverified(code="no_work", text=text, since=since)
        if self.verified and mirror.contains(self.verified, commit):
            return None
        text = f"is merged, but no live check has passed on {quoted(commit[:8])} or a later commit"
        return Unverified(code="unverified", text=text, since=since)

    def _first_built(self, commit: str) -> datetime | None:
        """When the commit reached the default branch, or a little later. Its own date can be much older."""
        state = self.state
        pipelines = state.history(state.default_branch).pipelines
        holding = list(takewhile(lambda each: state.mirror.contains(each.sha, commit), pipelines))
        if holding:
            return holding[-1].created_at
        seconds = state.mirror.oldest_commit_time("--max-count=1", commit)
        return datetime.fromtimestamp(seconds, UTC) if seconds else None

    def _brought(self, mr: MergeRequest, commit: str) -> bool:
        mirror, before = self.state.mirror, tip_before(self.state, mr)
        return bool(before and mr.landed_sha and commit in mirror.graph([mr.landed_sha], before))

    def _did_work(self, mr: MergeRequest) -> bool:
        before = tip_before(self.state, mr)
        paths = Diff(self.state.mirror, before, mr.landed_sha).paths if before and mr.landed_sha else ()
        return not all(is_task_file(path, self.state.policy) for path in paths)


def _last_verified(state: ProjectState) -> str | None:
    """With no live checks, all that is merged counts."""
    if not has_live_checks(state):
        return state.tips[state.default_branch]
    commit = next((each.commit for each in job_results(state, state.policy.live.job) if each.passed), None)
    return commit if commit and state.mirror.obtain(commit) else None


def _freezes(state: ProjectState) -> Iterator[str]:
    policy = state.policy
    for freeze in read_freezes(state):
        number = freeze.issue.iid
        if freeze.undone:
            yield f"The freeze issue #{number} was {freeze.undone}, but not by a person."
        else:
            yield f"Issue #{number} declares a freeze."
    for window in policy.freeze.windows:
        if until := window.open_until(state.now()):
            yield f"A freeze lasts until {until:%Y-%m-%d %H:%M %Z}."
    if red := state.health.failing([*(job.name for job in policy.required_jobs), policy.live.job]):
        yield f"{quoted(state.default_branch)} is red: {listed(each.failure.name for each in red)} failed."
