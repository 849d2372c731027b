"""The JSON that GitLab shows for users, projects, commits, issues and merge requests."""

from datetime import datetime
from typing import Any

from sandbox import labels, merging, releases
from sandbox.model import (
    DEVELOPER,
    MAINTAINER,
    Award,
    Issuable,
    Issue,
    MergeRequest,
    Note,
    ProjectState,
    PushEvent,
    ResourceEvent,
    ServerState,
    Thread,
    User,
)
from sandbox.objects import Commit

Json = dict[str, Any]

PROJECT_SETTINGS = (
    "default_branch",
    "path_with_namespace",
    "web_url",
    "archived",
    "merge_method",
    "squash_option",
    "merge_trains_enabled",
    "merge_pipelines_enabled",
    "ci_config_path",
    "issues_enabled",
    "issues_access_level",
    "auto_cancel_pending_pipelines",
    "autoclose_referenced_issues",
    "only_allow_merge_if_pipeline_succeeds",
    "only_allow_merge_if_all_discussions_are_resolved",
    "allow_merge_on_skipped_pipeline",
    "public_jobs",
    "visibility",
)
MAINTAINER_SETTINGS = (
    "ci_pipeline_variables_minimum_override_role",
    "protect_merge_request_pipelines",
    "ci_push_repository_for_job_token_allowed",
    "ci_allow_fork_pipelines_to_run_in_parent_project",
    "ci_separated_caches",
    "ci_default_git_depth",
)
PUSH_ACTIONS = {"created": "pushed new", "pushed": "pushed to", "removed": "deleted"}


def time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else None


def user(gitlab: ServerState[ProjectState], who: User) -> Json:
    """As nested in other objects, which leave `bot` out."""
    return {
        "id": who.id,
        "username": who.username,
        "name": who.username,
        "state": "active",
        "locked": False,
        "avatar_url": f"{gitlab.url}/uploads/-/system/user/avatar/{who.id}/avatar.png",
        "web_url": f"{gitlab.url}/{who.username}",
    }


def _optional_user(gitlab: ServerState[ProjectState], who: User | None) -> Json | None:
    return user(gitlab, who) if who else None


def project(it: ProjectState, viewer: User) -> Json:
    group, _, name = it.path.rpartition("/")
    parent, _, group_name = group.rpartition("/")
    access = {"access_level": it.members[viewer], "notification_level": 3} if viewer in it.members else None
    view: Json = {setting: getattr(it, setting) for setting in PROJECT_SETTINGS} | {
        "id": it.id,
        "name": name,
        "path": name,
        "name_with_namespace": it.path.replace("/", " / "),
        "description": None,
        "created_at": time(it.created_at),
        "last_activity_at": time(it.events[-1].created_at if it.events else it.created_at),
        "tag_list": [],
        "ssh_url_to_repo": f"git@gitlab.invalid:{it.path}.git",
        "http_url_to_repo": it.http_url,
        "readme_url": None,
        "avatar_url": None,
        "star_count": 0,
        "forks_count": 0,
        "empty_repo": not it.repository.refs,
        **{f"{feature}_enabled": True for feature in ("merge_requests", "jobs")},
        **{f"{feature}_access_level": "enabled" for feature in ("merge_requests", "builds")},
        "namespace": {
            "id": it.gitlab.groups[group],
            "name": group_name,
            "path": group_name,
            "kind": "group",
            "full_path": group,
            "parent_id": it.gitlab.groups.get(parent),
        },
        "permissions": {"project_access": access, "group_access": None},
    }
    if it.gitlab.has(releases.MERGE_SETTINGS_SHOWN):
        view |= {name: getattr(it, name) for name in ("automatic_rebase_enabled", "merge_train_enforcement")}
    if it.role(viewer) >= MAINTAINER:
        view |= {setting: getattr(it, setting) for setting in MAINTAINER_SETTINGS}
        if not it.gitlab.has(releases.PIPELINE_PROTECTION_SETTING):
            del view["protect_merge_request_pipelines"]
    return view


def commit(owner: ProjectState, it: Commit) -> Json:
    return {
        "id": it.sha,
        "short_id": it.sha[:8],
        "title": it.title,
        "message": it.message,
        "parent_ids": it.parents,
        "created_at": time(it.committer.time),
        "author_name": it.author.name,
        "author_email": it.author.email,
        "authored_date": time(it.author.time),
        "committer_name": it.committer.name,
        "committer_email": it.committer.email,
        "committed_date": time(it.committer.time),
        "web_url": f"{owner.web_url}/-/commit/{it.sha}",
    }


def branch(owner: ProjectState, name: str, viewer: User) -> Json:
    protection, sha = owner.protection(name), owner.head(name)
    default = owner.repository.branch(owner.default_branch)
    return {
        "name": name,
        "commit": commit(owner, owner.repository.objects.commit(sha)),
        "merged": bool(default and default != sha and owner.repository.is_ancestor(sha, default)),
        "protected": protection is not None,
        "default": name == owner.default_branch,
        "developers_can_push": bool(protection and protection.push == DEVELOPER),
        "developers_can_merge": bool(protection and protection.merge == DEVELOPER),
        "can_push": owner.may_push(viewer, name),
    }


def push_event(owner: ProjectState, it: PushEvent) -> Json:
    return {
        "id": it.id,
        "project_id": owner.id,
        "action_name": PUSH_ACTIONS[str(it.data["action"])],
        "target_id": None,
        "target_iid": None,
        "target_type": None,
        "target_title": None,
        "author_id": it.author.id,
        "author_username": it.author.username,
        "author": user(owner.gitlab, it.author),
        "created_at": time(it.created_at),
        "push_data": it.data,
    }


