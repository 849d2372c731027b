"""The issues that a merge request is for, also where merging it would leave them open."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from operator import itemgetter

from forge.closing import OWN, Reference, is_listed_by_gitlab
from forge.errors import GitLabError
from forge.facts import Issue, MergeRequest
from forge.reader import ProjectReader
from ledger.read.project import ProjectState
from ledger.read.work import references_of

_MOST_PROJECTS = 100

Address = tuple[int, int]
"""A project's id, and an issue's number in it."""


def closed_by(state: ProjectState, mr: MergeRequest) -> list[Issue]:
    if is_listed_by_gitlab(mr, state.project):
        return state.once(("closes", mr.iid), partial(state.reader.closes_issues, mr.iid))
    return issues_named(state, references_of(state, mr))


def issues_named(state: ProjectState, references: Iterable[Reference]) -> list[Issue]:
    """As in GitLab's own list, what the token cannot see is left out."""
    by_path = {path: [iid for _, iid in own] for path, own in groupby(sorted(references), key=itemgetter(0))}
    if len(by_path) > _MOST_PROJECTS:
        cause = f"It names issues of more than {_MOST_PROJECTS} projects. Name fewer, or merge it by hand."
        # As a refused read, it becomes a reason against this one merge request.
        raise GitLabError(cause, "Nothing else is affected.", 403)
    found: list[Address] = []
    for path, iids in by_path.items():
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
            read = partial(reader_of(state, project).issues, iids=iids)
            found += state.once(("issues", project, iids), read)
    return found


def naming(state: ProjectState, issue: int) -> list[MergeRequest]:
    """The merge requests that have ever named one of the project's own issues."""
    return state.reader.once(("named", issue), partial(state.reader.related_merge_requests, issue))


def reader_of(state: ProjectState, project_id: int) -> ProjectReader:
    is_own = project_id == state.project.id
    return state.reader if is_own else ProjectReader(state.access.server.transport, project_id)
