"""Finds other merge requests of the same work: with its commits, with its patch, or for its issue."""

from collections.abc import Iterator, Sequence, Set
from datetime import datetime
from functools import cache, partial
from itertools import takewhile

from msgspec import Struct, structs

from forge.diff import Diff
from forge.facts import MergeRequest, Note, User
from forge.patches import patch_of, telling_part_of
from forge.reverting import undone
from forge.system_notes import EDITS, Did, did
from ledger.accounts import Accounts
from ledger.attempts import attempts_in
from ledger.checkpoint import Work
from ledger.comments import comment_in
from ledger.markers import Judged, ends_in_marker, latest
from ledger.pushes import Authorship
from ledger.read.closing import closed_by, naming
from ledger.read.holds import standing_holds
from ledger.read.issues import IssueStop, issues_of_other, stops_on
from ledger.read.live import tip_before
from ledger.read.project import ProjectState
from ledger.read.work import as_work, is_agents, known_work, patch_between, references_of, span_of, work_of
from rules.words import Verdict

DUPLICATE = "mr.duplicate"
_SAME_ISSUE = ("issue",)
"""Stands for the patch of a merge request that was found by its issue."""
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


class _Match(Struct, frozen=True):
    work: Work
    is_same: bool
    """The same patch or the same issue, where neither builds on the other."""
    is_under: bool
    until: datetime | None = None
    """Set if only an earlier version matches. A stop that came after it was replaced is not about it."""


def read_related(
    state: ProjectState, mr: MergeRequest, work: Authorship, change: Diff | None
) -> list[Related]:
    """The other merge requests of the same work.

    `change` is what would land. Without it, a conflict for one, reverts are not looked for.
    """
    found = []
    for match in _matches(state, mr, work, change):
        other = match.work
        if other.state in ("merged", "reverted"):
            found.append(_landed(state, mr, match, change))
        elif match.until:
            found.append(what_stopped(state, _merge_request(state, other.iid), mr, before=match.until))
        elif match.is_under and other.state == "opened" and other.sha != mr.sha and work_of(state, other.iid):
            found.append(Related(iid=other.iid, sha=other.sha, is_parent=True))
        else:
            listed = _merge_request(state, other.iid)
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
    matches = _matches(state, mr, work, None)
    return [each.work.iid for each in matches if each.work.state == "closed" and not each.until]


def what_stopped(
    state: ProjectState, mr: MergeRequest, besides: MergeRequest | None = None, before: datetime | None = None
) -> Related:
    notes = state.reader.merge_request_notes(mr.iid)
    acts = [(event.user, event.created_at) for event in standing_holds(state, mr.iid)]
    said = [(note.author, note.created_at) for note in notes if _says_no(note, state.accounts)]
    # Whoever closes what the guard has named a duplicate chooses the first, and says nothing against it.
    named = _named_a_duplicate(notes, state.accounts) if besides and besides.iid < mr.iid else None
    acts += [(user, at) for user, at in (*said, *closings(state, mr)) if named is None or at < named]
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
            ended = other.merged_at or state.now()
            if other.sha != push.after and other.iid < mr.iid and push.at <= ended and not other.is_fork:
                earlier = structs.replace(mr, sha=push.after)
                if set(patch_between(state, span_of(state, earlier))) - set(
                    patch_between(state, span_of(state, other))
                ):
                    yield other


def _former_heads(state: ProjectState, work: Authorship) -> set[str | None]:
    """Since the branch was last merged: a dependency bot uses one for version after version."""
    merged = {each.sha for each in known_work(state) if each.state == "merged"}
    later = takewhile(lambda push: push.after not in merged, reversed(work.pushes))
    return {push.after for push in later if not push.harmless}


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


def _matches(state: ProjectState, mr: MergeRequest, work: Authorship, change: Diff | None) -> list[_Match]:
    heads = work.commits | _former_heads(state, work)
    sharing = {state.tips[name] for name in work.sharing}
    patch = set(patch_of(change) if change else patch_between(state, span_of(state, mr)))
    # A person's or a fork's merge request is known only by its commits.
    listed = (as_work(each) for each in state.unsettled_merge_requests if each.sha in heads)
    found: dict[tuple[int, str], _Match] = {}
    # Two children of one parent are not alike for what they have from it. What a closed one had is now their own.
    parents = [each for each in known_work(state) if each.sha in work.commits and each.iid != mr.iid]
    below = [each.patch for each in parents if each.state != "closed"]
    telling = cache(lambda: telling_part_of(change).difference(*below) if change else set())
    for other in (*_for_its_issues(state, mr), *known_work(state), *listed):
        if other.is_batch:
            if state.mirror.obtain(other.sha) and state.mirror.contains(other.sha, mr.sha or ""):
                found[other.iid, ""] = _Match(other, False, False)
            continue
        has_landed = other.state in ("merged", "reverted")
        # An older one can have moved on since this one was branched from it.
        has_forked = other.sha in sharing and other.iid < mr.iid and _has_forked(state, mr, other, parents)
        # Two branches that were cut from one tip have had the same head, and share no work.
        has_its_head = other.sha in work.commits or (
            other.sha in heads and not _is_on_its_target(state, other, other.sha)
        )
        is_under = (has_its_head or has_forked) and not has_landed
        shared = patch.intersection(other.patch)
        is_alike = bool(shared) and (
            shared == set(other.patch)
            or (other.iid < mr.iid and (shared == patch or bool(shared & telling())))
        )
        if has_landed and other.target != mr.target_branch:
            may_hold_it = is_alike or other.sha in heads or other.target in (mr.source_branch, *work.sharing)
            if other.iid and may_hold_it and _was_folded_in(state, other, None if is_alike else heads):
                found[other.iid, ""] = _Match(structs.replace(other, state="closed"), False, False)
            continue
        if other.iid != mr.iid and (is_under or is_alike or other.patch == _SAME_ISSUE):
            is_same = other.patch == _SAME_ISSUE or patch == set(other.patch)
            is_same = is_same and other.target == mr.target_branch and (not is_under or other.sha == mr.sha)
            key = (other.iid, "" if other.iid else other.sha)
            found[key] = _Match(other, is_same or (key in found and found[key].is_same), is_under)
    # GitLab ties an issue to no merge request that names it only in a commit, or that is another project's.
    references = set(references_of(state, mr))
    for other in known_work(state):
        shares_an_issue = (
            other.iid != mr.iid and other.state != "merged" and not references.isdisjoint(other.issues)
        )
        if shares_an_issue and not _builds_on(state, _merge_request(state, other.iid), mr):
            found.setdefault((other.iid, ""), _Match(other, False, False))
        held = [
            it.until
            for it in other.earlier
            if it.sha in work.commits
            or (it.patch and patch >= set(it.patch))
            or not references.isdisjoint(it.issues)
        ]
        if held and other.iid != mr.iid:
            found.setdefault((other.iid, ""), _Match(other, False, False, max(held)))
    return list(found.values())


