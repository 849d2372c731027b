import pytest
import yaml
from jsonschema import Draft7Validator

from rules.errors import DocumentError
from rules.policy import parse_policy
from tests.support.cli import mergeguard
from tests.support.wheels import ROOT


@pytest.fixture(scope="module")
def editor():
    schema = mergeguard("schema").json
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_the_committed_copy_is_current():
    committed = (ROOT / "docs/policy.schema.json").read_text()

    assert committed == mergeguard("schema").stdout, "Run: mergeguard schema > docs/policy.schema.json"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "required_jobs: [test, 2024, {name: docs, changes: docs/}]",
        "required_jobs: test",
        "gates: {itemator: off, red_check: On, task_files: 'off', security_gate: {level: no, threshold: LOW}}",
        "agents: 4711",
        "agents: [{ID: '7', username: '@duo', profile: Dependency_Bot, rebase: 'no'}, '8']",
        "Mode: AUTO\nowners: '@maintainer'\nquiet_minutes: '0.5'\napproval:\nhold_labels:",
        "freeze: {windows: {from: '16:00', days: Fri}}",
        "live: {url: $URL, command: make e2e, headers: {X-Key: $KEY}}",
        (ROOT / ".mergeguard.yml").read_text(),
    ],
)
def test_it_accepts_what_the_parser_forgives(editor, text):
    parse_policy(text.encode())

    editor.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "mood: auto",
        "mode: yes",
        "Mode: fast",
        "gates: {itemator: maybe}",
        "gates: {itemator: {levle: warn}}",
        "agents: [{username: duo}]",
        "agents: [duo]",
        "agents: [0]",
        "required_jobs: [[test]]",
        "max_rebases: -1",
    ],
)
def test_it_marks_what_the_parser_refuses(editor, text):
    with pytest.raises(DocumentError):
        parse_policy(text.encode())

    assert not editor.is_valid(yaml.safe_load(text))


def test_the_group_policy_has_a_schema_of_its_own():
    editor = Draft7Validator(mergeguard("schema", "group-policy").json)

    assert editor.is_valid({"locked": "mode", "projects": {"acme/*": {"required_jobs": ["test"]}}})
    assert not editor.is_valid({"projects": {"acme/*": {"locked": "mode"}}})
