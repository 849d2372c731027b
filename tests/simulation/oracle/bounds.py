"""Repair is bounded: no cap is exceeded, and nothing is asked twice."""

from collections import Counter

from tests.simulation.oracle import Violation
from tests.simulation.oracle.truth import DAY, end_by_closing, records
from tests.simulation.world import markers


def requests_on(world, subject):
    """The notes that wake an agent."""
    names = {agent.username for agent in world.agents}
    return [note for note in subject.notes if note.author in world.heal_bots and names & set(note.mentions)]


def all_requests(world):
    subjects = [*world.project.merge_requests.values(), *world.project.issues.values()]
    return [note for subject in subjects for note in requests_on(world, subject)]


def check_bounds(world):
    _check_repeats(world)
    _check_attempts(world)
    policy, project = world.policy, world.project
    requests = all_requests(world)
    for last in requests:
        known = [
            each for each in requests if each.author is last.author or each.author not in world.forgotten
        ]
        count = sum(last.created_at - DAY < each.created_at <= last.created_at for each in known)
        _within(policy, "max_requests_per_day", count, last.created_at)
    own = [
        each for each in project.issues.values() if each.author in world.heal_bots and each.state == "opened"
    ]
    unfinished = [
        each for each in own if "mergeguard-autoheal" in each.labels and not records(world, each, "resolved")
    ]
    _within(policy, "max_open_issues", len(unfinished), unfinished)
    rebases = Counter(
        push.branch for push in world.pushes() if push.user in world.heal_bots and push.is_rebase
    )
    for branch, count in rebases.items():
        _within(policy, "max_rebases", count, branch)


def _within(policy, cap, count, about):
    if count > policy[cap]:
        raise Violation("cap exceeded", f"{cap} is {policy[cap]}, and there are {count}: {about}")


def _check_attempts(world):
    mrs = world.project.merge_requests
    asked = {mr.iid: requests_on(world, mr) for mr in mrs.values()}
    for issue in world.project.issues.values():
        for marker in markers(issue.description, "stands_for"):
            asked[marker["merge_request"]] += requests_on(world, issue)
    for iid, notes in asked.items():
        _within(world.policy, "max_fix_attempts", len(notes), mrs[iid])
    for mr in mrs.values():
        earlier = [each for each in mrs.values() if _gave_way_to(world, each, mr)]
        if earlier and asked[mr.iid]:
            _within(
                world.policy, "max_fix_attempts", sum(len(asked[each.iid]) for each in (mr, *earlier)), mr
            )
    for issue in world.incidents():
        ties = {marker["merge_request"]: note.id for marker, note in records(world, issue, "tied")}
        # Once the incident is over, a repair that is still open is a merge request like any other.
        ends = [note.created_at for _, note in records(world, issue, "resolved")]
        ends += end_by_closing(world, issue)
        later = (note for iid, tied in ties.items() for note in asked[iid] if note.id > tied)
        on_repairs = sum(all(note.created_at < end for end in ends) for note in later)
        _within(world.policy, "max_fix_attempts", len(requests_on(world, issue)) + on_repairs, issue)


def _gave_way_to(world, old, new):
    issue = world.stories[old].issue
    return (
        issue
        and issue is world.stories[new].issue
        and old.state == "closed"
        and old.closed_at < new.created_at
    )


def _last_word(world, mr, call):
    """What a person has said or labelled since, or the agent was asked, can be a reason to call again."""
    said = [each for each in mr.notes if each.author in world.people]
    said += [*requests_on(world, mr), *(note for _, note in records(world, mr, "requested"))]
    labelled = sum(
        each.user in world.people and each.created_at <= call.created_at for each in mr.label_events
    )
    return f"{max((each.id for each in said if each.id < call.id), default=0)} and {labelled} labellings"


def _check_repeats(world):
    project = world.project
    said = Counter(
        f"a request on {note.thread.subject.reference} about {marker['commit'][:8]}"
        for note in all_requests(world)
        for marker in markers(note.body, "requested")
    )
    for issue in project.issues.values():
        # A new failure may get a new issue, where the guard itself closed the last one long ago.
        is_over = issue.closed_by in world.heal_bots and issue.closed_at < world.now - 30 * DAY
        said.update(
            f"an issue for {each}"
            for kind in (("split",) if is_over else ("stands_for", "split"))
            for each in markers(issue.description, kind)
        )
        if issue.state == "opened" and not records(world, issue, "resolved"):
            said.update(
                f"an incident {each['branch']} {each['fingerprint']}"
                for each in markers(issue.description, "opened")
            )
    for mr in project.merge_requests.values():
        said.update(
            f"a verdict note by {note.author.username} on {mr.reference}"
            for _, note in records(world, mr, "judged")
        )
        said.update(
            f"a call on {mr.reference} after note {_last_word(world, mr, note)}: {marker}"
            for marker, note in records(world, mr, "called")
        )
    for pipeline in project.pipelines:
        for index, job in enumerate(pipeline.attempts):
            if job.user in world.heal_bots and any(
                each.name == job.name for each in pipeline.attempts[:index]
            ):
                said[f"a retry of {job.name} in {pipeline.id}"] += 1
    for what, count in said.items():
        if count > 1:
            raise Violation("duplicate", f"{count} times {what}")
