"""Mergeability, merging, rebasing, auto-merge and merge trains."""

import re
from collections.abc import Iterator
from functools import partial

from sandbox import edits, pushes
from sandbox.errors import Refusal, forbidden
from sandbox.model import ACTIVE, GUEST, OWNER, Issue, MergeOptions, MergeRequest, ProjectState, User
from sandbox.objects import Signature
from sandbox.pushes import RefUpdate
from sandbox.repository import HEADS

CLOSING = re.compile(
    r"\b(?:[Cc]los(?:e[sd]?|ing)|[Ff]ix(?:e[sd]|ing)?|[Rr]esolv(?:e[sd]?|ing)|[Ii]mplement(?:s|ed|ing)?)"
    r":? +((?:(?:issues? +)?[\w./-]*#\d+(?: *,? +and +| *,? *))+)"
)
FINAL_BLOCKERS = {"not_open", "commits_status", "need_rebase"}


def _tips(mr: MergeRequest) -> tuple[str, str] | None:
    """The target's tip and the head, if both branches exist and there is something to merge."""
    target = mr.project.repository.branch(mr.target_branch)
    if target and mr.source_project.repository.branch(mr.source_branch) and mr.commits:
        return target, mr.sha
    return None


def cannot_be_merged(mr: MergeRequest) -> bool:
    tips = _tips(mr)
    return tips is None or mr.project.repository.merged_tree(*tips) is None


def discussions_block(mr: MergeRequest) -> bool:
    return mr.project.only_allow_merge_if_all_discussions_are_resolved and mr.has_open_threads


def blockers(mr: MergeRequest) -> Iterator[str]:
    """In GitLab's order, which reports only the first."""
    project = mr.project
    if mr.state != "opened":
        yield "not_open"
        return
    if mr.draft and project.gitlab.quirks.draft_hides_blockers:
        yield "draft_status"
    if discussions_block(mr):
        yield "discussions_not_resolved"
    tips = _tips(mr)
    if tips is None:
        yield "commits_status"
    elif project.needs_linear_history and not project.repository.is_ancestor(*tips):
        yield "need_rebase"
    elif project.repository.merged_tree(*tips) is None:
        yield "conflict"
    if mr.hidden_blocker:
        yield mr.hidden_blocker
    yield from _ci_blockers(mr)
    if mr.draft:
        yield "draft_status"


def _ci_blockers(mr: MergeRequest) -> Iterator[str]:
    if mr.project.only_allow_merge_if_pipeline_succeeds or mr.auto_merge:
        status = mr.current_pipeline.status if mr.current_pipeline else None
        if status in ACTIVE or status == "created":
            yield "ci_still_running"
        elif status != "success" and not (status == "skipped" and mr.project.allow_merge_on_skipped_pipeline):
            yield "ci_must_pass"


def detailed_status(mr: MergeRequest) -> str:
    return next(blockers(mr), "mergeable")


def closes_issues(mr: MergeRequest, user: User) -> list[Issue]:
    """Those of other projects too, if the user is a member there."""
    project = mr.project
    if mr.target_branch != project.default_branch or not (
        project.autoclose_referenced_issues and project.issues_enabled
    ):
        return []
    text = "\n".join([mr.title, mr.description, *(commit.message for commit in mr.commits)])
    found = {}
    for path, iid in re.findall(r"([\w./-]*)#(\d+)", " ".join(CLOSING.findall(text))):
        whole = path if "/" in path else f"{project.path.rpartition('/')[0]}/{path}"
        home = project.gitlab.find_project(whole) if path else project
        if home and int(iid) in home.issues and (home is project or home.allows(user, GUEST)):
            found[home.id, int(iid)] = home.issues[int(iid)]
    return [found[key] for key in sorted(found)]


def squashes(mr: MergeRequest, requested: bool = False) -> bool:
    option = mr.project.squash_option
    return option == "always" or (option != "never" and (requested or mr.squash))


def _check_caller(mr: MergeRequest, user: User, sha: str | None) -> None:
    if not mr.project.may_merge(user, mr.target_branch):
        raise Refusal(401 if mr.project.gitlab.quirks.merge_refusal_is_401 else 403)
    edits.check_head(mr, sha)


def merge(mr: MergeRequest, user: User, sha: str | None, options: MergeOptions, auto: bool = False) -> None:
    _check_caller(mr, user, sha)
    found = set(blockers(mr))
    status = mr.current_pipeline.status if mr.current_pipeline else "success"
    must_queue = _must_take_the_train(mr, user)
    if auto and not found & FINAL_BLOCKERS and (found or must_queue or status in ACTIVE):
        _arm(mr, user, options)
    elif found or must_queue or (auto and status != "success"):
        raise Refusal(405)
    else:
        _land(mr, user, options)


def _must_take_the_train(mr: MergeRequest, user: User) -> bool:
    """doc/ci/pipelines/merge_trains.md"""
    project = mr.project
    may_bypass = {"allow_bypass": True, "enforce_with_owner_override": project.role(user) >= OWNER}
    return project.merge_trains_enabled and not may_bypass.get(project.merge_train_enforcement)


def _arm(mr: MergeRequest, user: User, options: MergeOptions) -> None:
    mr.auto_merge = (user, options)
    mr.project.armed.add(mr)
    edits.system_note(mr, user, f"enabled an automatic merge when all merge checks for {mr.sha} pass")


def cancel_auto_merge(mr: MergeRequest, user: User) -> bool:
    if user is not mr.author and not mr.project.may_merge(user, mr.target_branch):
        raise Refusal(401)
    if not (mr.auto_merge or mr.on_train):
        return False
    mr.auto_merge = None
    mr.project.train.pop(mr, None)
    edits.system_note(mr, user, "canceled the automatic merge")
    return True


