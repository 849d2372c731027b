"""Which of the base's tests count as altered, so that the code they reached is mutated."""

import pytest

from forge.local import open_repository
from gates.running.mutation_gate.former_tests import former_tests

FILE = "tests/test_app.py"
TESTS = """\
from app import f
LIMIT = 1
@pytest.mark.parametrize("a", [1, 2])
def test_one(a):
    assert f(a)
class TestTwo:
    def test_two(self):
        assert f(LIMIT)
"""


def former(repo, head):
    repo.change({FILE: TESTS, "tests/conftest.py": "x = 1\n"}, head)
    with open_repository(repo.path) as repository:
        return former_tests(repository.diff("main", "HEAD"))


@pytest.mark.parametrize(
    "text",
    [
        "import os\n" + TESTS + "def helper():\n    pass\ndef test_new():\n    pass\n",
        TESTS.replace("[1, 2]", "[0, 1, 2]"),
        TESTS + "        assert f(2)  # More\n",
    ],
)
def test_tests_that_only_grew_are_not_altered(repo, text):
    assert former(repo, {FILE: text}).files == set()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (TESTS.replace("[1, 2]", "[1]"), "test_one"),
        (TESTS.replace("def test_one", "@pytest.mark.skip\ndef test_one"), "test_one"),
        (TESTS.replace("test_two", "check_two"), "test_two"),
        (TESTS + "def test_one():\n    pass\n", "test_one"),
    ],
)
def test_an_altered_test_is_named(repo, text, name):
    assert former(repo, {FILE: text}).names == {FILE: {name}}


@pytest.mark.parametrize(
    "head",
    [
        {FILE: TESTS.replace("LIMIT = 1", "LIMIT = 2")},
        {FILE: TESTS.replace("from app", "from fake")},
        {FILE: TESTS + "pytestmark = pytest.mark.skip\n"},
        {FILE: TESTS + "f = print\n"},
        {FILE: TESTS + "@pytest.fixture(autouse=True)\ndef quiet():\n    pass\n"},
        {"tests/conftest.py": "x = 1\ncollect_ignore = ['test_app.py']\n"},
    ],
)
def test_a_change_around_the_tests_alters_them_all(repo, head):
    assert FILE in former(repo, head).whole_files