def _issuable(it: Issuable, collection: str) -> Json:
    gitlab = it.project.gitlab
    assignees = [user(gitlab, assignee) for assignee in it.assignees]
    return {
        "id": it.id,
        "iid": it.iid,
        "project_id": it.project.id,
        "title": it.title,
        "description": it.description or None,
        "state": it.state,
        "created_at": time(it.created_at),
        "updated_at": time(it.updated_at),
        "closed_at": time(it.closed_at),
        "closed_by": _optional_user(gitlab, it.closed_by),
        "author": user(gitlab, it.author),
        "assignees": assignees,
        "assignee": assignees[0] if assignees else None,
        "labels": it.labels,
        "milestone": None,
        "upvotes": sum(each.name == "thumbsup" for each in it.awards),
        "downvotes": sum(each.name == "thumbsdown" for each in it.awards),
        "discussion_locked": None,
        "user_notes_count": sum(not note.system for note in it.notes),
        "references": {
            "short": it.reference,
            "relative": it.reference,
            "full": it.project.path + it.reference,
        },
        "web_url": f"{it.project.web_url}/-/{collection}/{it.iid}",
    }


def issue(it: Issue) -> Json:
    return _issuable(it, "issues") | {
        "confidential": it.confidential,
        "due_date": None,
        "issue_type": "issue",
    }


def merge_request(it: MergeRequest, pending: str = "unchecked") -> Json:
    """As in a list. `pending` is the status to show while mergeability is not yet known."""
    gitlab = it.project.gitlab
    is_open = it.state == "opened"
    unknown = is_open and it.unchecked and gitlab.quirks.late_mergeability
    conflicts = is_open and not unknown and merging.cannot_be_merged(it)
    waiting = it.auto_merge or it.project.train.get(it)
    is_bot = {"bot": it.author.bot} if gitlab.has(releases.AUTHOR_SHOWS_BOT) else {}
    return _issuable(it, "merge_requests") | {
        "author": user(gitlab, it.author) | is_bot,
        "sha": it.sha,
        "source_branch": it.source_branch,
        "target_branch": it.target_branch,
        "source_project_id": it.source_project.id,
        "target_project_id": it.project.id,
        "draft": it.draft,
        "work_in_progress": it.draft,
        "reviewers": [user(gitlab, each) for each in it.reviewers],
        "merge_status": pending if unknown else "cannot_be_merged" if conflicts else "can_be_merged",
        "detailed_merge_status": pending if unknown else merging.detailed_status(it),
        "has_conflicts": conflicts,
        "blocking_discussions_resolved": not merging.discussions_block(it),
        "merge_when_pipeline_succeeds": waiting is not None,
        "merge_user": _optional_user(gitlab, waiting[0] if waiting else it.merged_by),
        "merged_by": _optional_user(gitlab, it.merged_by),
        "merged_at": time(it.merged_at),
        "prepared_at": time(it.created_at),
        "merge_commit_sha": it.merge_commit_sha,
        "squash_commit_sha": it.squash_commit_sha,
        "squash": it.squash,
        "squash_on_merge": merging.squashes(it),
        "should_remove_source_branch": None,
        "force_remove_source_branch": it.remove_source_branch,
        **({} if it.source_project is it.project else {"allow_collaboration": False}),
    }


def _resource(subject: Issuable) -> str:
    return "MergeRequest" if isinstance(subject, MergeRequest) else "Issue"


def note(it: Note) -> Json:
    thread, subject = it.thread, it.thread.subject
    gitlab = subject.project.gitlab
    view = {
        "id": it.id,
        "type": "DiffNote" if thread.position else None if thread.individual else "DiscussionNote",
        "body": it.body,
        "attachment": None,
        "author": user(gitlab, it.author),
        "created_at": time(it.created_at),
        "updated_at": time(it.updated_at),
        "system": it.system,
        "noteable_id": subject.id,
        "noteable_iid": subject.iid,
        "noteable_type": _resource(subject),
        "resolvable": thread.resolvable,
        "confidential": it.internal,
        "internal": it.internal,
        "commands_changes": {},
    }
    if thread.position:
        view |= {"position": thread.position, "commit_id": None}
    if thread.resolvable:
        view["resolved"] = thread.resolved
        view["resolved_by"] = _optional_user(gitlab, thread.resolved_by)
        view["resolved_at"] = time(thread.resolved_at)
    return view


def discussion(it: Thread) -> Json:
    return {"id": it.id, "individual_note": it.individual, "notes": [note(each) for each in it.notes]}


def award(target: Note | Issuable, it: Award) -> Json:
    subject = target.thread.subject if isinstance(target, Note) else target
    return {
        "id": it.id,
        "name": it.name,
        "user": user(subject.project.gitlab, it.user),
        "created_at": time(it.created_at),
        "updated_at": time(it.created_at),
        "awardable_id": target.id,
        "awardable_type": "Note" if isinstance(target, Note) else _resource(subject),
    }


def label(owner: ProjectState, name: str) -> Json:
    return {"id": labels.id_of(owner, name), "name": name, "color": "#6699cc", "description": None}


def resource_event(subject: Issuable, it: ResourceEvent) -> Json:
    is_label = it.action in ("add", "remove")
    named = label(subject.project, it.label) if it.label else None
    state: Json = {"state": it.action}
    if subject.project.gitlab.has(releases.STATE_EVENT_SOURCES):
        state |= {"source_commit": None, "source_merge_request_id": it.source_merge_request_id}
    return {
        "id": it.id,
        "user": user(subject.project.gitlab, it.user),
        "created_at": time(it.created_at),
        "resource_type": _resource(subject),
        "resource_id": subject.id,
        **({"label": named, "action": it.action} if is_label else state),
    }