def run_auto_merges(project: ProjectState) -> None:
    project.armed = {mr for mr in project.armed if mr.auto_merge}
    for mr in sorted(project.armed, key=lambda mr: mr.iid):
        if mr.auto_merge and detailed_status(mr) == "mergeable":
            if project.merge_trains_enabled:
                _board(mr, *mr.auto_merge)
            else:
                _land(mr, *mr.auto_merge)


def _land(mr: MergeRequest, user: User, options: MergeOptions) -> None:
    mr.state, mr.auto_merge = "locked", None
    mr.touch()
    mr.project.gitlab.background.run("merge", partial(_finish_merge, mr, user, options))


def _finish_merge(mr: MergeRequest, user: User, options: MergeOptions) -> None:
    project, repository = mr.project, mr.project.repository
    target, tip = project.head(mr.target_branch), mr.sha
    tree, base = repository.merged_tree(target, tip), repository.merge_base(target, tip)
    may_rebase = mr.on_train or project.automatic_rebase_enabled
    if not (tree and base) or (project.merge_method == "ff" and base != target and not may_rebase):
        mr.state, mr.unchecked, mr.merge_error = "opened", True, "An error occurred while merging"
        mr.touch()
        return
    merger = Signature(user.username, user.email, project.gitlab.clock.now())
    write_commit = repository.objects.write_commit
    if squashes(mr, options.squash):
        author = Signature(mr.author.username, mr.author.email, merger.time)
        message = options.squash_commit_message or mr.title
        mr.squash = True
        tip = mr.squash_commit_sha = write_commit(repository.tree_of(tip), [base], message, author, merger)
    if project.merge_method != "merge" and base != target and may_rebase:  # with no new pipeline
        tip = repository.rebase(tip, target, merger) or write_commit(tree, [target], mr.title, merger, merger)
        mr.squash_commit_sha = mr.squash_commit_sha and tip
    if project.merge_method != "ff":
        message = options.merge_commit_message or (
            f"Merge branch '{mr.source_branch}' into '{mr.target_branch}'\n\n{mr.title}\n\n"
            f"See merge request {project.path}{mr.reference}"
        )
        tip = mr.merge_commit_sha = write_commit(tree, [target, tip], message, merger, merger)
    pushes.mark_merged(mr, user)
    for issue in closes_issues(mr, user):
        edits.set_state(issue, user, "closed", through=mr)
    pushes.apply(project, user, [RefUpdate(HEADS + mr.target_branch, target, tip)])
    removal = RefUpdate(HEADS + mr.source_branch, mr.sha, None)
    wanted = options.remove_source_branch or mr.remove_source_branch
    if wanted and not pushes.objection(mr.source_project, user, removal):
        edits.retarget_stack(mr, user)
        pushes.apply(mr.source_project, user, [removal])


def rebase(mr: MergeRequest, user: User, skip_ci: bool = False) -> None:
    source = mr.source_project
    if not source.repository.branch(mr.source_branch):
        raise forbidden("Source branch does not exist")
    if not source.may_push(user, mr.source_branch):
        raise forbidden("Cannot push to source branch")
    protection = source.protection(mr.source_branch)
    if protection and not protection.force_push:
        raise forbidden("Source branch is protected from force push")
    if mr.state != "opened" or mr.rebase_in_progress:
        raise Refusal(
            409, "Failed to enqueue the rebase operation, possibly due to a long-lived transaction."
        )
    mr.rebase_in_progress, mr.merge_error = True, None
    source.gitlab.background.run("rebase", partial(_finish_rebase, mr, user, skip_ci))


def _finish_rebase(mr: MergeRequest, user: User, skip_ci: bool) -> None:
    source = mr.source_project
    committer = Signature(user.username, user.email, source.gitlab.clock.now())
    head, target = source.repository.branch(mr.source_branch), mr.project.repository.branch(mr.target_branch)
    rebased = head and target and source.repository.rebase(head, target, committer)
    mr.rebase_in_progress = False
    if rebased:
        pushes.apply(source, user, [RefUpdate(HEADS + mr.source_branch, head, rebased)], not skip_ci)
    else:
        mr.merge_error = "Rebase failed: Rebase locally, resolve all conflicts, then push the branch."


def add_to_train(mr: MergeRequest, user: User, sha: str | None, options: MergeOptions, auto: bool) -> None:
    _check_caller(mr, user, sha)
    if mr.on_train:
        raise Refusal(409, "Merge request is already on a merge train")
    found = set(blockers(mr)) - {"need_rebase"}
    if not mr.project.merge_trains_enabled or found & FINAL_BLOCKERS or (found and not auto):
        raise Refusal(400, "Failed to merge")
    if found:
        _arm(mr, user, options)
    else:
        _board(mr, user, options)


def _board(mr: MergeRequest, user: User, options: MergeOptions) -> None:
    mr.auto_merge = None
    place = len(mr.project.train) + 1
    mr.project.train[mr] = (user, options)
    joined = f"added this merge request to the merge train at position {place}"
    edits.system_note(mr, user, "started a merge train" if place == 1 else joined)


def run_train(project: ProjectState, passed: bool) -> None:
    for mr, (user, options) in list(project.train.items()):
        if not passed:
            edits.abort_auto_merge(mr, user, "the pipeline did not succeed")
        elif set(blockers(mr)) - {"need_rebase"} or cannot_be_merged(mr):
            edits.abort_auto_merge(mr, user, "the merge request is not mergeable")
        else:
            _land(mr, user, options)
