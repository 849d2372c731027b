"""The product on a server whose background work lags: a trailing `sha`, a rebase under way, a locked merge."""

from tests.support.team import HOLD, MERGE, VERDICT, failing


def test_a_head_that_trails_the_branch_is_not_merged(team):
    mr = team.agent_opens()
    team.gitlab.background.stall("refresh")
    team.agent_pushes(mr)

    assert team.guard(mr, writes=VERDICT).outcome == ("wait", "identity.unproven")

    team.gitlab.background.catch_up()
    team.guard(mr, writes=MERGE)
    assert mr.merged_sha == team.project.head(mr.source_branch)


def test_no_fix_is_asked_for_a_head_that_trails_the_branch(team):
    mr = team.agent_opens(jobs=[failing()])
    team.gitlab.background.stall("refresh")
    team.agent_pushes(mr)

    team.heal(mr, writes=[])


def test_a_last_moment_push_stops_the_merge_before_gitlab_shows_it(team):
    mr = team.agent_opens()
    team.gitlab.background.stall("refresh")
    team.gitlab.before(
        "PUT", rf"/merge_requests/{mr.iid}$", lambda: team.person.push(mr.source_branch, {"b": "1"})
    )

    assert team.guard(mr, writes=None).outcome == ("ignore", "identity.handed_over")
    assert not mr.merged


def test_an_approval_given_while_gitlab_showed_the_old_head_does_not_count_for_the_new(team):
    team.set_policy(approval={"always": True})
    mr = team.agent_opens()
    team.gitlab.background.stall("refresh")
    team.agent_pushes(mr)
    team.person.approve(mr)
    team.gitlab.background.catch_up()
    team.wait(minutes=3)

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "approval.missing")


def test_a_rebase_under_way_is_asked_for_once(team):
    team.project.merge_method = "ff"
    mr = team.agent_opens()
    team.person.push("main", {"other.py": "y = 1\n"})
    team.gitlab.background.stall("rebase")

    assert team.guard(mr, writes=["rebase", *VERDICT]).outcome == ("wait", "target.rebasing")
    team.guard(mr, writes=[])

    team.gitlab.background.catch_up()
    team.guard(mr, writes=MERGE)


def test_a_persons_rebase_under_way_is_not_asked_for_again(team):
    team.project.merge_method = "ff"
    mr = team.agent_opens()
    team.person.push("main", {"other.py": "y = 1\n"})
    team.gitlab.background.stall("rebase")
    team.person.rebase(mr)

    assert team.guard(mr, writes=VERDICT).outcome == ("wait", "target.rebasing")


def test_a_locked_merge_is_not_sent_again_and_holds_up_the_next(team):
    first, second = team.agent_opens(), team.agent_opens()
    team.gitlab.background.stall("merge")

    assert team.guard(first, writes=[*MERGE, *VERDICT]).outcome == ("wait", "gitlab.not_merged")
    assert first.state == "locked"
    team.guard(first, writes=[])
    assert team.guard(second, writes=VERDICT).outcome == ("wait", "target.busy")

    team.gitlab.background.catch_up()
    team.guard(second, writes=MERGE)
    assert first.merged


def test_a_locked_merge_that_fails_goes_back_to_the_agent_as_a_draft(team):
    mr = team.agent_opens({"new.py": "x = 1\n"})
    team.gitlab.background.stall("merge")
    team.guard(mr, writes=[*MERGE, *VERDICT])
    team.person.push("main", {"new.py": "x = 2\n"})
    team.gitlab.background.catch_up()

    assert team.guard(mr, writes=[*VERDICT, "redraft", "judged"]).outcome == ("refuse", "mr.conflict")
