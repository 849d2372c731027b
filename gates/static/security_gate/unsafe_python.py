"""Unsafe Python that the change introduces. A use that was there before, in any changed file, is not new."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from forge.diff import Diff, Entry, FileChange
from gates.static.security_gate.python_sources import UnreadableError, is_notebook, python_source
from gates.static.security_gate.python_uses import UNVERIFIED, Use, uses_in
from gates.static.security_gate.ruff_scan import UNPARSED, scan
from gates.static.security_gate.waivers import Alert, not_scanned
from rules.tables import table
from rules.testfiles import is_test_path
from rules.text import quoted
from rules.words import Finding, Outcome

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]{0,2000}\)|.*)", re.MULTILINE)


def new_unsafe_python(diff: Diff) -> Iterator[Alert]:
    head = _Side(diff, [file.new for file in diff.files if file.new])
    old_ids = {file.path: file.old.id for file in diff.files if file.old}
    # A change of mode alone leaves a file as unreadable as it was.
    yield from (alert for entry, alert in head.unreadable if old_ids.get(entry.path) != entry.id)
    if not head.uses:
        return
    base = _Side(diff, [file.old for file in diff.files if file.old])
    spare = Counter((use.rule, use.subject) for uses in base.uses.values() for use in uses)
    unmatched = []
    for file in (file for file in diff.files if file.path in head.uses):
        own = Counter((use.rule, use.subject) for use in base.uses.get(file.path, ()))
        for use in _untouched_first(diff, file, head.uses[file.path]):
            if _take(own, use):
                _take(spare, use)
            else:
                unmatched.append((file.path, use))
    for path, use in sorted(unmatched, key=lambda found: (found[0], found[1].line)):
        if not _take(spare, use):
            yield _alert(path, use, head.outcome(path, use))


class _Side:
    """The changed Python files on the base or on the head."""

    def __init__(self, diff: Diff, entries: list[Entry]) -> None:
        self._diff = diff
        self._entries = {entry.path: entry for entry in entries}
        self._product: list[str] = []
        self._suspects: list[str] = []
        self.unreadable: list[tuple[Entry, Alert]] = []
        self.uses: dict[str, list[Use]] = {}
        flags = scan(self._sources())
        for path in dict.fromkeys([*flags, *self._suspects]):
            own = flags.get(path, [])
            if broken := [flag for flag in own if flag.rule == UNPARSED]:
                line = 1 if is_notebook(path) else broken[0].start[0]
                self._hold(path, "it does not parse as Python 3", "Correct the syntax.", line)
            found = uses_in(self._source(path), [flag for flag in own if flag.rule != UNPARSED])
            if counting := [use for use in found if self.outcome(path, use) is not Outcome.SKIP]:
                self.uses[path] = counting

    def outcome(self, path: str, use: Use) -> Outcome:
        rule = table("unsafe_python")[use.rule]
        if not is_test_path(path) or self._is_imported_by_product(path):
            return Outcome(rule["outcome"])
        # Tests run fixed snippets to try syntax that not every version of Python has.
        is_snippet = use.rule in ("S102", "S307") and use.has_fixed_input
        return Outcome.SKIP if is_snippet else Outcome(rule.get("in_tests", "skip"))

    def _sources(self) -> Iterator[tuple[str, str]]:
        """One at a time, so that a large change is never in memory as a whole."""
        for path, entry in self._entries.items():
            try:
                source = python_source(self._diff, entry)
            except UnreadableError as error:
                self._hold(path, error.why, error.remedy)
                continue
            if source:
                if not is_test_path(path):
                    self._product.append(path)
                if UNVERIFIED.search(source):
                    self._suspects.append(path)
                yield path, source

    def _source(self, path: str) -> str:
        return python_source(self._diff, self._entries[path]) or ""

    def _hold(self, path: str, why: str, remedy: str, line: int = 1) -> None:
        self.unreadable.append((self._entries[path], not_scanned(path, why, remedy, line)))

    def _is_imported_by_product(self, path: str) -> bool:
        """Then its name is no excuse: it is product code."""
        module = PurePosixPath(path).with_suffix("").as_posix().removesuffix("/__init__")
        return any(tuple(module.split("/")[-length:]) in self._imported_tests for length in range(1, 9))

    @cached_property
    def _imported_tests(self) -> set[tuple[str, ...]]:
        modules: set[tuple[str, ...]] = set()
        for path in self._product:
            for package, names in _IMPORT.findall(self._source(path)):
                dotted = [package, *(f"{package}.{name}" for name in re.findall(r"[\w.]+", names))]
                modules.update(tuple(filter(None, name.split("."))) for name in dotted)
        return {
            parts for parts in modules if any(is_test_path("/".join(parts) + end) for end in (".py", "/a.py"))
        }


def _untouched_first(diff: Diff, file: FileChange, uses: list[Use]) -> list[Use]:
    """Of two equal uses, the one on an added line is the one to report."""
    if len({(use.rule, use.subject) for use in uses}) == len(uses):
        return uses
    added = set(diff.added_lines(file))
    return sorted(uses, key=lambda use: use.line in added)


def _take(uses: Counter[tuple[str, str]], use: Use) -> bool:
    uses[use.rule, use.subject] -= 1
    return uses[use.rule, use.subject] >= 0


def _alert(path: str, use: Use, outcome: Outcome) -> Alert:
    rule = table("unsafe_python")[use.rule]
    finding = Finding(
        code="security.unsafe_python",
        name=f"{use.rule}:{path}",
        path=path,
        line=1 if is_notebook(path) else use.line,
        message=f"New code in {quoted(path)} {rule['what']} (`{use.rule}`).",
        remedy=rule["remedy"],
        outcome=outcome,
    )
    return Alert(finding, (use.rule,))
