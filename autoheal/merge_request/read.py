"""The read step for one merge request."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from autoheal.actions import Place
from autoheal.diagnosis import Diagnosis
from autoheal.follow_up import Conversation
from autoheal.texts import Earlier
from forge.facts import Issue, MergeRequest, Note, Pipeline
from ledger.attempts import Attempts, attempts_in
from ledger.incidents import Incident, is_set_aside, repaired_by
from ledger.markers import Judged, Marked, StandsFor, described, latest
from ledger.pipelines import FINISHED, PROVING_SOURCES, Failure, PipelineRun, failures, whole_name
from ledger.pushes import Authorship, Whose
from ledger.read.authorship import read_authorship
from ledger.read.pipelines import read_head_pipelines, read_hold, read_run
from ledger.read.project import ProjectState
from ledger.read.related import closed_predecessors
from ledger.trials import overlapping
from rules.batches import is_batch_branch
from rules.reasons import Reason
from rules.settings.agents import Agent
from rules.words import Verdict

Diagnose = Callable[[Iterable[Failure]], list[Diagnosis]]
_MOST_REMARKS = 50
_READ_FROM_THE_PIPELINE = ("pipeline.job_failed", "pipeline.failed")


@dataclass(frozen=True, kw_only=True)
class MergeRequestCase:
    """Everything that the plan for one merge request rests on."""

    now: datetime
    mr: MergeRequest
    work: Authorship
    agent: Agent
    talk: Conversation
    verdict: Judged | None
    """The guard's, if it is about this head."""
    incidents: tuple[Incident, ...] = ()
    own_issues: tuple[Issue, ...] = ()
    side_talk: Conversation | None = None
    """The issue that carries its requests, where the policy wants one."""
    runs: tuple[PipelineRun, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()
    failing_on_target: frozenset[str] = frozenset()
    """Fingerprints."""
    spent_elsewhere: int = 0
    """Attempts on its incident, on that incident's other repairs, and on closed merge requests of the same work."""
    earlier: tuple[Earlier, ...] = ()
    in_trial: bool = False
    may_rerun: bool = False
    retry_denied: bool = False
    """GitLab has refused one in this run, as it does for a job that a posted status has replaced."""
    may_catch_up: bool = False

    @property
    def head(self) -> str:
        return self.mr.sha or ""

    @property
    def remarks(self) -> list[Note]:
        """What reviewers want of the agent, as the verdict lists it, and no request has passed on."""
        attempts, wanted = self.talk.attempts, set(self.verdict.review if self.verdict else ())
        requests = (*attempts.inherited, *(each.marker for each in attempts.requests))
        wanted -= {note for request in requests for note in request.remarks}
        return [note for note in self.talk.notes if note.id in wanted][:_MOST_REMARKS]

    @property
    def refusals(self) -> list[Reason]:
        reasons = self.verdict.reasons if self.verdict else ()
        return [
            each
            for each in reasons
            if each.verdict is Verdict.REFUSE and each.code not in _READ_FROM_THE_PIPELINE
        ]


def read_case(state: ProjectState, mr: MergeRequest, diagnose: Diagnose) -> MergeRequestCase | None:
    """None unless it is open and proven to be an agent's."""
    work = (
        read_authorship(state, mr) if mr.state == "opened" and not is_batch_branch(mr.source_branch) else None
    )
    agent = state.policy.agent(work.agent_ids[-1]) if work and work.whose is Whose.AGENT else None
    if work is None or agent is None:
        return None
    notes = state.reader.merge_request_notes(mr.iid)
    verdict = latest(notes, Judged, state.accounts)
    live = [incident for incident in state.incidents if incident.is_live]
    case = MergeRequestCase(
        now=state.now(),
        mr=mr,
        work=work,
        agent=agent,
        talk=Conversation(
            Place("merge_requests", mr.iid),
            mr.source_branch,
            mr.assignees,
            notes,
            attempts_in(notes, state.accounts),
        ),
        verdict=verdict.marker if verdict and verdict.marker.head == mr.sha else None,
        incidents=tuple(repaired_by(mr, work, live)),
        own_issues=tuple(state.own_issues),
        side_talk=_side_talk(state, mr),
        in_trial=_is_held_for_a_trial(state, mr, work, verdict),
    )
    request, deadline = case.talk.attempts.request_for(mr.sha), timedelta(minutes=state.policy.answer_minutes)
    is_settled = request and (
        case.now < request.note.created_at + deadline or case.talk.attempts.hand_over(mr.sha)
    )
    if is_settled or case.in_trial:
        return case
    if verdict and mr.head_pipeline and _needs_no_reading(case, mr.head_pipeline, verdict):
        return replace(case, runs=(PipelineRun(pipeline=mr.head_pipeline),))
    return _with_failures(state, case, diagnose)


def _is_held_for_a_trial(
    state: ProjectState, mr: MergeRequest, work: Authorship, verdict: Marked[Judged] | None
) -> bool:
    """The guard's verdict on this head knows whether a person has lifted that."""
    is_lifted = verdict and verdict.marker.head == mr.sha and "stop.trial" not in verdict.marker.codes
    return not is_lifted and overlapping(state.trials, mr, work, state.policy) is not None


def _needs_no_reading(case: MergeRequestCase, pipeline: Pipeline, verdict: Marked[Judged]) -> bool:
    """The head's pipeline is still running, or it passed and the guard has found no fault in it since."""
    if case.verdict is None or pipeline.sha != case.head or pipeline.source not in PROVING_SOURCES:
        return False
    if pipeline.status not in FINISHED:
        return True
    has_fault = (
        case.refusals or case.remarks or any(code.startswith("pipeline.") for code in case.verdict.codes)
    )
    judged_at = verdict.note.updated_at or verdict.note.created_at
    return pipeline.status == "success" and not has_fault and (pipeline.updated_at or judged_at) < judged_at


def _with_failures(state: ProjectState, case: MergeRequestCase, diagnose: Diagnose) -> MergeRequestCase:
    runs = read_head_pipelines(state.reader, case.mr, case.talk.notes).runs
    case = replace(case, runs=runs)
    failed = failures(runs, state.policy.for_agent(case.agent).jobs_required_for())
    failed = [each for each in failed if not (each.job and read_hold(state.reader, each.job))]
    if not all(run.is_finished for run in runs) or not (failed or case.refusals or case.remarks):
        return case
    if case.verdict and case.verdict.blame and not failed:
        in_batch = (
            read_run(state.reader, state.reader.pipeline(each)) for each in case.verdict.blame.pipelines
        )
        failed = [
            each
            for each in failures(in_batch, case.verdict.blame.jobs)
            if each.name in case.verdict.blame.jobs
        ]
    names = {whole_name(failure.name) for failure in failed}
    on_default = case.mr.target_branch == state.default_branch and not case.incidents
    red = (
        [each.failure for each in state.health.red if whole_name(each.failure.name) in names]
        if names and on_default
        else []
    )
    return replace(
        case,
        diagnoses=tuple(diagnose(failed)),
        failing_on_target=frozenset(each.triage.fingerprint for each in diagnose(red)),
        spent_elsewhere=_spent_elsewhere(state, case),
        earlier=_earlier(state, case.talk.attempts, case.head, state.tips[case.mr.target_branch]),
        may_rerun=state.healer_is_developer,
        may_catch_up=case.agent.rebase
        and case.work.rebases < state.policy.max_rebases
        and not state.mirror.contains(case.head, state.tips[case.mr.target_branch]),
    )


def _side_talk(state: ProjectState, mr: MergeRequest) -> Conversation | None:
    own = StandsFor(merge_request=mr.iid)
    issue = next((each for each in state.own_issues if described(each, StandsFor) == own), None)
    if issue is None or state.policy.merge_request_failures != "issue":
        return None
    notes = state.reader.issue_notes(issue.iid)
    return Conversation(
        Place("issues", issue.iid),
        mr.source_branch,
        issue.assignees,
        notes,
        attempts_in(notes, state.accounts),
        is_set_aside(issue, state.accounts),
    )


def _spent_elsewhere(state: ProjectState, case: MergeRequestCase) -> int:
    """Attempts on closed merge requests of the same work, so that opening another does not reset the count."""
    mr = case.mr
    others = set(closed_predecessors(state, mr, case.work))
    others |= {iid for incident in case.incidents for iid in incident.repairs}
    on_incidents = max((len(incident.attempts.commits) for incident in case.incidents), default=0)
    return on_incidents + sum(len(state.attempts_on(iid).commits) for iid in others - {mr.iid})


def _earlier(state: ProjectState, attempts: Attempts, head: str, target: str) -> tuple[Earlier, ...]:
    requests = {request.marker.commit: request.marker for request in attempts.requests}
    earlier = []
    for asked_at, answer in pairwise([*requests, head]):
        known = state.mirror.obtain(asked_at) and state.mirror.obtain(answer)
        commits = state.mirror.commits(answer, f"^{asked_at}", f"^{target}") if known else ()
        earlier.append(Earlier(requests[asked_at].failed, tuple(commit.title for commit in commits)))
    return tuple(earlier)
