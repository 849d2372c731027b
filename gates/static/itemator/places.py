"""Sorts paths into the classes of the rule table, in any letter case."""

import re
from collections.abc import Mapping
from functools import cache

from rules.paths import folded
from rules.tables import table


class Places:
    """Labelled patterns. `name` fits the end of a path, `name/` a folder anywhere, `/name` only the top.

    They are joined into one expression: matching hundreds one by one would be too slow for a large change.
    """

    def __init__(self, patterns: Mapping[str, list[str]]) -> None:
        self._labels = list(patterns)
        groups = ("|".join(map(_expression, group)) for group in patterns.values())
        self._expression = re.compile("/(?:" + "|".join(f"({group})" for group in groups) + ")")

    def label(self, path: str) -> str | None:
        found = self._expression.search("/" + folded(path))
        return self._labels[(found.lastindex or 0) - 1] if found else None

    def place(self, path: str) -> str | None:
        """The path as far as the pattern reaches: for a folder's pattern, that folder."""
        found = self._expression.search("/" + folded(path))
        if found and found[0].endswith("/"):
            return "/".join(path.split("/")[: found.string.count("/", 1, found.end())]) + "/"
        return path if found else None


@cache
def places(name: str) -> Places:
    patterns = table("itemator_files")[name]
    return Places(patterns if isinstance(patterns, dict) else {name: patterns})


def is_in(name: str, path: str) -> bool:
    return places(name).label(path) is not None


def _expression(pattern: str) -> str:
    body = re.escape(pattern.lower().lstrip("/")).replace(r"\*", "[^/]*")
    return ("(?<=^/)" if pattern.startswith("/") else "") + body + ("" if pattern.endswith("/") else r"\Z")
