"""Tests that moved into a language that the gate cannot parse."""

import re
from collections import Counter
from functools import cached_property

from gates.static.test_integrity.judging.likeness import share, telling
from gates.static.test_integrity.model import Test, names_in, values_in
from gates.static.test_integrity.sources import Sources
from gates.static.test_integrity.syntax.languages import language_of
from rules.testfiles import has_test_name

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|(?<!:)//[^\n]*|^[ \t]*(?:#|--)[^\n]*", re.MULTILINE | re.DOTALL)
_WAY_OUT = re.compile(r"(?i)\b(?:ignore|disabled|skip|pending|assum|return\b|if\b|catch\b)")
_ASSERTS = re.compile(r"(?i)\b(?:assert(?!ions)|expect|should|verify)\w*[ (]")
_MARK = re.compile(r"@Test\b|\[<(?:Fact|Test)|\b(?:it|test)\b|\bfunc(?:tion)? test")
_MOST_FILES = 20
_MOST_TEXT = 50_000


class Ported:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def has(self, test: Test) -> bool:
        """Its name, values and calls are there, with as many assertions, and nothing that could skip them."""
        tokens = tuple(token for check in test.checks for token in check.tokens)
        calls = telling(call.name for call in test.calls) | telling(names_in(tokens)) & test.vocabulary
        for piece in self._pieces if test.name and test.checks and not test.rows else ():
            if (
                test.name.lower() in piece.lower()
                and len(_ASSERTS.findall(piece)) >= len(test.checks)
                and all(value[1:] in piece for value in values_in(tuple(test.vocabulary)))
                and share(calls, set(re.findall(r"\w+", piece))) >= 0.3
            ):
                return True
        return False

    @cached_property
    def _pieces(self) -> list[str]:
        """The tests added to files that were there before: nothing shows that a runner collects a new one."""
        sources, pieces = self._sources, []
        files = [
            file
            for file in sources.files
            if file.old and has_test_name(file.path) and sources.is_code(file.path)
            if not language_of(file.path)
        ]
        for file, *texts in sources.texts(files[:_MOST_FILES]):
            lines = texts[1].split("\n")
            old, new = (Counter(_WAY_OUT.findall(text)) for text in texts)
            added = "\n".join(lines[at - 1] for at in sources.diff.added_lines(file) if at <= len(lines))
            if not new - old:
                pieces += _MARK.split(_COMMENT.sub("", added[:_MOST_TEXT]))[1:]
        return pieces
