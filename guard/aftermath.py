"""What follows a merge: a report of a stop that came too late, and a note of what people kept."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import structs

from forge.facts import Discussion, Issue, MergeRequest, Note, User
from forge.system_notes import Did, did
from forge.writers import MergeWriter
from guard import notes, talk
from guard.plan import NOTE_DUE_LABEL
from guard.read import Reading
from guard.rules import STOPS_ON_THE_MERGE_REQUEST
from guard.snapshot import Snapshot
from ledger.health import names_that_failed
from ledger.incidents import freezing_jobs
from ledger.markers import Judged, Kept, Notice, has_marker, latest, marked, recorded
from ledger.pipelines import is_named
from ledger.pushes import Authorship, Whose
from ledger.read.closing import issues_at
from ledger.read.issues import stops_on_issue
from ledger.read.people import whom_to_call
from ledger.read.pipelines import read_run
from ledger.read.project import ProjectState
from ledger.read.related import closings
from rules.policy import Policy
from rules.reverts import incident_of
from rules.text import listed, quoted
from rules.words import Verdict

_LATE_STOP = Notice(topic="late_stop")
_SAME_MOMENT = timedelta(seconds=5)
_LOOKED_AT_AGAIN = timedelta(hours=3)

LateStop = tuple[str, list[User]]
"""What stands against the merge, and who brought it."""


def after_merge(state: ProjectState, writer: MergeWriter, mr: MergeRequest, record: Judged) -> None:
    _report_late_stops(state, writer, mr)
    if record.kept:
        _note_what_was_kept(state, writer, mr.iid)


def catch_up(state: ProjectState, writer: MergeWriter) -> None:
    """Follows up on earlier merges, also those that a train made after the run that asked for them."""
    since = state.now() - _LOOKED_AT_AGAIN
    own = [
        mr
        for mr in state.merged_since(since)
        if mr.merger_id in state.mergers and (mr.merged_at or since) > since
    ]
    for mr in sorted(own, key=lambda mr: mr.merged_at or since)[-state.policy.queue.size :]:
        _report_late_stops(state, writer, mr, also_undone=True)
    for mr in state.reader.merge_requests("merged", labels=NOTE_DUE_LABEL):
        _note_what_was_kept(state, writer, mr.iid)


def _report_late_stops(
    state: ProjectState, writer: MergeWriter, mr: MergeRequest, *, also_undone: bool = False
) -> None:
    """GitLab checks only the `sha` when it merges, so a stop in the last instant cannot be kept, only told.

    `also_undone`: one that an agent undid in that same instant takes two more calls to find, which a sweep has.
    """
    threads = state.reader.discussions(mr.iid)
    every = [note for thread in threads for note in thread.notes]
    verdict = latest(sorted(every, key=lambda note: note.id), Judged, state.accounts)
    if verdict is None or any(each.marker == _LATE_STOP for each in recorded(every, Notice, state.accounts)):
        return
    span = (verdict.note.updated_at or verdict.note.created_at, (mr.merged_at or state.now()) + _SAME_MOMENT)
    passes_red = verdict.marker.repairs or incident_of(mr.source_branch) is not None
    changed = state.reader.issues(span[0]) if state.project.issues_enabled else []
    found = [
        *_on_the_merge_request(state, mr, threads, span, also_undone=also_undone),
        *_withdrawn_approvals(state, every, span),
        *(_closings(state, mr, span) if also_undone else ()),
        *_on_its_issues(state, [each for each in changed if each.iid in verdict.marker.issues], span),
        *_on_its_issues(state, issues_at(state.fresh(), verdict.marker.other_issues), span),
        *_freezes(state, [each for each in changed if each.state == "opened"], span),
        *(() if passes_red else _red_branch(state, mr, span)),
    ]
    if found:
        told = dict.fromkeys([*(user.username for _, users in found for user in users), *whom_to_call(state)])
        text = notes.late_stop_note([message for message, _ in found], tuple(told))
        writer.post_note("merge_requests", mr.iid, marked(text, _LATE_STOP))


def _on_the_merge_request(
    state: ProjectState,
    mr: MergeRequest,
    threads: list[Discussion],
    span: tuple[datetime, datetime],
    *,
    also_undone: bool,
) -> Iterator[LateStop]:
    policy, (judged, merged) = state.policy, span
    may_be_held = also_undone or any(map(policy.is_hold_label, mr.labels))
    events = (
        [each for each in state.reader.label_events(mr.iid) if each.created_at <= merged]
        if may_be_held
        else []
    )
    then = [
        structs.replace(each, notes=tuple(n for n in each.notes if n.created_at <= merged))
        for each in threads
    ]
    said = (note for thread in then for note in thread.notes if not has_marker(note.body))
    acts = [(note.author, max(note.created_at, note.updated_at or judged)) for note in said]
    acts += [(event.user, event.created_at) for event in events if event.user]
    if not (
        people := [user for user, at in acts if judged < at <= merged and state.accounts.may_be_person(user)]
    ):
        return
    snapshot = Snapshot(
        now=merged,
        project=state.project,
        mr=structs.replace(
            mr,
            labels=tuple(each.label.name for each in events if each.label and each.label.name in mr.labels),
        ),
        accounts=state.accounts,
        authorship=Authorship(whose=Whose.AGENT),
        discussions=tuple(then),
        label_events=tuple(events),
        findings=(),
        job_holds=(),
    )
    reading = Reading(state, snapshot)
    stops = reading.ask(
        lambda seen: [each for rule in STOPS_ON_THE_MERGE_REQUEST for each in rule(seen, policy)]
    )
    # An approval that is taken back revives what others said before it.
    people += reading.ask(lambda seen: _objectors(seen, policy)) if stops else []
    yield from ((each.message, people) for each in stops)


def _objectors(snapshot: Snapshot, policy: Policy) -> list[User]:
    said = (note for note in talk.standing_notes(snapshot, policy) if not note.system)
    return [note.author for note in said if not snapshot.accounts.is_machine(note.author)]


def _withdrawn_approvals(
    state: ProjectState, every: list[Note], span: tuple[datetime, datetime]
) -> Iterator[LateStop]:
    """The merge may have rested on one, for a gate's hold or a stop on its issue."""
    late = sorted((note for note in every if span[0] < note.created_at <= span[1]), key=lambda note: note.id)
    last = {note.author.id: note for note in late if did(note) in (Did.APPROVE, Did.UNAPPROVE)}
    for note in last.values():
        if did(note) is Did.UNAPPROVE and not state.is_known_machine(note.author):
            yield f"{quoted(note.author.username)} took an approval back.", [note.author]


