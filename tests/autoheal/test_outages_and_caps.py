import json

import pytest

from sandbox import Job
from tests.support.team import INCIDENT, MERGE, failing, pytest_log
from tests.support.webapp import Page, web_app

pytestmark = pytest.mark.usefixtures("short_cut")

SET_ASIDE = ["notice", "close"]
REVERT = ["branches", "revert", "merge_requests", "reverted"]
WEBHOOK = ["notice"]


@pytest.fixture
def chat(monkeypatch):
    with web_app() as app:
        app.pages["/hook"] = Page("ok")
        monkeypatch.setenv("MERGEGUARD_WEBHOOK", app.url + "/hook")
        yield lambda: [json.loads(request.body)["text"] for request in app.asked("/hook")]


def abandon(team, branch):
    team.agent.push(branch, {"a.py": f"x = {len(team.project.events)}\n"})
    team.project.add_pipeline(branch, [failing()])
    team.wait(minutes=3)


def main_runs(team, *jobs):
    return team.project.add_pipeline("main", list(jobs))


def merge_a_bug(team):
    main_runs(team, Job("test"), Job("e2e_live"))
    mr = team.agent_opens()
    team.guard(mr, writes=MERGE)
    main_runs(team, Job("test"), failing("e2e_live"))
    return mr


def states(project):
    return [issue.state for issue in project.issues.values()]


@pytest.mark.parametrize("job", ["e2e_live", "test", "docs"])
def test_the_default_branch_takes_the_place_of_an_abandoned_branch_which_returns_later(team, job):
    team.set_policy(max_open_issues=2)
    for branch in ("first", "second"):
        abandon(team, branch)
        team.heal(writes=INCIDENT)
    main_runs(team, failing(job))

    team.heal(writes=[*SET_ASIDE, *INCIDENT])
    assert states(team.project) == ["closed", "opened", "opened"]
    team.heal()

    main_runs(team, Job(job))
    team.heal(writes=["resolved", "close", "reopen"])
    assert list(team.project.issues[1].labels) == ["mergeguard-autoheal"]
    abandon(team, "first")
    team.heal(writes=["requested"])
    assert "attempt 2 of 3" in team.notes(team.project.issues[1], "requested")[1].body


@pytest.mark.parametrize("done", [1, 2])
def test_a_run_that_is_killed_while_making_room_is_completed(team, done):
    team.set_policy(max_open_issues=1)
    abandon(team, "spike")
    team.heal(writes=INCIDENT)
    team.break_main()
    team.run_until_killed("request-fix", done)
    team.heal(writes=[*SET_ASIDE, *INCIDENT][done:])


def test_a_merge_requests_issue_gives_way_too(team):
    team.set_policy(max_open_issues=1, merge_request_failures="issue")
    mr = team.agent_opens(jobs=[failing("lint")])
    team.heal(writes=None)
    main_runs(team, failing())
    team.heal(writes=[*SET_ASIDE, *INCIDENT])
    team.agent_pushes(mr, jobs=[failing("lint")])
    team.heal()

    main_runs(team, Job("test"))
    team.heal(writes=["resolved", "close", "reopen", "requested", "requested"])
    assert states(team.project) == ["opened", "closed"]


def test_a_lesser_incident_of_another_project_gives_way_under_the_groups_cap(team):
    team.set_policy(max_open_issues_in_group=1)
    other = team.add_project("acme/other")
    other.add_pipeline("main", [Job("test"), failing("docs")])
    team.heal(None, "--group", "acme", writes=INCIDENT)
    team.break_main()

    team.heal(None, "--group", "acme", writes=[*SET_ASIDE, *INCIDENT])

    assert (states(other), states(team.project)) == (["closed"], ["opened"])


def test_the_live_check_is_not_lost_behind_more_failures_than_are_read(team):
    team.set_policy(max_open_issues=1)
    others = [failing(f"a{number}", log=pytest_log(f"test_{'x' * number}")) for number in range(1, 25)]
    team.break_main(*others, failing("e2e_live"))
    team.heal(writes=[*INCIDENT, "notice"])
    assert "e2e_live" in team.project.issues[1].title


def test_owners_webhook_and_revert_do_not_wait_for_the_daily_cap(team, chat):
    team.set_policy(max_requests_per_day=1)
    for _ in range(2):
        team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested", "notice"])
    merge_a_bug(team)

    team.heal(writes=["issue", "notice", *WEBHOOK, *REVERT])

    incident = team.project.issues[1]
    assert team.notes(incident, "notice")[0].mentions == ["maintainer"]
    assert (team.notes(incident, "requested"), len(chat())) == ([], 1)
    team.heal()

    team.wait(hours=25)
    team.heal(writes=None)
    assert len(team.notes(incident, "requested")) == 1
    assert team.notes(team.project.merge_requests[2], "requested") == []


def test_the_recovery_of_an_outage_for_which_no_agent_was_asked_is_told(team, chat):
    team.set_policy(max_requests_per_day=0)
    main_runs(team, failing("e2e_live"))
    team.heal(writes=["issue", "notice", *WEBHOOK])
    main_runs(team, Job("e2e_live"))
    team.heal(writes=["close", *WEBHOOK])
    assert "passes again" in chat()[1]


@pytest.mark.parametrize("cap", ["none allowed", "another project's outage"])
def test_owners_webhook_and_revert_do_not_wait_where_no_issue_can_give_way(team, chat, cap):
    if cap == "none allowed":
        team.set_policy(max_open_issues=0, live={"revert": "merge"})
    else:
        team.set_policy(max_open_issues_in_group=1, live={"revert": "merge"})
        team.add_project("acme/other").add_pipeline("main", [failing("e2e_live")])
        team.heal(None, "--group", "acme", writes=[*INCIDENT, *WEBHOOK])
    merge_a_bug(team)

    team.heal(None, "--group", "acme", writes=["notice", *WEBHOOK, *REVERT])

    revert = team.project.merge_requests[2]
    assert (team.project.issues, revert.draft) == ({}, True)
    assert "`acme/shop`: the live check fails" in chat()[-1]
    team.heal(None, "--group", "acme")
    main_runs(team, Job("test"), Job("e2e_live"))
    team.heal(writes=["notice", "close"])


@pytest.mark.parametrize("first", ["docs", "test"])
def test_the_live_check_is_told_though_it_fails_like_a_job_that_has_an_incident(team, chat, first):
    main_runs(team, failing(first))
    team.heal(writes=INCIDENT)
    main_runs(team, failing(first), failing("e2e_live"))
    team.heal(writes=[*INCIDENT, *WEBHOOK])
    team.heal()


@pytest.mark.parametrize("status", [400, 403])
def test_webhook_and_revert_go_ahead_when_gitlab_refuses_the_incident(team, chat, status):
    mr = merge_a_bug(team)
    team.gitlab.fail("POST", r"/issues$", status=status, times=None)
    team.heal(writes=["issue", *WEBHOOK, *REVERT], exit_code=2)
    team.heal(writes=["issue"], exit_code=2)
    assert (len(chat()), team.notes(mr, "reverted")[0].mentions) == (1, ["maintainer"])


def test_a_repair_has_its_own_attempts_in_the_run_that_resolves_its_incident(team):
    team.set_policy(max_fix_attempts=1)
    team.break_main()
    team.heal(writes=INCIDENT)
    team.wait(minutes=1)
    mr = team.agent_opens(description="Repairs #1")
    team.person.start_thread(mr, "Please rename this")
    team.guard(mr, writes=None)
    main_runs(team, Job("test"))

    team.heal(writes=None)

    assert len(team.notes(mr, "requested")) == 1
    team.heal()
