"""The contract suite is safe to point at a server, and fails when the server breaks an assumption."""

import inspect
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from sandbox.model import Variable
from sandbox.starter import start
from tests.contract import test_merging, test_notes, test_pipelines, test_pushes
from tests.contract.client import Account
from tests.contract.scratch import NotScratch, Scratch
from tests.contract.target import named_in
from tests.support.team import writes_among

ROOT = Path(__file__).parents[2]


@pytest.fixture
def starter(gitlab):
    return start(gitlab)


@pytest.fixture
def project(gitlab, starter):
    return gitlab.find_project("lab/scratch")


@pytest.fixture
def api(gitlab, starter):
    with closing(Account(gitlab.url, "lab/scratch", starter.person.token)) as account:
        yield account


IN_USE = {
    "word `scratch`": lambda it, person: (
        setattr(it.gitlab, "find_project", lambda _: it),
        setattr(it, "path", "lab/a"),
    ),
    "not a Maintainer": lambda it, person: it.add_member(person.user, 30),
    "cannot be read": lambda it, person: it.members.clear(),
    "has branches": lambda it, person: person.push("feature", {"a": "1"}),
    "has issues": lambda it, person: person.close(person.open_issue("A real one")),
    "has variables": lambda it, person: it.variables.append(Variable("DEPLOY_KEY", "x")),
    "`merge_method`": lambda it, person: setattr(it, "merge_method", "ff"),
    "more than 10 commits": lambda it, person: [person.push("main", {"a": str(n)}) for n in range(10)],
}


@pytest.mark.parametrize(("told", "spoil"), IN_USE.items(), ids=IN_USE)
def test_a_project_in_use_is_refused_before_any_write(gitlab, starter, project, api, tmp_path, told, spoil):
    spoil(project, project.as_user(starter.person))
    refs = dict(project.repository.refs)

    with pytest.raises(NotScratch, match=told):
        Scratch(api, tmp_path, patience=1)

    assert (writes_among(gitlab.requests), project.repository.refs) == ([], refs)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"CONTRACT_TOKEN": " "}, "set CONTRACT_TOKEN too"),
        ({"CONTRACT_URL": "http://gitlab.example.invalid"}, "must start with https"),
        ({"CONTRACT_URL": "gitlab.example.invalid"}, "must start with https"),
    ],
)
def test_half_a_target_or_one_without_tls_is_an_error(changes, told):
    whole = {
        "CONTRACT_URL": "https://gitlab.example.invalid",
        "CONTRACT_PROJECT": "a/scratch",
        "CONTRACT_TOKEN": "t",
    }
    with pytest.raises(ValueError, match=told):
        named_in(whole | changes)


def test_it_removes_what_it_made_and_what_a_killed_run_left(gitlab, project, api, tmp_path):
    (first := tmp_path / "first").mkdir()
    killed = Scratch(api, first, patience=1)
    change = killed.change(labels=killed.name())
    killed.issue()
    api.post("protected_branches", name=change.target)
    api.post("triggers", description=killed.name())
    scratch, tip = Scratch(api, tmp_path, patience=1), project.head()
    scratch.set(ci_pipeline_variables_minimum_override_role="no_one_allowed")

    scratch.clean_up()

    assert (project.branches, list(project.protected_branches), project.head()) == (["main"], ["main"], tip)
    assert (project.triggers, api.get("labels")) == ({}, [])
    assert {each.state for each in (*project.issues.values(), *project.merge_requests.values())} == {"closed"}
    assert [pipeline.status for pipeline in project.pipelines] == ["canceled"]
    assert project.ci_pipeline_variables_minimum_override_role == "developer"


SPOILED = [
    (
        test_notes.test_an_html_comment_comes_back_as_it_was_written,
        ("sandbox.quick_actions.extract", lambda text, _: (text.partition("<!--")[0], [])),
    ),
    (
        test_notes.test_a_quick_action_runs_in_a_note_but_not_inside_a_fence,
        ("sandbox.markdown._fence_end", lambda lines, start, *_: start + 1),
    ),
    (
        test_merging.test_a_merge_of_another_head_than_the_named_one_is_refused,
        ("sandbox.edits.check_head", lambda *_: None),
    ),
    (test_pushes.test_push_events_form_a_chain_from_creation_to_head, ("sandbox.pushes.BULK_EVENT_ABOVE", 0)),
    (
        test_pushes.test_no_tag_can_take_the_default_branchs_name,
        ("sandbox.pushes.objection", lambda *_: None),
    ),
    (
        test_pipelines.test_a_retry_is_a_later_job_and_the_first_attempt_stays_listed,
        ("sandbox.routes.call.Call.flag", lambda *_: None),
    ),
]


@pytest.mark.parametrize(("check", "spoil"), SPOILED, ids=[check.__name__ for check, _ in SPOILED])
def test_a_server_that_behaves_otherwise_fails_the_check(api, tmp_path, monkeypatch, check, spoil):
    given = {"api": api, "scratch": Scratch(api, tmp_path, patience=0)}
    monkeypatch.setattr(*spoil)

    with pytest.raises(AssertionError):
        check(*(given[name] for name in inspect.signature(check).parameters))


def test_a_named_server_is_used_and_a_failure_says_what_rests_on_it(gitlab, starter, project, tmp_path):
    gitlab.fail("GET", "^/personal_access_tokens/self", status=404)
    named = {
        "CONTRACT_URL": gitlab.url,
        "CONTRACT_PROJECT": project.path,
        "CONTRACT_TOKEN": starter.person.token,
    }
    chosen = ["tests/contract", "-k", "its_scopes or forge_a"]
    command = [sys.executable, "-m", "pytest", "-pno:cacheprovider", f"--basetemp={tmp_path}/inner", *chosen]

    ran = subprocess.run(command, cwd=ROOT, env=os.environ | named, capture_output=True, text=True)

    assert "1 failed, 1 skipped" in ran.stdout
    assert "Assumed: the server tells its version and the token its scopes." in ran.stdout
    assert "If that is false: `init` sets up no ring" in ran.stdout
    assert "one token cannot show this" in ran.stdout
    assert starter.person.token not in ran.stdout + ran.stderr
