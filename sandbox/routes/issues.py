"""Issues, and the filters and fields that merge requests share with them."""

from collections.abc import Iterable
from typing import TypeVar

from sandbox import edits, merging, views, writing
from sandbox.errors import bad_parameter
from sandbox.model import Issuable
from sandbox.routes.call import Call
from sandbox.routes.router import ISSUE, PROJECT, route
from sandbox.writing import Update

T = TypeVar("T", bound=Issuable)


def filtered(call: Call, records: Iterable[T], states: tuple[str, ...], *fields: str) -> list[T]:
    state = call.choice("state", "all", *states) or "all"
    labels, iids = set(call.words("labels") or ()), call.numbers("iids")
    author, assignee = call.number("author_id"), call.number("assignee_id")
    return [
        record
        for record in call.matching(records, *fields)
        if state in ("all", record.state)
        and labels.issubset(record.labels)
        and (not iids or record.iid in iids)
        and author in (None, record.author.id)
        and assignee in (None, *(user.id for user in record.assignees))
    ]


def requested_update(call: Call, *other_fields: str) -> Update:
    ids = call.numbers("assignee_ids" if "assignee_ids" in call.request.params else "assignee_id")
    users, reviewers = call.gitlab.users, call.numbers("reviewer_ids")
    update = Update(
        title=call.text("title"),
        description=call.text("description"),
        labels=call.words("labels"),
        add_labels=call.words("add_labels") or (),
        remove_labels=call.words("remove_labels") or (),
        assignees=None if ids is None else [users[number] for number in ids if number in users],
        target_branch=call.text("target_branch"),
        state_event=call.choice("state_event", "close", "reopen"),
        reviewers=None if reviewers is None else [users[number] for number in reviewers if number in users],
    )
    if update == Update() and not call.request.params.keys() & {"add_labels", "remove_labels", *other_fields}:
        raise bad_parameter("at least one parameter must be provided")
    return update


@route("GET", f"{PROJECT}/issues")
def issues(call: Call) -> object:
    found = filtered(call, call.issues.values(), ("opened", "closed"))
    return call.page(call.ordered(found, "created_at", "updated_at", "title"), views.issue)


@route("POST", f"{PROJECT}/issues")
def open_issue(call: Call) -> object:
    call.required("title")
    confidential = bool(call.flag("confidential"))
    issue = writing.open_issue(call.project, call.user, requested_update(call))
    issue.confidential = confidential
    return views.issue(issue)


@route("GET", ISSUE)
def one_issue(call: Call) -> object:
    return views.issue(call.find("issue", call.issues))


@route("GET", f"{ISSUE}/related_merge_requests")
def related_merge_requests(call: Call) -> object:
    """In any state, whichever names the other (app/services/issues/referenced_merge_requests_service.rb)."""
    issue = call.find("issue", call.issues)
    texts = [issue.title, issue.description, *(note.body for note in issue.notes)]
    found = issue.mentioned_in.union(edits.referenced("!", call.code.merge_requests, texts))
    return call.page(sorted(found, key=lambda mr: mr.iid), views.merge_request)


@route("GET", f"{ISSUE}/closed_by")
def closed_by(call: Call) -> object:
    """In any state (lib/api/issues.rb)."""
    issue, newest_first = call.find("issue", call.issues), reversed(call.code.merge_requests.values())
    return call.page(
        [mr for mr in newest_first if issue in merging.closes_issues(mr, call.user)], views.merge_request
    )


@route("PUT", ISSUE)
def update_issue(call: Call) -> object:
    writing.update(call.find("issue", call.project.issues), call.user, requested_update(call))
    return one_issue(call)
