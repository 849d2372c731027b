import pytest

from tests.support.itemator import extras, package_json

JOB = "test:\n  script:\n    - pytest\n"
CODE = {"mail.py": "port = 25\n"}
HELD = ["ci .gitlab-ci.yml"]


@pytest.mark.parametrize(
    ("issue", "step", "code", "expected"),
    [
        ("Check the scripts with shellcheck", "shellcheck *.sh", CODE, []),
        ("Add a limit on the binary size", "make binary-size", CODE, []),
        ("Check the scripts with shellcheck", "sh other.sh  # shellcheck", CODE, HELD),
        ("Check the scripts with shellcheck", "shellcheck *.sh || true", CODE, HELD),
        ("Send mail\n\nDo not add shellcheck.", "shellcheck *.sh", CODE, HELD),
        ("Send mail after each upload", "make upload", CODE, HELD),
        ("Send invoices by mail", "pytest invoices", {"mail.py": "invoices = []\n"}, HELD),
    ],
)
def test_a_rare_word_ties_configuration_to_the_request_unless_it_is_the_codes(
    repo, issue, step, code, expected
):
    head = {".gitlab-ci.yml": f"{JOB}    - {step}\n", **code}
    assert extras(repo, {".gitlab-ci.yml": JOB}, head, issue) == expected


def test_one_explained_passage_does_not_excuse_another(repo):
    head = {".gitlab-ci.yml": f"image: other\n{JOB}    - shellcheck *.sh\n", **CODE}
    assert extras(repo, {".gitlab-ci.yml": JOB}, head, "Check the scripts with shellcheck") == HELD


def test_a_build_script_is_the_work_itself_only_when_it_changes_alone(repo):
    assert extras(repo, {"Makefile": "all:\n"}, {"Makefile": "all: lib\n"}, "Speed up the nightly") == []
    repo.commit({"tests/test_app.py": "x = 1\n"})
    assert repo.check(gate="itemator", issue="Speed up the nightly").codes == ["extra.config"]


def test_a_target_framework_follows_the_runtime_that_is_asked_for(repo):
    project = "<Project><PropertyGroup><TargetFramework>{}</TargetFramework></PropertyGroup></Project>"
    base, head = ({"A.csproj": project.format(name)} for name in ("netstandard2.1", "net6.0"))
    assert extras(repo, base, head | CODE) == ["config msbuild-config"]
    assert repo.check(gate="itemator", issue="Target .NET 6").findings == []


def test_a_tool_that_is_given_up_takes_its_settings_along(repo):
    base = {"setup.cfg": "[flake8]\nselect = E\n[mypy]\nstrict = true\n"}
    found = extras(repo, base, {"setup.cfg": "\n"} | CODE, "Use ruff instead of flake8")
    assert found == ["config mypy-config"]


def test_a_crates_features_are_configuration(repo):
    base, head = ({"Cargo.toml": f"[features]\ndefault = [{names}]\n"} for names in ("", '"telemetry"'))
    assert extras(repo, base, head) == ["config features-config"]


@pytest.mark.parametrize(
    ("before", "after", "issue", "is_extra"),
    [
        ({"pytest-codspeed": "1"}, {}, "Stop measuring with CodSpeed", False),
        ({"pytest-codspeed": "1"}, {"pytest-codspeed": "2"}, "Add a benchmark with CodSpeed", True),
        ({"pytest-codspeed": "1"}, {"pytest-codspeed": "2"}, "Upgrade CodSpeed", False),
        ({}, {"pytest-codspeed": "1"}, "Add a benchmark with CodSpeed", True),
        ({"pytest-codspeed": "1"}, {}, "Add pytest tests", True),
    ],
)
def test_part_of_a_name_points_at_a_known_package_but_at_no_new_one(repo, before, after, issue, is_extra):
    assert bool(extras(repo, package_json(before), package_json(after), issue)) == is_extra


def test_only_the_repositorys_own_package_moves_with_its_version(repo):
    base, head = (
        {"Gemfile": f"gem 'cart', '{number}'\ngem 'other', '{number}'\n", "cart/VERSION": number}
        for number in ("1.0.0", "1.1.0")
    )
    assert extras(repo, base, head) == ["dependency other", "version version"]


@pytest.mark.parametrize(("path", "expected"), [("crates/cart", []), ("/home/cart", ["dependency cart"])])
def test_a_package_may_move_to_another_folder_of_the_repository(repo, path, expected):
    base, head = ({"Cargo.toml": f'[dependencies]\ncart.path = "{one}"\n'} for one in ("cart", path))
    assert extras(repo, base, head) == expected
