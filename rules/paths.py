"""Path patterns, written as in .gitignore."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pathspec import GitIgnoreSpec

_LONGEST_PATTERN = 32_768
# How pathspec spells `*`, a leading `**/` and an inner `/**` in a regular expression.
_STAR, _FIRST_FOLDERS, _MORE_FOLDERS = "[^/]*", "^(?:.+/)?", "(?:/.+)?"


class PathPatterns:
    """With `any_case`, names that a macOS or Windows checkout would take for the same file match too.

    A pattern that is not valid matches only the path that is spelt like it.
    """

    def __init__(self, patterns: Iterable[str], *, any_case: bool = False) -> None:
        self._any_case = any_case
        self._spec = _compiled(tuple(self._spelling(pattern.removeprefix("./")) for pattern in patterns))

    def matches(self, path: str) -> bool:
        return self._spec.match_file(self._spelling(path))

    def _spelling(self, text: str) -> str:
        # In a pattern, `.` does not cross a line feed, so a name that holds one would slip past.
        text = text.replace("\n", "\N{SYMBOL FOR LINE FEED}")
        return folded(text) if self._any_case else text


def is_valid_pattern(pattern: str) -> bool:
    return _parsed(pattern.removeprefix("./")) is not None


def folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def literal_pattern(path: str) -> str:
    """The pattern that matches this path and no other."""
    return "/" + "".join("\\" + char if char in "\\*?[] " else char for char in path)


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    parsed = ((text, _parsed(text)) for text in patterns)
    found = (_parsed(literal_pattern(text)) if own is None else own for text, own in parsed)
    return GitIgnoreSpec([pattern for own in found for pattern in own or ()])


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[Any, ...] | None:
    """None if it is not valid. An empty line gives no pattern."""
    if len(text) > _LONGEST_PATTERN:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # `re` warns of `[[` and `--` in a class.
            patterns: tuple[Any, ...] = tuple(GitIgnoreSpec.from_lines([text]).patterns)
            for pattern in (pattern for pattern in patterns if pattern.regex):
                pattern.regex = re.compile(_without_backtracking(pattern.regex.pattern))
    except (ValueError, re.error):
        return None
    return patterns


def _without_backtracking(regex: str) -> str:
    """Each further wildcard would multiply the cost of a mismatch by the path's length.

    What stands between two wildcards can always be taken at its first occurrence, so no later one is tried.
    """
    *closed, last = regex.split(_MORE_FOLDERS)
    parts = []
    for at, part in enumerate(closed):
        folders = "(?:/.+?)??" if at else "^(?:.+?/)??" if part.startswith(_FIRST_FOLDERS) else ""
        parts.append(f"(?>{folders}{_with_lazy_stars(part.removeprefix(_FIRST_FOLDERS))}(?=/))")
    return "".join(parts) + _MORE_FOLDERS * bool(closed) + _with_lazy_stars(last)


def _with_lazy_stars(regex: str) -> str:
    first, *rest = regex.split(_STAR)
    between = "".join(f"(?>{_STAR}?{part})" for part in rest[:-1])
    return f"{first}{between}{_STAR}{rest[-1]}" if rest else first
