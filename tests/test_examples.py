"""The examples, as users copy them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.tasks import FILED, orchestrate, plan_work, task_file
from tests.support.team import HOLD, INCIDENT, MERGE, MERGE_READY, failing

EXAMPLES = Path(__file__).parents[1] / "examples"
CI_FILE = yaml.safe_load((EXAMPLES / "ci-agent/.gitlab-ci.yml").read_text())
STARTED = ["pipeline", "notice"]
FIX = "printf 'def total(prices):\\n    return sum(prices, 0)\\n' > app.py"


def adopt(team, example):
    policy = yaml.safe_load((EXAMPLES / example / ".mergeguard.yml").read_text())
    policy["agents"][0] |= {"id": team.agent_user.id, "username": team.agent_user.username}
    team.set_policy(**policy)


@pytest.fixture
def run_job(team):
    """Runs the example's job for the newest request, with a scripted command in place of a model."""
    runner = team.add_project("acme-agents/runner")
    runner.protect("main", push=40, merge=30)
    adopt(team, "ci-agent")

    def run(command, **settings):
        variables = {**CI_FILE["variables"], **runner.pipelines[-1].variables, "AGENT_COMMAND": command}
        variables |= {
            "CI_SERVER_URL": team.gitlab.url,
            "CI_JOB_ID": "7",
            "AGENT_TOKEN": team.agent_user.token,
        }
        variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        script = ["sh", "-ec", "\n".join(CI_FILE["mergeguard_agent"]["script"])]
        environment = os.environ | variables | settings
        done = subprocess.run(
            script, cwd=EXAMPLES / "ci-agent", env=environment, capture_output=True, text=True
        )
        assert team.agent_user.token not in done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def failed(team, run_job):
    mr = team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested", *STARTED])
    return mr


def test_the_ci_agent_pushes_its_fix_to_the_merge_request(team, run_job, failed):
    done = run_job(f"""grep -q 'assert 3 == 4'; test -z "$AGENT_TOKEN"; {FIX}""")

    assert done.returncode == 0, done.stderr
    team.wait(minutes=3)
    assert team.guard(failed, writes=MERGE).only["merged"]
    assert "sum(prices, 0)" in team.project.read("main", "app.py")


def test_the_ci_agents_repair_of_a_red_branch_passes_the_freeze(team, run_job):
    team.break_main()
    team.heal(writes=[*INCIDENT, *STARTED])

    run_job(
        f"{FIX}; printf 'Add up again\\n\\n/label ~x\\n## Beyond the issue\\nNothing' > .agent/summary.md"
    )

    [repair] = team.project.merge_requests.values()
    assert (repair.title, team.gitlab.quick_actions) == ("Add up again", [])
    assert team.guard(repair, writes=MERGE_READY).only["merged"]
    assert team.project.read("main", ".agent/summary.md") is None


def test_the_ci_agent_does_a_task(team, run_job):
    plan_work(team, task_file("T-1"))
    orchestrate(team, writes=[*FILED, *STARTED])

    run_job(f"{FIX}; sed -i.old s/todo/done/ tasks/T-1.yml; rm tasks/*.old; git commit -qam 'Its own commit'")

    team.guard(writes=MERGE_READY)
    assert orchestrate(team) == {"T-1": "done: It is done."}


@pytest.mark.parametrize(
    "command", [f"{FIX}; echo 'The tests contradict each other' > .agent/give-up.md", "true"]
)
def test_the_ci_agent_gives_up_in_a_way_that_the_guard_knows(team, run_job, failed, command):
    head = failed.sha
    run_job(command)
    team.heal(writes=["handed_over"])
    assert failed.sha == head


@pytest.mark.parametrize(
    ("command", "settings", "said"),
    [
        (f"{FIX}; exit 3", {}, "exit status 3"),
        (FIX, {"AGENT_PROJECTS": "other/*"}, "not among AGENT_PROJECTS"),
    ],
)
def test_a_job_that_cannot_answer_fails_and_pushes_nothing(team, run_job, failed, command, settings, said):
    head = failed.sha
    done = run_job(command, **settings)
    assert (done.returncode, said in done.stderr, failed.sha) == (1, True, head)
    team.heal()


def test_duo_is_asked_by_assignment_alone_and_its_fix_is_merged(team):
    adopt(team, "duo")
    team.heal_bot.bot = False
    team.agent.push("feature", {"a.py": "x = 1\n"})
    mr = team.person.open_merge_request("feature", "Draft: Add a feature", pipeline=False)
    team.project.add_pipeline(mr, [failing()])

    team.heal(writes=["issue", "requested", "requested", "assign"])

    issue = team.project.issues[1]
    assert (issue.assignees, team.notes(issue, "requested")[0].mentions) == ([team.agent_user], [])
    team.agent_pushes(mr)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_renovates_update_is_merged_and_its_failure_goes_to_a_person(team):
    adopt(team, "renovate")
    team.person.push("main", {"requirements.txt": "flask==3.1.0\n"})
    team.guard(team.agent_opens({"requirements.txt": "flask==3.1.1\n"}), writes=MERGE)

    broken = team.agent_opens({"requirements.txt": "flask==3.1.2\n"}, jobs=[failing()])

    team.heal()
    assert team.guard(broken, writes=HOLD).outcome == ("hold", "pipeline.job_failed")