def _closings(state: ProjectState, mr: MergeRequest, span: tuple[datetime, datetime]) -> Iterator[LateStop]:
    late = (user for user, at in closings(state, mr) if span[0] < at <= span[1])
    closers = [user for user in late if user and not state.is_known_machine(user)]
    if closers:
        yield "A person closed it, and no person reopened it.", closers


def _on_its_issues(
    state: ProjectState, changed: list[Issue], span: tuple[datetime, datetime]
) -> Iterator[LateStop]:
    """The merge itself closes them, which alone is worth no further call."""
    for issue in changed:
        is_closed = issue.closed_by is not None and issue.closed_by.id not in state.mergers
        if is_closed or issue.user_notes_count or any(map(state.policy.is_hold_label, issue.labels)):
            for stop in stops_on_issue(state, issue):
                if span[0] < stop.at <= span[1]:
                    yield stop.message, [stop.by] if stop.by else []


def _freezes(
    state: ProjectState, changed: list[Issue], span: tuple[datetime, datetime]
) -> Iterator[LateStop]:
    """GitLab's filter by label minds letter case, and the label may be as new as the issue."""
    label = state.policy.freeze.label.casefold()
    for issue in (each for each in changed if label in map(str.casefold, each.labels)):
        events = (each for each in state.reader.label_events(issue.iid, "issues") if each.action == "add")
        added = [each for each in events if each.label and each.label.name.casefold() == label]
        if added and added[-1].created_at <= span[1]:
            yield f"Issue #{issue.iid} freezes merging.", [each.user for each in added[-1:] if each.user]


def _red_branch(state: ProjectState, mr: MergeRequest, span: tuple[datetime, datetime]) -> Iterator[LateStop]:
    earlier = (
        each
        for each in state.history(state.default_branch).pipelines
        if each.sha != mr.landed_sha and each.created_at and each.created_at < span[1] - _SAME_MOMENT
    )
    last = next((each for each in earlier if each.status in ("success", "failed")), None)
    if last and last.status == "failed" and last.updated_at and span[0] < last.updated_at <= span[1]:
        watched = freezing_jobs(state.policy)
        failed = names_that_failed(read_run(state.reader, last), watched)
        if names := [name for name in failed if is_named(name, watched)]:
            yield f"{quoted(state.default_branch)} is red: {listed(names)} failed.", []


def _note_what_was_kept(state: ProjectState, writer: MergeWriter, iid: int) -> None:
    """Each issue that it closed gets one note."""
    verdict = latest(state.reader.merge_request_notes(iid), Judged, state.accounts)
    kept = verdict.marker.kept if verdict and verdict.marker.verdict in (Verdict.MERGE, Verdict.WAIT) else {}
    for issue in state.reader.closes_issues(iid) if kept else ():
        if issue.project_id == state.project.id:
            told = recorded(state.reader.issue_notes(issue.iid), Kept, state.accounts)
            if all(each.marker.merge_request != iid for each in told):
                writer.post_note(
                    "issues", issue.iid, marked(notes.kept_note(iid, kept), Kept(merge_request=iid))
                )
    writer.update(iid, remove=[NOTE_DUE_LABEL])
