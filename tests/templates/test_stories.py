"""The documented CI files and the shipped templates, run by gitlab-ci-local against the sandbox."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from mergeguard.demo import shop
from rules.group_policy import GROUP_POLICY_PATH
from sandbox import GitLab
from tests.support.ci_local import TEMPLATES, CiLocal, documented_examples, require_ci_local, with_inputs
from tests.support.team import Team
from tests.support.webapp import Page, web_app
from tests.support.wheels import ROOT, git_source, repack_dependencies

# One worker runs them all, so that the tool is installed once.
pytestmark = pytest.mark.xdist_group("templates")

APPLICATION, GUARD = documented_examples()
GOOD = {"shop/discount.py": shop.DISCOUNT, "tests/test_discount.py": shop.DISCOUNT_TEST}
FOREIGN = "raise SystemExit('The tool imported the project.')\n"
AWKWARD = {
    "rules/__init__.py": FOREIGN,
    "venv.py": FOREIGN,
    "pip/__init__.py": FOREIGN,
    "pip.conf": "[global]\nrequire-hashes = true\n",
}
AWKWARD_VARIABLES = {"PYTHONPATH": ".", "PIP_CONFIG_FILE": "$CI_PROJECT_DIR/pip.conf", "PIP_USER": "1"}


@dataclass
class Tool:
    wheels: Path
    source: str
    cache: Path | None = None
    first_run: object = None


class Company:
    """An application project and a guard project, set up as the docs say."""

    def __init__(self, team, tool, folder):
        self.team, self.tool = team, tool
        self.ci = CiLocal(folder, tool.wheels, tool.cache)
        self.guard = team.gitlab.add_project("acme/guard", files={"README.md": "The guard.\n"})
        self.guard.add_member(team.person_user, 40)
        self.guard.ci_pipeline_variables_minimum_override_role = "no_one_allowed"
        self.guard.ci = team.project.ci = lambda request: [] if request.source == "trigger" else None
        self.trigger_token = self.guard.add_trigger(team.person_user)
        self.set_up_guard()
        self.set_up_application()

    def set_up_guard(self, files=(), **inputs):
        ci_file = with_inputs(GUARD, guard={"source": self.tool.source, "wait": 30, **inputs})
        self.guard.as_user(self.team.person_user).push(
            "main", {**TEMPLATES, **dict(files), ".gitlab-ci.yml": ci_file}
        )

    def set_up_application(self, **gates):
        source = {"source": self.tool.source}
        ring = {"user_ids": f"{self.team.agent_user.id}|{self.team.heal_bot.id}"}
        gates = {**source, "cache_running_gates": True, **gates}
        ci_file = with_inputs(APPLICATION, gates=gates, e2e_live=source, ring=ring)
        ci_file = ci_file.replace("pip install pytest coverage", "export FROM_SETUP=yes")
        files = {"conftest.py": "import os\n\nassert os.environ['FROM_SETUP']\n", ".gitlab-ci.yml": ci_file}
        self.team.person.push("main", {**shop.FILES, **TEMPLATES, **files})

    def agent_proposes(self, files):
        issue = self.team.person.open_issue(*shop.DISCOUNT_ISSUE)
        return self.team.agent_opens(files, jobs=[], description=f"Closes {issue.reference}")

    def application_runs(self, subject, *only, source=None, **variables):
        pipeline = self.team.project.add_pipeline(subject, source=source)
        return self.ci.run(pipeline, *only, **{"MERGEGUARD_TRIGGER_TOKEN": self.trigger_token} | variables)

    def guard_runs(self, pipeline=None, **variables):
        """The pipeline that the last ring started, with the inputs that it sent."""
        return self.ci.run(pipeline or self.guard.pipelines[-1], **self.team.environment | variables)

    @property
    def rings(self):
        return [each.params for each in self.team.gitlab.requests if each.path.endswith("/trigger/pipeline")]


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    """Installs for real, in a project that gets in the way. The other tests start from that job's cache."""
    require_ci_local()
    folder = tmp_path_factory.mktemp("tool")
    (wheels := folder / "wheels").mkdir()
    repack_dependencies(wheels, "hatchling")
    tool = Tool(wheels, git_source(folder / "mergeguard"))
    with GitLab() as gitlab:
        company = Company(Team(gitlab), tool, folder / "ci")
        company.team.person.push("main", AWKWARD)
        mr = company.agent_proposes({**GOOD, "requirements.txt": "babel==2.17.0\nflask==3.1.0\n"})
        tool.first_run = company.application_runs(mr, "mergeguard_gates", **AWKWARD_VARIABLES)
    tool.cache = tool.first_run.state / "cache/mergeguard-gates"
    assert list(tool.cache.glob(".mergeguard-cache/*.tar")), tool.first_run.output
    yield tool
    shutil.rmtree(folder)


