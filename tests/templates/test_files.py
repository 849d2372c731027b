"""What can be told about the templates without running them."""

import json
import os
import re
import subprocess
import zipfile

import pytest
import yaml

from rules.policy import parse_policy
from tests.support.ci_local import TEMPLATES, documented_examples
from tests.support.wheels import ROOT, build_wheel

INPUT = re.compile(r"\$\[\[ inputs\.(\w+) \]\]")
REQUIRED = {"source": "tool.whl", "stage": "verify", "guard_project": "acme/guard", "user_ids": "1|2"}
CI_FILES = {
    **TEMPLATES,
    ".gitlab-ci.yml": (ROOT / ".gitlab-ci.yml").read_text(),
    **dict(zip(("application example", "guard example"), documented_examples(), strict=True)),
}


def parts(name):
    *header, body = yaml.safe_load_all(CI_FILES[name])
    return header[0]["spec"]["inputs"] if header else {}, body


def filled(node, values):
    """An input that is a whole value keeps its type."""
    if isinstance(node, dict):
        return {key: filled(value, values) for key, value in node.items()}
    if isinstance(node, list):
        return [filled(item, values) for item in node]
    if not isinstance(node, str):
        return node
    whole = INPUT.fullmatch(node)
    return values[whole[1]] if whole else INPUT.sub(lambda found: str(values[found[1]]).lower(), node)


@pytest.mark.parametrize("name", CI_FILES)
def test_it_is_valid_against_gitlabs_schema(ci_schema, name):
    inputs, body = parts(name)
    jobs = filled(body, {key: spec.get("default", REQUIRED.get(key)) for key, spec in inputs.items()})

    ci_schema.validate({"spec": {"inputs": inputs}})
    # The schema lets anything pass in a hidden job.
    ci_schema.validate({key.replace(".", "hidden_"): value for key, value in jobs.items()})


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_input_is_described_and_used(name):
    inputs, body = parts(name)

    assert [key for key, spec in inputs.items() if not spec.get("description")] == []
    assert set(INPUT.findall(json.dumps(body))) == set(inputs)


@pytest.mark.parametrize("name", TEMPLATES)
def test_no_input_is_pasted_into_a_script(name):
    _, body = parts(name)
    scripts = [job.get(key) for job in body.values() for key in ("before_script", "script", "after_script")]

    assert "$[[" not in json.dumps(scripts)


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("text", ["a;b", "$(b)", "`b`", 'a"b', "a\nb", "a*"])
def test_an_input_that_reaches_a_variable_refuses_shell_syntax(name, text):
    inputs, body = parts(name)
    passed = INPUT.findall(json.dumps([job.get("variables") for job in body.values()]))
    strings = [key for key in passed if inputs[key].get("type", "string") == "string"]

    assert strings
    assert [key for key in strings if re.search(inputs[key]["regex"], text)] == []


def test_the_templates_agree_on_the_hidden_jobs_that_they_share():
    bodies = [parts(name)[1] for name in TEMPLATES]
    copies = [body[".mergeguard_launcher"] for body in bodies if ".mergeguard_launcher" in body]

    assert copies == [copies[0]] * 4


def test_by_default_the_trusted_jobs_get_no_code_cache_artifact_or_script_from_elsewhere():
    inputs, body = parts("templates/guard.yml")
    jobs = filled(body, {key: spec.get("default") for key, spec in inputs.items()})
    shared = jobs[".mergeguard_trusted"]

    assert shared["variables"]["GIT_STRATEGY"] == "none"
    assert shared["inherit"] == {"default": ["tags"], "variables": False}
    assert jobs[shared["extends"]] == {"variables": {"MERGEGUARD_CACHE": "no"}, "cache": []}
    for name in ("merge_guard", "request_fix", "orchestrator"):
        assert jobs[name]["extends"] == ".mergeguard_trusted"
        assert jobs[name]["resource_group"]
        assert not any(need["artifacts"] for need in jobs[name]["needs"])


def test_the_wheel_holds_the_templates_and_the_pins(tmp_path):
    with zipfile.ZipFile(build_wheel(tmp_path)) as wheel:
        assert {name: wheel.read(name).decode() for name in TEMPLATES} == TEMPLATES
        assert wheel.read("mergeguard/constraints.txt") == (ROOT / "constraints.txt").read_bytes()


def test_this_repository_puts_the_merge_rule_under_the_mutation_gate():
    policy = parse_policy((ROOT / ".mergeguard.yml").read_bytes())
    paths = ["guard/rules/pipeline.py", "ledger/read/pushes.py", "sandbox/server.py", "rules/guard/x.py"]

    assert policy.jobs_required_for() == ["test", "mutation_gate", "red_check"]
    assert [path for path in paths if not policy.gates.mutation_gate.excludes(path)] == paths[:2]


def test_a_reused_clone_is_not_judged_against_an_old_target(repo, tmp_path):
    repo.commit({"a.py": ""})
    repo.git("clone", "--quiet", ".", tmp_path / "job")
    repo.commit({"b.py": ""})
    [function] = parts("templates/gates.yml")[1][".mergeguard_check"]["script"]
    script = f"mergeguard() {{ git rev-parse origin/main; }}\n{function}\nmergeguard_check"
    variables = os.environ | {"GIT_DEPTH": "20", "CI_DEFAULT_BRANCH": "main"}

    judged_against = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path / "job", env=variables)

    assert judged_against.decode().strip() == repo.git("rev-parse", "main")


@pytest.fixture
def sweep(repo):
    """Runs the guard's script with a `mergeguard` that prints what it is given."""
    repo.commit({"README.md": ""})
    inputs, body = parts("templates/guard.yml")
    [function] = body[".mergeguard_sweep"]["script"]
    script = f'mergeguard() {{ echo "$@"; }}\n{function}\nmergeguard_sweep orchestrate'
    job = {"CI_COMMIT_BRANCH": "main", "CI_REPOSITORY_URL": repo.path.as_uri()}

    def run(**given):
        values = {key: spec.get("default") for key, spec in inputs.items()} | given
        variables = filled(body[".mergeguard_trusted"]["variables"], values)
        variables = os.environ | job | {name: str(value) for name, value in variables.items()}
        return subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, text=True)

    return run


def test_the_time_limit_reaches_the_command(sweep):
    assert sweep(time_limit=1200, group="acme").stdout == "orchestrate --time-limit 1200 --group=acme\n"


@pytest.mark.parametrize(
    ("name", "value"), [("time_limit", 1201), ("time_limit", -1), ("time_limit", 1.5), ("wait", 601)]
)
def test_a_time_out_of_range_stops_the_job_and_names_the_input(sweep, name, value):
    result = sweep(**{name: value})

    assert result.returncode == 2
    assert result.stdout.startswith("Error:") and name in result.stdout
