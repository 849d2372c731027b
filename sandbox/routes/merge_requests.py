"""Merge requests: reading, changing, approving, rebasing and merging them."""

from collections.abc import Iterable

from sandbox import merging, pipeline_views, releases, reviews, views, writing
from sandbox.errors import Refusal, forbidden, not_found
from sandbox.model import DEVELOPER, REPORTER, MergeOptions, MergeRequest
from sandbox.pipelines import start_for
from sandbox.routes.call import Call
from sandbox.routes.issues import filtered, requested_update
from sandbox.routes.router import MERGE_REQUEST, PROJECT, route
from sandbox.views import Json
from sandbox.web import Reply

TRAIN_CAR = f"{PROJECT}/merge_trains/merge_requests/:mr"


def _detail(call: Call, mr: MergeRequest, pending: str = "unchecked") -> Json:
    repository = mr.project.repository
    base = repository.merge_base(mr.start_sha, mr.sha)
    changes = sum(
        1 for _ in repository.objects.changes(base and repository.tree_of(base), repository.tree_of(mr.sha))
    )
    pipeline = mr.head_pipeline
    return views.merge_request(mr, pending) | {
        "diff_refs": {"base_sha": base, "start_sha": mr.start_sha, "head_sha": mr.sha},
        "changes_count": "1000+" if changes > 1000 else str(changes),
        "head_pipeline": pipeline and pipeline_views.detail(pipeline),
        "merge_error": mr.merge_error,
        "user": {"can_merge": mr.project.may_merge(call.user, mr.target_branch)},
    }


def _listed(call: Call, candidates: Iterable[MergeRequest], default_scope: str) -> Reply:
    states = ("opened", "closed", "merged", "locked")
    found = filtered(call, candidates, states, "source_branch", "target_branch")
    scope = call.choice("scope", "created_by_me", "assigned_to_me", "all") or default_scope
    if scope != "all":
        found = [
            mr for mr in found if call.user in (mr.assignees if scope == "assigned_to_me" else [mr.author])
        ]
    return call.page(
        call.ordered(found, "created_at", "updated_at", "merged_at", "title"), views.merge_request
    )


@route("GET", f"{PROJECT}/merge_requests")
def merge_requests(call: Call) -> object:
    return _listed(call, call.code.merge_requests.values(), "all")


@route("GET", "/merge_requests")
def merge_requests_everywhere(call: Call) -> object:
    readable = (project for project in call.gitlab.projects.values() if project.role(call.user) >= REPORTER)
    return _listed(call, (mr for it in readable for mr in it.merge_requests.values()), "created_by_me")


def _set_merge_flags(mr: MergeRequest, squash: bool | None, remove_source_branch: bool | None) -> None:
    mr.squash = mr.squash if squash is None else squash
    mr.remove_source_branch = (
        mr.remove_source_branch if remove_source_branch is None else remove_source_branch
    )


@route("POST", f"{PROJECT}/merge_requests")
def open_merge_request(call: Call) -> object:
    source, _, _ = (call.required(name) for name in ("source_branch", "target_branch", "title"))
    flags = call.flag("squash"), call.flag("remove_source_branch")
    mr = writing.open_merge_request(call.code, call.user, source, requested_update(call), pipeline=True)
    _set_merge_flags(mr, *flags)
    return _detail(call, mr)


@route("GET", MERGE_REQUEST)
def one_merge_request(call: Call) -> object:
    """This read starts the mergeability check, if the caller may update the merge request."""
    mr = call.mr
    starts_check = mr.project.may_edit(call.user, mr)
    view = _detail(call, mr, "checking" if starts_check else "unchecked")
    mr.unchecked &= not starts_check
    if call.flag("include_rebase_in_progress"):
        view["rebase_in_progress"] = mr.rebase_in_progress
    if call.flag("include_diverged_commits_count"):
        target = mr.project.repository.branch(mr.target_branch) or mr.start_sha
        view["diverged_commits_count"] = len(mr.project.repository.commits(target, mr.sha))
    return view


@route("PUT", MERGE_REQUEST)
def update_merge_request(call: Call) -> object:
    flags = call.flag("squash"), call.flag("remove_source_branch")
    writing.update(call.mr, call.user, requested_update(call, "squash", "remove_source_branch"))
    _set_merge_flags(call.mr, *flags)
    return _detail(call, call.mr)


def _merge_options(call: Call) -> MergeOptions:
    return MergeOptions(
        squash=bool(call.flag("squash")),
        remove_source_branch=bool(call.flag("should_remove_source_branch")),
        merge_commit_message=call.text("merge_commit_message"),
        squash_commit_message=call.text("squash_commit_message"),
    )