@pytest.fixture
def company(team, tool, tmp_path):
    yield Company(team, tool, tmp_path / "ci")
    assert list((tmp_path / "ci/tmp").glob("mergeguard-*/pyvenv.cfg")) == []
    shutil.rmtree(tmp_path / "ci")


def test_the_tool_installs_in_a_project_that_shadows_it_and_a_hold_is_a_warning(tool):
    ran = tool.first_run

    assert ran.exit_codes == {"mergeguard_gates": 3}
    assert ran.jobs["mergeguard_gates"].allow_failure
    assert [extra["name"] for extra in ran.report("mergeguard_gates", "itemator")["extras"]] == ["babel"]


def test_good_work_passes_every_gate_rings_and_is_merged(team, company):
    team.set_policy(gates={"mutation_gate": "block", "red_check": "block"})
    mr = company.agent_proposes(GOOD)

    application = company.application_runs(mr)
    guard = company.guard_runs()

    jobs = ["test", "mergeguard_gates", "mutation_gate", "red_check", "mergeguard_ring"]
    assert application.exit_codes == dict.fromkeys(jobs, 0)
    assert application.report("mutation_gate", "mutation_gate")["outcome"] == "pass"
    assert application.report("red_check", "red_check")["outcome"] == "pass"
    hint = {"hint_project": team.project.id, "hint_mr": mr.iid}
    assert company.rings == [{"token": company.trigger_token, "ref": "main", "inputs": hint}]
    assert guard.exit_codes == {"merge_guard": 0, "request_fix": 0}
    assert f"--group=acme --only {team.project.id} --mr {mr.iid}\n" in guard.jobs["merge_guard"].log
    assert "comes from the cache" in guard.jobs["merge_guard"].log
    assert mr.merged
    for secret in (company.trigger_token, team.merge_bot.token, team.heal_bot.token):
        assert secret not in application.output + guard.output


def test_a_hollow_test_fails_the_combined_shards_and_goes_back_to_the_agent(team, company):
    team.set_policy(gates={"mutation_gate": "block"})
    company.set_up_application(mutation_shards=2, red_check=False)
    hollow = shop.DISCOUNT_TEST.replace("== 900", "is not None")
    mr = company.agent_proposes({**GOOD, "tests/test_discount.py": hollow})

    application = company.application_runs(mr)
    company.guard_runs()

    assert application.exit_codes["mutation_gate"] == 1
    assert "--combine=mergeguard-shards" in application.jobs["mutation_gate"].log
    assert not mr.merged
    [request] = team.notes(mr, "requested")
    assert request.mentions == ["coding-agent"]
    assert "notice 0 of 4 mutants" in request.body


def test_a_failed_live_check_rings_for_the_project_and_opens_an_incident(team, company):
    company.set_up_guard({GROUP_POLICY_PATH: "max_fix_attempts: 7"}, orchestrator=True)
    with web_app() as app:
        app.pages["/health"] = Page("The database is gone", 500)
        team.set_policy(live={"url": app.url, "checks": ["/health"], "retries": 0})
        application = company.application_runs("main")
    guard = company.guard_runs()

    assert application.exit_codes == {"test": 0, "e2e_live": 1, "mergeguard_ring": 0}
    assert application.report("e2e_live", "e2e_live")["outcome"] == "fail"
    assert company.rings[0]["inputs"] == {"hint_project": team.project.id, "hint_mr": 0}
    [incident] = team.project.issues.values()
    assert "e2e_live" in incident.title
    assert "attempt 1 of 7" in team.notes(incident, "requested")[0].body
    assert guard.exit_codes == {"merge_guard": 0, "request_fix": 0, "orchestrator": 0}


