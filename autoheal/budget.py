"""The caps that span a project or a group. They are counted only when something is about to be spent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from autoheal import texts
from autoheal.actions import Action, FixRequest, Idle, OpenIssue, Place, PostNote, ReopenSetAside, SetAside
from forge import markdown as md
from forge.facts import Issue, Note
from forge.reader import ProjectReader
from ledger.attempts import Attempts, attempts_in
from ledger.incidents import LABEL, TASK_LABEL, Urgency, urgency
from ledger.markers import Notice, Requested, StandsFor, described, recorded
from ledger.read.authorship import may_be_agents
from ledger.read.project import ProjectState
from rules.errors import DocumentError
from rules.policy import Mode
from rules.text import counted, quoted

_DAY = timedelta(days=1)
_OWN_LABELS = {LABEL, TASK_LABEL}
_DAILY_CAP = "daily_cap"
_ISSUE_CAP = "issue_cap"
_SET_ASIDE = "set_aside"


@dataclass(frozen=True)
class Counted:
    """An issue that counts towards the cap."""

    issue: Issue
    urgency: Urgency

    @property
    def place(self) -> Place:
        return Place("issues", self.issue.iid, self.issue.project_id)


@dataclass(frozen=True)
class NoRoom:
    """No issue can be filed: none can give way at the cap, or GitLab refuses it."""

    message: str
    project_id: int
    place: Place | None
    """Where to say so."""
    said: Attempts

    def key(self, failure: str) -> str:
        """The place can be in another project."""
        return f"{self.project_id} {failure}"


@dataclass(frozen=True)
class Budget:
    """Checks each planned step against the caps on open issues and daily requests."""

    state: ProjectState
    other_projects: Callable[[], Iterable[ProjectState]]

    def allowed(self, action: Action) -> Action:
        """The action itself, or what happens in its place: making room, one notice to the owners, or nothing."""
        if isinstance(action, FixRequest):
            return self._within_daily_cap(action)
        if isinstance(action, ReopenSetAside) or (isinstance(action, OpenIssue) and LABEL in action.labels):
            room = self.room_for(action.urgency)
            if isinstance(room, Counted):
                return self._set_aside(room, action)
            return self._wait_for_room(room, action) if room else action
        return action

    def room_for(self, needed: Urgency) -> Counted | NoRoom | None:
        """None if there is room. Otherwise the issue that gives way, if one does."""
        policy, counting = self.state.policy, open_issues(self.state)
        cap, where = policy.max_open_issues, "project"
        if len(counting) < cap and policy.max_open_issues_in_group is not None:
            counting = [
                *(each for other in self.other_projects() for each in _open_elsewhere(other)),
                *counting,
            ]
            cap, where = policy.max_open_issues_in_group, "group"
        if len(counting) < cap:
            return None
        lesser = [each for each in counting if each.urgency < needed]
        if len(counting) - len(lesser) < cap:
            return min(lesser, key=lambda each: (each.urgency, each.issue.created_at))
        message = f"The cap of {counted(cap, 'open autoheal issue')} in the {where} is reached."
        return self.no_room(message, needed, *(each.place for each in counting))

    def no_room(self, message: str, needed: Urgency, *places: Place) -> NoRoom:
        """Says where to tell of the cap. With no issue at all, an outage is told on the last merged merge request."""
        if not places and needed.is_outage:
            merged = self.state.merged_since(self.state.now() - 7 * _DAY)
            places = tuple(Place("merge_requests", mr.iid) for mr in merged[-1:])
        return NoRoom(message, self.state.project.id, places[-1] if places else None, self._said(*places))

    def _within_daily_cap(self, request: FixRequest) -> Action:
        """Applies `max_requests_per_day`. A waiting outage gets the first request that is free."""
        state, cap, is_outage = self.state, self.state.policy.max_requests_per_day, request.urgency.is_outage
        unasked = (each.opened for each in state.incidents if each.is_live and not each.confirmed)
        reserved = sum(urgency(each, state.default_branch, state.policy).is_outage for each in unasked)
        free = cap if is_outage else cap - reserved
        today = self._notes_today(free)
        # A request that went to an issue is also recorded, unaddressed, on its merge request.
        if sum(not each.marker.is_copy for each in recorded(today, Requested, state.accounts)) < free:
            return request
        message = f"The cap of {counted(cap, 'request')} to agents in 24 hours is reached; failures wait."
        if is_outage:
            message, notice = f"Merging is frozen. {message}", Notice(topic=_DAILY_CAP, key=request.key)
            told = notice in self._said(request.place).notices
        else:
            notice = Notice(topic=_DAILY_CAP)
            told = any(each.marker.topic == _DAILY_CAP for each in recorded(today, Notice, state.accounts))
        return self._held_back(message, notice, None if told else request.place)

    def _notes_today(self, at_least: int) -> list[Note]:
        """The last day's notes. Empty, to save calls, if the lists show too few to reach the cap."""
        state, since = self.state, self.state.now() - _DAY
        mrs = state.reader.merge_requests("all", updated_after=since.isoformat())
        # The label finds an issue that a replaced account filed, on which this one goes on asking.
        issues = [
            each
            for each in (state.reader.issues(since) if state.project.issues_enabled else ())
            if each.author.id in state.issue_authors or not _OWN_LABELS.isdisjoint(each.labels)
        ]
        if sum(mr.user_notes_count for mr in mrs) + sum(each.user_notes_count for each in issues) < at_least:
            return []
        pushed = {push.branch for push in state.push_log.recent() if push.user_id in state.accounts.agents}
        notes: list[Note] = []
        for mr in mrs:
            if mr.user_notes_count and (mr.source_branch in pushed or may_be_agents(state, mr)):
                notes += state.reader.merge_request_notes(mr.iid)
        for issue in issues:
            notes += state.reader.issue_notes(issue.iid)
        return [note for note in notes if note.created_at > since]

    def _set_aside(self, lesser: Counted, action: OpenIssue | ReopenSetAside) -> Action:
        notice, place = Notice(topic=_SET_ASIDE, key=action.key), lesser.place
        summary = f"Set aside at the cap on open issues, to make room for {quoted(action.title)}."
        if notice in self._said(place).notices:
            return SetAside(summary="Closed it.", place=place)
        text = md.text(f"{summary} It is reopened when there is room, if it still fails.")
        return PostNote(kind="notice", summary=summary, place=place, text=text, markers=(notice,))

    def _wait_for_room(self, full: NoRoom, action: OpenIssue | ReopenSetAside) -> Action:
        """The owners hear of the cap once, and of each outage that it holds back."""
        message = f"{full.message} This failure will be filed when there is room: {quoted(action.title)}."
        if action.urgency.is_outage:
            message, notice = (
                f"Merging is frozen. {message}",
                Notice(topic=_ISSUE_CAP, key=full.key(action.key)),
            )
            told = notice in full.said.notices
        else:
            notice = Notice(topic=_ISSUE_CAP)
            told = isinstance(action, ReopenSetAside) or any(
                each.topic == _ISSUE_CAP for each in full.said.notices
            )
        return self._held_back(message, notice, None if told else full.place)

    def _held_back(self, message: str, notice: Notice, tell_at: Place | None) -> Action:
        if tell_at is None:
            return Idle(kind="held_back", summary=message)
        text = texts.to_owners(self.state.policy, message)
        return PostNote(kind="held_back", summary=message, place=tell_at, text=text, markers=(notice,))

    def _said(self, *places: Place) -> Attempts:
        notes: list[Note] = []
        for place in places:
            reader = ProjectReader(
                self.state.access.server.transport, place.project_id or self.state.project.id
            )
            notes += (reader.issue_notes if place.on == "issues" else reader.merge_request_notes)(place.iid)
        return attempts_in(notes, self.state.accounts)


def _open_elsewhere(state: ProjectState) -> list[Counted]:
    """Open issues in the group's other projects. With an invalid policy there, they are found by label."""
    try:
        if state.policy.mode is Mode.AUTO:
            return open_issues(state)
        issues = [each.issue for each in open_issues(state)]
    except DocumentError:
        issues = state.reader.issues(labels=LABEL, state="opened")
    return [Counted(issue, max(Urgency)) for issue in issues]


def open_issues(state: ProjectState) -> list[Counted]:
    """The issues that count towards the cap. An incident that an agent closed is still live, and will be reopened."""
    incidents = [
        Counted(each.issue, urgency(each.opened, state.default_branch, state.policy))
        for each in state.incidents
        if each.is_live
    ]
    for_merge_requests = [
        Counted(each, Urgency.OTHER)
        for each in state.own_issues
        if each.state == "opened" and described(each, StandsFor)
    ]
    return sorted([*incidents, *for_merge_requests], key=lambda each: each.issue.iid)
