"""What the live checks have shown of the default branch, and what each merge added to it."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from forge.facts import Job, MergeRequest, Pipeline
from ledger.health import conclusion
from ledger.read.pipelines import read_report, read_run
from ledger.read.project import ProjectState

_MOST_PIPELINES = 30


class LiveResult(Struct, frozen=True):
    commit: str
    """The one that was deployed."""
    passed: bool


class _Report(Struct):
    outcome: str = ""
    deployed_commit: str | None = None


def has_live_checks(state: ProjectState) -> bool:
    """The live job can also be the project's own, with no `live` section."""
    if state.policy.live.configured:
        return True
    green = state.health.last_green
    runs = read_run(state.reader, green).family() if green else ()
    return any(job.name == state.policy.live.job for run in runs for job in run.jobs)


def live_results(state: ProjectState) -> Iterator[LiveResult]:
    """Newest first. A run that was superseded, could not decide or met an unknown deployment shows nothing."""
    pipelines = state.history(state.default_branch).pipelines
    pushed = (each for each in pipelines[_MOST_PIPELINES:] if each.source == "push")
    for pipeline in (*pipelines[:_MOST_PIPELINES], *islice(pushed, _MOST_PIPELINES)):
        found = conclusion(read_run(state.reader, pipeline), state.policy.live.job)
        if found is None or found[1].failure_reason not in (None, "script_failure"):
            continue
        report = read_report(state.reader, found[1].id, "e2e_live", _Report) or _Report()
        if report.outcome not in ("skip", "error") and (
            commit := _deployed(state, pipeline, found[1], report)
        ):
            yield LiveResult(commit, found[1].status == "success")


def tip_before(state: ProjectState, mr: MergeRequest) -> str | None:
    """The target's tip just before this merge. After a fast-forward, only the push event tells."""
    landed, mirror = mr.landed_sha, state.mirror
    if mr.state != "merged" or not (landed and mirror.obtain(landed)):
        return None
    if mr.merge_commit_sha or mr.squash_commit_sha:
        return mirror.commit_id(f"{landed}^")
    pushes = (push for push in state.push_log.recent() if push.branch == mr.target_branch)
    before = next((push.before for push in pushes if push.after == landed), None)
    return before if before and mirror.obtain(before) else None


def _deployed(state: ProjectState, pipeline: Pipeline, job: Job, report: _Report) -> str | None:
    """A schedule runs on the newest commit, but checks whatever is deployed."""
    if told := report.deployed_commit:
        return state.mirror.commit_id(told) if told.isascii() and told.isalnum() else None
    if pipeline.source != "schedule":
        return pipeline.sha
    for own in state.history(state.default_branch).pipelines:
        if (own.source, own.sha) == ("push", pipeline.sha):
            ends = [each.finished_at for each in read_run(state.reader, own).jobs if each.finished_at]
            was_over = pipeline.created_at is not None and all(end <= pipeline.created_at for end in ends)
            is_deployed = was_over and (own.status == "success" or job.status == "failed")
            return pipeline.sha if is_deployed else None
    return None
