"""The read step for one branch."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from autoheal.actions import Place
from autoheal.branch.blame import suspected_agent
from autoheal.branch.retry import worth_a_retry
from autoheal.diagnosis import Diagnosis
from autoheal.follow_up import Conversation
from autoheal.merge_request.read import Diagnose
from autoheal.texts import Earlier, History
from forge.diff import Diff, Tree
from forge.facts import Job, MergeRequest
from ledger.health import Red
from ledger.incidents import Incident, Urgency, urgency_of
from ledger.markers import Judged, Requested, inherited, latest
from ledger.pipelines import whole_name
from ledger.pushes import Whose, authorship
from ledger.read.project import ProjectState
from ledger.read.suspects import read_blame
from rules.batches import is_batch_branch
from rules.settings.agents import Agent
from rules.text import one_line

_RECENT_PUSH = timedelta(days=1)
_MOST_COMMITS = 10
_MOST_SUSPECTS = 200


@dataclass(frozen=True, kw_only=True, eq=False)
class FailureGroup:
    """The jobs that fail in one way."""

    red: Red
    diagnoses: tuple[Diagnosis, ...]
    history: History
    suspects: tuple[str, ...]
    retrying: bool
    urgency: Urgency
    agent: Agent | None = None
    """Whose merge is suspected."""
    merges: tuple[int, ...] = ()
    """The guard's since the job last passed."""

    @property
    def key(self) -> str:
        """The same for as long as this failure lasts."""
        return f"{self.fingerprint} {self.red.last_good}"

    @property
    def fingerprint(self) -> str:
        return self.diagnoses[0].triage.fingerprint

    @property
    def jobs(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.diagnoses)

    @property
    def commit(self) -> str:
        return self.red.failure.run.pipeline.sha


@dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a live incident has come."""

    incident: Incident
    talk: Conversation
    repairs: tuple[MergeRequest, ...]
    spent: int
    """Attempts on it and on its repairs."""
    jobs_pass: bool
    failed_again_on: frozenset[str]
    """Failing commits that hold a repair which the last request had not seen."""
    awaits_result: bool
    """Such a repair is merged."""
    last_commit: str
    earlier: tuple[Earlier, ...]


@dataclass(frozen=True, kw_only=True)
class BranchCase:
    """Everything that the plan for one branch rests on."""

    now: datetime
    branch: str
    tip: str | None
    agent: Agent | None
    is_agents_own: bool
    """The agent pushes its repair straight to it."""
    breakages: tuple[FailureGroup, ...]
    live: tuple[Progress, ...]
    ended: tuple[Incident, ...]
    over_cap: frozenset[int]
    """Issues that an overlapping run filed past the cap."""
    retries: tuple[Job, ...]
    """The failed jobs that are run once more."""
    is_default: bool


def branches_to_watch(state: ProjectState) -> dict[str, Agent | None]:
    """Each with the agent whose own branch it is. A person's branch is watched only if the policy lists it."""
    shared = dict.fromkeys([state.default_branch, *state.policy.repair_branches])
    with_mr = {mr.source_branch for mr in state.open_merge_requests if not mr.is_fork}
    since, agents = state.now() - _RECENT_PUSH, state.accounts.agents
    pushed = (push.branch for push in state.push_log.since(since) if push.user_id in agents)
    lately = {branch for branch in pushed if not is_batch_branch(branch)}
    lately |= {incident.opened.branch for incident in state.incidents if incident.is_live}
    own, left = {}, lately - with_mr - shared.keys()
    if len(left) > 1:  # Or each branch that merged in a night costs a call in every sweep.
        left -= {mr.source_branch for mr in state.unsettled_merge_requests}
    for branch in sorted(left):
        pushes = state.push_log.history(branch)
        work = authorship(pushes, pushes[-1].after if pushes else None, agents)
        # An agent often opens its merge request a moment after its push. One that was closed ends the matter.
        is_quiet = pushes and state.now() >= pushes[-1].at + timedelta(minutes=state.policy.quiet_minutes)
        if (
            work.whose is Whose.AGENT
            and is_quiet
            and not state.reader.merge_requests("all", source_branch=branch)
        ):
            own[branch] = state.policy.agent(work.agent_ids[-1])
    return shared | own


def read_case(state: ProjectState, branch: str, owner: Agent | None, diagnose: Diagnose) -> BranchCase:
    red = state.health_of(branch).red
    breakages = tuple(_breakages(state, branch, red, diagnose))
    incidents = [incident for incident in state.incidents if incident.opened.branch == branch]
    since = min((each.since for each in red if each.since), default=None)
    finished = (
        each for each in state.own_issues if each.state == "closed" and since and each.created_at >= since
    )
    known = {incident.issue.iid for incident in incidents}
    incidents += filter(None, (state.incident(issue) for issue in finished if issue.iid not in known))
    live = [incident for incident in incidents if incident.is_live]
    return BranchCase(
        now=state.now(),
        branch=branch,
        tip=state.tips.get(branch) if live else None,
        agent=owner or state.policy.repairer,
        is_agents_own=owner is not None,
        breakages=breakages,
        live=tuple(_progress(state, incident, breakages, owner is not None) for incident in live),
        ended=tuple(each for each in incidents if not each.is_live and each.opened.branch == branch),
        over_cap=frozenset(
            [each.issue.iid for each in state.incidents if each.is_live][state.policy.max_open_issues :]
        ),
        retries=tuple(_retries(state, branch, breakages)),
        is_default=branch == state.default_branch,
    )


def _retries(state: ProjectState, branch: str, breakages: tuple[FailureGroup, ...]) -> list[Job]:
    if not (breakages and (branch == state.default_branch or state.healer_is_developer)):
        return []
    return worth_a_retry(state, branch, (each for breakage in breakages for each in breakage.diagnoses))


