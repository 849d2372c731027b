"""marge-bot, a merge bot that others wrote for the real GitLab, does its work on the sandbox."""

import pytest

from tests.support.team import failing
from tests.witnesses import marge
from tests.witnesses.programs import require


@pytest.fixture(autouse=True)
def installed():
    require("marge")


def test_it_merges_a_green_merge_request(team):
    team.project.only_allow_merge_if_pipeline_succeeds = True
    mr = team.agent_opens({"new.py": "x = 1\n"}, title="Add a feature", remove_source_branch=True)

    ran = marge.merge(mr, team.merge_bot, skip_sleeps=True)

    assert team.project.read("main", "new.py") == "x = 1\n"
    assert team.project.branches == ["main"]
    assert {request.status for request in ran.requests} == {200}
    assert ran.sleeps == [5, 2]


def test_it_rebases_with_git_and_then_fast_forwards(team):
    team.project.merge_method = "ff"
    mr = team.agent_opens(title="Add a feature")
    moved = team.person.push("main", {"other.py": "y = 1\n"})

    marge.merge(mr, team.merge_bot, skip_sleeps=True)

    assert team.project.head("main") == mr.sha
    assert team.project.repository.objects.commit(mr.sha).parents == (moved,)


def test_it_hands_a_failed_merge_request_back(team):
    team.project.only_allow_merge_if_pipeline_succeeds = True
    mr = team.agent_opens(title="Add a feature", jobs=[failing()])

    marge.run(mr, team.merge_bot, skip_sleeps=True)

    assert not mr.merged
    assert "CI failed" in mr.notes[-1].body
    assert mr.assignees == [team.agent_user]
