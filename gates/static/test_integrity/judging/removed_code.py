"""What the change removed from the product. Tests of that may go with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from gates.static.test_integrity.model import VALUE
from gates.static.test_integrity.sources import Sources
from gates.static.test_integrity.syntax.nodes import words_of

_WORD = re.compile(r"[A-Za-z_]\w*")
_TEXT = re.compile(r""""((?:[^"\\\n]|\\.){4,200})"|'((?:[^'\\\n]|\\.){4,200})'""")
_INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{|#\[test\]")
_COMMENT = re.compile(r"^[ \t]*(?://|#(?!\[)|/?\*).*", re.MULTILINE)
_DEFINITION = re.compile(
    r"""\b(?:def|class|function|func|fn|struct|enum|trait|interface|module|record|macro_rules!|attr_\w+|alias)
           [ *]+(?:\([^()\n]{0,80}\)\ )?(?:self\.|:)?(\w+)
      | ^(?:export\ |pub(?:\(\w+\))?\ )?(?:const|let|var|type|static)\ (\w+)
      | ^[ \t]*(?:public|protected|internal|private|static)\ [^=(;{\n]{0,120}?(\w+)(?:<[\w, ]+>)?[ ]*(?:[(=;{]|$)
      | ^(?:[ ]{2}|[ ]{4}|\t)(?:async\ |static\ |get\ |[\w<>\[\]]+\ )?(\w+)\([^()\n]{0,200}\)(?::[^{\n]{1,80})?\ \{$
      | ^(?:[\w.]{1,80}\.)?(\w+)(?::[^=\n]{1,80})?\ =\ """,
    re.MULTILINE | re.VERBOSE,
)
# A field, parameter, option or enum member.
_MEMBER = re.compile(
    r"(?:^[ \t]*(?:pub |self\.|this\.|@)?|[(,] ?)(\w{3,})(?:\??:|[ ]?=[^=]|,$|[ ]+[\w\[*]\S*$)", re.M
)
_NOT_NAMES = frozenset(("if", "for", "while", "switch", "catch", "return", "new", "main", "constructor"))
_TEST_WORDS = frozenset(("test", "tests", "spec", "it"))


def product_text(path: str, text: str) -> str:
    """Without comment lines, and without the tests at the end of a Rust file."""
    if path.endswith(".rs") and (found := _INLINE_TESTS.search(text)):
        text = text[: found.start()]
    return _COMMENT.sub("", text)


class RemovedCode:
    def __init__(self, sources: Sources, is_repair: bool) -> None:
        self._sources = sources
        self._is_repair = is_repair
        self._files = {file.path: file for file in sources.files}
        self._still_used: dict[str, frozenset[str]] = {}

    @cached_property
    def product_changed(self) -> bool:
        return any(
            product_text(file.path, old).split() != product_text(file.path, new).split()
            for file, old, new in self._sources.texts(self._sources.product)
        )

    @cached_property
    def _gone(self) -> tuple[frozenset[str], frozenset[str]]:
        """The names that lost a definition, and the members and literals that left the changed files."""
        defined: Counter[str] = Counter()
        shapes: dict[tuple[str, str], list[str]] = defaultdict(list)
        new_shapes: set[tuple[str, str]] = set()
        members: set[str] = set()
        remaining: set[str] = set()
        for file, *texts in self._sources.texts(self._sources.product):
            old, new = (product_text(file.path, text) for text in texts)
            before, after = _definitions(old), _definitions(new)
            defined.update(name for name, _ in before)
            defined.subtract(name for name, _ in after)
            for name, shape in set(before) - set(after):
                shapes[shape].append(name)
            new_shapes.update(shape for _, shape in set(after) - set(before))
            present = {*_WORD.findall(new), *_literals(new)}
            members |= {*_MEMBER.findall(old), *_literals(old)} - present
            remaining |= present
        renamed = {name for shape in new_shapes for name in shapes.get(shape, ())}
        names = frozenset(name for name, count in defined.items() if count > 0) - renamed
        return names, frozenset(() if self._is_repair else members - remaining - renamed)

    @cached_property
    def _deleted_stems(self) -> frozenset[tuple[str, ...]]:
        moved = set(self._sources.diff.renames.values())
        gone = (file.path for file in self._sources.product if not file.new and file.path not in moved)
        return frozenset(map(_stem, gone))

    def covers_file(self, path: str) -> bool:
        """`test_cart.py` goes with `cart.py`."""
        return _stem(path) in self._deleted_stems

    def covers(self, path: str, tokens: Iterable[str]) -> bool:
        """Whether these tokens use removed code that the rest of their file has stopped using."""
        names, members = self._gone
        used = set(tokens)
        if not (found := used & names | used & members):
            return False
        if path not in self._still_used:
            texts = [product_text("", new) for _, _, new in self._sources.texts([self._files[path]])]
            self._still_used[path] = frozenset(
                word for text in texts for word in (*_WORD.findall(text), *_literals(text))
            )
        return not found <= self._still_used[path]


def _literals(text: str) -> set[str]:
    return {VALUE + (double or single) for double, single in _TEXT.findall(text)}


def _definitions(text: str) -> list[tuple[str, tuple[str, str]]]:
    """Each name, and the text round it: that stays the same when it is only renamed."""
    found = []
    for match in _DEFINITION.finditer(text):
        name = match[match.lastindex or 0]
        end = match.end(match.lastindex or 0)
        following = text[end : end + 300]
        if name not in _NOT_NAMES and not name.startswith("__"):
            lines = [line.strip() for line in following.replace(name, "").split("\n")[:2]]
            found.append((name, (lines[0], lines[-1])))
    return found


def _stem(path: str) -> tuple[str, ...]:
    pure = PurePosixPath(path)
    words = tuple(word for word in words_of(pure.stem) if word not in _TEST_WORDS)
    return words_of(pure.parent.name) if words in ((), ("index",), ("init",), ("mod",)) else words