def test_a_hint_that_is_no_whole_number_stops_both_jobs_before_any_call(team, company):
    pipeline = company.guard.add_pipeline("main", source="trigger", user=team.person_user)
    pipeline.inputs = {"hint_project": team.project.id, "hint_mr": -1.5}

    guard = company.guard_runs(pipeline)

    assert guard.exit_codes == {"merge_guard": 2, "request_fix": 2}
    assert "must be whole numbers" in guard.jobs["request_fix"].log
    assert team.gitlab.requests == []


def test_a_guard_that_cannot_read_its_group_policy_does_nothing(team, company):
    pipeline = company.guard.add_pipeline("main", source="schedule", user=team.person_user)

    guard = company.guard_runs(pipeline, CI_REPOSITORY_URL=company.guard.http_url)

    assert guard.exit_codes == {"merge_guard": 2, "request_fix": 2}
    assert team.gitlab.requests == []


def test_a_source_that_can_move_is_refused(company):
    company.set_up_application(source=f"git+{company.guard.http_url}@main")

    ran = company.application_runs(company.agent_proposes(GOOD), "mergeguard_gates")

    assert ran.exit_codes == {"mergeguard_gates": 2}
    assert "with a full commit id" in ran.jobs["mergeguard_gates"].log


def test_another_projects_wheel_is_refused(company, tool):
    company.set_up_application(source=str(next(tool.wheels.glob("click-*.whl"))))

    ran = company.application_runs(company.agent_proposes(GOOD), "mergeguard_gates")

    assert ran.exit_codes == {"mergeguard_gates": 2}
    assert "something other than mergeguard" in ran.jobs["mergeguard_gates"].log


def test_a_refused_ring_is_a_warning_that_says_what_to_check(company):
    ran = company.application_runs("main", "mergeguard_ring", MERGEGUARD_TRIGGER_TOKEN="glptt-revoked")

    ring = ran.jobs["mergeguard_ring"]
    assert (ring.status, ring.allow_failure) == ("failed", True)
    assert "check MERGEGUARD_TRIGGER_TOKEN" in ring.log


@pytest.mark.parametrize(
    ("subject", "source", "user", "variables", "rings"),
    [
        pytest.param("mr", None, "heal_bot", {}, True, id="the guard's rebase"),
        pytest.param("mr", None, "person_user", {}, False, id="a person's merge request"),
        pytest.param("main", "schedule", "person_user", {}, True, id="a scheduled live check"),
        pytest.param("main", "trigger", "agent_user", {}, False, id="a pipeline that a ring started"),
        pytest.param("main", "schedule", "heal_bot", {"CI_PROJECT_PATH": "acme/guard"}, False, id="a sweep"),
    ],
)
def test_only_pipelines_that_matter_ring(team, company, subject, source, user, variables, rings):
    subject = company.agent_proposes(GOOD) if subject == "mr" else subject
    pipeline = team.project.add_pipeline(subject, source=source, user=getattr(team, user))

    assert ("mergeguard_ring" in company.ci.jobs_of(pipeline, **variables)) == rings


@pytest.mark.parametrize(
    ("source", "variables", "jobs"),
    [
        ("schedule", {}, ["merge_guard", "orchestrator", "request_fix"]),
        ("push", {}, []),
        ("trigger", {"CI_COMMIT_REF_PROTECTED": "false"}, []),
        ("trigger", {"CI_COMMIT_BRANCH": "release"}, []),
    ],
)
def test_the_guard_runs_only_on_the_protected_default_branch(team, company, source, variables, jobs):
    company.set_up_guard(orchestrator=True)
    pipeline = company.guard.add_pipeline("main", source=source, user=team.person_user)

    assert company.ci.jobs_of(pipeline, **variables) == jobs


def test_this_repository_runs_every_gate_on_its_merge_requests(team, company):
    team.person.push("main", {".gitlab-ci.yml": (ROOT / ".gitlab-ci.yml").read_text()})
    pipeline = team.project.add_pipeline(company.agent_proposes(GOOD))

    assert company.ci.jobs_of(pipeline) == ["mergeguard_gates", "mutation_gate", "red_check", "test"]
