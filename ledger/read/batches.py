"""Finds the merge queue's drafts, and the pause that it may be in."""

from datetime import timedelta

from msgspec import Struct

from forge.facts import MergeRequest, Note
from forge.system_notes import Did, did
from ledger.batches import Batch
from ledger.checkpoint import Pause
from ledger.comments import comment_in, is_guards_own
from ledger.markers import latest
from ledger.read.holds import standing_holds
from ledger.read.project import ProjectState
from rules.batches import is_batch_branch


class Draft(Struct, frozen=True):
    mr: MergeRequest
    record: Batch | None = None
    """None if the run that opened it was killed at once."""
    note: Note | None = None
    notes: tuple[Note, ...] = ()


def read_draft(state: ProjectState, mr: MergeRequest) -> Draft:
    notes = state.once(("draft", mr.iid), lambda: state.reader.merge_request_notes(mr.iid))
    found = latest(notes, Batch, state.accounts)
    return Draft(mr, found.marker, found.note, notes) if found else Draft(mr)


def is_held(state: ProjectState, draft: Draft) -> bool:
    """By a hold label, or by a person's words with no later approval or `resume`, unless a person resolved them."""
    role, held = state.policy.approval.role.access_level, False
    for note in draft.notes:
        if is_guards_own(note, state.accounts) or not state.accounts.is_heard(note.author):
            continue
        said = comment_in(note, state.accounts)
        if did(note) is Did.REQUEST_CHANGES if note.system else said.holds or said.says_more:
            held |= not (state.is_known_machine(note.author) or _was_resolved(state, note))
        elif held and (did(note) is Did.APPROVE if note.system else said.resumes):
            held = not state.with_people([note.author]).is_person(note.author, role)
    is_labelled = any(map(state.policy.is_hold_label, draft.mr.labels))
    return held or is_labelled or bool(standing_holds(state, draft.mr.iid))


def _was_resolved(state: ProjectState, note: Note) -> bool:
    """A reply in a resolved thread is born resolved, which does not count."""
    is_later = note.resolved_at is not None and note.resolved_at > note.created_at
    return is_later and state.is_human(note.resolved_by)


def open_drafts(state: ProjectState) -> list[Draft]:
    """The queue's open drafts. That of a replaced heal account is known by its record."""
    named = (mr for mr in state.open_merge_requests if is_batch_branch(mr.source_branch) and not mr.is_fork)
    drafts = (read_draft(state, mr) for mr in named if mr.author.id not in state.accounts.agents)
    return [each for each in drafts if each.record or state.is_batch(each.mr)]


def running_batch(state: ProjectState, target: str) -> Draft | None:
    """The batch under way for this target. Without a batch's branch there is none, which costs no call."""
    drafts = open_drafts(state) if any(map(is_batch_branch, state.tips)) else []
    return next(
        (it for it in drafts if it.record and not it.record.ending and it.record.target == target), None
    )


def last_batch(state: ProjectState, target: str) -> Batch | None:
    """Of the last day or so. What an older one has shown is out of date."""
    drafts = (
        mr for mr in state.unsettled_merge_requests if state.is_batch(mr) and mr.target_branch == target
    )
    records = (read_draft(state, mr).record for mr in sorted(drafts, key=lambda mr: -mr.iid))
    return next(filter(None, records), None)


def pause_in_force(state: ProjectState, target: str) -> Pause | None:
    pause, policy = state.pause, state.policy
    if pause is None or pause.target != target:
        return None
    if not pause.target_is_busy:
        return pause if state.now() < pause.at + timedelta(minutes=policy.long_wait_minutes) else None
    pushes = state.push_log.since(state.now() - timedelta(minutes=policy.short_wait_minutes))
    return pause if any(push.branch == target for push in pushes) else None
