"""The whole loop, with a web application that really runs the merged code, and the real `e2e-live`."""

import pytest
import requests

from mergeguard.demo.site import BROKEN_WEB, REPAIRED_WEB, WEB, WEB_PATH, open_site, with_page
from sandbox import Job
from tests.support.cli import mergeguard
from tests.support.tasks import FILED, agent_finishes, orchestrate, plan_work, task_file
from tests.support.team import INCIDENT, MERGE, MERGE_READY, VERDICT

REPORT = "mergeguard-reports/e2e_live.json"
OUTAGE = [*INCIDENT, "branches", "revert", "merge_requests", "reverted"]


@pytest.fixture
def site(team):
    with open_site() as served:
        team.person.push("main", {WEB_PATH: WEB})
        team.set_policy(live=served.live_section)
        yield served


@pytest.fixture
def deploy(team, site, tmp_path_factory):
    """Deploys the default branch and runs its live job. Gives the job's outcome."""

    def run():
        site.deploy(team.project)
        checkout = tmp_path_factory.mktemp("checkout")
        team.project.export("main", checkout)
        ran = mergeguard(
            "e2e-live", "--report", REPORT, cwd=checkout, env={"CI_COMMIT_SHA": team.project.head()}
        )
        status, artifacts = (
            "failed" if ran.exit_code else "success",
            {REPORT: (checkout / REPORT).read_bytes()},
        )
        live_job = Job("e2e_live", status, log=ran.stdout + ran.stderr, artifacts=artifacts)
        team.project.add_pipeline("main", [Job("test"), live_job])
        return status

    return run


def page(site, path):
    return requests.get(site.url + path, timeout=30).text


def test_a_merged_bug_fails_the_live_check_and_is_repaired_redeployed_and_verified(team, site, deploy):
    assert deploy() == "success"
    team.guard(team.agent_opens({WEB_PATH: BROKEN_WEB}), writes=MERGE)
    assert deploy() == "failed"

    team.heal(writes=OUTAGE)
    incident, revert = team.project.issues[1], team.project.merge_requests[2]
    assert "KeyError: 'tea'" in incident.description
    waiting = team.agent_opens()
    assert team.guard(waiting, writes=VERDICT).outcome == ("wait", "freeze.live_check")

    team.guard(team.agent_opens({WEB_PATH: REPAIRED_WEB}, description="Repairs #1"), writes=MERGE)
    team.heal(writes=["tied"])
    assert team.guard(waiting).outcome == ("wait", "freeze.live_check")
    assert deploy() == "success"
    team.heal(writes=["resolved", "close", "notice", "close"])

    assert (page(site, "/price"), incident.state, revert.state) == ("250 cents", "closed", "closed")
    assert team.guard(waiting, writes=MERGE).only["merged"]


def test_three_dependent_tasks_are_filed_merged_and_verified_in_order(team, site, deploy):
    chain = [task_file("T-3", blocked_by=["T-2"], priority="critical"), task_file("T-2", blocked_by=["T-1"])]
    plan_work(team, *chain, task_file("T-1", priority="low"))
    web = WEB
    for number, name in enumerate(["cart", "checkout", "receipt"], 1):
        orchestrate(team, writes=FILED)
        assert team.project.issues[number].title.startswith(f"Task T-{number}:")
        web = with_page(web, name)
        agent_finishes(team, f"T-{number}", number, {WEB_PATH: web})
        orchestrate(team)
        assert (deploy(), page(site, f"/{name}")) == ("success", f"Your {name}")

    assert set(orchestrate(team).values()) == {"done: It is done."}


def test_a_task_that_breaks_the_site_is_reverted_and_goes_to_a_person(team, site, deploy):
    live = site.live_section | {"revert": "merge"}
    plan_work(team, task_file("T-1"), task_file("T-2", blocked_by=["T-1"]), live=live)
    deploy()
    orchestrate(team, writes=FILED)
    agent_finishes(team, "T-1", 1, {WEB_PATH: BROKEN_WEB})
    deploy()
    team.heal(writes=OUTAGE)
    orchestrate(team)

    team.guard(writes=MERGE_READY)

    assert (deploy(), page(site, "/price")) == ("success", "250 cents")
    team.heal(writes=["resolved", "close"])
    assert orchestrate(team, writes=["handed_over"])["T-2"].startswith("blocked")
