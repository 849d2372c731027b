"""GitLab's own response schemas, read as a floor: newer releases add keys."""

import json
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from sandbox import Job


def load(uri):
    text = Path(url2pathname(urlparse(uri).path)).read_text()
    contents = json.loads(text, object_hook=lambda o: {k: o[k] for k in o if k != "additionalProperties"})
    return DRAFT7.create_resource(contents)


@pytest.fixture
def problems(shared):
    def validate(schema, value):
        uri = (shared / f"gitlab/schemas/public_api/v4/{schema}.json").as_uri()
        validator = Draft7Validator({"$ref": uri}, registry=Registry(retrieve=load))
        return [error.message for error in validator.iter_errors(value)]

    return validate


@pytest.fixture
def busy(project, agent, person, mr):
    issue = person.open_issue("A bug", "text", ["bug"], assignee=agent.user)
    person.comment(issue, "A note")
    person.close(person.open_issue("Done"))
    person.edit(mr, description="Closes #1")
    person.start_thread(mr, "Why?")
    person.merge(mr)
    person.close(project.merge_requests[2])
    jobs = [Job("a", "failed", artifacts={"r.xml": "<r/>"}), Job("b", "pending"), Job("c", "manual")]
    return project.add_pipeline("main", jobs)


@pytest.mark.parametrize(
    ("path", "schema"),
    [
        ("/user", "user/basic"),
        ("/users/1", "user/basic"),
        ("members/all", "user/basic"),
        ("", "project"),
        ("/groups/acme/projects", "project"),
        ("repository/branches/main", "branch"),
        ("repository/commits/main", "commit/detail"),
        ("merge_requests", "merge_request"),
        ("merge_requests/1", "merge_request"),
        ("merge_requests/3", "merge_request"),
        ("merge_requests/3/notes", "notes"),
        ("merge_requests/3/pipelines", "pipelines"),
        ("merge_requests/3/closes_issues", "issues"),
        ("issues", "issues"),
        ("issues/1", "issue"),
        ("issues/1/notes", "notes"),
        ("pipelines", "pipelines"),
        ("pipelines/{pipeline}", "pipeline/detail"),
        ("pipelines/{pipeline}/jobs", "job"),
    ],
)
def test_a_read_matches_its_schema(problems, api, busy, path, schema):
    reply = api.get(path.format(pipeline=busy.id))

    one_by_one = isinstance(reply, list) and not schema.endswith("s")
    assert reply
    for value in reply if one_by_one else [reply]:
        assert problems(schema, value) == []


def test_replies_to_writes_match_their_schemas(problems, api, project, agent, mr):
    agent.push("other", {"b.py": ""})
    trigger = project.add_trigger(project.gitlab.root)
    replies = [
        ("merge_request", api.post("merge_requests", source_branch="other", target_branch="main", title="B")),
        ("merge_request", api.put("merge_requests/3", title="A")),
        ("merge_request", api.put("merge_requests/3/merge")),
        ("issue", api.post("issues", title="A bug")),
        ("issue", api.put("issues/1", state_event="close")),
        ("pipeline/detail", api.post("pipeline", ref="main")),
        ("pipeline/detail", api.post("trigger/pipeline", ref="main", token=trigger)),
        ("job", api.post(f"jobs/{mr.pipelines[0].job('test').id}/retry")),
    ]

    for schema, reply in replies:
        assert reply.ok
        assert problems(schema, reply.json()) == []
    assert problems("notes", [api.post("issues/1/notes", body="A note").json()]) == []
    assert problems("pipeline/detail", api.get("merge_requests/1")["head_pipeline"]) == []


def test_the_validator_follows_references(problems, api):
    reply = api.get("merge_requests/1")
    del reply["author"]["id"]

    assert problems("merge_request", reply) == ["'id' is a required property"]
