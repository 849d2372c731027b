"""What is taken from the test job's coverage file."""

import pytest
from coverage import CoverageData

from forge.local import open_repository
from gates.running.mutation_gate import session
from gates.running.mutation_gate.reuse import Unusable, read_coverage
from gates.running.mutation_gate.sources import changed_sources, surroundings
from rules.settings.mutation_gate import MutationGate

SOURCE = "def one():\n    return 1\ndef two():\n    return 2\n"
TESTS = {"test_one.py": "", "test_two.py": "", "test_cli.py": "import subprocess\n"}


@pytest.fixture
def read(repo, tmp_path):
    repo.change({"src/app.py": SOURCE, **TESTS}, {"src/app.py": SOURCE.replace("2", "3")})

    def read(contexts, measured="/builds/group/project/src/app.py"):
        file = tmp_path / "coverage.db"
        if isinstance(contexts, bytes):
            file.write_bytes(contexts)
        for context, lines in contexts.items() if isinstance(contexts, dict) else ():
            data = CoverageData(str(file))
            data.read()
            data.set_context(context)
            data.add_lines({measured: lines})
            data.write()
        with open_repository(repo.path) as repository:
            diff = repository.diff("main", "HEAD")
            [source] = changed_sources(diff, MutationGate())
            return read_coverage(
                file, diff, {source.path: source}, {source.path: surroundings(source, source.changed)}
            )

    return read


@pytest.mark.parametrize(
    "measured", ["src/app.py", "/builds/a/b/src/app.py", "/venv/lib/site-packages/app.py"]
)
def test_only_tests_known_to_be_elsewhere_are_left_out(read, measured):
    contexts = {"": [1, 3], "test_one.py::test_a|run": [2], "test_cli.py::test_a|run": [2]}
    contexts |= {"py|test_two.py::test_a[x|y]|setup": [4], "test_two.py::test_b|run": [2]}
    recorded = read(contexts, measured)
    ids = ["test_two.py::test_a[x|y]", "test_two.py::test_b", "test_two.py::test_new", "test_cli.py::test_a"]

    included = [recorded.include(session.Test("", name, name.partition("::")[0], "")) for name in ids]
    assert included == [True, False, True, True]
    assert (recorded.skip_files, recorded.at_import) == ({"test_one.py"}, {"src/app.py": {1, 3}})


@pytest.mark.parametrize(
    ("contexts", "why"),
    [
        (None, "does not exist"),
        (b"<coverage/>" * 100, "is not a coverage.py data file"),
        ({"": [1, 2]}, "has no test contexts"),
        ({"test_one.py::test_a|run": [9]}, "another version"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(read, contexts, why):
    with pytest.raises(Unusable, match=why):
        read(contexts)
