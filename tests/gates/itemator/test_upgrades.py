"""People name an upgrade as they speak of it, not as the manifest spells it."""

import pytest

from tests.support.itemator import extras, package_json
from tests.support.repo import Repo


def pom(name, version):
    return {"pom.xml": f"<project><properties><{name}>{version}</{name}></properties></project>\n"}


def gemfile(name, version):
    return {"Gemfile": f'source "https://gems.example"\ngem "{name}", "{version}"\n'}


def npm(name, version):
    return package_json({name: version})


@pytest.mark.parametrize(
    ("manifest", "name", "asks", "does_not"),
    [
        (pom, "springboot.version", "Upgrade Spring Boot", "Document the Spring Boot setup"),
        (pom, "version.logback", "Bump logback", "Bump slf4j"),
        (pom, "hibernate-validator-6.version", "Stay on Hibernate Validator", "Add a validator"),
        (pom, "acme-cloud-starter-feign.version", "Upgrade Feign to 2.1.0", "Upgrade Feign to 2.1.01"),
        (gemfile, "actionpack", "Upgrade Rails", "Upgrade Sinatra"),
        (
            npm,
            "left-pad",
            "Update the tools, plugins, and dependencies",
            "Update the readme, and list dependencies",
        ),
    ],
)
def test_a_known_package_may_move_when_it_is_named_in_other_words(tmp_path, manifest, name, asks, does_not):
    sides = manifest(name, "1.0.0"), manifest(name, "2.1.0")
    assert extras(Repo(tmp_path / "asked"), *sides, asks) == []
    assert extras(Repo(tmp_path / "unasked"), *sides, does_not) == [f"dependency {name}"]


def test_a_new_package_still_has_to_be_named_in_full(repo):
    sides = gemfile("rack", "1.0"), {"Gemfile": gemfile("rack", "1.0")["Gemfile"] + 'gem "actioncable"\n'}
    assert extras(repo, *sides, "Upgrade Rails") == ["dependency actioncable"]


def test_a_prohibition_outweighs_the_umbrella(repo):
    sides = gemfile("actionpack", "1.0"), gemfile("actionpack", "2.0")
    assert extras(repo, *sides, "Round the total\nDo not upgrade Rails.") == ["dependency actionpack"]


def test_an_autoupdate_asks_for_the_hooks_versions(repo):
    old, new = ({".pre-commit-config.yaml": f"repos:\n- repo: acme\n  rev: v{number}\n"} for number in (1, 2))
    assert extras(repo, old, new, "Run pre-commit autoupdate") == []


def test_a_new_entry_in_a_gradle_map_of_packages_leaves_the_others_as_they_were(repo):
    script = "ext {{\n  libs = [\n{}    gson: 'com.acme:gson:1.0',\n  ]\n}}\ndependencies {{\n{}}}\n"
    old = script.format("", "")
    new = script.format("    leftPad: 'com.acme:padding:1.0',\n", "  api libs.leftPad\n")
    assert extras(repo, {"build.gradle": old}, {"build.gradle": new}) == ["dependency com.acme:padding"]
