"""Finds the issue that stands for each task, whatever has been done to it since."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain

from autoheal.actions import Place
from autoheal.follow_up import Conversation
from forge.facts import Issue, MergeRequest, Note
from forge.system_notes import former_title
from ledger.attempts import attempts_in
from ledger.incidents import TASK_LABEL
from ledger.markers import Filed, recorded
from ledger.read.project import ProjectState

_TITLE = re.compile(r"Task ([A-Za-z0-9._-]{1,64}): ")


@dataclass(frozen=True, kw_only=True)
class TaskIssue:
    """The issue that was filed for a task."""

    issue: Issue
    key: str
    confirmed: bool
    """The agent was asked, in a note that names the task."""
    dismissed: bool
    """A person closed it."""
    talk: Conversation


def filings(state: ProjectState, keys: Collection[str], *, thorough: bool) -> dict[str, list[TaskIssue]]:
    """By task, the one that counts first. Unless `thorough`, a closed issue is read only if its title is of use."""
    found: dict[str, list[TaskIssue]] = {}
    own = (state.reader.issues(author_id=author, state="all") for author in state.issue_authors)
    # The label finds those of a replaced heal account.
    labelled = (
        each
        for each in state.reader.issues(labels=TASK_LABEL, state="all")
        if each.author.id not in state.accounts.agents
    )
    for issue in {each.iid: each for each in chain(*own, labelled)}.values():
        worth_reading = thorough or issue.state != "closed" or _key_in(issue.title) in keys
        if worth_reading and (filing := _filing(state, issue)):
            found.setdefault(filing.key, []).append(filing)
    return {key: sorted(found[key], key=lambda each: (not each.confirmed, each.issue.iid)) for key in found}


def is_for(mr: MergeRequest, filing: TaskIssue) -> bool:
    """Whether the agent has taken the task with this merge request. That proves nothing about the work."""
    issue = filing.issue
    by_number = rf"(?:(?<![\w&])#|/issues/|/work_items/){issue.iid}\b"
    label = r"task\W{1,4}" if re.fullmatch("[a-z]+|[0-9.]+", filing.key) else "(?<![a-z0-9])"
    by_id = rf"{label}{re.escape(filing.key)}(?![a-z0-9])"
    text = f"{mr.title}\n{mr.description}\n{mr.source_branch}".lower()
    return mr.created_at >= issue.created_at and bool(re.search(f"{by_number}|{by_id}", text))


def _filing(state: ProjectState, issue: Issue) -> TaskIssue | None:
    notes = state.reader.issue_notes(issue.iid)
    records = recorded(notes, Filed, state.accounts)
    key = records[0].marker.task if records else _key_in(_first_title(issue, notes))
    if not key:
        return None
    closer = issue.closed_by if issue.state == "closed" else None
    place, attempts = Place("issues", issue.iid), attempts_in(notes, state.accounts)
    return TaskIssue(
        issue=issue,
        key=key,
        confirmed=bool(records),
        dismissed=closer is not None
        and (closer.id == issue.author.id or state.with_people([closer]).is_person(closer)),
        talk=Conversation(place, state.default_branch, issue.assignees, notes, attempts),
    )


def _first_title(issue: Issue, notes: tuple[Note, ...]) -> str:
    """An agent can edit a title, but not GitLab's note of the edit."""
    return next(filter(None, map(former_title, notes)), issue.title)


def _key_in(title: str) -> str:
    named = _TITLE.match(title)
    return named[1].lower() if named else ""
