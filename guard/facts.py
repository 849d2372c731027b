"""How each fact of a snapshot is read. One that needs another just asks the snapshot for it."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from msgspec import structs

from forge.diff import Diff
from forge.facts import Issue, MergeRequest
from guard.findings import read_findings, read_job_holds
from guard.messages import skips_ci
from guard.queue_place import read_parents, read_place
from guard.snapshot import Landing, Merges, Repairs, Snapshot
from guard.source import Source
from guard.unread import Unread, known
from ledger.calls import is_shared
from ledger.incidents import repaired_by
from ledger.markers import Judged, latest
from ledger.pipelines import HeadPipelines, PipelineRun, is_named
from ledger.read.former_issues import read_issues, with_recorded
from ledger.read.freezes import read_freezes
from ledger.read.issues import IssueStop, stops_on
from ledger.read.people import called_elsewhere
from ledger.read.pipelines import read_head_pipelines, takes_inputs
from ledger.read.project import ProjectState
from ledger.read.related import Related, read_related
from rules.words import Verdict

_DAY = timedelta(days=1)


def _pipelines(source: Source, snapshot: Snapshot) -> HeadPipelines:
    state = source.state
    return with_variables_and_inputs(
        state, snapshot, read_head_pipelines(state.reader, snapshot.mr, snapshot.notes)
    )


def with_variables_and_inputs(state: ProjectState, snapshot: Snapshot, found: HeadPipelines) -> HeadPipelines:
    """Adds the pipelines' variables and inputs, which matter only once they have passed."""
    if not all(run.pipeline.status == "success" for run in found.runs):
        return found
    runs = (
        structs.replace(
            run,
            variables=_variable_names(state, snapshot, run),
            takes_inputs=takes_inputs(state.reader, state.project, run.pipeline),
        )
        for run in found.runs
    )
    return structs.replace(found, runs=tuple(runs))


def _variable_names(state: ProjectState, snapshot: Snapshot, run: PipelineRun) -> tuple[str, ...] | None:
    """Also those that a job that counts was played with. The values may be secrets, and are left out."""
    reader, number = state.reader, run.pipeline.id
    if (variables := reader.once(("variables", number), partial(reader.variables, number))) is None:
        return None
    names = list(variables)
    required = [name for policy in snapshot.policies(state.policy) for name in policy.jobs_required_for()]
    for member in run.family() if state.project.developers_may_set_variables else ():
        played = reader.once(("played", member.attempts), partial(reader.played_with, member.pipeline.id))
        if played is None:
            return None
        counting = (job.name for job in member.jobs if not job.allow_failure or is_named(job.name, required))
        names += [name for job in counting for name in played.get(job, ())]
    return tuple(dict.fromkeys(names))


def _landing(source: Source, snapshot: Snapshot) -> Landing:
    state, (diff, conflicts) = source.state, source.change(snapshot)
    tip = state.tips[snapshot.mr.target_branch]
    if diff is None:
        return Landing(target_tip=tip, related=False)
    fork_point = state.mirror.merge_base(tip, snapshot.head) or tip
    counts_lines = any(policy.approval.over_lines is not None for policy in snapshot.policies(state.policy))
    hunks = (hunk for file in diff.files for hunk in diff.hunks(file)) if counts_lines else ()
    return Landing(
        target_tip=tip,
        conflicts=conflicts,
        paths=diff.paths,
        changed_lines=sum(len(hunk.added) + len(hunk.removed) for hunk in hunks),
        behind=fork_point != tip,
        author_emails=tuple(dict.fromkeys(commit.author_email for commit in diff.commits)),
        commits_skip_ci=any(skips_ci(commit.message) for commit in diff.commits),
        head_skips_ci=any(skips_ci(commit.message) for commit in diff.commits[-1:]),
    )


def _untested(source: Source, snapshot: Snapshot) -> tuple[str, ...]:
    mirror, tip = source.state.mirror, known(snapshot.landing).target_tip
    tested = mirror.merge_base(tip, snapshot.head) or tip
    if tested != tip:
        # A merged-results pipeline has seen more of the target than the head holds.
        tested = next((run.tested_against for run in snapshot.runs if run.tested_against), tested)
    return Diff(mirror, tested, tip).paths if tested != tip else ()


def _repairs(source: Source, snapshot: Snapshot) -> Repairs:
    state = source.state
    live = [incident for incident in state.incidents if incident.is_live] if state.health.red else []
    incidents = repaired_by(snapshot.mr, snapshot.authorship, live)
    on_top = (each for each in incidents if state.mirror.contains(snapshot.head, each.opened.commit))
    return Repairs(incidents=tuple(incidents), on_failing_commit=tuple(each.issue.iid for each in on_top))


