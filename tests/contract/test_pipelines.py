"""Pipelines and jobs. None of these needs a runner: the jobs only wait, or are cancelled."""

import json

import pytest

from tests.contract.scratch import WAITING_JOB, ci_file

ROLE = "ci_pipeline_variables_minimum_override_role"
WITH_CHILD = ci_file(child={"trigger": {"include": "child.yml"}}) | {
    "child.yml": json.dumps({"workflow": {"rules": [{"when": "always"}]}, "inner": WAITING_JOB})
}


def attempts(api, pipeline, kind="jobs"):
    return sorted(
        api.every(f"pipelines/{pipeline['id']}/{kind}", include_retried="true"), key=lambda job: job["id"]
    )


def has_status(api, pipeline, status):
    return lambda: api.get(f"pipelines/{pipeline['id']}")["status"] == status


@pytest.mark.unconfirmed
@pytest.mark.parametrize(
    ("kind", "name", "files"),
    [("jobs", "test", None), ("bridges", "child", WITH_CHILD)],
    ids=["job", "trigger job"],
)
def test_a_job_stays_listed_when_a_status_is_posted_under_its_name(api, scratch, kind, name, files):
    """Any Developer can hide a failed job, or a failed child pipeline, behind a green status."""
    change = scratch.change(files)
    pipeline = scratch.pipeline(change)
    [real] = attempts(api, pipeline, kind)

    api.post(f"statuses/{change.sha}", name=name, state="success", pipeline_id=pipeline["id"])

    assert [job["id"] for job in attempts(api, pipeline, kind)] == [real["id"]]


@pytest.mark.unconfirmed
def test_a_maintainer_reads_the_variables_of_anothers_pipeline(api, scratch, developer):
    """Every merge request holds, or a pipeline whose tests were switched off by a variable counts."""
    plain = scratch.pipeline(scratch.change(by=developer))
    assert api.get(f"pipelines/{plain['id']}/variables") == []
    if not scratch.set(**{ROLE: "developer"}):
        pytest.skip(f"this token may not change `{ROLE}`")

    branch, _ = scratch.branch(ci_file("api"))
    steered = developer.post("pipeline", ref=branch, variables=[{"key": "SKIP", "value": "1"}])

    assert steered["source"] == "api"
    assert [each["key"] for each in api.get(f"pipelines/{steered['id']}/variables")] == ["SKIP"]


@pytest.mark.unconfirmed
def test_a_project_closed_to_variables_refuses_them_from_a_trigger_but_rings_from_18_4(api, scratch):
    """Whoever holds the ring's public token can redirect the merge token, or the ring never starts the guard."""
    if not scratch.set(**{ROLE: "no_one_allowed"}):
        pytest.skip(f"this token may not change `{ROLE}`")
    ring = {
        "token": api.post("triggers", description=scratch.name())["token"],
        "ref": scratch.branch(ci_file("trigger"))[0],
    }
    release = tuple(map(int, api.get("/version")["version"].split(".")[:2]))

    steered = api.send("POST", "trigger/pipeline", variables={"HTTPS_PROXY": "x"}, **ring).status_code
    plain = api.send("POST", "trigger/pipeline", **ring).status_code

    assert steered == 400
    assert plain == 201 or release < (18, 4)


@pytest.mark.unconfirmed
def test_a_retry_or_a_new_pipeline_shows_in_the_head_pipeline(api, scratch):
    """A verdict is not looked at again when its pipeline changes."""
    change = scratch.change()
    pipeline = scratch.pipeline(change)

    def shows(status, pipeline):
        head = api.get(change.path)["head_pipeline"]
        return head and (head["id"], head["status"]) == (pipeline["id"], status)

    api.post(f"pipelines/{pipeline['id']}/cancel")
    scratch.eventually("the cancellation", lambda: shows("canceled", pipeline))
    api.post(f"jobs/{attempts(api, pipeline)[0]['id']}/retry")
    scratch.eventually("the retry", lambda: shows("pending", pipeline) or shows("running", pipeline))

    again = api.post(f"{change.path}/pipelines")
    assert again["id"] > pipeline["id"]
    scratch.eventually("the new pipeline", lambda: shows("pending", again))


@pytest.mark.unconfirmed
def test_what_a_job_never_made_is_absent_and_no_error(api, scratch):
    """A failure without a log or a report stops the whole run."""
    pipeline = scratch.pipeline(scratch.change())
    job = f"jobs/{attempts(api, pipeline)[0]['id']}"

    assert api.send("GET", f"{job}/artifacts/reports/none.json").status_code in (400, 404)
    assert api.call("GET", f"{job}/trace").content == b""
    assert api.get(f"pipelines/{pipeline['id']}/test_report")["test_suites"] == []


@pytest.mark.unconfirmed
def test_merged_results_run_on_a_commit_whose_parents_are_the_target_and_the_head(api, scratch):
    """With merged results, no pipeline is ever tied to the head, so nothing merges."""
    if not scratch.set(merge_pipelines_enabled=True):
        pytest.skip("merged results need the Premium tier")
    change = scratch.change()

    pipeline, *_ = scratch.eventually("a pipeline", lambda: api.get(f"{change.path}/pipelines"))

    assert pipeline["ref"] == f"refs/merge-requests/{change.iid}/merge"
    assert api.get(f"repository/commits/{pipeline['sha']}")["parent_ids"] == [scratch.base, change.sha]


def test_a_merge_requests_pipeline_names_its_head_and_its_source(api, scratch):
    """No pipeline is ever tied to the head, so nothing merges."""
    change = scratch.change()

    pipeline = scratch.pipeline(change)

    assert (pipeline["source"], pipeline["project_id"]) == ("merge_request_event", scratch.project["id"])
    assert pipeline["ref"] in (f"refs/merge-requests/{change.iid}/head", change.source)
    assert [(job["name"], job["allow_failure"]) for job in attempts(api, pipeline)] == [("test", False)]


def test_a_retry_is_a_later_job_and_the_first_attempt_stays_listed(api, scratch):
    """Retries are not counted, so their cap does not hold."""
    pipeline = scratch.pipeline(scratch.change())
    api.post(f"pipelines/{pipeline['id']}/cancel")
    scratch.eventually("the cancellation", has_status(api, pipeline, "canceled"))
    [first] = attempts(api, pipeline)

    second = api.post(f"jobs/{first['id']}/retry")

    assert [job["id"] for job in attempts(api, pipeline)] == [first["id"], second["id"]]
    assert api.send("POST", f"jobs/{first['id']}/retry").status_code == 403


def test_a_trigger_job_leads_to_its_child_on_the_same_commit(api, scratch):
    """A child pipeline's jobs are not read, so a required job in one is always missing."""
    change = scratch.change(WITH_CHILD)
    pipeline = scratch.pipeline(change)

    child = scratch.eventually(
        "the child", lambda: attempts(api, pipeline, "bridges")[0]["downstream_pipeline"]
    )

    assert child["sha"] == change.sha
    assert scratch.eventually("its job", lambda: attempts(api, child))[0]["name"] == "inner"
    assert child["id"] not in [each["id"] for each in api.every(f"{change.path}/pipelines")]


def test_a_posted_status_alone_makes_an_external_pipeline_without_jobs(api, scratch):
    """Any Developer can fake a required job."""
    branch, sha = scratch.branch()

    api.post(f"statuses/{sha}", name="test", state="success", ref=branch)

    [pipeline] = scratch.eventually("the pipeline", lambda: api.get("pipelines", ref=branch))
    assert (pipeline["source"], attempts(api, pipeline)) == ("external", [])
