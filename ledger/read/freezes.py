"""Finds the freezes that people have declared, also those that somebody else closed or unlabelled."""

from functools import partial
from typing import Literal

from msgspec import Struct, structs

from forge.facts import Issue, LabelEvent, User
from ledger.markers import has_marker
from ledger.read.project import ProjectState


class Freeze(Struct, frozen=True):
    issue: Issue
    undone: Literal["", "closed", "unlabelled"] = ""
    """What has happened to the issue without a person's word."""
    by_agent: bool = False


def read_freezes(state: ProjectState) -> tuple[Freeze, ...]:
    """Those that stand."""
    return state.once("freezes", lambda: _Search(state).freezes() if state.project.issues_enabled else ())


def label_ids(state: ProjectState) -> dict[int, str]:
    """Of the freeze label, which can exist in several spellings and in a group."""
    name = state.policy.freeze.label
    found = state.reader.once(("labels", name), lambda: state.reader.labels(name))
    return {label.id: label.name for label in found}


class _Search:
    def __init__(self, state: ProjectState) -> None:
        self._state, self._label = state, state.policy.freeze.label.casefold()
        known = state.checkpoint
        self._known = known if known and known.freeze_label == self._label else None
        self._known_ids = set(self._known.freeze_label_ids if self._known else ())
        self._labels = label_ids(state)
        self._label_is_intact = bool(self._known_ids) and self._known_ids <= self._labels.keys()

    def freezes(self) -> tuple[Freeze, ...]:
        state, remembered = self._state, self._known.freezes if self._known else ()
        issues = state.reader.issues(state.settled_at)
        for issue in issues[100::100]:
            state.backlog.add(("page", issue.iid), issue.updated_at)
        if remembered:
            issues += state.reader.issues(iids=",".join(map(str, remembered)))
        for name in {name for id, name in self._labels.items() if id not in self._known_ids}:
            issues += state.reader.once(("labelled", name), partial(state.reader.issues, labels=name))
        newest = {issue.iid: issue for issue in reversed(issues)}
        found = tuple(filter(None, (self._freeze(newest[iid], iid in remembered) for iid in sorted(newest))))
        state.backlog.has_news |= {each.issue.iid for each in found} != set(remembered)
        state.backlog.has_news |= not self._labels.keys() <= self._known_ids
        return found

    def _freeze(self, issue: Issue, is_remembered: bool) -> Freeze | None:
        is_labelled = self._label in map(str.casefold, issue.labels)
        is_ended = issue.state == "closed" and self._was_closed_by_a_person(issue)
        if is_ended and not ((is_labelled or is_remembered) and self._was_closed_by_a_merge(issue)):
            return None
        issue = structs.replace(issue, description=None)
        if is_labelled and issue.state == "closed":
            return Freeze(issue, "closed")
        if is_labelled:
            added = [e for e in self._events(issue) if e.action == "add" and self._is_the_label(e, False)]
            setter = added[-1].user if added else issue.author
            return Freeze(issue, by_agent=setter is not None and setter.id in self._state.accounts.agents)
        if self._label_is_intact and not is_remembered and issue.updated_at == issue.created_at:
            return None
        stands = False
        for event in self._events(issue):
            if not self._is_the_label(event, is_remembered):
                continue
            if event.action == "add":
                stands |= self._state.accounts.may_be_person(event.user)
            elif stands and self._is_human(event.user):
                stands = False
        return Freeze(issue, "unlabelled") if stands else None

    def _is_the_label(self, event: LabelEvent, is_remembered: bool) -> bool:
        """A deleted label leaves its events without a name (GitLab's app/models/resource_label_event.rb)."""
        if event.label:
            return event.label.name.casefold() == self._label or event.label.id in self._known_ids
        return is_remembered or (not self._label_is_intact and event.created_at >= self._state.settled_at)

    def _was_closed_by_a_person(self, issue: Issue) -> bool:
        """Anyone may close their own issue, and the heal account closes incidents by itself."""
        closer, state = issue.closed_by, self._state
        if closer is None or not self._is_human(closer):
            return False
        if closer.id != issue.author.id:
            return True
        if closer.id in state.accounts.guard and has_marker(issue.description or ""):
            return False
        return state.with_people([closer]).is_person(closer) or any(
            event.user and event.user.id == closer.id for event in self._events(issue)
        )

    def _was_closed_by_a_merge(self, issue: Issue) -> bool:
        """Whoever merges one hotfix by hand need not have seen that it says `Fixes #1`."""
        state = self._state
        state.backlog.add(("closing", issue.iid), issue.updated_at)
        read = partial(state.reader.state_events, issue.iid, "issues")
        events = state.reader.once(("issue states", issue.iid, issue.closed_at), read)
        return any(last.source_merge_request_id or last.source_commit for last in events[-1:])

    def _is_human(self, user: User | None) -> bool:
        former_agents = self._state.checkpoint.agents if self._state.checkpoint else ()
        return user is not None and user.id not in former_agents and self._state.is_human(user)

    def _events(self, issue: Issue) -> list[LabelEvent]:
        state = self._state

        def read() -> list[LabelEvent]:
            if not (self._known and issue.iid in self._known.freezes):
                state.backlog.add(("issue", issue.iid), issue.updated_at)
            return state.reader.label_events(issue.iid, "issues")

        return state.reader.once(("issue labels", issue.iid, issue.updated_at, issue.labels), read)
