"""What a user writes: issues, merge requests, notes and updates, with roles checked and quick actions run."""

from collections.abc import Sequence
from dataclasses import dataclass

from sandbox import edits, pipelines, quick_actions, reviews, webhooks
from sandbox.errors import Refusal, forbidden, invalid
from sandbox.model import (
    DEVELOPER,
    GUEST,
    MAINTAINER,
    REPORTER,
    Issuable,
    Issue,
    MergeRequest,
    Note,
    ProjectState,
    Thread,
    User,
)

TEXT_LIMITS = {"note": 1_000_000, "description": 1_048_576}


@dataclass(frozen=True)
class Update:
    """None leaves a field as it is."""

    title: str | None = None
    description: str | None = None
    labels: Sequence[str] | None = None
    add_labels: Sequence[str] = ()
    remove_labels: Sequence[str] = ()
    assignees: Sequence[User] | None = None
    target_branch: str | None = None
    state_event: str | None = None
    reviewers: Sequence[User] | None = None


def _read(project: ProjectState, field: str, text: str) -> tuple[str, quick_actions.Commands]:
    if len(text) > TEXT_LIMITS[field]:
        raise invalid(field, f"is too long (maximum is {TEXT_LIMITS[field]} characters)")
    if field == "note" and not text.strip():
        raise invalid(field, "can't be blank")
    return quick_actions.extract(text, project.gitlab.quirks.quick_actions)


def _set_metadata(subject: Issuable, user: User, change: Update) -> None:
    # Below the role, GitLab drops these without a word.
    if not subject.project.allows(user, DEVELOPER if isinstance(subject, MergeRequest) else REPORTER):
        return
    labels = subject.labels if change.labels is None else change.labels
    edits.set_labels(subject, user, {*labels, *change.add_labels} - set(change.remove_labels))
    if change.assignees is not None:
        edits.set_assignees(subject, user, change.assignees)
    if change.reviewers is not None and isinstance(subject, MergeRequest):
        reviews.set_reviewers(subject, user, change.reviewers)


def open_issue(project: ProjectState, user: User, fields: Update) -> Issue:
    if not (project.allows(user, GUEST) and project.issues_enabled):
        raise forbidden()
    title = edits.checked_title(fields.title or "")
    description, commands = _read(project, "description", fields.description or "")
    now = project.gitlab.clock.now()
    issue = Issue(
        id=project.gitlab.next_id("issue"),
        iid=max(project.issues, default=0) + 1,
        project=project,
        author=user,
        title=title,
        description=description,
        created_at=now,
        updated_at=now,
    )
    project.issues[issue.iid] = issue
    _set_metadata(issue, user, fields)
    quick_actions.obey(issue, user, commands)
    return issue


def open_merge_request(
    source: ProjectState, user: User, branch: str, fields: Update, pipeline: bool
) -> MergeRequest:
    project = source.forked_from or source
    target = fields.target_branch or project.default_branch
    if not source.allows(user, DEVELOPER):
        raise forbidden()
    for field, owner, name in (("source_branch", source, branch), ("target_branch", project, target)):
        if not owner.repository.branch(name):
            raise invalid(field, "does not exist")
    if source is project and branch == target:
        raise Refusal(400, ["You can't use same project/branch for source and target"])
    for other in source.open_merge_requests_from(branch):
        if other.target_branch == target:
            problem = f"Another open merge request already exists for this source branch: {other.reference}"
            raise Refusal(409, [problem])
    title = edits.checked_title(fields.title or "")
    description, commands = _read(project, "description", fields.description or "")
    now = project.gitlab.clock.now()
    mr = MergeRequest(
        id=project.gitlab.next_id("merge_request"),
        iid=len(project.merge_requests) + 1,
        project=project,
        author=user,
        title=title,
        description=description,
        created_at=now,
        updated_at=now,
        source_project=source,
        source_branch=branch,
        target_branch=target,
        squash=project.squash_option == "default_on",
    )
    project.merge_requests[mr.iid] = mr
    source.merge_requests_by_source.setdefault(branch, []).append(mr)
    edits.refresh_diff(mr)
    edits.record_references(mr, user, title, description)
    _set_metadata(mr, user, fields)
    quick_actions.obey(mr, user, commands)
    webhooks.changed(mr, user, "open")
    if pipeline:
        pipelines.start_for(mr, user)
    return mr


def update(subject: Issuable, user: User, change: Update, pipeline: bool = True) -> None:
    if not subject.project.may_edit(user, subject):
        raise forbidden()
    # Whatever can be refused comes first, so that a refusal changes nothing.
    title = None if change.title is None else edits.checked_title(change.title)
    description, commands = _read(subject.project, "description", change.description or "")
    with webhooks.noticing_updates(subject, user):
        if change.target_branch and isinstance(subject, MergeRequest):
            edits.retarget(subject, user, change.target_branch, pipeline)
        if title is not None:
            edits.set_title(subject, user, title)
        if change.description is not None:
            edits.set_description(subject, user, description)
        _set_metadata(subject, user, change)
        if change.state_event:
            edits.set_state(subject, user, "closed" if change.state_event == "close" else "opened")
        quick_actions.obey(subject, user, commands)


def comment(
    place: Issuable | Thread, user: User, text: str, start_thread: bool = False, internal: bool = False
) -> Note | None:
    """None when the text held nothing but quick actions."""
    subject = place.subject if isinstance(place, Thread) else place
    if not subject.project.allows(user, GUEST):
        raise forbidden()
    body, commands = _read(subject.project, "note", text)
    note = None
    if body.strip():
        thread = place if isinstance(place, Thread) else edits.new_thread(subject, not start_thread)
        thread.individual &= not thread.notes
        note = edits.add_note(thread, user, body)
        note.internal = internal
        webhooks.commented(note, user, "create")
    with webhooks.noticing_updates(subject, user):
        quick_actions.obey(subject, user, commands)
    return note


def position_in(
    subject: Issuable, path: str, new_line: int | None, old_line: int | None
) -> dict[str, object]:
    """Where a thread on the diff stands. A removed line has only an old number."""
    if not isinstance(subject, MergeRequest) or not (new_line or old_line):
        raise invalid("position", "is incomplete")
    repository = subject.project.repository
    base = repository.merge_base(subject.start_sha, subject.sha) or subject.start_sha
    for sha, line in ((subject.sha, new_line), (base, old_line)):
        if line and not 0 < line <= len((repository.read(sha, path) or b"").splitlines()):
            raise invalid("line_code", "must be a valid line code")
    commits = {"base_sha": base, "start_sha": subject.start_sha, "head_sha": subject.sha}
    lines = {"old_line": old_line, "new_line": new_line, "line_range": None}
    return {**commits, "old_path": path, "new_path": path, "position_type": "text", **lines}


def edit_note(note: Note, user: User, text: str) -> None:
    subject = note.thread.subject
    if note.system or not subject.project.allows(user, GUEST if user is note.author else MAINTAINER):
        raise forbidden()
    body, commands = _read(subject.project, "note", text)
    if body.strip() and body != note.body:
        note.body, note.updated_at = body, subject.touch()
        edits.record_mentions(note)
        webhooks.commented(note, user, "update")
    quick_actions.obey(subject, user, commands)