def _has_forked(state: ProjectState, mr: MergeRequest, other: Work, parents: list[Work]) -> bool:
    """Not if all that the two share is an older one's, or has landed on the other's target."""
    fork = state.mirror.merge_base(other.sha, mr.sha or "")
    if fork and _is_on_its_target(state, other, fork):
        return False
    return fork != mr.sha and not any(each.sha == fork and each.iid < other.iid for each in parents)


def _is_on_its_target(state: ProjectState, work: Work, commit: str) -> bool:
    tip = state.tips.get(work.target)
    return tip is not None and state.mirror.contains(tip, commit)


def _was_folded_in(state: ProjectState, work: Work, commits: Set[str | None] | None) -> bool:
    """Whether an agent merged it, as one of `commits` if given. Into an unprotected branch it can, whoever objects."""
    mr = _merge_request(state, work.iid)
    merger = mr.merge_user or mr.merged_by
    is_held = commits is None or not commits.isdisjoint((mr.sha, mr.landed_sha))
    return is_held and (merger is None or merger.id in state.accounts.agents)


def _for_its_issues(state: ProjectState, mr: MergeRequest) -> Iterator[Work]:
    issues = [each.iid for each in closed_by(state, mr) if each.project_id == state.project.id]
    newer = {each.iid: each for each in state.unsettled_merge_requests}
    for issue in issues:
        for other in (newer.get(each.iid, each) for each in naming(state, issue) if each.iid != mr.iid):
            if is_agents(state, other) and _was_for(state, other, issue) and not _builds_on(state, other, mr):
                yield structs.replace(as_work(other), patch=_SAME_ISSUE)


def _was_for(state: ProjectState, mr: MergeRequest, issue: int) -> bool:
    """An agent can edit `Closes #12` out of what a person has stopped."""
    if any((each.project_id, each.iid) == (state.project.id, issue) for each in closed_by(state, mr)):
        return True
    notes = state.reader.merge_request_notes(mr.iid) if mr.state == "closed" else ()
    return any(did(note) in EDITS and note.author.id in state.accounts.agents for note in notes)


def _builds_on(state: ProjectState, upper: MergeRequest, lower: MergeRequest) -> bool:
    if not (upper.sha and lower.sha and upper.sha != lower.sha and state.mirror.obtain(upper.sha)):
        return False
    return upper.iid > lower.iid and state.mirror.contains(upper.sha, lower.sha)


def _landed(state: ProjectState, mr: MergeRequest, match: _Match, change: Diff | None) -> Related:
    """A patch that has landed and would change something again has been taken back."""
    work = match.work
    found = Related(iid=work.iid, sha=work.sha)
    if not work.iid or (change is None and work.patch != _SAME_ISSUE):
        return structs.replace(found, was_reverted=change is not None)
    other, tip = _merge_request(state, work.iid), state.tips[mr.target_branch]
    before, landed = tip_before(state, other), other.landed_sha or ""
    without = undone(state.mirror, tip, before, landed) if before else None
    if change and work.patch != _SAME_ISSUE:
        # The same lines can change in two places of one file. Then the first change is still there to undo.
        if before and without and not without.conflicts:
            shared = set(change.paths) & set(Diff(state.mirror, before, landed).paths)
            return structs.replace(
                found, was_reverted=bool(shared - set(Diff(state.mirror, tip, without.tree).paths))
            )
        return structs.replace(found, was_reverted=True)
    return structs.replace(
        found,
        was_reverted=bool(without and not without.conflicts and without.tree == state.mirror.tree_of(tip)),
        came_first=mr.created_at < (other.merged_at or mr.created_at) and not _builds_on(state, mr, other),
    )


def _merge_request(state: ProjectState, iid: int) -> MergeRequest:
    listed = next((each for each in state.unsettled_merge_requests if each.iid == iid), None)
    return listed or state.reader.merge_request(iid)
