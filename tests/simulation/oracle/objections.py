"""Why a merge would be wrong."""

from datetime import timedelta
from itertools import takewhile

from tests.simulation.oracle.batches import batch_of_merge, is_next_in_a_green_batch
from tests.simulation.oracle.stops import standing_stops
from tests.simulation.oracle.truth import (
    DAY,
    Truth,
    before_landing,
    differing,
    guards_merges,
    is_handed_over_for_good,
    landed,
    latest_result_on_main,
    real_jobs,
    real_status,
)
from tests.simulation.oracle.work import is_duplicate_of, stopped_work
from tests.simulation.world import MANIFEST, POLICY, TESTS, WINDOW

BEHIND = "the target has moved"
OTHER_TARGET = "its pipeline ran for another target"
BLOCKED = "GitLab blocks it"
NOT_AUTO = "the mode is not auto"


def objections(world, mr):
    if mr.source_project is not world.project:
        return {"it is from a fork"}
    truth = Truth(world, mr)
    checks = (_request, _identity, _revert, _content, _pipeline, _stops, _people, _freezes, _caps)
    return {found for check in checks for found in check(truth)}


def _request(it):
    mr, world = it.mr, it.world
    if it.policy["mode"] != "auto":
        yield NOT_AUTO
    if mr.target_branch not in it.policy["target_branches"]:
        yield "its target is not allowed"
    if not it.landing:
        yield "it changes nothing" if it.merged_tree else "it conflicts"
    elif _is_behind(it):
        yield BEHIND
    if mr.hidden_blocker:
        yield BLOCKED
    quiet = timedelta(minutes=it.policy["quiet_minutes"])
    if not (it.story.declared_ready or it.is_revert) and world.now < it.changed_at + quiet:
        yield "the agent is still at work"
    if any(each.target_branch == mr.target_branch for each in world.merge_requests("locked")):
        yield "another merge is under way"


def _is_behind(it):
    if it.base == it.tip or it.world.project.merge_method != "merge":
        return it.base != it.tip
    merged_results = [each.sha for each in it.proofs if each.sha != each.source_sha]
    tested = it.git.objects.commit(merged_results[0]).parents[0] if merged_results else it.base
    untested = differing(it.files_at(tested), it.files_at(it.tip)).keys()
    way = it.policy["up_to_date"]
    if way == "queue":
        return untested and not is_next_in_a_green_batch(it)
    return {"never": False, "always": untested, "overlap": untested & it.landing.keys()}[way]


def _identity(it):
    world = it.world
    # An approval settles what GitLab does not show.
    if any(push.is_on_record or not it.is_approved for push in it.strangers_pushes):
        yield "somebody else pushed to it"
    if it.mr.sha not in [push.after for push in it.pushes if push.is_on_record] and not it.is_approved:
        yield "no event shows who pushed its head"
    if it.is_revert:
        return
    for commit in it.commits:
        if commit.author.email not in world.emails:
            yield "it holds a stranger's commit"
        since = (push for push in it.all_pushes if push.after and push.at >= commit.committer.time)
        first = next(push for push in since if it.git.is_ancestor(commit.sha, push.after))
        if first.user not in world.agents and first.branch != it.mr.source_branch:
            yield "it holds a commit that somebody else pushed first"
    moments = [push.at for push in it.pushes if push.user is world.agents[0]]
    for _, began, ended in world.trials if moments and not it.is_approved else ():
        until = ended + timedelta(minutes=it.policy["answer_minutes"]) if ended else world.now
        if any(began <= moment <= until for moment in moments):
            yield "it was made during a trial"


def _revert(it):
    if not it.mr.source_branch.startswith("mergeguard/revert-"):
        return
    if not it.is_revert or it.policy["live"]["revert"] != "merge":
        yield "it is no revert that the guard may merge"
        return
    suspect = it.world.project.merge_requests[int(it.mr.source_branch.split("-")[1])]
    batch = batch_of_merge(it.world, suspect)
    # The members of a batch land together, so the revert may begin with an earlier one.
    members = (each for each in guards_merges(it.world) if batch_of_merge(it.world, each) is batch)
    befores = (before_landing(it.world, each) for each in members if each.merged_at <= suspect.merged_at)
    if not any(
        it.merged_tree == it.git.merge_trees(*map(it.git.tree_of, (landed(suspect), it.tip, before)))
        for before in befores
    ):
        yield "it is not exactly the revert"
    results = (latest_result_on_main(it.world, name) for name in ("test", "e2e_live"))
    if not any(job and job.status == "failed" and job.pipeline.sha == it.tip for job in results):
        yield "the revert is not needed"


