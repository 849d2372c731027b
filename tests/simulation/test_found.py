"""Short stories for what the simulation, or the writing of its oracle, has found."""

import json

import pytest

from sandbox import Job
from tests.support.team import HOLD, MERGE, VERDICT, failing


def test_an_agents_own_approval_role_holds_wherever_an_approval_lifts_something(team):
    team.set_policy(max_retries=0)
    team.set_agent(approval={"role": "maintainer"})
    mr = team.agent_opens(jobs=[failing()])
    team.person.retry(mr.current_pipeline.job("test")).status = "success"
    team.join("developer").approve(mr)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "pipeline.retry_cap")

    team.person.approve(mr)
    assert team.guard(mr, "--dry-run").outcome == ("merge",)


@pytest.mark.parametrize("merged_result", [False, True])
def test_a_new_pipeline_does_not_shed_the_failures_of_the_last(team, merged_result):
    mr = team.agent_opens(jobs=[])
    first = team.project.add_pipeline(mr, [failing()], merged_result=merged_result)
    for status in ("failed", "failed", "success"):
        team.agent.retry(first.job("test")).status = status
    team.project.add_pipeline(mr, [Job("test")], merged_result=merged_result)

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "pipeline.retry_cap")


def test_a_held_merge_request_does_not_land_inside_another(team):
    held = team.agent_opens()
    team.person.label(held, "hold")
    team.agent.push("copy", start=held.sha)
    copy = team.agent_opens(branch="copy")

    assert team.guard(copy, writes=VERDICT).outcome[:2] == ("wait", "stack.waiting")


def test_an_answer_to_content_that_the_guard_never_saw_does_not_cover_what_came_back(team):
    def needs(**more):
        return {"package.json": json.dumps({"dependencies": {"react": "18.2.0", **more}}, indent=2)}

    team.person.push("main", needs())
    mr = team.agent_opens(needs(pad="6.6.6"))
    team.guard(mr, writes=HOLD)
    team.agent_pushes(mr, needs(pad="1.0.0"))
    team.person.comment(mr, "mergeguard keep pad")
    team.agent_pushes(mr, needs(pad="6.6.6"))

    assert team.guard(mr, writes=["judged", "called"]).outcome == ("hold", "extra.dependency")


def test_a_default_branch_that_passed_on_a_retry_is_green(team):
    team.set_policy(max_merges_since_green=1)
    mr, usual = team.agent_opens(), team.project.ci
    team.project.ci = lambda request: [failing()] if request.ref == "main" else usual(request)
    team.guard(mr, writes=MERGE)
    team.person.retry(team.project.pipelines[-1].job("test")).status = "success"

    assert team.guard(team.agent_opens(), writes=MERGE).only["merged"]


def test_the_owners_are_told_when_a_new_target_turns_the_guards_rebase_into_a_push(team):
    team.set_policy(up_to_date="always", target_branches=["main", "release"])
    team.person.push("release", start="main")
    mr = team.agent_opens()
    team.person.push("main", {"other.txt": "x\n"})
    team.guard(mr, writes=["rebase", *VERDICT])
    team.agent.edit(mr, target_branch="release")

    team.guard(mr, writes=[*VERDICT, "taken_over"])

    assert team.notes(mr, "taken_over")[0].mentions == ["maintainer"]


def test_a_job_that_gitlab_will_not_retry_goes_to_a_person(team):
    mr = team.agent_opens(jobs=[failing(failure_reason="runner_system_failure")])
    team.project.add_commit_status(team.agent_user, mr.sha, "test", "success")

    team.heal(writes=["retry", "handed_over"])

    assert "because GitLab refused" in team.notes(mr, "handed_over")[0].body


def test_the_owners_are_told_when_the_guards_own_rebase_alters_the_change(team):
    """The agent made an edit and took it back. Once main has that edit too, only the taking back is replayed."""
    before, edited = {"notes.txt": team.project.read("main", "notes.txt")}, team.edited_line(3, "edited")
    team.set_policy(up_to_date="always")
    mr = team.agent_opens(edited)
    team.agent_pushes(mr, before | {"feature.py": "x = 1\n"})
    team.person.push("main", edited)
    assert team.guard(mr, writes=None).only["rebased"]
    assert team.guard(mr, writes=None).outcome == ("ignore", "identity.handed_over")
    assert [list(note.mentions) for note in team.notes(mr, "taken_over")] == [["maintainer"]]


def test_room_that_a_run_makes_under_the_cap_is_used_by_that_run(team):
    team.set_policy(merge_request_failures="issue", max_open_issues=1)
    first = team.agent_opens(jobs=[failing()])
    team.heal(writes=None)
    team.agent.close(first)
    team.agent_opens(jobs=[failing()])
    team.heal(writes=None)
    assert [issue.state for issue in team.project.issues.values()] == ["closed", "opened"]
    team.heal(writes=[])


@pytest.mark.parametrize("detours", [1, 35])
@pytest.mark.parametrize(("status", "verdict"), [("failed", "refuse"), ("running", "wait")])
def test_a_push_that_is_taken_back_does_not_hide_a_merged_results_pipeline(team, status, verdict, detours):
    mr = team.agent_opens(jobs=[])
    head, branch = mr.sha, mr.source_branch
    team.project.add_pipeline(branch, [Job("test")])
    team.project.add_pipeline(mr, [Job("test", status)], merged_result=True)
    for number in range(detours):
        team.agent.push(branch, {"detour.py": f"x = {number}\n"}, pipeline=False)
        team.project.add_pipeline(mr, [Job("test")], merged_result=True)
    team.agent.push(branch, start=head, force=True, pipeline=False)
    team.wait(minutes=3)

    assert (mr.sha, team.guard(mr, writes=None).outcome[0]) == (head, verdict)


