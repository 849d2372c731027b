"""Code that rigs a test run, and comments that silence a checker."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from tree_sitter import Node as Raw

from gates.static.test_integrity.markers import Marker, exemptions
from gates.static.test_integrity.syntax.languages import language_of
from rules.tables import table
from rules.testfiles import has_test_name, is_snapshot_path
from rules.text import quoted

_ENTRY_POINT = re.compile(
    r"(?:^|/)(?:bin|scripts?|tools?|examples?|exe)/|(?:main|cli|setup|manage)(?:__)?\.\w+$"
)
_TEST_MAIN = re.compile(rb"^func TestMain\((\w+) \*testing\.M\) \{(.*?)^\}", re.MULTILINE | re.DOTALL)
_NOT_WRITTEN_HERE = re.compile(r"(?:^|/)(?:dist|vendor|node_modules)/|\.min\.js$")
_MOST_LOOKED_UP = 200
_NEARBY_BYTES = 300


class Sighting(NamedTuple):
    code: str
    what: str
    """Completes the sentence "The change adds code that ..."."""
    path: str
    line: int
    text: bytes
    marker: Marker | None = None


def may_hold_markers(path: str) -> bool:
    """A file that is no code to run, and that a checker reads all the same: a fixture, a template, a recipe."""
    is_named = _pattern(table("test_tampering")["checked_files"]).search(path.encode(errors="replace"))
    return bool(is_named or language_of(path)) and not is_snapshot_path(path)


@cache
def _pattern(source: str) -> re.Pattern[bytes]:
    return re.compile(source.encode(), re.MULTILINE)


@cache
def _encoded(words: tuple[str, ...]) -> tuple[bytes, ...]:
    return tuple(word.encode() for word in words)


def _has_any(source: bytes, words: tuple[str, ...]) -> bool:
    return any(map(source.__contains__, _encoded(words)))


class _File:
    """One version of a file. It is parsed only if a pattern matches."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source
        self._root: Raw | None = None

    def _enclosing(self, offset: int) -> list[str]:
        language = language_of(self.path)
        if language is None:
            return []
        self._root = self._root or language.parse(self.source)
        node = self._root.descendant_for_byte_range(offset, offset + 1)
        types: list[str] = []
        while node and len(types) < 2:
            types.append(node.type)
            node = node.parent
        return types

    def find(self, pattern: str, where: str) -> Iterator[tuple[re.Match[bytes], int]]:
        """`where` is `code`, `comment`, or `outside strings`."""
        line, offset = 1, 0
        for count, found in enumerate(_pattern(pattern).finditer(self.source)):
            start = found.end() - len(found[0].lstrip())
            line, offset = line + self.source.count(b"\n", offset, start), start
            # A look-up costs as much as the tree is deep, so past a number of them every match counts.
            types = " ".join(self._enclosing(start)) if count < _MOST_LOOKED_UP else ""
            place = (
                "comment"
                if "comment" in types
                else "text"
                if "string" in types or "heredoc" in types
                else "code"
            )
            if not types or place == where or (where == "outside strings" and place != "text"):
                yield found, line

    def line_at(self, found: re.Match[bytes]) -> bytes:
        """Without white space, and cut short on a very long line."""
        before = self.source[max(found.start() - 200, 0) : found.start()].rpartition(b"\n")[2]
        after = self.source[found.end() : found.end() + 200].partition(b"\n")[0]
        return b"".join((before + found[0] + after).split())


