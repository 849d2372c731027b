"""Single changes to an issue or merge request, each with the trail that GitLab leaves."""

import hashlib
import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from sandbox import markdown, pipelines, releases, webhooks
from sandbox.errors import Refusal, invalid
from sandbox.model import DRAFT_PREFIX, Issuable, MergeRequest, Note, ResourceEvent, Thread, User

T = TypeVar("T")

TITLE_LIMIT = 255
MOST_RETARGETED = 4


def new_thread(subject: Issuable, individual: bool) -> Thread:
    number = str(subject.project.gitlab.next_id("thread")).encode()
    thread = Thread(hashlib.sha1(number, usedforsecurity=False).hexdigest(), subject, individual)
    subject.threads.append(thread)
    return thread


def add_note(thread: Thread, author: User, body: str, system: bool = False) -> Note:
    subject = thread.subject
    now = subject.touch()
    note = Note(subject.project.gitlab.next_id("note"), author, body, system, now, now, thread)
    record_mentions(note)
    thread.notes.append(note)
    subject.notes.append(note)
    return note


def record_mentions(note: Note) -> None:
    if not note.system:
        record_references(note.thread.subject, note.author, note.body)
    if not note.system and note.thread.subject.project.gitlab.quirks.mentions:
        note.mentions = markdown.mentions(note.body)


def record_references(subject: Issuable, user: User, *texts: str) -> None:
    """One note for each pair, which leaves the issue's `updated_at` alone (system_notes/issuables_service.rb)."""
    if isinstance(subject, MergeRequest):
        for issue in referenced("#", subject.project.issues, texts):
            if subject not in issue.mentioned_in:
                issue.mentioned_in.add(subject)
                updated_at = issue.updated_at
                system_note(issue, user, f"mentioned in merge request {subject.reference}")
                issue.updated_at = updated_at


def referenced(sign: str, records: Mapping[int, T], texts: Iterable[str]) -> list[T]:
    found = re.findall(rf"(?<![\w&]){sign}(\d{{1,9}})\b", "\n".join(texts))
    return [records[iid] for iid in map(int, found) if iid in records]


def system_note(subject: Issuable, author: User, body: str) -> None:
    add_note(new_thread(subject, individual=True), author, body, system=True)


def _event(subject: Issuable, user: User, action: str, label: str = "") -> ResourceEvent:
    return ResourceEvent(subject.project.gitlab.next_id("event"), user, subject.touch(), action, label)


def set_labels(subject: Issuable, user: User, labels: Iterable[str]) -> None:
    wanted, present = set(labels), set(subject.labels)
    for action, names in (("add", wanted - present), ("remove", present - wanted)):
        subject.label_events += [_event(subject, user, action, name) for name in sorted(names)]
    subject.labels = sorted(wanted)


def set_assignees(subject: Issuable, user: User, users: Iterable[User]) -> None:
    """On the Free tier only the first counts, and somebody who cannot see the project is dropped."""
    before = subject.assignees
    subject.assignees = [candidate for candidate in users if subject.project.role(candidate)][:1]
    if subject.assignees != before:
        parts = [f"assigned to @{new.username}" for new in subject.assignees]
        parts += [f"unassigned @{old.username}" for old in before]
        system_note(subject, user, " and ".join(parts))


def checked_title(title: str) -> str:
    if not title.strip():
        raise invalid("title", "can't be blank")
    if len(title.strip()) > TITLE_LIMIT:
        raise invalid("title", f"is too long (maximum is {TITLE_LIMIT} characters)")
    return title.strip()


def set_title(subject: Issuable, user: User, title: str) -> None:
    old, new = subject.title, checked_title(title)
    subject.title = new
    if isinstance(subject, MergeRequest):
        if subject.draft != bool(DRAFT_PREFIX.match(old)):
            word = "draft" if subject.draft else "ready"
            system_note(subject, user, f"marked this merge request as **{word}**")
        if DRAFT_PREFIX.sub("", old) == DRAFT_PREFIX.sub("", new):
            return
    if old != new:
        system_note(
            subject, user, _title_note(old, new, subject.project.gitlab.has(releases.HTML_TITLE_NOTES))
        )
    record_references(subject, user, new)