def _merges(source: Source, snapshot: Snapshot) -> Merges:
    """A default branch that runs no pipelines can never turn green, so there `since_green` stays zero."""
    state = source.state
    yesterday, listed = state.now() - _DAY, state.unsettled_merge_requests
    anchor = state.health.last_green or state.health.oldest_seen
    tip = state.tips.get(state.default_branch)
    unverified: set[str] = set()
    if anchor and tip and anchor.sha != tip and state.mirror.obtain(anchor.sha):
        unverified = set(state.mirror.graph([tip], anchor.sha))
        listed = state.updated_since(min(yesterday, (anchor.created_at or yesterday) - timedelta(hours=1)))
    own = [mr for mr in listed if mr.state == "merged" and _is_guards_merge(state, mr)]
    return Merges(
        today=sum(mr.merged_at is None or mr.merged_at > yesterday for mr in own),
        since_green=_steps(state, snapshot, [mr for mr in own if mr.landed_sha in unverified]),
        under_way=tuple(
            mr.iid for mr in listed if mr.state == "locked" and mr.target_branch == snapshot.mr.target_branch
        ),
    )


def _is_guards_merge(state: ProjectState, mr: MergeRequest) -> bool:
    """The label finds those of a replaced account. In `advise` mode a person merges what carries it."""
    return mr.merger_id in state.mergers or (
        state.is_labelled(mr, Verdict.MERGE) and not state.is_human(mr.merge_user or mr.merged_by)
    )


def _steps(state: ProjectState, snapshot: Snapshot, merged: list[MergeRequest]) -> int:
    """A batch is one step, and the one that this is in is none yet. Below the cap that is not worth a call."""
    if len(merged) < state.policy.max_merges_since_green:
        return len(merged)

    def step(mr: MergeRequest) -> int:
        found = latest(state.reader.merge_request_notes(mr.iid), Judged, state.accounts)
        return (found and found.marker.batch) or mr.iid

    steps = {state.reader.once(("step", mr.iid), partial(step, mr)) for mr in merged}
    return len(steps - {known(snapshot.place).batch})


def _issues(source: Source, snapshot: Snapshot) -> tuple[Issue, ...]:
    found = read_issues(source.state, snapshot.mr, snapshot.notes, snapshot.authorship.pushes)
    return tuple(structs.replace(issue, description=None) for issue in found)


def _issue_stops(source: Source, snapshot: Snapshot) -> tuple[IssueStop, ...]:
    return stops_on(source.state, with_recorded(source.state, known(snapshot.issues), snapshot.notes))


def _related(source: Source, snapshot: Snapshot) -> tuple[Related, ...]:
    if snapshot.revert:
        return ()
    diff, conflicts = source.change(snapshot)
    issues = with_recorded(source.state, known(snapshot.issues), snapshot.notes)
    return tuple(
        read_related(source.state, snapshot.mr, snapshot.authorship, None if conflicts else diff, issues)
    )


def _called_elsewhere(source: Source, snapshot: Snapshot) -> tuple[str, ...]:
    reasons = snapshot.record.reasons if snapshot.record else ()
    shared = [each for each in reasons if each.verdict is Verdict.HOLD and is_shared(each)]
    return called_elsewhere(source.state, snapshot.mr, shared)


def _other_is_rebasing(source: Source, snapshot: Snapshot) -> bool:
    state, mr = source.state, snapshot.mr
    others = (each for each in state.open_merge_requests if each.target_branch == mr.target_branch)
    return mr.target_branch in state.rebased_onto or any(
        _awaits_its_rebased_pipeline(state, other) for other in others if other.iid != mr.iid
    )


def _awaits_its_rebased_pipeline(state: ProjectState, mr: MergeRequest) -> bool:
    if not state.is_labelled(mr, Verdict.WAIT) or mr.is_fork:
        return False
    last = next(reversed(state.push_log.history(mr.source_branch)), None)
    if (
        last is None
        or last.user_id not in state.accounts.guard
        or last.after != state.tips.get(mr.source_branch)
    ):
        return False
    return state.mirror.contains(last.after or "", state.tips[mr.target_branch])


READERS: dict[Unread, Callable[[Source, Snapshot], object]] = {
    Unread.DISCUSSIONS: lambda source, seen: tuple(source.state.reader.discussions(seen.mr.iid)),
    Unread.LABEL_EVENTS: lambda source, seen: tuple(source.state.reader.label_events(seen.mr.iid)),
    Unread.STATE_EVENTS: lambda source, seen: tuple(source.state.reader.state_events(seen.mr.iid)),
    Unread.APPROVERS: lambda source, seen: source.state.reader.approvers(seen.mr.iid),
    Unread.ISSUES: _issues,
    Unread.ISSUE_STOPS: _issue_stops,
    Unread.LANDING: _landing,
    Unread.UNTESTED: _untested,
    Unread.PIPELINES: _pipelines,
    Unread.FINDINGS: read_findings,
    Unread.JOB_HOLDS: read_job_holds,
    Unread.HEALTH: lambda source, _: source.state.health,
    Unread.REPAIRS: _repairs,
    Unread.FREEZES: lambda source, _: read_freezes(source.state),
    Unread.MERGES: _merges,
    Unread.RELATED: _related,
    Unread.PLACE: read_place,
    Unread.PARENTS: read_parents,
    Unread.CALLED_ELSEWHERE: _called_elsewhere,
    Unread.TRIALS: lambda source, seen: () if seen.revert else source.state.trials,
    Unread.ON_TRAIN: lambda source, seen: (
        bool(seen.project.merge_trains_enabled) and source.state.reader.is_on_train(seen.mr.iid)
    ),
    Unread.CAN_REBASE: lambda source, _: source.state.healer_is_developer,
    Unread.OTHER_IS_REBASING: _other_is_rebasing,
}
