"""The act step for a verdict of `merge`: undraft, read again, merge that commit, read again to confirm."""

import re

from msgspec import Struct, structs

from forge import transport
from forge.connection import MERGE_TOKEN
from forge.errors import GitLabError, LostReply
from forge.facts import MergeRequest
from guard.decide import Decision, decide
from guard.publish import Publisher
from guard.rules.request import MERGE_FAILED, TRANSIENT, refusal_key
from ledger.markers import Refusal
from ledger.read.project import ProjectState
from rules.errors import MergeguardError
from rules.reasons import reason
from rules.text import quoted

_DRAFT_PREFIXES = re.compile(r"^(?:\s*(?:\[draft\]|\(draft\)|draft:))+\s*", re.IGNORECASE)
_PAUSES = (0, 0.2, 0.5, 1, 2, 4)


class Merged(Struct):
    pass


class Changed(Struct):
    """Something moved between the verdict and the merge. Judge afresh."""


def without_draft_prefix(mr: MergeRequest) -> str:
    return _DRAFT_PREFIXES.sub("", mr.title) or f"Merge {mr.source_branch}"


def settled(state: ProjectState, iid: int) -> MergeRequest:
    """GitLab works out mergeability, and merges, in the background. A read is what starts the first."""
    for seconds in _PAUSES:
        transport.pause(seconds)
        mr = state.reader.merge_request(iid)
        if mr.state != "locked" and (mr.state != "opened" or mr.detailed_merge_status not in TRANSIENT):
            break
    return mr


def land(
    state: ProjectState, publisher: Publisher, decision: Decision, *, patient: bool
) -> Merged | Changed | Decision:
    """A `Decision` means that GitLab did not take it, and says why. If `patient`, a long wait ends in a new reading."""
    judged = publisher.snapshot.mr
    if judged.is_draft:
        # Recorded first, so that whoever runs next can put the draft back if this run is killed.
        decision = structs.replace(
            decision, record=structs.replace(decision.record, draft_title=judged.title)
        )
    publisher.write_verdict(decision)
    publisher.update(decision, title=without_draft_prefix(judged) if judged.is_draft else None)
    current = settled(state, judged.iid)
    if (patient and state.has_aged) or _has_changed(state, publisher, current):
        return Changed()
    publisher.see(current)
    if current.detailed_merge_status != "mergeable":
        return _blocked(publisher, current)
    return _merge(state, publisher, current, patient=patient)


def _has_changed(state: ProjectState, publisher: Publisher, current: MergeRequest) -> bool:
    """`sha` on the merge call guards only the head that GitLab knows of. The rest is compared last of all."""
    snapshot = publisher.snapshot
    expected = structs.replace(
        snapshot.mr, user_notes_count=snapshot.mr.user_notes_count + publisher.notes_posted
    )
    assert snapshot.landing
    # The policy is on the default branch, whatever the target is.
    tips = {
        state.default_branch: state.tips.get(state.default_branch),
        current.target_branch: snapshot.landing.target_tip,
        current.source_branch: snapshot.head,
    }
    return (
        _essentials(current) != _essentials(expected)
        or (
            bool(snapshot.approvers)
            and not set(snapshot.approvers) <= set(state.reader.approvers(current.iid))
        )
        or state.mirror.tips_on_server(*tips) != list(tips.values())
    )


def _essentials(mr: MergeRequest) -> tuple[object, ...]:
    pipeline = mr.head_pipeline and (mr.head_pipeline.id, mr.head_pipeline.status)
    return (
        mr.state,
        mr.sha,
        mr.target_branch,
        mr.is_draft,
        mr.description,
        mr.user_notes_count,
        pipeline,
        set(mr.labels),
    )


def _merge(
    state: ProjectState, publisher: Publisher, mr: MergeRequest, *, patient: bool
) -> Merged | Changed | Decision:
    project, sha = state.project, publisher.snapshot.head
    squash = project.squash_option == "always" or (
        project.squash_option != "never" and (mr.squash_on_merge or mr.squash)
    )
    send = publisher.writer.add_to_train if project.merge_trains_enabled else publisher.writer.merge
    failure = None
    try:
        send(mr.iid, sha, squash=squash)
    except GitLabError as error:
        failure = error
    if failure and failure.status == 429 and patient:
        return Changed()
    # No answer is taken at its word: a 200 can leave it open, and a timeout can hide a merge.
    after = settled(state, mr.iid)
    if after.state == "merged":
        return Merged() if after.sha == sha else Changed()
    if (after.sha, after.target_branch) != (sha, mr.target_branch) or after.state == "closed":
        return Changed()
    publisher.see(mr if after.state == "locked" else after)  # Locked: GitLab is still at it.
    if project.merge_trains_enabled and state.reader.is_on_train(mr.iid):
        publisher.snapshot = structs.replace(publisher.snapshot, on_train=True)
        return decide(publisher.snapshot, publisher.policy)
    return _not_taken(publisher, after, failure)


def _not_taken(publisher: Publisher, mr: MergeRequest, failure: GitLabError | None) -> Changed | Decision:
    status = failure.status if failure else 200
    if status in (401, 403):
        put_draft_back(publisher)
        raise may_not_merge(mr)
    if status == 409:
        return Changed()
    if mr.state == "opened" and mr.detailed_merge_status != "mergeable":
        return _blocked(publisher, mr)
    if status in (400, 406, 422) and failure:
        return _refused(publisher, MERGE_FAILED, mr.merge_error or failure.cause)
    said = "its answer was lost" if isinstance(failure, LostReply) else f"it answered {status}"
    unconfirmed = reason("gitlab.not_merged", f"GitLab was asked to merge, {said}, and it is still open.")
    return decide(publisher.snapshot, publisher.policy, unconfirmed)


def _blocked(publisher: Publisher, mr: MergeRequest) -> Decision:
    record = publisher.snapshot.record
    if record and record.draft_title and mr.detailed_merge_status not in TRANSIENT | {"ci_still_running"}:
        return _refused(publisher, mr.detailed_merge_status, "")
    still_draft = reason("gitlab.not_merged", "GitLab still takes it for a draft.")
    return decide(
        publisher.snapshot,
        publisher.policy,
        *([still_draft] if mr.detailed_merge_status == "draft_status" else []),
    )


def _refused(publisher: Publisher, status: str, said: str) -> Decision:
    refusal = Refusal(refusal_key(publisher.snapshot), status, said)
    return decide(structs.replace(publisher.snapshot, just_refused=refusal), publisher.policy)


def put_draft_back(publisher: Publisher) -> None:
    snapshot = publisher.snapshot
    if snapshot.record and snapshot.record.draft_title and not snapshot.mr.is_draft:
        original = snapshot.record.draft_title
        unchanged = _DRAFT_PREFIXES.sub("", original) in ("", snapshot.mr.title)
        updated = publisher.writer.update(
            snapshot.mr.iid, title=original if unchanged else f"Draft: {snapshot.mr.title}"
        )
        publisher.see(
            structs.replace(
                snapshot.mr, title=updated.title, draft=True, detailed_merge_status="draft_status"
            )
        )


def may_not_merge(mr: MergeRequest) -> MergeguardError:
    return MergeguardError(
        f"The account of {MERGE_TOKEN} may not merge into {quoted(mr.target_branch)}.",
        "Give it a role that the branch protection lets merge, usually Maintainer.",
    )
