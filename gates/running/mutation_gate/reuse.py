"""Reads the test job's coverage file, to leave out the tests that have nothing to do with the change.

The file only ever narrows which tests are run and mapped here, so a wrong one cannot kill a mutant.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from forge.diff import Diff
from gates.running.mutation_gate.session import Test
from gates.running.mutation_gate.sources import Source, is_code
from rules.testfiles import has_test_name
from rules.text import quoted

_SCHEMA_VERSION = 7
_PHASE = re.compile(r"\|(setup|run|teardown)$")
_STARTS_PROGRAMS = re.compile(
    rb"subprocess|multiprocessing|ProcessPool|os\.(system|popen|fork)|pytester|pexpect"
)


class Unusable(Exception):
    """Says why, as the end of a sentence about the file."""


@dataclass(frozen=True)
class Recorded:
    known: frozenset[str]
    """Test ids from pytest-cov, or dotted names from coverage's `dynamic_context`."""
    relevant: frozenset[str]
    always: frozenset[str]
    """Test files that changed, or that start programs, which coverage does not follow."""
    at_import: dict[str, set[int]]

    @property
    def skip_files(self) -> set[str]:
        files = [
            {name.partition("::")[0] for name in names if "::" in name}
            for names in (self.known, self.relevant)
        ]
        return files[0] - files[1] - self.always

    def include(self, test: Test) -> bool:
        names = {test.id, test.dotted}
        return test.file in self.always or self.known.isdisjoint(names) or not self.relevant.isdisjoint(names)


def left_by_the_last_run(diff: Diff) -> Path | None:
    """`.coverage` in the checkout, unless a changed file is newer."""
    file = diff.repository.directory / ".coverage"
    changed = (
        file.parent / change.path for change in diff.files if change.new and change.path.endswith(".py")
    )
    with suppress(OSError):
        written = file.stat().st_mtime
        return file if all(path.stat().st_mtime <= written for path in changed) else None
    return None


def read_coverage(
    file: Path, diff: Diff, sources: Mapping[str, Source], near: Mapping[str, set[int]]
) -> Recorded:
    if not file.is_file():
        raise Unusable("does not exist")
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as data:
            if data.execute("select version from coverage_schema").fetchone() != (_SCHEMA_VERSION,):
                raise Unusable("is in a format that is not known")
            used = "select context_id from arc union select context_id from line_bits where length(numbits)"
            names = {
                number: _test_name(text)
                for number, text in data.execute(f"select id, context from context where id in ({used})")
            }
            lines = {path: _lines(data, path) for path in near}
    except (sqlite3.Error, TypeError, ValueError):
        raise Unusable("is not a coverage.py data file") from None
    if not any(names.values()):
        raise Unusable("has no test contexts")
    relevant, at_import = set(), {}
    for path, by_context in lines.items():
        _require_fit(sources[path], {line for found in by_context.values() for line in found})
        delegates = _STARTS_PROGRAMS.search(sources[path].text.encode(errors="replace"))
        relevant |= {
            names[context] for context, found in by_context.items() if delegates or found & near[path]
        }
        at_import[path] = {
            line for context, found in by_context.items() if not names[context] for line in found
        }
    files = {name.partition("::")[0] for name in names.values()} | {
        p for p in diff.head.entries if _is_test(p)
    }
    always = {path for path in files if _STARTS_PROGRAMS.search(diff.head.read(path) or b"")} | set(
        diff.paths
    )
    return Recorded(
        frozenset(filter(None, names.values())), frozenset(relevant - {""}), frozenset(always), at_import
    )


def _is_test(path: str) -> bool:
    return path.endswith(".py") and has_test_name(path)


def _test_name(context: str) -> str:
    """Empty for what ran outside any test. A static context comes first, set off by a bar."""
    text = _PHASE.sub("", context)
    name = text[text.partition("::")[0].rfind("|") + 1 :]
    return name if "::" in name or re.search(r"\.test\w*$", name) else ""


def _lines(data: sqlite3.Connection, path: str) -> dict[int, set[int]]:
    """The test job may have run in another folder, or on an installed copy."""
    installed = "site-packages/" + path.removeprefix("src/")
    files = [
        (number, "/" + name.replace("\\", "/")) for number, name in data.execute("select id, path from file")
    ]
    fitting = [(len(name), number) for number, name in files if name.endswith((f"/{path}", f"/{installed}"))]
    if not fitting:
        raise Unusable(f"does not measure {quoted(path)}")
    found: dict[int, set[int]] = defaultdict(set)
    number = min(fitting)[1]
    for context, *ends in data.execute(
        "select context_id, fromno, tono from arc where file_id = ?", [number]
    ):
        found[context].update(line for line in ends if line > 0)
    for context, bits in data.execute(
        "select context_id, numbits from line_bits where file_id = ?", [number]
    ):
        if bits:
            found[context].update(at for at in range(1, 8 * len(bits)) if bits[at // 8] >> at % 8 & 1)
    return found


def _require_fit(source: Source, recorded: set[int]) -> None:
    if any(line > len(source.lines) or not is_code(source.lines[line - 1]) for line in recorded - {1}):
        raise Unusable(f"was recorded for another version of {quoted(source.path)}")
