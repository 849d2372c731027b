"""Path patterns, written as in .gitignore."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from pathspec import GitIgnoreSpec


class PathPatterns:
    """With `any_case`, names that a macOS or Windows checkout would take for the same file match too."""

    def __init__(self, patterns: Iterable[str], *, any_case: bool = False) -> None:
        self._any_case = any_case
        self._spec = _compiled(tuple(self._spelling(pattern.removeprefix("./")) for pattern in patterns))

    def matches(self, path: str) -> bool:
        return self._spec.match_file(self._spelling(path))

    def _spelling(self, text: str) -> str:
        # In a pattern, `.` does not cross a line feed, so a name that holds one would slip past.
        text = text.replace("\n", "\N{SYMBOL FOR LINE FEED}")
        return folded(text) if self._any_case else text


def folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def literal_pattern(path: str) -> str:
    """The pattern that matches this path and no other."""
    return "/" + "".join("\\" + char if char in "\\*?[] " else char for char in path)


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)
