"""The decide step for one branch: a pure function from a case to what should happen next."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from autoheal import texts
from autoheal.actions import (
    Action,
    FixRequest,
    Idle,
    OpenIssue,
    Place,
    PostNote,
    ReopenSetAside,
    Retry,
    SetState,
)
from autoheal.branch.read import BranchCase, FailureGroup, Progress
from autoheal.diagnosis import Remedy
from autoheal.follow_up import after_giving_up, after_silence, deliveries, hand_over, take_over, tie
from forge import markdown as md
from forge.facts import Job
from ledger.incidents import LABEL, Incident, Urgency, urgency
from ledger.markers import HandedOver, Opened, Requested, Resolved, Why
from ledger.pipelines import whole_name
from rules.policy import Policy
from rules.settings.agents import Agent, Ask
from rules.text import listed, quoted


def plan(case: BranchCase, policy: Policy, retries_denied: Collection[int] = ()) -> list[Action]:
    """The next steps for a branch. Closing comes before filing, because it makes room under the cap."""
    steps: list[Action] = [_close(each.issue.iid) for each in case.ended if each.issue.state != "closed"]
    first_for = {
        breakage: next((each for each in case.live if _covers(each, breakage, case, policy)), None)
        for breakage in case.breakages
    }
    for progress in case.live:
        steps += _follow_up(
            progress, [each for each, first in first_for.items() if first is progress], case, policy
        )
    for breakage, first in first_for.items():
        if first is None:
            steps += _first_response(breakage, case, policy, retries_denied)
    return steps


def _covers(progress: Progress, breakage: FailureGroup, case: BranchCase, policy: Policy) -> bool:
    """Whether the incident stands for this failure.

    A repair that fails in a new way is still the same incident. An outage never hides behind a lesser one.
    """
    opened = progress.incident.opened
    if breakage.urgency.is_outage and breakage.urgency > urgency(opened, case.branch, policy):
        return False
    follows = (
        case.is_agents_own
        or opened.commit == breakage.commit
        or any(mr.state == "merged" for mr in progress.repairs)
    )
    return opened.fingerprint == breakage.fingerprint or (_same_job(progress.incident, breakage) and follows)


def _first_response(
    breakage: FailureGroup, case: BranchCase, policy: Policy, retries_denied: Collection[int]
) -> Iterator[Action]:
    names, branch = listed(breakage.jobs), quoted(case.branch)
    jobs = [each.failure.job for each in breakage.diagnoses if each.failure.job]
    is_unlucky = all(each.failure.job in case.retries for each in breakage.diagnoses)
    title = f"{case.branch} is red: {', '.join(breakage.jobs)}"
    title += "".join(f" ({name})" for name in breakage.diagnoses[0].test_names[:1])
    if aside := next((each for each in case.ended if _was_set_aside(each, breakage)), None):
        yield ReopenSetAside(
            place=Place("issues", aside.issue.iid), title=title, urgency=breakage.urgency, key=breakage.key
        )
    elif dismissed := next((each for each in case.ended if _was_dismissed(each, breakage)), None):
        yield Idle(
            summary=f"{names} still fails on {branch}, but a person closed its incident.",
            place=Place("issues", dismissed.issue.iid),
        )
    elif breakage.retrying:
        yield Idle(summary=f"{names} is being retried on {branch}.", soon=True)
    elif is_unlucky and case.is_default and case.now < _retry_deadline(jobs, case, policy):
        yield Idle(
            summary=f"{names} failed on {branch}, perhaps by chance, and waits for its retry by the guard."
        )
    elif is_unlucky and not case.is_default and not any(job.id in retries_denied for job in jobs):
        yield from (
            Retry(summary=f"Retried {quoted(job.name)} on {branch}; no attempt is spent.", job_id=job.id)
            for job in jobs
        )
    else:
        yield OpenIssue(
            kind="incident",
            summary=f"Filed an incident: {names} fails on {branch}.",
            title=title,
            description=_description(breakage, case, policy),
            marker=_opened(breakage, case),
            labels=(LABEL,),
            urgency=breakage.urgency,
            key=breakage.key,
        )


def _retry_deadline(jobs: list[Job], case: BranchCase, policy: Policy) -> datetime:
    """When to stop waiting for `merge-guard` to retry the job."""
    ends = [job.finished_at for job in jobs if job.finished_at]
    return max(ends) + timedelta(minutes=policy.short_wait_minutes) if ends else case.now


def _was_set_aside(incident: Incident, breakage: FailureGroup) -> bool:
    """Whether it was closed to make room. Reopening it, and not filing another, keeps its count of attempts."""
    return incident.set_aside and _is_unresolved(incident, breakage) and _same_job(incident, breakage)


def _was_dismissed(incident: Incident, breakage: FailureGroup) -> bool:
    was_answered = incident.confirmed or bool(incident.attempts.inherited or incident.attempts.hand_overs)
    return (
        was_answered
        and _is_unresolved(incident, breakage)
        and incident.opened.fingerprint == breakage.fingerprint
    )


def _is_unresolved(incident: Incident, breakage: FailureGroup) -> bool:
    """It was filed during this series of failures."""
    since = breakage.red.since
    return not incident.resolved and (since is None or incident.issue.created_at >= since)


def _same_job(incident: Incident, breakage: FailureGroup) -> bool:
    return not set(map(whole_name, incident.opened.jobs)).isdisjoint(map(whole_name, breakage.jobs))


def _follow_up(
    progress: Progress, breakages: list[FailureGroup], case: BranchCase, policy: Policy
) -> list[Action]:
    incident, place = progress.incident, progress.talk.place
    if not incident.confirmed:
        is_surplus = not breakages or incident.issue.iid in case.over_cap
        if incident.issue.state == "closed" and is_surplus:
            return []
        return [_close(place.iid)] if is_surplus else [_confirm(progress, breakages[0], case, policy)]
    ties: list[Action] = [tie(place.iid, mr.iid) for mr in progress.repairs if mr.iid not in incident.repairs]
    if progress.jobs_pass and not breakages:
        told = policy.owners if policy.live.job in map(whole_name, incident.opened.jobs) else ()
        return [
            *ties,
            resolve(incident, f"{listed(incident.opened.jobs)} has passed on {quoted(case.branch)}.", told),
        ]
    failed_again = next((each for each in breakages if each.commit in progress.failed_again_on), None)
    is_being_verified = progress.awaits_result and not (
        failed_again or incident.attempts.hand_over(progress.last_commit)
    )
    if incident.issue.state == "closed" and not is_being_verified:
        ties.append(
            SetState(kind="reopen", summary="Reopened: the jobs that failed have not passed.", place=place)
        )
    return ties + _next_request(progress, failed_again, case, policy)


def _next_request(
    progress: Progress, failed_again: FailureGroup | None, case: BranchCase, policy: Policy
) -> list[Action]:
    place, attempts = progress.talk.place, progress.talk.attempts
    commit = failed_again.commit if failed_again else progress.last_commit
    if any(each.covers(commit) for each in progress.incident.told):
        return [Idle(summary="It has been handed over to a person.", place=place)]
    if untold := attempts.hand_over(commit):
        return [_tell(place, untold, policy)]
    if attempts.gave_up:
        return [after_giving_up(place, attempts.gave_up, commit, policy)]
    if failed_again:
        return [_ask(progress, failed_again, case, policy)]
    if any(mr.state == "opened" for mr in progress.repairs) or not attempts.requests:
        return [Idle(summary="A repair is under way.", place=place)]
    request = attempts.requests[-1]
    since = max([request.note.created_at, *(mr.merged_at or mr.updated_at for mr in progress.repairs)])
    if progress.awaits_result or (case.is_agents_own and case.tip != commit):
        if case.now < since + timedelta(minutes=policy.long_wait_minutes):
            return [
                Idle(summary="A repair is in, and the jobs that failed have yet to run on it.", place=place)
            ]
        message = f"A repair is in, but {listed(progress.incident.opened.jobs)} has not run since."
        return [hand_over(place, Why.NEEDS_PERSON, commit, policy, message)]
    silence = after_silence(place, commit, since, case.now, policy)
    return [silence] if silence else deliveries(progress.talk, request, policy)


def _confirm(progress: Progress, breakage: FailureGroup, case: BranchCase, policy: Policy) -> PostNote:
    """The first note holds the record, rebuilt from the facts: the description may have been edited since."""
    attempts, agent = progress.talk.attempts, _agent(breakage, case)
    if told := progress.incident.told:
        first = take_over(progress.talk.place, *told)
    elif attempts.hand_overs:
        first = _tell(progress.talk.place, attempts.hand_overs[-1], policy)
    elif attempts.inherited and agent:
        asked = Requested(commit=progress.last_commit, agent=agent.id, by_job=True, is_copy=True)
        first = take_over(progress.talk.place, asked)
    else:
        first = _ask(progress, breakage, case, policy)
    return replace(first, markers=(*first.markers, _opened(breakage, case)))


def _tell(place: Place, untold: HandedOver, policy: Policy) -> PostNote:
    message = "An account that is not listed under `guard_accounts` has recorded a hand-over of this."
    return hand_over(place, untold.why, untold.commit, policy, message)


def _agent(breakage: FailureGroup, case: BranchCase) -> Agent | None:
    return breakage.agent or case.agent


def _ask(progress: Progress, breakage: FailureGroup, case: BranchCase, policy: Policy) -> PostNote:
    place, commit, number = progress.talk.place, breakage.commit, progress.spent + 1
    evidence = _evidence(breakage) if progress.incident.confirmed else md.Markdown()
    incident = progress.incident
    first_asked = policy.agent(incident.opened.agent) if incident.confirmed and case.is_default else None
    agent = first_asked or _agent(breakage, case)
    if why := _why_no_agent(breakage, agent):
        return hand_over(place, Why.NEEDS_PERSON, commit, policy, why, evidence)
    if number > policy.max_fix_attempts:
        return hand_over(
            place, Why.ATTEMPTS, commit, policy, texts.attempts_used_up(policy, breakage.jobs), evidence
        )
    assert agent
    how = md.own(
        "Please push the fix to {}."
        if case.is_agents_own
        else "Please fix this on a new branch from {}, and open a merge request that says `Repairs #{}`.",
        md.code(case.branch),
        place.iid,
    )
    details = md.paragraphs(
        md.own("The last repair did not end the failure."),
        evidence,
        texts.earlier_attempts(progress.earlier),
        texts.rules(policy.for_agent(agent)),
    )
    return FixRequest(
        summary=f"Asked the agent to repair {quoted(case.branch)} (attempt {number} of {policy.max_fix_attempts}).",
        place=place,
        text=md.paragraphs(
            md.own("{} · {}", texts.attempt_heading(number, policy, commit), how),
            details if evidence else md.own("The failure and the rules are in the description."),
            texts.to_owners(policy, "The live check fails, and merging is frozen.")
            if breakage.urgency is Urgency.LIVE_CHECK
            else md.Markdown(),
        ),
        markers=(Requested(commit=commit, agent=agent.id, failed=breakage.jobs, by_job=True),),
        agent=agent,
        urgency=breakage.urgency,
        key=breakage.key,
    )


def _why_no_agent(breakage: FailureGroup, agent: Agent | None) -> str:
    if all(each.after_retry is Remedy.PERSON for each in breakage.diagnoses):
        return (
            f"{listed(breakage.jobs)} failed because of the CI infrastructure or set-up. Fix that and retry."
        )
    if agent is None or agent.ask is Ask.NONE:
        return f"{listed(breakage.jobs)} fails, and the policy lists no agent that can be asked."
    return ""


def _opened(breakage: FailureGroup, case: BranchCase) -> Opened:
    return Opened(
        branch=case.branch,
        fingerprint=breakage.fingerprint,
        jobs=breakage.jobs,
        commit=breakage.commit,
        agent=agent.id if (agent := _agent(breakage, case)) else None,
        suspects=breakage.suspects,
    )


def _description(breakage: FailureGroup, case: BranchCase, policy: Policy) -> md.Markdown:
    lead = md.own(
        "{} fails at {}. This closes by itself when the jobs pass.",
        md.code(case.branch),
        md.code(breakage.commit[:8]),
    )
    agent = _agent(breakage, case)
    rules = md.Markdown() if _why_no_agent(breakage, agent) else texts.rules(policy.for_agent(agent))
    return md.paragraphs(lead, _evidence(breakage), rules)


def _evidence(breakage: FailureGroup) -> md.Markdown:
    return md.paragraphs(
        texts.failures(breakage.diagnoses), texts.merges(breakage.merges), texts.history(breakage.history)
    )


def resolve(incident: Incident, why: str, told: Collection[str] = ()) -> PostNote:
    text = md.line(md.mention(told), md.own("**Resolved.**"), md.text(why))
    return PostNote(
        kind="resolve",
        summary=f"Resolved. {why}",
        place=Place("issues", incident.issue.iid),
        text=text,
        markers=(Resolved(),),
    )


def _close(iid: int) -> SetState:
    return SetState(kind="close", summary="Closed it.", place=Place("issues", iid))
