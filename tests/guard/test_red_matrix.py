"""A matrix entry that failed on the default branch freezes merging until it passes or is dropped."""

import pytest

from sandbox import Job
from tests.support.team import failing

pytestmark = pytest.mark.usefixtures("short_cut")
API, WEB = "test: [api]", "test: [web]"
RED = ("freeze.red_branch",)


def push(team, *jobs, files=None):
    team.person.push("main", files or {"web.py": f"x = {len(team.project.pipelines)}\n"}, pipeline=False)
    team.project.add_pipeline("main", list(jobs))
    team.wait(minutes=5)


def codes(team):
    """It also leaves a checkpoint, which the next run goes by."""
    mr = team.agent_opens()
    found = team.guard(mr, writes=None).outcome[1:]
    freeze = team.person.open_issue("Release day", labels=["mergeguard-freeze"])
    team.guard(team.agent_opens(), writes=None)
    team.person.close(freeze)
    return found


@pytest.mark.parametrize("later", [1, 6, 40])
@pytest.mark.parametrize("is_seen", [False, True])
def test_it_stays_red_while_only_other_entries_run(team, later, is_seen):
    push(team, failing(API), Job(WEB))
    if is_seen:
        assert codes(team) == RED
    for _ in range(later):
        push(team, Job(WEB))
    assert codes(team) == codes(team) == RED

    push(team, Job(API))
    push(team, Job(WEB))
    assert codes(team) == codes(team) == ()


@pytest.mark.parametrize("how", ["the CI file changes", "a run by hand"])
def test_it_can_be_dropped_for_good(team, how):
    push(team, failing(API), Job(WEB))
    assert codes(team) == RED
    if how == "a run by hand":
        team.project.add_pipeline("main", [Job(WEB)], source="web")
    else:
        push(team, Job(WEB), files={".gitlab-ci.yml": "test:\n  script: [pytest web]\n"})
    push(team, Job(WEB))
    assert codes(team) == codes(team) == ()


@pytest.mark.parametrize(
    ("old", "new"), [("test 3/3", ["test 1/2", "test 2/2"]), (API, ["test"]), ("test", [WEB])]
)
def test_a_job_that_is_split_in_another_way_is_green_at_once(team, old, new):
    push(team, failing(old))
    push(team, *map(Job, new))
    assert codes(team) == ()
