"""Tells a suppression that was edited, respelled or moved from one that is new."""

import re
from typing import NamedTuple

from gates.static.test_integrity.judging.likeness import overlap
from rules.tables import table

_WORD = re.compile(rb"\w\w+")
_RULE = rb"""["']?[\w@][\w@/:.-]*["']?"""
_RULES = re.compile(
    rb"(?:-next-line|-line)?(?:[:=\[( ] ?\{?)?(" + _RULE + rb"(?:\s?,\s*" + _RULE + rb"){0,40})"
)
_RUBOCOP_SECTION = re.compile(r"^(\w+/\w+):\n((?:[ \t].*\n?)*)", re.MULTILINE)
_REACH = 300


class Marker(NamedTuple):
    tool: str
    rules: frozenset[bytes]
    """Empty if it silences them all."""
    target: frozenset[bytes]
    """The words of the code that it applies to."""
    above: bytes
    """The line before it."""

    @classmethod
    def at(cls, found: re.Match[bytes], word: str) -> "Marker":
        earlier, _, before = found.string[max(found.start() - _REACH, 0) : found.start()].rpartition(b"\n")
        after = found.string[found.end() : found.end() + _REACH]
        named = _RULES.match(after)
        rules = frozenset(rule.strip(b" \t\n\"'") for rule in named[1].split(b",")) if named else frozenset()
        target = _WORD.findall(before) or _WORD.findall(b" ".join(after.split(b"\n")[1:3]))
        tool = next((words[0] for words in table("test_tampering")["respellings"] if word in words), word)
        if word == "eslint-disable" and not after.startswith(b"-"):
            tool = "eslint, for a whole file"
        return cls(tool, rules, frozenset(target), earlier.rpartition(b"\n")[2].strip())

    def continues(self, old: "Marker") -> bool:
        """The same tool is silenced in the same place, and on no more rules."""
        wider = bool(old.rules) and (not self.rules or len(self.rules) > len(old.rules))
        in_place = (
            self.target == old.target
            or overlap(_text(self.target), _text(old.target)) >= 0.3
            or (self.above == old.above and bool(_WORD.search(self.above)))
        )
        return self.tool == old.tool and in_place and not wider


def _text(words: frozenset[bytes]) -> set[str]:
    return {word.decode().lower() for word in words}


def exemptions(configuration: str) -> set[tuple[str, bytes]]:
    """Each file and rule that a RuboCop configuration excludes."""
    return {
        (path, rule.encode())
        for rule, section in _RUBOCOP_SECTION.findall(configuration)
        for path in re.findall(r"- ['\"]?([\w./-]+)", section.partition("Exclude:")[2])
    }
