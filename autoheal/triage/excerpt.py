"""Chooses the lines that a reader needs, within a fixed size."""

import re
from collections.abc import Iterator, Sequence

from autoheal.triage.cause import Cause
from autoheal.triage.lines import GAP, LogLine
from autoheal.triage.patterns import Role
from rules.text import printable

MOST_CHARACTERS = 2000
_LONGEST_CAUSE, _LONGEST_OTHER = 600, 200
_SHORT_LINE = 30
_FOREIGN = re.compile(
    r"site-packages|dist-packages|node_modules|node:internal|/usr/|\.cargo/|/rustc/|/pkg/mod/|/gems/|<frozen|lib/python\d"
    r"|^\s*at (?:java|jdk|sun|org\.(?:junit|apache|gradle|springframework))\b"
)
_FILE = re.compile(
    r"(?<![\w./\\@-])(?:[A-Z]:)?[\w./\\@-]{1,300}\.(?:py|pyi|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|cs|fs|rb|php|exs?"
    r"|swift|dart|[ch](?:pp|xx|c)?|sh|sql|tf|s?css|html|md|json|ya?ml|toml|xml|lock|txt|cfg|ini|gradle)(?![\w/-]|\.\w|\(\D)"
)
_CHECKOUT = re.compile(rb"(?:Initialized empty|Reinitialized existing) Git repository in (.{1,300}?)/\.git")
_MOST_PATHS = 20


def excerpt_of(
    lines: Sequence[LogLine], cause: Cause, command: str, closing: str, earlier: Sequence[LogLine]
) -> str:
    """`earlier` is what came before the command. It gets the room that is left."""
    opening = [_shown(f"$ {command}", _LONGEST_OTHER)] if command else []
    ending = [_shown(closing, _LONGEST_CAUSE)] if closing else []
    room = MOST_CHARACTERS - sum(len(text) + 1 for text in opening + ending)
    stating = {line.number for line in (*cause.lines, *cause.related)}
    chosen: dict[int, str] = {}
    seen: set[str] = set()
    for line in _by_relevance(lines, cause):
        if line.number in chosen or line.text in seen or line.text == GAP:
            continue
        text = _shown(line.text, _LONGEST_CAUSE if line.number in stating or not chosen else _LONGEST_OTHER)
        cost = len(text) + 1 + (0 if line.number - 1 in chosen else len(GAP) + 1)
        if cost <= room:
            chosen[line.number], room = text, room - cost
            if len(line.text) > _SHORT_LINE:
                seen.add(line.text)
        elif room < _LONGEST_OTHER:
            break
    body = []
    for number in sorted(chosen):
        body += [GAP, chosen[number]] if number and number - 1 not in chosen else [chosen[number]]
    for text in (_shown(line.text, _LONGEST_OTHER) for line in reversed(earlier)):
        if (room := room - len(text) - 1) >= 0:
            opening.insert(0, text)
    return "\n".join(opening + body + ending)


def paths_named(lines: Sequence[LogLine], cause: Cause, log: bytes) -> tuple[str, ...]:
    """The project's own files, from its root where the log tells where that is."""
    checkout = _CHECKOUT.search(log, 0, 65_536)
    root = re.escape(checkout[1].decode(errors="replace")) if checkout else r"/builds/[^/]+/[^/]+"
    near = (line for stating in cause.lines[:30] for line in (stating, *_around(lines, stating, 3, 12)))
    own = (
        line
        for line in near
        if line.role not in (Role.HARMLESS, Role.WARNING) and not _FOREIGN.search(line.text)
    )
    texts = dict.fromkeys(re.sub(r"https?://\S+|file://", "", line.text) for line in own)
    found = (path.replace("\\", "/") for text in texts for path in _FILE.findall(printable(text)))
    paths = dict.fromkeys(re.sub(rf"^(?:{root}/|\./)", "", path) for path in found if path != "Node.js")
    return tuple(paths)[:_MOST_PATHS]


def _by_relevance(lines: Sequence[LogLine], cause: Cause) -> Iterator[LogLine]:
    first = cause.lines[:4]
    yield from first
    for line in first[:2]:
        yield from _around(lines, line, 2, 5)
    yield from [line for line in lines[-40:] if line.role is Role.SUMMARY][-1:]
    yield from [line for line in cause.lines if line.role is Role.TEST][:5]
    yield from (line for line in reversed(lines[-3:]) if not cause.tests and line.role is not Role.SUMMARY)
    yield from cause.lines[4:12]
    yield from cause.related[:12]
    for line in (*cause.lines[:12], *cause.related[:4]):
        yield from _around(lines, line, 3, 10)
    yield from cause.lines[12:60]
    yield from reversed(lines[-(8 if cause.lines else 30) :])


def _around(lines: Sequence[LogLine], line: LogLine, before: int, after: int) -> Iterator[LogLine]:
    below = lines[line.number + 1 : line.number + 1 + after]
    above = lines[max(line.number - before, 0) : line.number]
    for other in (*below, *reversed(above)):
        foreign_frame = other.role is Role.FRAME and _FOREIGN.search(other.text)
        if other.role not in (Role.HARMLESS, Role.PROGRESS) and not foreign_frame:
            yield other


def _shown(text: str, limit: int) -> str:
    """A chain of wrapped errors has its root at the end, so a long line loses its middle."""
    text = re.sub(r"([-=_─⎯━.* ])\1{11,}", r"\1" * 8, printable(text))
    kept = limit * 3 // 5
    return text if len(text) <= limit else text[:kept] + GAP + text[kept + 1 - limit :]
