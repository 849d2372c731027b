"""Finds who can act on a call, and whether somebody has been called already."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from forge.facts import Member, MergeRequest, User
from ledger.accounts import DEVELOPER, MAINTAINER
from ledger.calls import cause_of, told_among
from ledger.pipelines import is_named
from ledger.read.authorship import may_be_agents
from ledger.read.closing import closed_by
from ledger.read.project import ProjectState
from rules.code_owners import LOCATIONS, code_owners
from rules.reasons import Reason

_MOST_CALLED = 5


def whom_to_call(state: ProjectState, mr: MergeRequest | None = None, paths: Sequence[str] = ()) -> list[str]:
    """The first of these that names anybody. With no merge request, the matter is the project's."""

    def candidates() -> Iterator[Iterable[str]]:
        yield able_to_act(state, mr.reviewers if mr else ())
        yield _code_owners(state, paths) if paths else ()
        yield state.policy.owners
        yield able_to_act(state, (issue.author for issue in closed_by(state, mr)) if mr else ())
        yield maintainers(state)

    return next(filter(None, map(list, candidates())), [])


def maintainers(state: ProjectState) -> list[str]:
    """A project whose maintainers are all bots still has developers."""
    for level in (MAINTAINER, DEVELOPER):
        users = (
            User(id=each.id, username=each.username) for each in _members(state) if each.access_level >= level
        )
        if found := list(islice((user.username for user in users if state.is_human(user)), _MOST_CALLED)):
            return found
    return []


def called_elsewhere(state: ProjectState, mr: MergeRequest, reasons: Sequence[Reason]) -> tuple[str, ...]:
    """Those of the reasons' causes that people were called about on an incident or another open merge request."""
    told = {cause_of(each) for each in reasons if _incident_has_called(state, each)}
    others = (each for each in state.open_merge_requests if each.iid != mr.iid and may_be_agents(state, each))
    while (untold := [each for each in reasons if cause_of(each) not in told]) and (
        other := next(others, None)
    ):
        notes = state.reader.once(("calls", other.iid), partial(state.reader.merge_request_notes, other.iid))
        told |= told_among(notes, state.accounts, untold)
    return tuple(sorted(told))


def forget_calls(state: ProjectState, iid: int) -> None:
    """After a write to that merge request."""
    state.reader.memory.pop(("calls", iid), None)


def _incident_has_called(state: ProjectState, reason: Reason) -> bool:
    """An incident calls people when it is handed over, and at once if it is the live check that fails."""
    if reason.code not in ("freeze.red_branch", "freeze.live_check", "pipeline.fails_on_target"):
        return False
    live = (each for each in state.incidents if each.is_live and each.opened.branch == state.default_branch)
    for incident in live:
        is_outage = any(is_named(job, [state.policy.live.job]) for job in incident.opened.jobs)
        has_called = incident.told or (is_outage and state.policy.owners)
        if has_called and is_outage == (reason.code == "freeze.live_check"):
            return True
    return False


def able_to_act(state: ProjectState, users: Iterable[User]) -> list[str]:
    role = state.policy.approval.role.access_level
    able = (each for each in users if state.is_human(each) and (state.access_level(each.id) or 0) >= role)
    return list(dict.fromkeys(user.username for user in able))


def _code_owners(state: ProjectState, paths: Sequence[str]) -> list[str]:
    """A name that is neither a group's nor a member's would reach nobody."""

    def read() -> bytes:
        files = (state.reader.file(path, state.default_branch) for path in LOCATIONS)
        return next((content for content in files if content is not None), b"")

    names = code_owners(state.reader.once("code owners", read), paths)
    members = {each.username.casefold(): each for each in _members(state)} if names else {}
    top_group = state.project.path_with_namespace.partition("/")[0].casefold()
    found = []
    for name in names:
        if member := members.get(name.casefold()):
            found += able_to_act(state, [User(id=member.id, username=member.username)])
        elif "/" in name or name.casefold() == top_group:
            found.append(name)
    return found[:_MOST_CALLED]


def _members(state: ProjectState) -> list[Member]:
    return [each for each in state.reader.once("members", state.reader.members) if each.state == "active"]