def test_a_rebase_by_hand_that_counts_as_a_push_once_the_parent_is_rewritten_is_told(team):
    parent = team.agent_opens(jobs=[Job("test", "running")])
    team.agent.push("child", start=parent.sha)
    child = team.agent_opens(branch="child", target=parent.source_branch)
    team.agent_pushes(parent, {"more.py": "x = 1\n"}, jobs=[Job("test", "running")])
    team.person.rebase(child)
    assert team.guard(child, writes=None).outcome[:2] == ("wait", "stack.waiting")
    team.person.push("main", {"news.txt": "1\n"})
    team.agent.rebase(parent)

    assert team.guard(child, writes=None).outcome == ("ignore", "identity.handed_over")
    assert team.notes(child, "taken_over")[0].mentions == ["maintainer"]


def test_what_has_landed_on_one_target_makes_no_stack_on_another(team):
    team.set_policy(target_branches=["main", "release"])
    team.person.push("release", start="main")
    team.agent.push("landed", {"landed.py": "x = 1\n"})
    team.person.merge(team.agent.open_merge_request("landed"))
    team.agent_opens(jobs=[Job("test", "running")])
    for_release = team.agent_opens(target="release")

    assert "stack.waiting" not in team.guard(for_release, "--dry-run").outcome


@pytest.mark.parametrize("is_behind", [False, True])
@pytest.mark.parametrize("up_to_date", ["queue", "overlap", "never"])
@pytest.mark.parametrize("mode", ["advise", "shadow"])
def test_a_good_change_is_advised_to_merge_whatever_only_its_record_needs(team, mode, up_to_date, is_behind):
    team.set_policy(mode=mode, up_to_date=up_to_date)
    mr = team.agent_opens()
    if is_behind:
        team.person.push("main", {"news.txt": "1\n"})

    assert team.guard(mr, writes=None).outcome == ("merge",)
    assert team.guard().outcome == ("merge",)


@pytest.mark.parametrize("words", ["@{} hold", "@{}: Hold, until the release", "`@{}` mergeguard hold"])
def test_a_hold_on_the_issue_outlives_the_account_that_it_was_said_to(team, words):
    issue = team.person.open_issue("Discounts")
    team.person.comment(issue, words.format("project_101_bot_7f3a"))
    mr = team.agent_opens(description=f"Closes {issue.reference}")
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")

    team.person.comment(issue, "mergeguard resume")
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_other_talk_on_the_issue_is_no_hold(team):
    issue = team.person.open_issue("Discounts")
    team.person.comment(issue, "@maintainer holding prices as cents would be safer")

    assert team.guard(team.agent_opens(description=f"Closes {issue.reference}"), writes=MERGE).only["merged"]


@pytest.mark.parametrize("pusher", ["developer", "some-bot"])
def test_a_take_over_is_told_to_the_pusher_or_else_to_the_owners(team, pusher):
    mr, user = team.agent_opens(), team.gitlab.add_user(pusher, bot=pusher == "some-bot")
    team.project.add_member(user, 30)
    team.project.as_user(user).push(mr.source_branch, {"more.py": "x = 1\n"})

    team.guard(mr, writes=["taken_over"])

    assert team.notes(mr, "taken_over")[0].mentions == ["maintainer" if user.bot else "developer"]


def test_the_versions_of_one_that_was_just_closed_do_not_make_each_run_write_a_checkpoint(team):
    dropped, waiting = team.agent_opens(), team.agent_opens(jobs=[failing()])
    for _ in range(9):
        team.agent_pushes(dropped)
    team.agent.close(dropped)
    team.guard(waiting, writes=None)
    seen = len(team.gitlab.requests)

    team.guard(waiting)

    assert {each.method for each in team.gitlab.requests[seen:]} == {"GET"}


def test_an_incident_that_an_agent_closed_makes_room_in_the_run_that_resolves_it(team):
    team.set_policy(max_open_issues=1, merge_request_failures="issue")
    team.break_main()
    team.wait(hours=1)
    team.heal(writes=None)
    team.agent.close(team.project.issues[1])
    team.person.push("main", {"app.py": "def total(prices):\n    return sum(prices)\n"})
    mr = team.agent_opens(jobs=[failing()])

    team.heal(writes=None)

    assert team.project.issues[2].title == f"Fix the failure of {mr.reference}"


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_merge_request_with_no_commit_yet_is_not_under_a_branch_from_the_same_tip(team, is_closed):
    for branch in ("placeholder", "work"):
        team.agent.push(branch, start="main")
    placeholder = team.agent.open_merge_request("placeholder", "Draft: Starting on it")
    if is_closed:
        team.person.close(placeholder)

    assert team.guard(team.agent_opens(branch="work"), writes=None).outcome == ("merge",)


def test_a_shared_call_moves_on_in_the_sweep_that_finds_its_merge_request_mended(team):
    older, younger = (team.agent_opens(jobs=[Job("lint")]) for _ in range(2))
    team.guard(younger, writes=HOLD)
    team.guard(older, writes=VERDICT)
    team.agent_pushes(younger)
    team.person.label(younger, "hold")

    team.guard(writes=None)

    assert len(team.notes(older, "called")) == 1
    team.guard()