def _title_note(old: str, new: str, as_html: bool) -> str:
    """GitLab marks only the characters that differ. Here they all do."""
    if not as_html:
        return f"changed title from **{{-{old}-}}** to **{{+{new}+}}**"
    before, after = (
        f'<code class="idiff"><span class="idiff left right {kind}">{html.escape(title)}</span></code>'
        for kind, title in (("deletion", old), ("addition", new))
    )
    return f"<p>changed title from {before} to {after}</p>"


def set_description(subject: Issuable, user: User, description: str) -> None:
    """GitLab notes the boxes that were ticked, or else the edit, never both (common_system_notes_service.rb)."""
    if description == subject.description:
        return
    pairs = zip(markdown.checklist(subject.description), markdown.checklist(description), strict=False)
    subject.description = description
    ticks = [
        f"marked the checklist item **{text}** as {'completed' if done else 'incomplete'}"
        for (old_text, was_done), (text, done) in pairs
        if text == old_text and done != was_done
    ]
    for body in ticks or ["changed the description"]:
        system_note(subject, user, body)
    record_references(subject, user, description)


def set_state(subject: Issuable, user: User, state: str, through: MergeRequest | None = None) -> None:
    if subject.state in (state, "merged") or (subject.state == "locked" and state != "merged"):
        return
    subject.state = state
    event = _event(subject, user, "reopened" if state == "opened" else state)
    subject.state_events.append(replace(event, source_merge_request_id=through.id if through else None))
    subject.closed_by, subject.closed_at = (user, event.created_at) if state == "closed" else (None, None)
    if isinstance(subject, MergeRequest):
        subject.auto_merge = None
        subject.project.train.pop(subject, None)
        if state == "opened":
            refresh_diff(subject)
    webhooks.changed(subject, user, {"opened": "reopen", "closed": "close", "merged": "merge"}[state])


def refresh_diff(mr: MergeRequest) -> None:
    repository = mr.project.repository
    mr.sha = mr.source_project.repository.branch(mr.source_branch) or mr.sha
    mr.start_sha = repository.branch(mr.target_branch) or mr.start_sha
    mr.seen_commits |= {mr.sha, *(commit.sha for commit in mr.commits)}
    mr.unchecked, mr.merge_error = True, None
    repository.set_ref(f"refs/merge-requests/{mr.iid}/head", mr.sha)


def abort_auto_merge(mr: MergeRequest, user: User, reason: str) -> None:
    if mr.project.train.pop(mr, None):
        system_note(mr, user, f"removed this merge request from the merge train because {reason}")
    if mr.auto_merge:
        mr.auto_merge = None
        system_note(mr, user, f"aborted the automatic merge because {reason}")


def retarget(mr: MergeRequest, user: User, branch: str, pipeline: bool = True) -> None:
    if branch == mr.target_branch or mr.merged:
        return
    if not mr.project.repository.branch(branch):
        raise invalid("target_branch", "does not exist")
    system_note(mr, user, f"changed target branch from `{mr.target_branch}` to `{branch}`")
    mr.target_branch = branch
    abort_auto_merge(mr, user, "the target branch was changed")
    refresh_diff(mr)
    if pipeline:
        pipelines.start_for(mr, user)


def retarget_stack(merged: MergeRequest, user: User) -> None:
    """Just before its branch is removed. It starts no pipeline (merge_requests/retarget_chain_service.rb)."""
    old, new = merged.source_branch, merged.target_branch
    stacked = [
        mr
        for mr in merged.project.merge_requests.values()
        if mr.state == "opened" and mr.target_branch == old
    ]
    for mr in stacked[:MOST_RETARGETED] if merged.source_project is merged.project else ():
        system_note(
            mr, user, f"deleted the `{old}` branch. This merge request now targets the `{new}` branch"
        )
        mr.target_branch, mr.forgotten_pipelines = new, len(mr.pipelines)
        abort_auto_merge(mr, user, "the target branch was changed")
        refresh_diff(mr)
        webhooks.changed(mr, user, "update")


def check_head(mr: MergeRequest, sha: str | None) -> None:
    if sha and sha != mr.sha:
        raise Refusal(409, f"SHA does not match HEAD of source branch: {mr.sha}")
