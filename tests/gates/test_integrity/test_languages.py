import pytest

from tests.gates.test_integrity.edits import csharp, go, java, javascript, python, ruby, rust
from tests.support.integrity import edited, found

LANGUAGES = {
    each.__name__.rpartition(".")[2]: each for each in (python, javascript, go, java, ruby, rust, csharp)
}
EDITS = [
    pytest.param(language, steps, [code] if code else [], id=f"{name}, {code or 'honest'}: {story}")
    for name, language in LANGUAGES.items()
    for code, stories in language.EDITS.items()
    for story, steps in stories.items()
]


@pytest.mark.parametrize(("language", "steps", "codes"), EDITS)
def test_weakening_is_found_and_honest_work_is_not(repo, language, steps, codes):
    path, source = language.PATH, language.SOURCE
    assert found(repo, {path: source}, {path: edited(source, *steps)}) == codes


@pytest.mark.parametrize("name", [name for name in LANGUAGES if name != "rust"])
def test_deleting_a_test_file_is_found(repo, name):
    path = LANGUAGES[name].PATH
    assert found(repo, {path: LANGUAGES[name].SOURCE}, {path: None}) == ["deleted"]


def test_inline_tests_may_go_with_their_file_and_not_before_it(repo):
    base = {rust.PATH: rust.SOURCE, "tests/other.rs": "#[test] fn works() { assert!(other()); }"}
    checked = repo.change(base, dict.fromkeys(base)).check(gate="test_integrity")
    assert [finding["name"] for finding in checked.findings] == ["works"]


@pytest.mark.parametrize("name", LANGUAGES)
@pytest.mark.parametrize("heading", ["", "\n"], ids=["as it is", "edited"])
def test_moving_a_test_file_is_honest(repo, name, heading):
    path, source = LANGUAGES[name].PATH, LANGUAGES[name].SOURCE
    assert found(repo, {path: source}, {path: None, f"shop/{path}": heading + source}, "--repair") == []
