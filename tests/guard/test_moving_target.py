import pytest

from sandbox import Job
from tests.support.team import HOLD, MERGE, MERGE_READY, VERDICT, failing

REBASE = ["rebase", *VERDICT]


def overlapping(team, count):
    return [team.agent_opens(team.edited_line(number * 5, f"agent {number}")) for number in range(count)]


def test_seven_green_merge_requests_merge_one_by_one_and_an_overlap_is_rebased(team):
    first, second = overlapping(team, 2)
    others = [team.agent_opens() for _ in range(5)]
    judged_before = second.sha

    judged = team.guard(writes=[*MERGE, *REBASE, *MERGE * 5])

    assert [mr.state for mr in (first, *others)] == ["merged"] * 6
    assert judged.all[second.iid]["reasons"][0]["code"] == "target.rebasing"
    assert team.project.events[-6].author == team.heal_bot
    assert team.guard(writes=MERGE).only["sha"] == second.merged_sha != judged_before


def test_in_a_fast_forward_project_only_the_next_in_line_is_rebased(team):
    team.project.merge_method = "ff"
    _, second, third = (team.agent_opens() for _ in range(3))
    team.project.ci = lambda request: (
        [Job("test", "running" if request.merge_request else "success")]
        if request.merge_request or request.ref == "main"
        else None
    )

    team.guard(writes=[*MERGE, *REBASE, *VERDICT])
    judged = team.guard(writes=["judged"])

    assert [judged.all[mr.iid]["reasons"][0]["code"] for mr in (second, third)] == [
        "pipeline.running",
        "target.moved",
    ]
    team.guard(third)
    second.pipelines[-1].job("test").status = "success"
    team.guard(writes=[*MERGE, "rebase", "judged"])
    assert (second.state, third.state) == ("merged", "opened")


def test_a_rebased_head_is_judged_afresh(team):
    _, second = overlapping(team, 2)
    team.project.ci = lambda request: [failing()] if request.merge_request else None
    team.guard(writes=[*MERGE, *REBASE])
    assert team.guard(second, writes=VERDICT).outcome == ("refuse", "pipeline.job_failed")


def test_rebases_have_a_cap(team):
    team.set_policy(up_to_date="always", max_rebases=2)
    mr = team.agent_opens()
    for number, writes in enumerate([REBASE, ["rebase", "judged"], HOLD]):
        team.person.push("main", {f"other_{number}.py": "x = 1\n"})
        judged = team.guard(mr, writes=writes)
    assert judged.outcome == ("hold", "target.rebase_cap")


def test_a_rebase_that_does_not_happen_is_not_asked_for_again(team):
    _, second = overlapping(team, 2)
    team.gitlab.fail("PUT", r"/rebase$", status=202, body='{"rebase_in_progress": true}')
    team.guard(writes=[*MERGE, *REBASE])
    team.guard()
    team.wait(minutes=31)
    assert team.guard(second, writes=HOLD).outcome == ("hold", "target.rebasing")


def test_a_rebase_that_is_forbidden_calls_a_person_at_once_and_is_not_tried_again(team):
    _, second = overlapping(team, 2)
    team.gitlab.fail("PUT", r"/rebase$", status=403, body='{"message": "403 Cannot push to source branch"}')
    team.guard(writes=[*MERGE, *REBASE, "called"])
    assert "Cannot push to source branch" in team.notes(second, "called")[0].body
    team.guard()
    assert team.guard(second).outcome == ("hold", "target.rebase_refused")

    team.agent.rebase(second)
    team.wait(minutes=3)
    assert team.guard(second, writes=None).only["merged"]


def test_what_is_blocked_anyway_is_not_rebased(team):
    _, second = overlapping(team, 2)
    team.person.label(second, "hold")
    team.guard(writes=[*MERGE, *HOLD])


def test_never_merges_over_an_overlap(team):
    team.set_policy(up_to_date="never")
    overlapping(team, 2)
    team.guard(writes=MERGE * 2)


def test_merged_results_on_the_present_tip_need_no_rebase(team):
    mr = team.agent_opens(team.edited_line(1, "agent"), jobs=[])
    team.person.push("main", team.edited_line(30, "person"))
    team.project.add_pipeline(mr, [Job("test")], merged_result=True)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_no_token_above_developer_rebases(team):
    team.project.add_member(team.heal_bot, 40)
    _, second = overlapping(team, 2)
    assert team.guard(writes=[*MERGE, *HOLD]).all[second.iid]["reasons"][0]["code"] == "target.cannot_rebase"


def test_merges_in_a_day_have_a_cap(team):
    team.set_policy(max_merges_per_day=2)
    *_, third = (team.agent_opens() for _ in range(3))
    assert (
        team.guard(writes=[*MERGE * 2, *VERDICT]).all[third.iid]["reasons"][0]["code"] == "caps.merges_today"
    )
    team.wait(hours=25)
    assert team.guard(writes=MERGE).only["merged"]


@pytest.mark.parametrize(("by", "outcome"), [("merge_bot", "caps.merges_today"), ("person", "merge")])
def test_the_days_cap_counts_a_replaced_accounts_merges_and_not_a_persons(team, by, outcome):
    team.set_policy(max_merges_per_day=1)
    first, second = team.agent_opens(title="Add a"), team.agent_opens()
    if by == "person":
        team.person.label(first, "mergeguard::merge")
        team.person.merge(first)
    else:
        team.guard(first, writes=MERGE_READY)
    team.project.remove_member(team.merge_bot)
    team.merge_bot = team.join("new-merge-bot", 40, bot=True).user

    assert team.guard(second, writes=None).outcome[-1] == outcome


def test_merges_since_the_last_green_default_branch_have_a_cap(team):
    team.set_policy(max_merges_since_green=2)
    *_, third = (team.agent_opens() for _ in range(3))
    team.project.ci = lambda request: [Job("test", "running")]
    assert (
        team.guard(writes=[*MERGE * 2, *VERDICT]).all[third.iid]["reasons"][0]["code"]
        == "caps.merges_since_green"
    )
    team.project.pipelines[-2].job("test").status = "success"
    assert team.guard(writes=MERGE).only["merged"]


def test_the_gates_read_a_merged_file_that_only_the_guards_own_repository_has(team):
    lines = [f"package-{number}==1.0\n" for number in range(12)]
    team.set_policy(up_to_date="never")
    team.person.push("main", {"requirements.txt": "".join(lines)})
    mr = team.agent_opens({"requirements.txt": "".join([*lines, "left-pad==1.3\n"]), "pad.py": "x = 1\n"})
    team.person.push("main", {"requirements.txt": "".join(["package-0==1.1\n", *lines[1:]])})

    assert team.guard(mr, "--dry-run").outcome == ("hold", "extra.dependency")
