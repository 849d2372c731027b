import pytest

from tests.support.itemator import APP, ROUTINE, extras, judged, package_json, package_lock

CI = {".gitlab-ci.yml": "test:\n  script: pytest\n"}
MODULE = {
    "billing/package.json": '{"dependencies": {"dayjs": "1"}}',
    "billing/cart_pb.js": "x\n",
    "billing/index.js": "export const levy = 1\n",
}


@pytest.mark.parametrize(
    ("manifest", "declaration", "source", "use"),
    [
        ("requirements.txt", "Old-Lib==1\n", "a.py", "from old_lib.text import pad\n"),
        ("Gemfile", "gem 'old-lib'\n", "a.rb", "require 'old/lib'\n"),
        ("Cargo.toml", "[dependencies]\nold-lib = '1'\n", "a.rs", "use old_lib::pad;\n"),
        ("go.mod", "require b.example/old v1.0.0\n", "a.go", 'import (\n\t"b.example/old/pad"\n)\n'),
        ("build.gradle", "dependencies { api 'org.old:lib:1' }\n", "A.java", "import org.old.Pad;\n"),
    ],
)
def test_a_package_may_leave_with_its_import_but_not_alone(repo, manifest, declaration, source, use):
    [extra] = extras(repo, {manifest: declaration, source: use}, {manifest: "\n"})
    assert extra.startswith("dependency ")
    repo.commit({source: "\n"})
    assert repo.check(gate="itemator", issue="Round totals").findings == []


@pytest.mark.parametrize(
    ("more", "issue"),
    [
        ({"b.js": "const pad = require('left-pad')\n"}, "Round totals"),
        ({}, "Round totals\n\nKeep left-pad."),
    ],
)
def test_a_package_that_is_still_imported_or_has_to_stay_may_not_leave(repo, more, issue):
    base = package_json({"left-pad": "1"}) | {"a.js": "import pad from 'left-pad'\n"}
    assert extras(repo, base, package_json({}) | {"a.js": "\n"} | more, issue) == ["dependency left-pad"]


def test_a_bot_may_not_remove_a_package_with_its_import(repo):
    base = package_json({"left-pad": "1"}) | {"a.js": "import pad from 'left-pad'\n"}
    assert "dependency left-pad" in extras(
        repo, base, package_json({}) | {"a.js": "\n"}, None, policy=ROUTINE
    )


@pytest.mark.parametrize(
    ("name", "issue"), [("@acme/left-pad", "Bump left-pad"), ("left-pad", "Bump LeftPad")]
)
def test_a_loose_spelling_names_a_known_package_but_no_new_one(repo, name, issue):
    assert extras(repo, package_json({name: "1"}), package_json({name: "2"}), issue) == []
    repo.commit(package_json({"@other/left-pad": "1", name: "2"}))
    assert [one["name"] for one in repo.check(gate="itemator", issue=issue).findings] == ["@other/left-pad"]


def test_many_moved_packages_are_one_extra_and_a_new_one_stands_apart(repo):
    base, head = (dict.fromkeys(("aa", "bb", "cc", "dd"), number) for number in "12")
    found = extras(repo, package_json(base), package_json(head | {"left-pad": "1"}))
    assert found == ["dependency left-pad", "dependency package.json"]


@pytest.mark.parametrize(
    ("locked", "expected"), [({}, []), ({"qs": "2.0.0"}, ["dependency package-lock.json"])]
)
def test_beside_an_edited_manifest_a_lock_file_may_only_lose_packages(repo, locked, expected):
    base = package_json({}) | package_lock({"qs": "1.0.0"})
    assert extras(repo, base, package_json({}, description="Shop") | package_lock(locked)) == expected


@pytest.mark.parametrize(
    ("manifest", "declaration", "vendored", "expected"),
    [
        ("go.mod", "require b.example/oldlib v1.{}.0\n", "vendor/modules.txt", []),
        ("requirements.txt", "oldlib==1.{}\n", "third_party/oldlib/a.py", []),
        ("requirements.txt", "oldlib==1.{}\n", "vendor/b.example/auth/check.go", ["dependency vendor/"]),
    ],
)
def test_vendored_code_follows_only_its_own_ecosystem_or_package(
    repo, manifest, declaration, vendored, expected
):
    base, head = ({manifest: declaration.format(minor), vendored: f"{minor}\n"} for minor in (0, 1))
    assert extras(repo, base, head, "Bump oldlib") == expected


def test_a_module_that_is_asked_to_go_takes_its_files_along(repo):
    assert len(extras(repo, MODULE, dict.fromkeys(MODULE), "Round totals in billing")) == 3
    assert repo.check(gate="itemator", issue="Remove billing").findings == []


def test_a_module_that_stays_may_not_lose_its_files(repo):
    head = {"billing/package.json": None, "billing/cart_pb.js": None}
    assert "generated billing/cart_pb.js" in extras(repo, MODULE, head, "Remove a flag from billing")


class TestRevert:
    def held(self, repo, before, after, head, issue="Revert {}"):
        repo.commit(APP | before)
        repo.commit(after)
        commit = repo.git("rev-parse", "--short", "HEAD").strip()
        return extras(repo, {"README.md": "Shop\n"}, head, issue.format(commit))

    def test_it_may_restore_what_the_commit_changed(self, repo):
        before = CI | package_json({"qs": "1"})
        after = {".gitlab-ci.yml": "test: {}\n"} | package_json({"qs": "2"})
        assert self.held(repo, before, after, before) == []

    @pytest.mark.parametrize(
        ("head", "issue"),
        [
            ({".gitlab-ci.yml": "other: {}\n"}, "Revert {}"),
            (CI, "Do not revert {}"),
            (CI, "Revert {}, but do not touch the CI"),
            (CI, "Revert 0123abc"),
        ],
    )
    def test_it_excuses_nothing_else(self, repo, head, issue):
        assert self.held(repo, CI, {".gitlab-ci.yml": "test: {}\n"}, head, issue) == ["ci .gitlab-ci.yml"]

    def test_it_brings_back_no_package_unnamed(self, repo):
        before = package_json({"left-pad": "1"})
        assert self.held(repo, before, package_json({}), before) == ["dependency left-pad"]


def test_visual_studios_own_properties_are_no_dependency(repo):
    project = (
        "<Project><PropertyGroup><VisualStudioVersion>{}</VisualStudioVersion></PropertyGroup></Project>"
    )
    assert not judged(repo, {"A.csproj": project.format(10)}, {"A.csproj": project.format(14)}).findings
