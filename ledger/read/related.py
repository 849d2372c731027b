"""What became of the other merge requests of the same work: stopped, handed over, merged or reverted."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from msgspec import Struct, structs

from forge.diff import Diff
from forge.facts import Issue, MergeRequest, Note, User
from forge.reverting import undone
from forge.system_notes import Did, did
from ledger.accounts import Accounts
from ledger.attempts import attempts_in
from ledger.comments import comment_in
from ledger.markers import Judged, ends_in_marker, latest
from ledger.pushes import Authorship
from ledger.read.former_issues import issues_of_other
from ledger.read.holds import standing_holds
from ledger.read.issues import IssueStop, stops_on
from ledger.read.live import tip_before
from ledger.read.project import ProjectState
from ledger.read.same_work import SAME_ISSUE, Match, builds_on, by_former_issues, matches_of, merge_request
from ledger.read.work import patch_between, span_of, work_of
from rules.words import Verdict

DUPLICATE = "mr.duplicate"
_STOPPING_NOTES = (Did.DRAFT, Did.REQUEST_CHANGES)


class Related(Struct, frozen=True, kw_only=True):
    """Another merge request of the same work, and what became of it."""

    iid: int = 0
    """Zero for a revert."""
    sha: str = ""
    stopped_at: datetime | None = None
    """When a person last closed it, held it or commented on it."""
    handed_over: bool = False
    issue_stops: tuple[IssueStop, ...] = ()
    """On the issues that it was for."""
    was_reverted: bool = False
    is_parent: bool = False
    """It is an agent's and open, and the merge request in hand builds on it."""
    came_first: bool = False
    """It is open or merged, and the merge request in hand is its duplicate."""


def read_related(
    state: ProjectState, mr: MergeRequest, work: Authorship, change: Diff | None, issues: Sequence[Issue] = ()
) -> list[Related]:
    """The other merge requests of the same work.

    `change` is what would land. Without it, a conflict for one, reverts are not looked for.
    `issues` are all that it has been for.
    """
    found, matches = [], matches_of(state, mr, work, change)
    for match in (*matches, *by_former_issues(state, mr, issues, matches)):
        other = match.work
        if other.state in ("merged", "reverted"):
            found.append(_landed(state, mr, match, change))
        elif match.until:
            found.append(what_stopped(state, merge_request(state, other.iid), mr, before=match.until))
        elif match.is_under and other.state == "opened" and other.sha != mr.sha and work_of(state, other.iid):
            found.append(Related(iid=other.iid, sha=other.sha, is_parent=True))
        else:
            listed = merge_request(state, other.iid)
            # An agent can answer a fix request with a new merge request, which then takes the old one's place.
            is_ready = other.state == "opened" and not state.is_labelled(listed, Verdict.REFUSE)
            came_first = match.is_same and is_ready and other.iid < mr.iid
            found.append(structs.replace(what_stopped(state, listed, besides=mr), came_first=came_first))
    found = [each for each in found if _matters(each)]
    dropped = (
        other for other in _dropped_by(state, mr, work) if all(other.iid != each.iid for each in found)
    )
    return [*found, *filter(_matters, (what_stopped(state, other) for other in dropped))]


def closed_predecessors(state: ProjectState, mr: MergeRequest, work: Authorship) -> list[int]:
    """Their attempts count towards its own."""
    matches = matches_of(state, mr, work, None)
    return [each.work.iid for each in matches if each.work.state == "closed" and not each.until]


