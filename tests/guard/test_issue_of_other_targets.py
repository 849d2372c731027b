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


@pytest.mark.parametrize("words", ["Follows #{n}", "Closes other/shop#{n}", "Prefixes #{n}", "Closes #{n}0"])
def test_an_issue_that_it_is_not_for_stops_nothing(team, target, issue, words):
    mr = team.agent_opens(target=target, description=words.format(n=issue.iid))
    team.person.close(issue)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_closed_work_written_anew_for_that_issue_is_held(team, target, issue):
    team.person.close(team.agent_opens(target=target, description=f"Closes #{issue.iid}"))
    team.wait(minutes=1)
    mr = team.agent_opens(target=target, description=f"Closes #{issue.iid}")
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.predecessor")
