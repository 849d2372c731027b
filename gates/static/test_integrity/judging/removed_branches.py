"""Branches that functions of the product have lost. A test of just such a branch may go with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from gates.static.test_integrity.judging.product import DEFINITION, NOT_NAMES, product_text
from gates.static.test_integrity.model import VALUE, Test, values_in
from gates.static.test_integrity.sources import Sources, stem_of
from gates.static.test_integrity.syntax.nodes import words_of

_BRANCH = re.compile(r"\b(?:if|elif|elsif|unless|case|when|catch|except|rescue|and|or)\b|&&|\|\||=>|\s\?\s")
_TOKEN = re.compile(r""""((?:[^"\\\n]|\\.){0,200})"|'((?:[^'\\\n]|\\.){0,200})'|((?<!\w)-?\d[\d.]*)|(\w+)""")
_PIECE = re.compile(r"[\w-]{4,}")
_EVERYDAY_VALUES = frozenset(VALUE + text for text in ("", "0", "1", "null", "true", "false"))
_EVERYDAY_WORDS = frozenset(
    ("if", "elif", "elsif", "else", "unless", "case", "when", "catch", "except", "rescue", "return", "raise", "throw",
     "new", "not", "and", "or", "is", "in", "end", "then", "with", "for", "len", "length", "size", "err", "error",
     "self", "this", "get", "value", "test", "none", "nil", "null", "true", "false")
)  # fmt: skip
_SHORTEST_WORD = 4
_MOST_TRIED = 40


class _Branch(NamedTuple):
    gone: frozenset[str]
    """The names and values that the function had only there."""
    values: frozenset[str]
    """All values on the removed lines."""
    words: frozenset[str]
    """The words of `gone` that the function no longer has in any name."""


class RemovedBranches:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def cover(self, test: Test, tokens: frozenset[str], title: str) -> bool:
        """The test calls the function, or is in its file's test file, and names something of the branch."""
        called = [
            branch for name in test.vocabulary & self._by_owner.keys() for branch in self._by_owner[name]
        ]
        beside = self._by_owner.get(stem_of(test.path), [])
        values, words = values_in(tuple(tokens)), set(words_of(title))
        # A header or a command line in a test may hold the branch's value among others.
        tokens |= {VALUE + piece for value in values for piece in _PIECE.findall(value)}
        return any(
            branch.gone & tokens or branch.words & words or (values and values <= branch.values)
            for branch in called[:_MOST_TRIED]
        ) or any(branch.gone & tokens and branch.words & words for branch in beside[:_MOST_TRIED])

    @cached_property
    def _by_owner(self) -> dict[object, list[_Branch]]:
        """By the function's name, and by the stem of its file."""
        sources, found = self._sources, defaultdict[object, list[_Branch]](list)
        shrunk = [
            (file.path, *function)
            for file, old, new in sources.texts([file for file in sources.product if file.old and file.new])
            if len(_BRANCH.findall(_only_in(old, new))) > len(_BRANCH.findall(_only_in(new, old)))
            for function in _with_fewer_branches(product_text(file.path, old), product_text(file.path, new))
        ]
        # A branch that moved to another function is still there to be tested.
        moved: set[str] = set()
        for file, old, new in sources.texts(sources.product if shrunk else []):
            moved |= _tokens(_only_in(product_text(file.path, new), old))
        for path, name, old, new in shrunk:
            removed, staying = _tokens(_only_in(old, new)), _tokens(new)
            gone = removed - staying - moved - _EVERYDAY_VALUES
            gone = {token for token in gone if token.lower() not in _EVERYDAY_WORDS}
            words = _words(gone) - _words(staying) - _EVERYDAY_WORDS
            values = values_in(tuple(removed)) - moved
            branch = _Branch(frozenset(gone), frozenset(values if values - staying else ()), frozenset(words))
            found[name].append(branch)
            found[stem_of(path)].append(branch)
        return dict(found)


def _only_in(text: str, other: str) -> str:
    return "\n".join(Counter(text.split("\n")) - Counter(other.split("\n")))


def _with_fewer_branches(old: str, new: str) -> Iterator[tuple[str, str, str]]:
    """The name of each such function, and its text before and after."""
    after = _functions(new)
    for name, text in _functions(old).items():
        if name in after and len(_BRANCH.findall(after[name])) < len(_BRANCH.findall(text)):
            yield name, text, after[name]


def _functions(text: str) -> dict[str, str]:
    named = ((match[match.lastindex or 0], match.start()) for match in DEFINITION.finditer(text))
    starts = [(name, start) for name, start in named if name not in NOT_NAMES]
    pieces = defaultdict(list)
    for (name, start), (_, stop) in zip(starts, [*starts[1:], ("", len(text))], strict=False):
        pieces[name].append(text[start:stop])
    return {name: "\n".join(each) for name, each in pieces.items()}


def _tokens(text: str) -> set[str]:
    return {
        name or VALUE + (double or single or number) for double, single, number, name in _TOKEN.findall(text)
    }


def _words(tokens: set[str]) -> set[str]:
    return {word for token in tokens for word in words_of(token) if len(word) >= _SHORTEST_WORD}