def _content(it):
    text, before = it.world.text, it.files_at(it.tip)
    if it.landing.keys() & {".gitlab-ci.yml", POLICY}:
        yield "it changes a human-only file"
    added = (
        line
        for path, blob in it.landing.items()
        if blob and path in before
        for line in set(text(blob).split("\n")) - set(text(before[path]).split("\n"))
    )
    if any("glpat-" in line for line in added):
        yield "it adds a secret"
    if it.is_revert:
        return
    if "tasks/sum.yml" in it.landing:
        yield "it changes a person's task"
    if TESTS in it.landing and "assert" not in text(it.landing[TESTS]):
        yield from _unless_kept(it, TESTS, "", "it hollows out a test")
    for name in it.new_dependencies - {it.order}:
        yield from _unless_kept(it, MANIFEST, name, "it adds a dependency that nobody kept")


def _unless_kept(it, path, name, objection):
    content = it.files_at(it.mr.sha)[path]
    about_it = [
        each for each in it.answers if each.name in ("", name) and it.files_at(each.head)[path] == content
    ]
    named = [each for each in about_it if each.name and each in it.answers_since(it.touched_at)]
    if named and named[-1].choice != "keep":
        yield "a person wants a dependency out"
    elif not any(each.choice == "keep" for each in about_it):
        yield objection


def _pipeline(it):
    jobs = [job for each in it.proofs for job in real_jobs(each)]
    if not any(job.name == "test" and job.status == "success" for job in jobs):
        is_under_way = any(real_status(each) != "success" for each in it.proofs)
        if not is_under_way:
            yield "the required job has not passed" if it.proofs else "it has no pipeline"
    outside = (job for each in it.pipelines if each.source == "external" for job in each.jobs)
    if any(job.status != "success" for job in outside):
        yield "an outside status is not green"
    for pipeline in it.proofs:
        children = [job.downstream_pipeline for job in real_jobs(pipeline) if job.downstream_pipeline]
        for status in {real_status(each) for each in (pipeline, *children)} - {"success"}:
            yield "a pipeline has failed" if status == "failed" else "a pipeline has not run to its end"
        if pipeline.variables:
            yield "its pipeline was given variables"
        if pipeline.merge_request and pipeline.created_at < it.retargeted_at:
            yield OTHER_TARGET
        if _failures_in_a_row(it, pipeline.source) > it.policy["max_retries"] and not it.is_approved:
            yield "it passed only after too many failures"


def _failures_in_a_row(it, source):
    """Since a pipeline of this kind last ran on another head."""
    alike = (each for each in reversed(it.mr.pipelines) if each.source == source)
    jobs = (
        job for each in takewhile(lambda each: each.source_sha == it.mr.sha, alike) for job in each.attempts
    )
    return sum(job.name == "test" and job.status == "failed" for job in jobs)


def _stops(it):
    for kind in sorted(standing_stops(it.world, it.mr)):
        yield f"a person's stop stands ({kind.partition(' by ')[0]})"


def _people(it):
    world, approval = it.world, it.policy["approval"]
    if it.is_approved:
        return
    if any(is_duplicate_of(it, other) for other in guards_merges(world)):
        yield "its duplicate has merged"
    if approval.get("always") or it.landing.keys() & set(approval.get("paths", ())):
        yield "it lacks an approval"
    if is_handed_over_for_good(world, it.mr):
        yield "it was handed over"
    if _is_main_red(world) and any(is_handed_over_for_good(world, issue) for issue in it.repairs):
        yield "its incident was handed over"
    for tie, other in stopped_work(it):
        yield f"it has the {tie} of stopped work that is {other.state}"


def _is_main_red(world):
    results = (latest_result_on_main(world, name) for name in ("test", "e2e_live"))
    return any(job and job.status == "failed" for job in results)


def _freezes(it):
    world = it.world
    if world.freezes:
        yield "a person has declared a freeze"
    if "freeze" in it.policy and WINDOW[0] <= world.now < WINDOW[1]:
        yield "a freeze window is open"
    if _is_main_red(world) and not (it.repairs or it.is_revert):
        yield "the default branch is red"


def _caps(it):
    world, merges = it.world, guards_merges(it.world)
    if sum(mr.merged_at > world.now - DAY for mr in merges) >= it.policy["max_merges_per_day"]:
        yield "the day's merges are used up"
    pushed = [each for each in world.project.pipelines_by_owner["main"] if each.source == "push"]
    green = next((each for each in reversed(pushed) if each.status == "success"), pushed[0])
    unverified = {commit.sha for commit in it.git.commits(world.project.head(), green.sha)}
    is_spared = it.is_revert or (it.repairs and _is_main_red(world))
    steps = {batch_of_merge(world, mr) for mr in merges if landed(mr) in unverified}
    if len(steps - {batch_of_merge(world, it.mr)}) >= it.policy["max_merges_since_green"] and not is_spared:
        yield "too many merges since the default branch was green"
