"""The caps that span a project or a group. They are counted only when something is about to be spent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from autoheal import texts
from autoheal.actions import Action, Idle, OpenIssue, Place, Request, Say
from forge.facts import Issue, Note
from forge.reader import ProjectReader
from ledger.incidents import LABEL
from ledger.markers import Notice, Requested, StandsFor, described, recorded
from ledger.read.project import ProjectState
from rules.errors import DocumentError
from rules.text import counted, quoted

_DAY = timedelta(days=1)
_DAILY_CAP = "daily_cap"
_ISSUE_CAP = "issue_cap"


@dataclass(frozen=True)
class Budget:
    state: ProjectState
    other_projects: Callable[[], Iterable[ProjectState]]

    def allowed(self, action: Action) -> Action:
        """The action itself, or what happens in its place: one notice to the owners, and after that nothing."""
        if isinstance(action, Request):
            return self._within_daily_cap(action)
        if isinstance(action, OpenIssue) and LABEL in action.labels:
            return self._within_issue_caps(action)
        return action

    def _within_daily_cap(self, request: Request) -> Action:
        state, cap = self.state, self.state.policy.max_requests_per_day
        since = state.now() - _DAY
        mrs = state.reader.merge_requests("all", updated_after=since.isoformat())
        issues = [
            issue for author in state.issue_authors for issue in state.reader.issues(since, author_id=author)
        ]
        if sum(mr.user_notes_count for mr in mrs) + sum(each.user_notes_count for each in issues) < cap:
            return request  # There are not even that many notes.
        pushed = {push.branch for push in state.push_log.recent() if push.user_id in state.accounts.agents}
        notes: list[Note] = []
        for mr in mrs:
            if mr.user_notes_count and (mr.source_branch in pushed or state.may_be_agents(mr)):
                notes += state.reader.merge_request_notes(mr.iid)
        for issue in issues:
            notes += state.reader.issue_notes(issue.iid)
        today = [note for note in notes if note.created_at > since]
        # A request that went to an issue is also recorded, unaddressed, on its merge request.
        if sum(not each.marker.is_copy for each in recorded(today, Requested, state.accounts)) < cap:
            return request
        message = f"The cap of {counted(cap, 'request')} to agents in 24 hours is reached; failures wait."
        told = any(each.marker.topic == _DAILY_CAP for each in recorded(today, Notice, state.accounts))
        return self._held_back(message, _DAILY_CAP, None if told else request.place)

    def _within_issue_caps(self, action: OpenIssue) -> Action:
        policy, counting = self.state.policy, open_issues(self.state)
        cap, where = policy.max_open_issues, "project"
        if len(counting) < cap and policy.max_open_issues_in_group is not None:
            counting = [
                *(issue for other in self.other_projects() for issue in _open_elsewhere(other)),
                *counting,
            ]
            cap, where = policy.max_open_issues_in_group, "group"
        if len(counting) < cap:
            return action
        reached = f"The cap of {counted(cap, 'open autoheal issue')} in the {where} is reached."
        message = f"{reached} This failure will be filed when there is room: {quoted(action.title)}."
        transport = self.state.access.server.transport
        notes = (
            note
            for each in counting
            for note in ProjectReader(transport, each.project_id).issue_notes(each.iid)
        )
        told = any(each.marker.topic == _ISSUE_CAP for each in recorded(notes, Notice, self.state.accounts))
        newest = Place("issues", counting[-1].iid, counting[-1].project_id) if counting else None
        return self._held_back(message, _ISSUE_CAP, None if told else newest)

    def _held_back(self, message: str, topic: str, tell_at: Place | None) -> Action:
        if tell_at is None:
            return Idle(kind="held_back", summary=message)
        text = texts.to_owners(self.state.policy, message)
        return Say(
            kind="held_back", summary=message, place=tell_at, text=text, markers=(Notice(topic=topic),)
        )


def _open_elsewhere(state: ProjectState) -> list[Issue]:
    """A project whose policy is invalid stops no other. Without its accounts, the label has to do."""
    try:
        return open_issues(state)
    except DocumentError:
        return state.reader.issues(labels=LABEL, state="opened")


def open_issues(state: ProjectState) -> list[Issue]:
    """An incident that an agent closed is still live, and will be reopened."""
    incidents = [incident.issue for incident in state.incidents if incident.is_live]
    for_merge_requests = [
        each for each in state.own_issues if each.state == "opened" and described(each, StandsFor)
    ]
    return sorted([*incidents, *for_merge_requests], key=lambda issue: issue.iid)