def _breakages(
    state: ProjectState, branch: str, red: tuple[Red, ...], diagnose: Diagnose
) -> list[FailureGroup]:
    """The parts of one parallel job, and jobs with one fingerprint, are one failure. The most urgent is first."""

    def urgency(job: str) -> Urgency:
        return urgency_of(job, state.policy) if branch == state.default_branch else Urgency.OTHER

    groups: list[list[Diagnosis]] = []
    failures = sorted((each.failure for each in red), key=lambda each: (-urgency(each.name), each.name))
    for diagnosis in diagnose(failures):
        akin = (
            group
            for group in groups
            if group[0].triage.fingerprint == diagnosis.triage.fingerprint
            or whole_name(group[0].name) == whole_name(diagnosis.name)
        )
        if group := next(akin, None):
            group.append(diagnosis)
        else:
            groups.append([diagnosis])
    by_name = {each.failure.name: each for each in red}
    return [
        _breakage(state, [by_name[each.name] for each in group], group, urgency(group[0].name))
        for group in groups
    ]


def _breakage(
    state: ProjectState, reds: list[Red], diagnoses: list[Diagnosis], urgency: Urgency
) -> FailureGroup:
    red, retrying = reds[0], any(each.retrying for each in reds)
    bare = FailureGroup(
        red=red,
        diagnoses=tuple(diagnoses),
        history=History(),
        suspects=(),
        retrying=retrying,
        urgency=urgency,
    )
    mirror, commit = state.mirror, bare.commit
    if not mirror.obtain(commit):
        return bare
    named = _in_repository([path for each in diagnoses for path in each.triage.paths], Tree(mirror, commit))
    history, changed = History(), tuple[str, ...]()
    if red.last_good and mirror.obtain(red.last_good):
        span = ("--no-merges", commit, f"^{red.last_good}")
        touching = set(mirror.commits_touching(named, *span)) if named else set()
        commits = list(reversed(mirror.commits(*span)))
        history = History(
            tuple([each for each in commits if each.sha in touching][:_MOST_COMMITS]),
            tuple([each for each in commits if each.sha not in touching][:_MOST_COMMITS]),
        )
        changed = Diff(mirror, red.last_good, commit).paths
    suspects = tuple(map(one_line, dict.fromkeys([*named, *changed])))[:_MOST_SUSPECTS]
    found = replace(bare, history=history, suspects=suspects)
    filed = (each.opened.fingerprint for each in state.incidents if each.is_live and each.confirmed)
    if urgency is Urgency.OTHER or found.fingerprint in filed:
        return found
    blame = read_blame(state, red.failure.name)
    merges = tuple(mr.iid for each in blame.merges for mr in each.merges)
    return replace(found, agent=suspected_agent(state, blame, named), merges=merges)


def _in_repository(spelled: list[str], tree: Tree) -> list[str]:
    """Maps a log's paths, which start at the runner's root or a sub-project's, to the repository's."""
    ends = [f"/{path.removeprefix('./')}" for path in spelled]
    return [
        path
        for path in tree.entries
        if any(end.endswith(f"/{path}") or f"/{path}".endswith(end) for end in ends)
    ]


def _progress(
    state: ProjectState, incident: Incident, breakages: tuple[FailureGroup, ...], is_agents_own: bool
) -> Progress:
    issue, asked_at = incident.issue, _last_asked_at(state, incident)
    repairs = [
        *map(state.reader.merge_request, incident.repairs),
        *_merged_before_they_were_tied(state, incident),
    ]
    unseen = [
        mr.landed_sha
        for mr in repairs
        if mr.state == "merged" and mr.landed_sha and not state.mirror.contains(asked_at, mr.landed_sha)
    ]
    failing = {each.commit for each in breakages} - {asked_at, *incident.attempts.commits}
    return Progress(
        incident=incident,
        talk=Conversation(
            Place("issues", issue.iid),
            incident.opened.branch,
            issue.assignees,
            incident.notes,
            incident.attempts,
        ),
        repairs=tuple(repairs),
        spent=len(incident.attempts.commits) + sum(len(state.attempts_on(mr.iid).commits) for mr in repairs),
        jobs_pass=all(map(state.history(incident.opened.branch).has_passed, incident.opened.jobs)),
        failed_again_on=frozenset(
            commit
            for commit in failing
            if is_agents_own or any(state.mirror.contains(commit, sha) for sha in unseen)
        ),
        awaits_result=bool(unseen),
        last_commit=asked_at,
        earlier=tuple(Earlier(incident.opened.jobs, (f"!{mr.iid} {mr.title}",)) for mr in repairs),
    )


def _last_asked_at(state: ProjectState, incident: Incident) -> str:
    """A replaced account's request is not made again. Anyone can write one, so its commit may not exist."""
    others = inherited(incident.notes, Requested, state.accounts)[-1:]
    requests = [
        *incident.attempts.requests,
        *(each for each in others if state.mirror.obtain(each.marker.commit)),
    ]
    last = max(requests, key=lambda each: each.note.id, default=None)
    return last.marker.commit if last else incident.opened.commit


def _merged_before_they_were_tied(state: ProjectState, incident: Incident) -> list[MergeRequest]:
    """A repair that is green at once is merged before `request-fix` sees it. Its verdict note names the incident."""
    merged = state.merged_since(incident.issue.created_at)
    found = []
    for mr in merged:
        if (
            mr.iid not in incident.repairs
            and mr.user_notes_count
            and mr.created_at > incident.issue.created_at
        ):
            verdict = latest(state.reader.merge_request_notes(mr.iid), Judged, state.accounts)
            if verdict and incident.issue.iid in verdict.marker.repairs:
                found.append(mr)
    return found
