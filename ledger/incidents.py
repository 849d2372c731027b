"""Incidents: one failure of a branch and all that follows from it."""

import re
from collections.abc import Iterable
from enum import IntEnum

from msgspec import Struct

from forge.facts import Issue, MergeRequest, Note
from ledger.accounts import Accounts
from ledger.attempts import Attempts, attempts_in
from ledger.markers import HandedOver, Opened, Resolved, Tied, described, recorded
from ledger.pipelines import NO_JOB, is_named
from ledger.pushes import Authorship
from rules.policy import Policy

LABEL = "mergeguard-autoheal"
TASK_LABEL = "mergeguard-task"
SET_ASIDE_LABEL = "mergeguard-set-aside"


class Urgency(IntEnum):
    """At the cap on open issues, a failure takes the place of a less urgent one."""

    OTHER = 0
    DEFAULT_BRANCH = 1
    FREEZE = 2
    LIVE_CHECK = 3

    @property
    def is_outage(self) -> bool:
        return self >= Urgency.FREEZE


class Incident(Struct, frozen=True, kw_only=True):
    """An incident's issue, with what the guard's notes on it record."""

    issue: Issue
    opened: Opened
    confirmed: bool
    """Its record is in a note. Until then there is only the description, which a Developer can edit."""
    notes: tuple[Note, ...]
    attempts: Attempts
    repairs: tuple[int, ...]
    resolved: bool
    dismissed: bool
    """A person closed it. Closing by an agent or by a merge ends nothing."""
    set_aside: bool = False
    untold: tuple[HandedOver, ...] = ()
    """Hand-overs by a forgotten account or a bystander. They stand, but may have called nobody."""

    @property
    def told(self) -> list[HandedOver]:
        return [each for each in self.attempts.hand_overs if each not in self.untold]

    @property
    def is_live(self) -> bool:
        return not (self.resolved or self.dismissed or self.set_aside)


def freezing_jobs(policy: Policy) -> list[str]:
    """While one of these fails on the default branch, nothing but a repair merges."""
    return [*(job.name for job in policy.required_jobs), policy.live.job]


def urgency_of(job: str, policy: Policy) -> Urgency:
    """Of a job that fails on the default branch."""
    if is_named(job, [policy.live.job]):
        return Urgency.LIVE_CHECK
    return Urgency.FREEZE if is_named(job, [*freezing_jobs(policy), NO_JOB]) else Urgency.DEFAULT_BRANCH


def urgency(opened: Opened | None, default_branch: str, policy: Policy) -> Urgency:
    jobs = opened.jobs if opened and opened.branch == default_branch else ()
    return max((urgency_of(job, policy) for job in jobs), default=Urgency.OTHER)


def is_set_aside(issue: Issue, accounts: Accounts) -> bool:
    """The guard closed it to make room, and reopens it when there is some."""
    closer = issue.closed_by if issue.state == "closed" else None
    return closer is not None and closer.id in accounts.guard and SET_ASIDE_LABEL in issue.labels


def incident_from(issue: Issue, notes: Iterable[Note], accounts: Accounts) -> Incident | None:
    """The incident that an issue stands for, if any.

    One that a replaced heal account filed is unconfirmed until the present account has taken it over.
    """
    every = list(notes)
    confirmed = [found.marker for found in recorded(every, Opened, accounts)]
    opened = confirmed[0] if confirmed else described(issue, Opened)
    may_be_inherited = LABEL in issue.labels and issue.author.id not in accounts.agents
    if opened is None or not (issue.author.id in accounts.guard or may_be_inherited):
        return None
    attempts = attempts_in(every, accounts)
    known = attempts_in(
        (each for each in every if each.author.id in {issue.author.id, *accounts.guard}), accounts
    )
    told = {(each.why, each.commit) for each in known.hand_overs}
    return Incident(
        issue=issue,
        opened=opened,
        confirmed=bool(confirmed),
        notes=tuple(every),
        attempts=attempts,
        untold=tuple(each for each in attempts.hand_overs if (each.why, each.commit) not in told),
        repairs=tuple(dict.fromkeys(found.marker.merge_request for found in recorded(every, Tied, accounts))),
        resolved=bool(recorded(every, Resolved, accounts)),
        set_aside=is_set_aside(issue, accounts),
        dismissed=issue.state == "closed" and _closed_on_purpose(issue, accounts),
    )


def _closed_on_purpose(issue: Issue, accounts: Accounts) -> bool:
    closer = issue.closed_by
    return closer is not None and (
        closer.id in (issue.author.id, accounts.healer) or closer.id not in accounts.agents | accounts.guard
    )


def repaired_by(mr: MergeRequest, work: Authorship, incidents: Iterable[Incident]) -> list[Incident]:
    """The incidents that a merge request repairs.

    Anyone can write `Closes #12`. A repair also comes from the agent that was asked, after it was asked.
    """
    return [incident for incident in incidents if mr.iid in incident.repairs or _answers(mr, work, incident)]


def _answers(mr: MergeRequest, work: Authorship, incident: Incident) -> bool:
    changes = [push for push in work.pushes if not push.harmless]
    asked = {incident.opened.agent, *(each.marker.agent for each in incident.attempts.requests)}
    return (
        incident.confirmed
        and incident.is_live
        and mr.target_branch == incident.opened.branch
        and bool(changes)
        and changes[0].at > incident.issue.created_at
        and changes[0].user_id in asked
        and names_issue(mr, incident.issue)
    )


def names_issue(mr: MergeRequest, issue: Issue) -> bool:
    address = re.escape(issue.web_url.removesuffix(str(issue.iid))) or "(?!)"
    in_text = rf"(?:(?<![\w&])#|{address}){issue.iid}\b"
    return bool(re.search(in_text, f"{mr.title}\n{mr.description}")) or branch_names(mr.source_branch, issue)


def branch_names(branch: str, issue: Issue) -> bool:
    return bool(re.search(rf"(?:^|/|repair-|issue-){issue.iid}(?:-|$)", branch))
