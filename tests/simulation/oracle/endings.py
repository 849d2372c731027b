"""Every good merge request merges, and every other one reaches a person."""

from tests.simulation.oracle import Violation
from tests.simulation.oracle.batches import batches_with, has_passed
from tests.simulation.oracle.doubts import doubts
from tests.simulation.oracle.objections import BEHIND, BLOCKED, NOT_AUTO, OTHER_TARGET, objections
from tests.simulation.oracle.stops import held_batches, may_need_more, standing_stops, stops_on
from tests.simulation.oracle.truth import Truth, records

_FEW_BATCHES = 3
_OF_THE_PROJECT = (
    "freeze.",
    "caps.merges",
    "pipeline.fails_on_target",
    "pipeline.infrastructure",
    "pipeline.job_missing",
    "queue.testing",
)


def is_good(world, mr):
    """So one run has to merge it. While a batch runs nothing passes it, and its members wait for each other."""
    return mr.state == "opened" and not (world.batches() or objections(world, mr) or doubts(world, mr))


def deserves_advice_to_merge(world, mr):
    """Only the mode keeps it from merging."""
    is_clear = not (world.batches() or doubts(world, mr))
    return mr.state == "opened" and objections(world, mr) == {NOT_AUTO} and is_clear


def check_advice(world, mr):
    """In advise mode a person merges on the guard's word. A draft hides GitLab's own blockers from it."""
    if world.policy["mode"] == "advise" and mr.state == "opened" and "mergeguard::merge" in mr.labels:
        would_be_queued = {BEHIND} if has_a_queue(world) else set()
        for name in objections(world, mr) - {NOT_AUTO, BLOCKED} - would_be_queued:
            raise Violation("wrong advice", f"{mr.reference}: {name}")


def has_a_queue(world):
    return world.policy["up_to_date"] == "queue" and world.project.merge_method == "merge"


def needs_only_a_batch(world, mr):
    """It is sound on the tip, and has had no bad luck that may have used up its batches."""
    waived = {BEHIND} if world.stories[mr].was_retargeted_by_hand else {BEHIND, OTHER_TARGET}
    if not has_a_queue(world) or objections(world, mr) - waived or doubts(world, mr):
        return False
    it, tried = Truth(world, mr), batches_with(world, mr)
    is_unlucky = any(
        not (has_passed(batch, commit) or world.broken_pages(commit) or batch.state == "opened")
        for batch, commit in tried
    )
    return not (
        is_unlucky
        or len(tried) >= _FEW_BATCHES
        or world.broken_pages(it.merged_tree)
        or world.broken_pages(it.tip)
    )


def check_blame(world, mr, codes):
    """A change goes back to its agent only if the batch's jobs failed on it alone, and by no fault of a runner."""
    if not any(code.startswith("queue.") for code in codes):
        return
    is_repair = Truth(world, mr).repairs  # It has to pass on a tip that is broken.
    git = world.project.repository.objects
    for batch, commit in batches_with(world, mr):
        jobs = (job for each in batch.pipelines if each.source_sha == commit for job in each.attempts)
        has_failed = any(job.status == "failed" and job.failure_reason == "script_failure" for job in jobs)
        if has_failed and (is_repair or not world.broken_pages(git.commit(commit).parents[0])):
            return
    raise Violation("false blame", f"{mr.reference}: {codes}")


def leftovers(world):
    """Of batches that no person holds. An agent's branch that is named like one is its own."""
    held = {each.source_branch for each in held_batches(world)}
    pushed = set()
    for push in world.pushes():
        if push.after is None:
            pushed.discard(push.branch)
        elif push.user in world.heal_bots and not push.is_rebase:
            pushed.add(push.branch)
    branches = [each for each in world.project.branches if each in pushed and "/revert-" not in each]
    drafts = [each.reference for each in world.batches() if each.source_branch not in held]
    return [*(each for each in branches if each not in held), *drafts]


def needs_only_a_rebase(world, mr):
    """By the guard, which has one left, and which would meet no conflict."""
    if has_a_queue(world) or objections(world, mr) != {BEHIND} or doubts(world, mr):
        return False
    it = Truth(world, mr)
    has_one_left = sum(push.is_rebase for push in it.pushes) < it.policy["max_rebases"]
    is_sound = not world.broken_pages(it.merged_tree)
    return has_one_left and is_sound and it.git.rebase(mr.sha, it.tip, it.commits[-1].committer) is not None


def is_with_a_person(world, mr, above=()):
    """It is a person's work now; or it is on hold, and a person knows why; or it builds on one that is."""
    it = Truth(world, mr)
    if mr.author in world.people or any(push.user in world.people for push in it.strangers_pushes):
        return True
    if any(_calls_a_person(world, note) for _, note in records(world, mr, "taken_over")):
        return True
    if "mergeguard::hold" in mr.labels:
        stops = (stops_on if may_need_more(world, mr) else standing_stops)(world, mr)
        return any(stop.person in world.staff for stop in stops.values()) or _was_told(world, mr)
    if "queue.waiting" in _codes(world, mr) and held_batches(world):
        told = [note for each in held_batches(world) for _, note in records(world, each, "notice")]
        calls = (each for other in world.merge_requests() for each in records(world, other, "called"))
        told += [note for marker, note in calls if "queue.testing" in marker["codes"]]
        return any(_calls_a_person(world, note) for note in told)
    if it.is_revert:
        told = (each for issue in world.incidents() for each in records(world, issue, "reverted"))
        return any(marker["by"] == mr.iid and _calls_a_person(world, note) for marker, note in told)
    return "stack.waiting" in _codes(world, mr) and any(
        is_with_a_person(world, each, (*above, mr)) for each in _parents(it) if each not in above
    )


def _was_told(world, mr):
    """A cause that lies with the project is told once, on any open merge request or on the incident."""
    codes = _codes(world, mr)
    shared = {code for code in codes if code.startswith(_OF_THE_PROJECT)}
    told = [
        note
        for each in world.merge_requests()
        for marker, note in records(world, each, "called")
        if not (codes if each is mr else shared).isdisjoint(marker["codes"])
    ]
    told += [note for marker, note in records(world, mr, "handed_over") if marker["commit"] == mr.sha]
    if "stop.comment" in codes:
        told += [note for marker, note in records(world, mr, "notice") if marker["topic"] == "replied"]
    if codes & {"freeze.red_branch", "freeze.live_check", "pipeline.fails_on_target"}:
        still_open = (each for each in world.incidents() if each.state == "opened")
        told += [note for each in still_open for _, note in records(world, each, "handed_over")]
    return any(_calls_a_person(world, note) for note in told)


def _calls_a_person(world, note):
    return any(person.username in note.mentions for person in world.staff)


def _codes(world, mr):
    verdicts = records(world, mr, "judged")[-1:]
    return {reason["code"] for marker, _ in verdicts for reason in marker.get("reasons", ())}


def _parents(it):
    """Those whose branch it targets, or whose commits it holds."""
    own = {commit.sha for commit in it.commits}
    return [
        each
        for each in it.world.merge_requests()
        if each is not it.mr and (each.source_branch == it.mr.target_branch or own & each.seen_commits)
    ]
