"""Each difference between the releases that the sandbox can act as."""

import re

import pytest

from sandbox import GitLab


@pytest.fixture(params=["17.11", "18.11", "19"])
def release(request):
    return request.param


@pytest.fixture
def gitlab(release):
    with GitLab(version=release) as gitlab:
        yield gitlab


def test_it_tells_its_version(api, release):
    assert api.get("/version") == api.get("/metadata")
    assert api.get("/version")["version"].startswith(f"{release}.")


def test_a_release_that_it_does_not_know_is_refused():
    with pytest.raises(ValueError, match=r"choose from 17\.11, 18\.11, 19"):
        GitLab(version="16")


def test_what_came_after_17_11(gitlab, api, project, starter, person, mr, release):
    person.approve(mr)
    person.edit(mr, title="Add <b>")
    project.ci_pipeline_variables_minimum_override_role = "no_one_allowed"
    job_token = {"PRIVATE-TOKEN": None, "JOB-TOKEN": gitlab.add_job_token(starter.agent)}
    log = api.send("GET", f"jobs/{project.merge_requests[2].head_pipeline.jobs[0].id}/trace").text

    features = [
        "approved_at" in api.get("merge_requests/3/approvals")["approved_by"][0],
        mr.notes[-1].body.endswith("Add &lt;b&gt;</span></code></p>"),
        api.post("trigger/pipeline", token=project.add_trigger(starter.person), ref="main").ok,
        "protect_merge_request_pipelines" in api.get(""),
        api.send("GET", "merge_requests/3", headers=job_token).ok,
        all(re.match(r"\S{27} 01O ", line) for line in log.rstrip("\n").split("\n")),
    ]

    assert features == [release != "17.11"] * 6


def test_what_came_in_19(api, agent, mr, release):
    agent.edit(mr, title="Add a [ci skip]")
    agent.push("feature", {"b": ""})

    features = [
        mr.head_pipeline.status == "skipped",
        "bot" in api.get("merge_requests/3")["author"],
        api.send("GET", f"pipelines/{mr.head_pipeline.id}/trigger_jobs").ok,
    ]

    assert features == [release == "19"] * 3
