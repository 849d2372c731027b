"""The core stories on the oldest and the newest release. `benchmarks/witnesses.py` runs them all."""

import pytest

from sandbox.releases import version_of
from tests.support.team import HOLD, INCIDENT, MERGE, VERDICT, failing


@pytest.fixture(autouse=True, params=["17.11", "19"])
def release(request, gitlab):
    gitlab.version = version_of(request.param)
    return request.param


def test_a_green_draft_merges(team):
    mr = team.agent_opens()

    team.guard(mr, writes=MERGE)

    assert mr.merged


def test_only_an_approval_after_the_last_push_counts(team):
    team.set_policy(approval={"always": True})
    mr = team.agent_opens()
    team.person.approve(mr)
    team.agent_pushes(mr)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "approval.missing")

    team.person.unapprove(mr)
    team.person.approve(mr)

    team.guard(mr, writes=MERGE)


def test_a_failure_goes_back_to_the_agent_with_a_clean_excerpt(team):
    mr = team.agent_opens(jobs=[failing()])

    team.heal(mr, writes=["requested"])

    assert "\nE       assert 3 == 4\n" in team.notes(mr, "requested")[0].body


def test_one_failure_of_the_default_branch_is_one_incident(team):
    team.break_main()
    team.heal(writes=INCIDENT)

    team.wait(minutes=1)
    team.project.add_pipeline("main", [failing()])

    team.heal(writes=[])


def test_a_title_that_skips_ci_stops_it_where_gitlab_obeys_it(team, release):
    mr = team.agent_opens(title="Draft: Add a feature [skip ci]")

    team.guard(mr, writes=VERDICT if release == "19" else MERGE)

    assert mr.merged == (mr.head_pipeline.status == "success")