def _wants_auto_merge(call: Call) -> bool:
    return any(map(call.flag, ("auto_merge", "merge_when_pipeline_succeeds", "when_pipeline_succeeds")))


@route("PUT", f"{MERGE_REQUEST}/merge")
def merge(call: Call) -> object:
    merging.merge(call.mr, call.user, call.text("sha"), _merge_options(call), _wants_auto_merge(call))
    if call.mr.state == "locked":
        raise Refusal(504)  # This call waits for the merge, so a stalled one ends with the proxy giving up.
    return _detail(call, call.mr)


@route("POST", f"{MERGE_REQUEST}/cancel_merge_when_pipeline_succeeds")
def cancel_by_its_old_name(call: Call) -> object:
    if merging.cancel_auto_merge(call.mr, call.user):
        return {"status": "success"}
    return {"status": "error", "message": "Can't cancel the automatic merge", "http_status": 406}


@route("POST", f"{MERGE_REQUEST}/cancel_auto_merge")
def cancel_auto_merge(call: Call) -> object:
    if not call.gitlab.has(releases.CANCEL_AUTO_MERGE_ROUTE):
        raise Refusal(404, key="error")
    mr = call.mr
    if call.user is not mr.author and not mr.project.may_merge(call.user, mr.target_branch):
        raise forbidden()
    if not merging.cancel_auto_merge(mr, call.user):
        raise Refusal(409, "Can't cancel the automatic merge")
    return _detail(call, mr)


@route("PUT", f"{MERGE_REQUEST}/rebase")
def rebase(call: Call) -> object:
    merging.rebase(call.mr, call.user, bool(call.flag("skip_ci")))
    return Reply.json({"rebase_in_progress": True}, 202)


@route("GET", f"{MERGE_REQUEST}/pipelines")
def pipelines(call: Call) -> object:
    found = sorted(call.mr.pipelines, key=lambda pipeline: (pipeline.merge_request is None, -pipeline.id))
    return call.page(found, pipeline_views.short)


@route("POST", f"{MERGE_REQUEST}/pipelines")
def run_pipeline(call: Call) -> object:
    mr = call.mr
    if not mr.project.may_run_pipelines(call.user, mr.source_branch):
        raise forbidden()
    if (pipeline := start_for(mr, call.user)) is None:
        raise Refusal(405)
    return Reply.json(pipeline_views.detail(pipeline))


@route("GET", f"{MERGE_REQUEST}/closes_issues")
def closes_issues(call: Call) -> object:
    return call.page(merging.closes_issues(call.mr, call.user), views.issue)


@route("GET", f"{MERGE_REQUEST}/approvals")
def approvals(call: Call) -> object:
    mr, is_timed = call.mr, call.gitlab.has(releases.APPROVAL_TIMES)
    return {
        "approved": bool(mr.approvals),
        "user_has_approved": call.user in mr.approvals,
        "user_can_approve": reviews.may_approve(mr, call.user),
        "approved_by": [
            {"user": views.user(call.gitlab, user)}
            | ({"approved_at": views.time(moment)} if is_timed else {})
            for user, moment in mr.approvals.items()
        ],
    }


@route("GET", f"{MERGE_REQUEST}/reviewers")
def reviewers(call: Call) -> object:
    since = views.time(call.mr.created_at)
    return call.page(
        list(call.mr.reviewers.items()),
        lambda each: {"user": views.user(call.gitlab, each[0]), "state": each[1], "created_at": since},
    )


@route("POST", f"{MERGE_REQUEST}/approve")
def approve(call: Call) -> object:
    reviews.approve(call.mr, call.user, call.text("sha"))
    return approvals(call)


@route("POST", f"{MERGE_REQUEST}/unapprove")
def unapprove(call: Call) -> object:
    reviews.unapprove(call.mr, call.user)
    return approvals(call)


def _car(mr: MergeRequest) -> Json:
    whole = views.merge_request(mr)
    return {
        "id": mr.id,
        "merge_request": {
            key: whole[key] for key in ("id", "iid", "project_id", "title", "state", "web_url")
        },
        "user": whole["merge_user"],
        "pipeline": None,
        "target_branch": mr.target_branch,
        "status": "idle",
        "merged_at": None,
    }


@route("POST", TRAIN_CAR)
def add_to_train(call: Call) -> object:
    merging.add_to_train(call.mr, call.user, call.text("sha"), _merge_options(call), _wants_auto_merge(call))
    return Reply.json([_car(mr) for mr in call.project.train], 201 if call.mr.on_train else 202)


@route("GET", TRAIN_CAR)
def train_car(call: Call) -> object:
    if call.project.role(call.user) < DEVELOPER:
        raise forbidden()
    if not call.mr.on_train:
        raise not_found("Merge Train Merge Request")
    return _car(call.mr)
