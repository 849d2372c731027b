"""Where a merge would not be wrong, yet the guard may wait or ask a person. All else that has no objection is good."""

from datetime import timedelta

from tests.simulation.oracle.stops import held_batches, may_need_more
from tests.simulation.oracle.truth import Truth, end_by_closing, is_handed_over_for_good, records
from tests.simulation.oracle.work import kin
from tests.simulation.world import MANIFEST, TESTS, markers


def is_for_a_replaced_account(world, note):
    return any(each.username in note.mentions for each in world.merge_bots[:-1])


def doubts(world, mr):
    it = Truth(world, mr)
    related = kin(it)
    quiet = timedelta(minutes=it.policy["quiet_minutes"])
    by_hand = [each for each in it.pipelines if each.source == "web"]
    kept = it.answers_since(it.touched_at)
    found = {
        "a push event is late or names no branch": not all(push.is_on_record for push in it.all_pushes),
        "a person holds the queue": held_batches(world),
        "an open issue had a label that is deleted, and may have been the freeze label": any(
            not event.label
            for issue in world.project.issues.values()
            if issue.closed_by not in world.people
            for event in issue.label_events
        ),
        "it repairs a live failure, which it cannot rerun, in no suspected file": any(
            "e2e_live" in marker["jobs"] and it.landing.keys().isdisjoint(marker.get("suspects", ()))
            for issue in it.repairs
            for marker in markers(issue.description, "opened")
        ),
        "it repairs an incident before the agent was asked": any(
            not records(world, issue, "requested") for issue in it.repairs
        ),
        "it repairs an incident that was closed long ago": any(
            end < world.now for issue in it.repairs for end in end_by_closing(world, issue)
        ),
        "somebody else rebased it onto an earlier target": any(
            push.is_rebase and push.user not in world.agents and push.at < it.retargeted_at
            for push in it.pushes
        ),
        "GitLab lags": world.lags,
        "it is the guard's revert": it.is_revert,
        "it was a draft, and was pushed lately": it.story.was_a_draft and world.now < it.touched_at + quiet,
        "the agent rebased it after the approval": it.is_approved and not it.approved_since(it.touched_at),
        "the answer is older than the last push": it.landing.keys() & {MANIFEST, TESTS}
        and not (kept and all(each.choice == "keep" for each in it.answers)),
        "its history holds a secret or a weakened test": any(
            commit.title.startswith(("Secret", "Test")) for commit in it.commits
        ),
        "a pipeline was started by hand, or got an outside status": by_hand
        or any(job.external and job.name != "release-age" for each in it.pipelines for job in each.jobs),
        "one of its two pipelines left the required job out": any(
            job.name == "test" and job.status in ("skipped", "manual")
            for each in it.proofs
            for job in each.jobs
        ),
        "other jobs failed often on this commit": not it.is_approved
        and sum(job.status == "failed" for each in it.pipelines for job in each.attempts)
        > it.policy["max_retries"],
        "it shares work with one that others had a say in": any(
            world.stories[each].others_had_a_say
            or world.stories[each].issue in world.stopped_issues
            or is_handed_over_for_good(world, each)
            for each in related
        ),
        "it shares work with an open one": any(each.state == "opened" for each in related),
        "a reviewer has left": any(
            note.system and note.body == "requested changes" and note.author not in world.staff
            for note in mr.notes
        ),
        "its answer is from somebody who has left": any(each.user not in world.staff for each in it.answers),
        "an answer names no finding, or comes from a reporter": any(
            each.name and (each.name not in it.new_dependencies or each.user is world.bystanders[1])
            for each in it.story.answers
        ),
        "a command names an account that has been replaced": any(
            is_for_a_replaced_account(world, note) for note in it.story.commands
        ),
        "its stop was lifted by a word that may not be enough": may_need_more(world, mr),
        "a branch poses as a trial": world.false_trials and not it.is_approved,
        # A trial's name dates it to the whole second.
        "it was worked on around a trial": any(
            began.replace(microsecond=0) <= max(mr.created_at, it.touched_at) for _, began, _ in world.trials
        ),
    }
    return [name for name, applies in found.items() if applies]
