import base64
import json

import pytest

from tests.support.team import HOLD, failing, pytest_log


def test_an_agent_that_listens_to_assignments_is_assigned_anew_each_time(team):
    team.set_agent(ask="assign")
    mr = team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested", "assign"])
    team.agent_pushes(mr, jobs=[failing()])
    team.heal(writes=["unassign", "requested", "assign"])
    assert not team.notes(mr, "requested")[0].mentions


def test_an_agent_that_is_never_asked_leaves_it_to_a_person(team):
    team.set_agent(ask="none")
    team.agent_opens(jobs=[failing()])
    team.heal()
    assert team.guard(writes=HOLD).outcome == ("hold", "pipeline.job_failed")


@pytest.mark.parametrize("killed_after", [None, 1, 2])
def test_an_agent_in_a_ci_job_is_started_once_with_the_request(team, killed_after):
    runner = team.add_project("tools/agent")
    runner.protect("main", merge=30)
    team.set_agent(ask="pipeline", pipeline="tools/agent")
    mr = team.agent_opens(jobs=[failing(log=pytest_log(assertion="assert '$API_KEY' == 4"))])

    if killed_after:
        team.run_until_killed("request-fix", killed_after)
    team.heal(writes=["requested", "pipeline", "notice"][killed_after or 0 :])
    team.heal()

    [started] = [pipeline for pipeline in runner.pipelines if pipeline.source == "api"]
    request = json.loads(base64.b64decode(started.variables["MERGEGUARD_REQUEST"]))
    assert (request["project"], request["branch"], request["merge_request"]) == (
        "acme/shop",
        mr.source_branch,
        mr.iid,
    )
    assert "$API_KEY" in request["text"]


def test_requests_can_go_to_one_issue_that_closes_with_the_merge_request(team):
    team.set_policy(merge_request_failures="issue")
    mr = team.agent_opens(jobs=[failing()])
    team.heal(writes=["issue", "requested", "requested", "assign"])
    team.agent_pushes(mr, jobs=[failing()])
    team.heal(writes=["requested", "requested"])

    [issue] = team.project.issues.values()
    assert [note.mentions for note in team.notes(issue, "requested")] == [["coding-agent"]] * 2
    assert "attempt 2 of 3" in team.notes(issue, "requested")[1].body
    assert not any(note.mentions for note in team.notes(mr, "requested"))
    team.person.close(mr)
    team.heal(writes=["close"])
