"""GitLab lists no issue that a merge would leave open. A stop on it counts all the same."""

import pytest

from tests.support.team import HOLD, MERGE

pytestmark = pytest.mark.usefixtures("short_cut")


@pytest.fixture(params=["release", "main"])
def target(team, request):
    team.set_policy(target_branches=["main", "release"])
    team.person.push("release", start="main")
    team.project.autoclose_referenced_issues = request.param != "main"
    return request.param


@pytest.fixture
def issue(team):
    return team.person.open_issue("Pad the totals", assignee=team.agent_user)


@pytest.mark.parametrize(
    "words",
    [
        "Closes #{n}",
        "It fixes: issues #77, other/shop#5 and #{n}.",
        "Resolves {path}#{n}",
        "Implements {url}",
    ],
)
def test_a_closed_issue_holds_until_a_person_reopens_it(team, target, issue, words):
    path, n = team.project.path_with_namespace, issue.iid
    url = f"{team.gitlab.url}/{path}/-/issues/{n}"
    mr = team.agent_opens(target=target, description=words.format(n=n, path=path, url=url))
    team.person.close(issue)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")

    team.person.reopen(issue)
    assert team.guard(mr, writes=MERGE).only["merged"]
    assert "Closes" not in team.project.repository.commits(mr.merge_commit_sha, mr.sha)[0].message


@pytest.mark.parametrize(
    "words",
    [
        "Follows #{n}",
        "Closes other/shop#{n}",
        "Prefixes #{n}",
        "Closes #{n}0",
        "Closes https://elsewhere.example/acme/shop/-/issues/{n}",
    ],
)
def test_an_issue_that_it_is_not_for_stops_nothing(team, target, issue, words):
    mr = team.agent_opens(target=target, description=words.format(n=issue.iid))
    team.person.close(issue)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_closed_work_written_anew_for_that_issue_is_held(team, target, issue):
    team.person.close(team.agent_opens(target=target, description=f"Closes #{issue.iid}"))
    team.wait(minutes=1)
    mr = team.agent_opens(target=target, description=f"Closes #{issue.iid}")
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.predecessor")


def test_an_issue_that_only_a_commit_names_stops_it(team, target, issue):
    team.agent.push("totals", {"totals.py": "x = 1\n"}, f"Pad the totals\n\nFixes #{issue.iid}")
    mr = team.agent_opens(branch="totals", target=target)
    team.person.close(issue)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")


@pytest.fixture
def planner(team):
    planning = team.gitlab.add_project("acme/planning", files={"README.md": "Plans.\n"})
    for user in (team.person_user, team.agent_user, team.merge_bot):
        planning.add_member(user, 30)
    return planning.as_user(team.person_user)


@pytest.mark.parametrize("words", ["Closes acme/planning#1", "Fixes Planning#1", "Resolves {url}/-/issues/1"])
def test_an_issue_of_another_project_stops_it(team, target, planner, words):
    plan = planner.open_issue("Pad the totals")
    mr = team.agent_opens(target=target, description=words.format(url=planner.project.web_url))
    planner.close(plan)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")

    planner.reopen(plan)
    assert team.guard(mr, writes=MERGE).only["merged"]


@pytest.mark.parametrize("is_listed", [True, False])
def test_the_agent_cannot_edit_another_projects_issue_out(team, planner, is_listed):
    team.project.autoclose_referenced_issues = is_listed
    plan = planner.open_issue("Pad the totals")
    mr = team.agent_opens(description="Closes acme/planning#1")
    planner.close(plan)
    team.guard(mr, writes=HOLD)

    team.agent.edit(mr, description="A tidy-up.")
    team.wait(minutes=3)
    assert team.guard(mr, writes=["judged"]).outcome == ("hold", "stop.issue")


def test_a_stop_on_another_projects_issue_in_the_last_instant_is_told(team, target, planner):
    plan = planner.open_issue("Pad the totals")
    mr = team.agent_opens(target=target, description="Closes acme/planning#1")
    team.gitlab.before("PUT", r"/merge$", lambda: planner.close(plan))

    team.guard(mr, writes=[*MERGE, "notice"])

    assert "was closed by a person" in team.notes(mr, "notice")[0].body


def test_too_many_projects_are_not_read_and_the_reason_is_given(team, target):
    mr = team.agent_opens(target=target, description="Closes " + ", ".join(f"p{n}#1" for n in range(101)))
    [reason] = team.guard(mr, writes=None).only["reasons"]
    assert not mr.merged
    assert "more than 100 projects" in reason["message"]
