"""Finds other merge requests of the same work: with its commits, with its patch, or for its issue."""

from collections.abc import Iterator, Sequence, Set
from datetime import datetime
from functools import cache
from itertools import takewhile

from msgspec import Struct, structs

from forge.closing import OWN, Reference, reference_to
from forge.diff import Diff
from forge.facts import Issue, MergeRequest
from forge.patches import patch_of, telling_part_of
from forge.system_notes import EDITS, did
from ledger.checkpoint import Work
from ledger.pushes import Authorship
from ledger.read.closing import closed_by, naming
from ledger.read.former_issues import issues_of_other
from ledger.read.project import ProjectState
from ledger.read.work import as_work, is_agents, known_work, patch_between, references_of, span_of, work_of

SAME_ISSUE = ("issue",)
"""Stands for the patch of a merge request that was found by its issue."""


class Match(Struct, frozen=True):
    work: Work
    is_same: bool
    """The same patch or the same issue, where neither builds on the other."""
    is_under: bool
    until: datetime | None = None
    """Set if only an earlier version matches. A stop that came after it was replaced is not about it."""
    is_by_issue: bool = False
    """Nothing but an issue ties the two."""


def matches_of(state: ProjectState, mr: MergeRequest, work: Authorship, change: Diff | None) -> list[Match]:
    heads = work.commits | _former_heads(state, work)
    sharing = {state.tips[name] for name in work.sharing}
    patch = set(patch_of(change) if change else patch_between(state, span_of(state, mr)))
    # A person's or a fork's merge request is known only by its commits.
    listed = (as_work(each) for each in state.unsettled_merge_requests if each.sha in heads)
    found: dict[tuple[int, str], Match] = {}
    # Two children of one parent are not alike for what they have from it. What a closed one had is now their own.
    parents = [each for each in known_work(state) if each.sha in work.commits and each.iid != mr.iid]
    below = [each.patch for each in parents if each.state != "closed"]
    telling = cache(lambda: telling_part_of(change).difference(*below) if change else set())
    issues = [each.iid for each in closed_by(state, mr) if each.project_id == state.project.id]
    for other in (*_for_issues(state, mr, issues), *known_work(state), *listed):
        if other.is_batch:
            if state.mirror.obtain(other.sha) and state.mirror.contains(other.sha, mr.sha or ""):
                found[other.iid, ""] = Match(other, False, False)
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
                found[other.iid, ""] = Match(structs.replace(other, state="closed"), False, False)
            continue
        if other.iid != mr.iid and (is_under or is_alike or other.patch == SAME_ISSUE):
            is_same = other.patch == SAME_ISSUE or patch == set(other.patch)
            is_same = is_same and other.target == mr.target_branch and (not is_under or other.sha == mr.sha)
            key = (other.iid, "" if other.iid else other.sha)
            is_same = is_same or (key in found and found[key].is_same)
            found[key] = Match(other, is_same, is_under, is_by_issue=not (is_under or is_alike))
    for match in _by_references(state, mr, set(references_of(state, mr))):
        found.setdefault((match.work.iid, ""), match)
    for other in known_work(state):
        held = [
            it.until
            for it in other.earlier
            if it.sha in work.commits or (it.patch and patch >= set(it.patch))
        ]
        if held and other.iid != mr.iid:
            found.setdefault((other.iid, ""), Match(other, False, False, max(held)))
    return list(found.values())


def by_former_issues(
    state: ProjectState, mr: MergeRequest, issues: Sequence[Issue], matches: list[Match]
) -> Iterator[Match]:
    """Those for an issue that it no longer names, or that only an ended version of the same lines named.

    They pass their stops on, and make it no duplicate.
    """
    ended = (each for each in matches if not each.is_by_issue and (each.until or each.work.state == "closed"))
    for iid in [each.work.iid for each in ended if work_of(state, each.work.iid)]:
        issues = [
            *issues,
            *issues_of_other(state, merge_request(state, iid), state.reader.merge_request_notes(iid)),
        ]
    references = {reference_to(each, state.project) for each in issues}
    own = sorted(iid for path, iid in references if path == OWN)
    listed = (Match(each, False, False) for each in _for_issues(state, mr, own, also_former=True))
    seen = {each.work.iid for each in matches if not each.until}
    for match in (*listed, *_by_references(state, mr, references)):
        if match.work.iid not in seen and (
            match.work.state != "merged" or match.work.target == mr.target_branch
        ):
            seen.add(match.work.iid)
            yield match


def _by_references(state: ProjectState, mr: MergeRequest, references: set[Reference]) -> Iterator[Match]:
    """GitLab ties an issue to no merge request that names it only in a commit, or that is another project's."""
    for other in known_work(state) if references else ():
        shares_one = other.iid != mr.iid and other.state != "merged" and references & other.issues_ever
        if shares_one and not builds_on(state, merge_request(state, other.iid), mr):
            yield Match(other, False, False, is_by_issue=True)


def _former_heads(state: ProjectState, work: Authorship) -> set[str | None]:
    """Since the branch was last merged: a dependency bot uses one for version after version."""
    merged = {each.sha for each in known_work(state) if each.state == "merged"}
    later = takewhile(lambda push: push.after not in merged, reversed(work.pushes))
    return {push.after for push in later if not push.harmless}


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
    mr = merge_request(state, work.iid)
    merger = mr.merge_user or mr.merged_by
    is_held = commits is None or not commits.isdisjoint((mr.sha, mr.landed_sha))
    return is_held and (merger is None or merger.id in state.accounts.agents)


def _for_issues(
    state: ProjectState, mr: MergeRequest, issues: list[int], *, also_former: bool = False
) -> Iterator[Work]:
    """`also_former`: also open ones that no longer name it."""
    newer = {each.iid: each for each in state.unsettled_merge_requests}
    for issue in issues:
        for other in (newer.get(each.iid, each) for each in naming(state, issue) if each.iid != mr.iid):
            was_for = is_agents(state, other) and _was_for(state, other, issue, also_former=also_former)
            if was_for and not builds_on(state, other, mr):
                yield structs.replace(as_work(other), patch=SAME_ISSUE)


def _was_for(state: ProjectState, mr: MergeRequest, issue: int, *, also_former: bool) -> bool:
    """An agent can edit `Closes #12` out of what a person has stopped."""
    if any((each.project_id, each.iid) == (state.project.id, issue) for each in closed_by(state, mr)):
        return True
    is_open = also_former and mr.state == "opened"
    notes = state.reader.merge_request_notes(mr.iid) if is_open or mr.state == "closed" else ()
    if not any(did(note) in EDITS and note.author.id in state.accounts.agents for note in notes):
        return False
    return not is_open or (OWN, issue) in {
        reference_to(it, state.project) for it in issues_of_other(state, mr, notes)
    }


def builds_on(state: ProjectState, upper: MergeRequest, lower: MergeRequest) -> bool:
    if not (upper.sha and lower.sha and upper.sha != lower.sha and state.mirror.obtain(upper.sha)):
        return False
    return upper.iid > lower.iid and state.mirror.contains(upper.sha, lower.sha)


def merge_request(state: ProjectState, iid: int) -> MergeRequest:
    listed = next((each for each in state.unsettled_merge_requests if each.iid == iid), None)
    return listed or state.reader.merge_request(iid)