def what_stopped(
    state: ProjectState, mr: MergeRequest, besides: MergeRequest | None = None, before: datetime | None = None
) -> Related:
    notes = state.reader.merge_request_notes(mr.iid)
    acts = [(event.user, event.created_at) for event in standing_holds(state, mr.iid)]
    said = [(note.author, note.created_at) for note in notes if _says_no(note, state.accounts)]
    # Whoever closes what the guard has named a duplicate chooses the first, and says nothing against it.
    named = _named_a_duplicate(notes, state.accounts) if besides and besides.iid < mr.iid else None
    acts += [(user, at) for user, at in (*said, *closings(state, mr)) if named is None or at <= named]
    moments = (at for user, at in acts if not (before and at > before) and not state.is_known_machine(user))
    # A merge into the default branch closes its issues, which stops nothing.
    has_landed = mr.state == "merged" and mr.target_branch == state.default_branch
    on_issues = () if has_landed else stops_on(state, issues_of_other(state, mr, notes))
    return Related(
        iid=mr.iid,
        sha=mr.sha or "",
        stopped_at=max(moments, default=None),
        handed_over=not before and attempts_in(notes, state.accounts).hand_over(None) is not None,
        issue_stops=tuple(each for each in on_issues if not (before and each.at > before)),
    )


def closings(state: ProjectState, mr: MergeRequest) -> list[tuple[User | None, datetime]]:
    """Since a person last reopened it. `closed_by` names only the last, and an agent can reopen it and close it."""
    found = [(mr.closed_by, mr.closed_at or mr.updated_at)] if mr.state == "closed" else []
    for event in reversed(state.reader.state_events(mr.iid)):
        if event.state == "closed":
            found.append((event.user, event.created_at or mr.updated_at))
        elif event.state in ("opened", "reopened") and state.is_human(event.user):
            break
    return found


def _matters(other: Related) -> bool:
    return other != Related(iid=other.iid, sha=other.sha)


def _dropped_by(state: ProjectState, mr: MergeRequest, work: Authorship) -> Iterator[MergeRequest]:
    """Merged ones of which it holds an earlier version, with something that they merged without."""
    pushes = sorted(state.push_log.known(), key=lambda push: push.id)
    shared = {push.branch: push for push in pushes if push.after in work.commits}
    for branch in sorted(shared.keys() - {mr.source_branch, mr.target_branch}):
        push, read = shared[branch], partial(state.reader.merge_requests, "merged", source_branch=branch)
        for other in state.once(("from", branch), read) if push.after != state.tips.get(branch) else ():
            was_its = other.merged_at is None or push.at <= other.merged_at
            if other.sha != push.after and other.iid < mr.iid and was_its and not other.is_fork:
                earlier = structs.replace(mr, sha=push.after)
                if set(patch_between(state, span_of(state, earlier))) - set(
                    patch_between(state, span_of(state, other))
                ):
                    yield other


def _says_no(note: Note, accounts: Accounts) -> bool:
    if note.system:
        return did(note) in _STOPPING_NOTES
    return accounts.is_heard(note.author) and not (
        ends_in_marker(note.body) or comment_in(note, accounts).is_assent
    )


def _named_a_duplicate(notes: Sequence[Note], accounts: Accounts) -> datetime | None:
    found = latest(notes, Judged, accounts)
    verdicts = found.marker.verdicts if found else ()
    return min((each.at for each in verdicts if DUPLICATE in each.codes), default=None)


def _landed(state: ProjectState, mr: MergeRequest, match: Match, change: Diff | None) -> Related:
    """A patch that has landed and would change something again has been taken back."""
    work = match.work
    found = Related(iid=work.iid, sha=work.sha)
    if not work.iid or (change is None and work.patch != SAME_ISSUE):
        return structs.replace(found, was_reverted=change is not None)
    other, tip = merge_request(state, work.iid), state.tips[mr.target_branch]
    before, landed = tip_before(state, other), other.landed_sha or ""
    without = undone(state.mirror, tip, before, landed) if before else None
    if change and work.patch != SAME_ISSUE:
        # The same lines can change in two places of one file. Then the first change is still there to undo.
        if before and without and not without.conflicts:
            shared = set(change.paths) & set(Diff(state.mirror, before, landed).paths)
            return structs.replace(
                found, was_reverted=bool(shared - set(Diff(state.mirror, tip, without.tree).paths))
            )
        return structs.replace(found, was_reverted=True)
    was_beside_it = mr.created_at < (other.merged_at or mr.created_at)
    return structs.replace(
        found,
        was_reverted=bool(without and not without.conflicts and without.tree == state.mirror.tree_of(tip)),
        came_first=match.is_same and was_beside_it and not builds_on(state, mr, other),
    )
