import pytest

from tests.support.itemator import ROUTINE, extras, package_json

NPM = '{\n"scripts": {"test": "jest"},\n"dependencies": {\n"dayjs": "^1.2.0",\n"express": "4.1.0"\n}}\n'
BROKEN_NPM = NPM.replace('.0",', '.0"')
GUAVA = "<dependency>\n<groupId>g</groupId>\n<artifactId>guava</artifactId>\n<version>33</version>\n</dependency>\n"
POM = f"<project>\n<dependencies>\n{GUAVA}</dependencies>\n</project>\n"
BROKEN_POM = POM.replace("</dependencies>\n", "")
TOML = '[project]\ndependencies = [\n"arrow>=1",\n]\n'


@pytest.mark.parametrize(
    ("path", "broken", "repaired", "listed"),
    [
        ("package.json", BROKEN_NPM, NPM, []),
        ("package.json", BROKEN_NPM, NPM.replace("4.1.0", "5.0.0"), ["dayjs", "express"]),
        ("package.json", NPM + ",", NPM.replace("^1.2.0", "*"), ["dayjs"]),
        ("package.json", NPM + ",", NPM.replace('"dayjs"', '"jest": "^1.2.0",\n"dayjs"'), ["dayjs", "jest"]),
        ("pom.xml", BROKEN_POM, POM, []),
        ("pom.xml", BROKEN_POM, POM.replace("33", "34"), ["g:guava"]),
        ("pom.xml", BROKEN_POM.replace(GUAVA, f"<!--\n{GUAVA}-->\n"), POM, ["g:guava"]),
        ("pyproject.toml", TOML[:-2], TOML, []),
        ("pyproject.toml", TOML[:-2].replace('"arrow', '# "arrow'), TOML, ["arrow"]),
    ],
)
def test_repairing_a_manifest_lists_only_what_the_edit_may_have_altered(repo, path, broken, repaired, listed):
    found = extras(repo, {path: broken}, {path: repaired}, "The install stops with a parse error")
    assert [one.removeprefix("dependency ") for one in found if one.startswith("dependency")] == listed
    assert listed or not found


def module(folder, dependencies):
    return {f"{folder}/package.json": package_json(dependencies)["package.json"]}


@pytest.mark.parametrize(
    ("origin", "declared", "listed"),
    [
        ("packages/cart", {"dayjs": "1"}, []),
        ("packages/cart", {"dayjs": "1", "left-pad": "1"}, ["dependency left-pad"]),
        ("packages/cart", {"dayjs": "2"}, ["dependency dayjs"]),
        ("packages/cart", {"dayjs": "github:fork/dayjs"}, ["dependency dayjs"]),
        ("tests/fixtures/cart", {"dayjs": "1"}, ["dependency dayjs"]),
    ],
)
def test_a_new_module_may_declare_what_another_does(repo, origin, declared, listed):
    base, head = module(origin, {"dayjs": "1"}), module("packages/billing", declared)
    assert extras(repo, base, head, "Add a billing service") == listed


def test_a_dependency_bot_may_not_copy_a_manifest(repo):
    base, head = module("cart", {"dayjs": "1"}), module("billing", {"dayjs": "1"})
    assert "dependency dayjs" in extras(repo, base, head, None, policy=ROUTINE)
