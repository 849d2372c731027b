"""`check` in a merge request's pipeline reads the issue with the job's token."""

import pytest

from tests.support.cli import mergeguard

ASKING = ("Format prices", "Use babel to format the prices.")


@pytest.fixture
def itemator_in_job(team, repo):
    repo.commit(
        {".mergeguard.yml": team.project.read("main", ".mergeguard.yml"), "requirements.txt": "flask\n"}
    )
    repo.git("switch", "--quiet", "--create", "feature")
    repo.commit({"requirements.txt": "babel\nflask\n"})

    def run(description, **variables):
        mr = team.agent_opens(description=description)
        job = {
            "GITLAB_CI": "true",
            "CI_SERVER_URL": team.gitlab.url,
            "CI_JOB_TOKEN": team.gitlab.add_job_token(team.agent_user),
            "CI_PROJECT_ID": str(team.project.id),
            "CI_PROJECT_PATH": team.project.path,
            "CI_PROJECT_URL": team.project.web_url,
            "CI_DEFAULT_BRANCH": "main",
            "CI_MERGE_REQUEST_IID": str(mr.iid),
            "CI_MERGE_REQUEST_TITLE": mr.title,
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_DESCRIPTION": description[:2700],
            "CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED": str(len(description) > 2700).lower(),
        }
        arguments = ("--gate", "itemator", "--base", "main", "--format", "json")
        return mergeguard("check", *arguments, cwd=repo.path, env=job | variables).json["outcome"]

    return run


@pytest.mark.parametrize(
    "description",
    [
        "Closes #1",
        "This fixes: issue #1.",
        "Resolves other/project#7, and acme/shop#1",
        "Implements {url}/-/issues/1",
        pytest.param(
            "Much to say. " * 300 + "Closes #1",
            id="past the cut",
            marks=pytest.mark.since((18, 11), reason="an older job token cannot read the whole description"),
        ),
    ],
)
def test_a_dependency_that_the_closed_issue_asks_for_passes(team, itemator_in_job, description):
    team.person.open_issue(*ASKING)

    assert itemator_in_job(description.format(url=team.project.web_url)) == "pass"


@pytest.mark.parametrize("description", ["", "See #1", "Closes other/project#1", "It prefixes #1"])
def test_an_issue_that_is_not_closed_by_it_asks_for_nothing(team, itemator_in_job, description):
    team.person.open_issue(*ASKING)

    assert itemator_in_job(description) == "hold"
    assert team.gitlab.requests == []


def test_the_issue_also_counts_for_another_target(team, itemator_in_job):
    team.person.open_issue(*ASKING)

    assert itemator_in_job("Closes #1", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="release") == "pass"


def test_an_issue_that_an_agent_wrote_asks_for_nothing(team, itemator_in_job):
    team.agent.open_issue(*ASKING)

    assert itemator_in_job("Closes #1") == "hold"


@pytest.mark.parametrize("status", [401, 403, 404, 502])
def test_an_issue_that_the_token_cannot_read_is_left_to_the_guard(team, itemator_in_job, status):
    team.person.open_issue(*ASKING)
    team.gitlab.fail("GET", r"/issues/1$", status=status, times=None)

    assert itemator_in_job("Closes #1") == "skip"


def test_a_job_with_no_token_leaves_it_to_the_guard(team, itemator_in_job):
    team.person.open_issue(*ASKING)

    assert itemator_in_job("Closes #1", CI_JOB_TOKEN="") == "skip"
