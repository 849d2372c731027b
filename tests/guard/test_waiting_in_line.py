"""What a sweep does for merge requests behind a running batch, in a project with no webhook."""

import pytest

from tests.support.queue import Night

pytestmark = pytest.mark.usefixtures("short_cut")


@pytest.fixture
def night(team):
    night = Night(team)
    team.set_policy(queue={"size": 2})
    return night


@pytest.mark.parametrize("words", ["Not before the release, please.", "mergeguard hold"])
def test_a_stop_is_shown_and_its_lifting_is_answered(team, night, words):
    *_, behind = night.opens(None, None, None)
    night.sweep()

    team.person.comment(behind, words)
    assert night.sweep().all[behind.iid]["verdict"] == "hold"

    resume = team.person.comment(behind, "mergeguard resume")
    assert night.sweep().all[behind.iid]["verdict"] == "wait"
    assert [award.user for award in resume.awards] == [team.merge_bot]


def test_a_command_that_changes_no_verdict_is_answered(team, night):
    *_, behind = night.opens(None, None, None)
    night.sweep()
    resume = team.person.comment(behind, "mergeguard resume")

    night.sweep()

    assert [award.user for award in resume.awards] == [team.merge_bot]


def test_each_costs_one_call_and_those_that_have_landed_cost_none(team, night):
    def calls():
        seen = len(team.gitlab.requests)
        team.guard()
        team.heal()
        return len(team.gitlab.requests) - seen

    night.opens(*[None] * 8)
    night.sweep()
    night.finish()
    with_four_in_line = calls()
    night.finish()
    with_two_in_line = calls()
    night.opens(None, None)
    night.sweep()

    assert with_four_in_line - with_two_in_line == 2
    assert calls() == with_four_in_line


def test_one_in_line_takes_the_place_of_a_member_that_got_another_target(team, night):
    team.person.push("attic", start="main")
    first, *_ = night.opens(None, None, None)
    night.sweep()
    team.agent.edit(first, target_branch="attic")

    team.guard(night.batch, writes=None)

    assert night.members == [2, 3]