class Tampering:
    def __init__(self, *, is_repair: bool, suppressions: bool) -> None:
        self._is_repair = is_repair
        self._suppressions = suppressions
        self._rules = table("test_tampering")
        needs = (word for rule in self._rules["rigging"] for word in rule["needs"])
        self._all_needs = tuple(
            {word.lower() for word in (*needs, *self._rules["suppression_needs"], "TestMain")}
        )
        self._added: list[Sighting] = []
        self._removed: Counter[bytes] = Counter()
        self._lifted: set[tuple[str, bytes]] = set()
        """Each file and rule that a linter's configuration no longer exempts."""

    def add(self, path: str, old: bytes, new: bytes, is_test: bool) -> None:
        after = list(self._sightings(_File(path, new), is_test))
        # Otherwise the old version could only show that something moved away, which takes a removed line.
        removed = b"\n".join(set(old.split(b"\n")).difference(new.split(b"\n"))).lower()
        matters = after or _has_any(removed, self._all_needs)
        before = list(self._sightings(_File(path, old), is_test)) if matters else []
        if self._suppressions and (expected := self._expected_errors(_File(path, new), old, is_test)):
            before += self._expected_errors(_File(path, old), new, is_test)
            after += expected
        self._compare(before, after)

    def add_other(self, path: str, old: str, new: str) -> None:
        """For a file that `may_hold_markers`."""
        if ".rubocop" in path:
            self._lifted |= exemptions(old) - exemptions(new)
        elif self._suppressions:
            self._compare(*(list(self._markers(_File(path, text.encode()))) for text in (old, new)))

    def _compare(self, before: list[Sighting], after: list[Sighting]) -> None:
        """A line that is edited and keeps its suppression adds none."""
        gone = _only_in(before, after)
        for sighting in _only_in(after, before):
            earlier = next((each for each in gone[:_MOST_LOOKED_UP] if _continues(sighting, each)), None)
            if earlier:
                gone.remove(earlier)
            else:
                self._added.append(sighting)
        self._removed.update(each.text for each in gone)

    def introduced(self) -> Iterator[Sighting]:
        for sighting in self._added:
            rules = sighting.marker.rules if sighting.marker else ()
            if rules and all((sighting.path, rule) in self._lifted for rule in rules):
                continue
            self._removed[sighting.text] -= 1
            if self._removed[sighting.text] < 0:
                yield sighting

    def _expected_errors(self, file: _File, other: bytes, is_test: bool) -> list[Sighting]:
        """In a test and outside a repair, only those above a line that the other version has too."""
        found = list(self._suppressed(file, "expected_errors", "comment"))
        if self._is_repair or not (found and is_test):
            return found
        lines, shared = file.source.split(b"\n"), set(map(bytes.strip, other.split(b"\n")))
        return [each for each in found if each.line < len(lines) and lines[each.line].strip() in shared]

    def _sightings(self, file: _File, is_test: bool) -> Iterator[Sighting]:
        if not file.source:
            return
        for rule in self._rules["rigging"] if language_of(file.path) else ():
            if self._applies(rule, file, is_test):
                for found, line in file.find(rule["pattern"], "code"):
                    if rule.get("when") != "suspect" or self._is_suspect(file, found):
                        yield Sighting("rigged", rule["what"], file.path, line, file.line_at(found))
        main = _TEST_MAIN.search(file.source) if b"TestMain" in file.source else None
        if main and not re.search(rb"\b" + main[1] + rb"\b", re.sub(rb"//.*", b"", main[2])):
            line = file.source.count(b"\n", 0, main.start()) + 1
            yield Sighting("rigged", "never runs the package's tests", file.path, line, b"TestMain")
        if self._suppressions:
            yield from self._markers(file)

    def _markers(self, file: _File) -> Iterator[Sighting]:
        yield from self._suppressed(file, "suppressions", "comment")
        yield from self._suppressed(file, "marks", "code")

    def _applies(self, rule: dict[str, Any], file: _File, is_test: bool) -> bool:
        if not file.path.endswith(rule.get("named", "")):
            return False
        if is_test and "when" in rule:
            # A program that a test starts may exit as it likes, as the product's may.
            is_test = has_test_name(file.path) or bool(re.search("(?i)setup|helper|init", file.path))
        return rule["in"] in ("any", "tests" if is_test else "product") and _has_any(
            file.source, tuple(rule["needs"])
        )

    def _is_suspect(self, file: _File, found: re.Match[bytes]) -> bool:
        nearby = file.source[max(found.start() - _NEARBY_BYTES, 0) : found.end()]
        at_top_level = (
            file.source[found.start() - 1 : found.start()] in (b"\n", b"") and not found[0][:1].isspace()
        )
        is_program = file.source.startswith(b"#!") or _ENTRY_POINT.search(file.path)
        inline_test = file.path.endswith(".rs") and b"#[test]" in file.source[: found.start()]
        if inline_test or _pattern(self._rules["runner_signs"]).search(nearby):
            return True
        return not is_program and (self._is_repair or at_top_level or b"os._exit" in found[0])

    def _suppressed(self, file: _File, key: str, where: str) -> Iterator[Sighting]:
        lowered = b"" if _NOT_WRITTEN_HERE.search(file.path) else file.source.lower()
        if not _has_any(lowered, tuple(self._rules["suppression_needs"])):
            return
        for found, line in file.find(self._rules[key], where):
            word = re.sub(r"(?<=\w):\s*(?=\w)", ": ", " ".join(found[0].decode().lower().split()))
            marker = Marker.at(found, word)
            # On a line of its own, one marker reads like any other.
            text = b" ".join((file.line_at(found), *sorted(marker.target)))
            yield Sighting(
                "suppression", f"silences a checker with {quoted(word)}", file.path, line, text, marker
            )


def _only_in(sightings: list[Sighting], others: list[Sighting]) -> list[Sighting]:
    spare, found = Counter(each.text for each in others), []
    for sighting in sightings:
        spare[sighting.text] -= 1
        if spare[sighting.text] < 0:
            found.append(sighting)
    return found


def _continues(new: Sighting, old: Sighting) -> bool:
    return new.marker.continues(old.marker) if new.marker and old.marker else new.what == old.what
