"""The issues that a merge request is for, also where merging it would leave them open."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from operator import itemgetter

from forge.closing import OWN, is_listed_by_gitlab, said_to_close
from forge.errors import GitLabError
from forge.facts import Issue, MergeRequest
from forge.reader import ProjectReader
from ledger.read.project import ProjectState
from ledger.read.work import span_of

_MOST_PROJECTS = 20

Address = tuple[int, int]
"""A project's id, and an issue's number in it."""


def closed_by(state: ProjectState, mr: MergeRequest) -> list[Issue]:
    if is_listed_by_gitlab(mr, state.project):
        return state.once(("closes", mr.iid), partial(state.reader.closes_issues, mr.iid))
    key = ("commits", mr.iid, mr.sha, mr.target_branch)
    messages = state.reader.once(key, partial(_commit_messages, state, mr))
    text = "\n".join([mr.title, mr.description or "", *messages])
    named = said_to_close(text, state.project.path_with_namespace, state.project.web_url)
    if len(named) > _MOST_PROJECTS:
        cause = f"!{mr.iid} says that it closes issues of more than {_MOST_PROJECTS} projects."
        # As a refused read, it becomes a reason against this one merge request.
        raise GitLabError(cause, "Name fewer, or merge it by hand.", 403)
    found: list[Address] = []
    for path, iids in named.items():
        # GitLab's own list also leaves out what the token cannot see.
        find = partial(state.access.server.visible_project, path)
        project = state.project if path == OWN else state.reader.once(("project", path), find)
        found += [(project.id, iid) for iid in iids] if project and project.issues_enabled else []
    return issues_at(state, found)


def issues_at(state: ProjectState, addresses: Iterable[Address]) -> list[Issue]:
    """One call for each project."""
    found = []
    for project, own in groupby(sorted(addresses), key=itemgetter(0)):
        if project != state.project.id or state.project.issues_enabled:
            iids = ",".join(str(iid) for _, iid in own)
            found += state.once(
                ("issues", project, iids), partial(reader_of(state, project).issues, iids=iids)
            )
    return found


def reader_of(state: ProjectState, project_id: int) -> ProjectReader:
    is_own = project_id == state.project.id
    return state.reader if is_own else ProjectReader(state.access.server.transport, project_id)


def _commit_messages(state: ProjectState, mr: MergeRequest) -> list[str]:
    span = span_of(state, mr)
    return [each.message for each in state.mirror.commits(span[1], f"^{span[0]}")] if span else []
