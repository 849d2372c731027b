"""The issues that a merge request has been for. An agent can edit `Closes #12` out, or reword its commit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from msgspec import structs

from forge.facts import Issue, MergeRequest, Note
from forge.system_notes import EDITS, did, records_mention_by
from ledger.accounts import Accounts
from ledger.markers import Judged, latest
from ledger.pushes import Push
from ledger.read.closing import closed_by, issues_at, issues_named
from ledger.read.issues import How, stops_on_issue
from ledger.read.project import ProjectState
from ledger.read.work import references_of, work_of

_NUMBER = re.compile(r"(?:#|/issues/|/work_items/)(\d{1,9})\b")
_LOOK_BACK = timedelta(days=1)
"""A mention does not move an issue's `updated_at`, and no list goes by mentions. This covers an agent's task."""


def read_issues(
    state: ProjectState, mr: MergeRequest, notes: Sequence[Note], pushes: Sequence[Push]
) -> list[Issue]:
    """Those that it closes, and those that an agent has taken out since its verdict last recorded them."""
    on_record = _on_record(state, notes)
    replaced = (
        structs.replace(mr, sha=push.before)
        for push in pushes
        if push.before and push.at > (on_record or mr.created_at) and push.user_id in state.accounts.agents
    )
    earlier = {each for version in replaced for each in references_of(state, version)}
    gone = earlier and earlier.difference(references_of(state, mr))
    return _unique(closed_by(state, mr), issues_named(state, gone), _edited_out(state, mr, notes))


def issues_of_other(state: ProjectState, mr: MergeRequest, notes: Sequence[Note]) -> list[Issue]:
    """All that another merge request of the same work was for. Its branch may be gone."""
    if not (work := work_of(state, mr.iid)):
        return []
    named = issues_named(state, work.issues_ever)
    return with_recorded(state, _unique(named, _edited_out(state, mr, notes)), notes)


def with_recorded(state: ProjectState, issues: Sequence[Issue], notes: Sequence[Note]) -> list[Issue]:
    """Adds those that its verdict remembers."""
    verdict, own = latest(notes, Judged, state.accounts), state.project.id
    record = verdict.marker if verdict else None
    remembered = {*((own, iid) for iid in record.issues), *record.other_issues} if record else set()
    return [*issues, *issues_at(state, remembered - {(each.project_id, each.iid) for each in issues})]


def last_change(
    mr: MergeRequest, notes: Sequence[Note], pushes: Sequence[Push], accounts: Accounts
) -> datetime:
    """The last moment at which the issues that it names can have changed."""
    edits = (note.created_at for note in _edits(notes, accounts))
    return max((mr.created_at, *edits, *(push.at for push in pushes)))


def _edited_out(state: ProjectState, mr: MergeRequest, notes: Sequence[Note]) -> Iterator[Issue]:
    """GitLab keeps no earlier text, but an issue notes when it was first named, with or without `Closes`."""
    agents, on_record = state.accounts.agents, _on_record(state, notes)
    edits = [it for it in _edits(notes, state.accounts) if not on_record or it.created_at > on_record]
    # The text that the first of these replaced is on record, if any is.
    since, unseen = (edits[0].created_at, edits[1:]) if on_record and edits else (mr.created_at, edits)
    last = max((it.created_at for it in unseen if it.author.id in agents), default=None)
    if last is None or not state.project.issues_enabled:
        return
    still_named = _numbers(f"{mr.title}\n{mr.description or ''}")
    for issue in state.reader.issues(since - _LOOK_BACK):
        is_untouched = issue.updated_at == issue.created_at and not issue.labels
        if issue.created_at > last or (is_untouched and agents.isdisjoint(it.id for it in issue.assignees)):
            continue
        if not _was_named_by_its_text(state, mr, notes, issue, since):
            continue
        # "Closes #12" may have become "See #12". Most such mentions were never more, and closed issues are cited often.
        if issue.iid not in still_named or any(
            it.at <= last and (it.how is not How.CLOSED or since < it.at)
            for it in stops_on_issue(state, issue)
        ):
            yield issue


def _was_named_by_its_text(
    state: ProjectState, mr: MergeRequest, notes: Sequence[Note], issue: Issue, since: datetime
) -> bool:
    first = next((it for it in state.reader.issue_notes(issue.iid) if records_mention_by(it, mr.iid)), None)
    if first is None or first.created_at < since or first.author.id in state.accounts.guard:
        return False
    comments = (it for it in notes if not it.system and it.created_at <= first.created_at)
    return not any(it.author.id == first.author.id and issue.iid in _numbers(it.body) for it in comments)


def _on_record(state: ProjectState, notes: Sequence[Note]) -> datetime | None:
    verdict = latest(notes, Judged, state.accounts)
    return verdict.marker.issues_as_of if verdict else None


def _edits(notes: Sequence[Note], accounts: Accounts) -> list[Note]:
    return [note for note in notes if did(note) in EDITS and note.author.id not in accounts.guard]


def _numbers(text: str) -> set[int]:
    return set(map(int, _NUMBER.findall(text)))


def _unique(*lists: Iterable[Issue]) -> list[Issue]:
    return list({(issue.project_id, issue.iid): issue for each in lists for issue in each}.values())
