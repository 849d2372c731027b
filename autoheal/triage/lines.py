"""Picks the lines of a command's output that are worth reading, and gives each its role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoheal.triage.patterns import Role, cues, matches_any, pattern, role_of
from rules.masking import mask
from rules.settings.triage import TriageSettings

GAP = "…"
_END_BYTES = 128 * 1024
_END_LINES = 2500
_CHUNK_BYTES = 1 << 20
_LONGEST_LINE = 1200
_MOST_PASSAGES = 150
_BYTES_BEFORE, _BYTES_AFTER = 300, 900
_STRONG = (Role.TEST, Role.HEADING, Role.DIAGNOSTIC, Role.DETAIL)
_DIGITS = b"0123456789"
_CUT_WORD = re.compile(r"\S{0,200}")


@dataclass(slots=True)
class Line:
    number: int
    """Its place among the lines that were picked."""
    text: str
    lowered: str
    role: Role
    test: str = ""


def read_lines(text: bytes, part: range, settings: TriageSettings) -> list[Line]:
    picked = b"\n".join(_passages(text, part, settings)).decode(errors="replace")
    if "PRIVATE KEY" in picked:
        picked = mask(picked)  # A key spans lines, so no single line would show what it is.
    lines: list[Line] = []
    for raw in picked.split("\n"):
        own = _tidy(raw)
        if not own or own.startswith("\x01") or matches_any(settings.ignore, own.lower()):
            continue
        if not lines or own != lines[-1].text:
            lines.append(Line(len(lines), own, own.lower(), *role_of(own.lstrip())))
    _settle_numbered(lines)
    return lines


def _tidy(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        # Half a secret is not recognised as one, so the words at the cut go too.
        head, tail = line[: _LONGEST_LINE * 2 // 3], line[-_LONGEST_LINE // 3 :]
        line = f"{_CUT_WORD.sub('', head[::-1], 1)[::-1]}{GAP}{_CUT_WORD.sub('', tail, 1)}"
    prefix = pattern("prefix").match(line)
    return line[prefix.end() if prefix else 0 :].lstrip("\x02").rstrip()


def _passages(text: bytes, part: range, settings: TriageSettings) -> Iterator[bytes]:
    """Both ends whole, and from the middle what stands round a telling line."""
    head = text[part.start : min(part.stop, part.start + _END_BYTES // 4)]
    tail = text[max(part.start, part.stop - _END_BYTES) : part.stop]
    head = head[: -len(head.split(b"\n", _END_LINES // 4)[-1]) or None]
    if len(tail) < len(part) or tail.count(b"\n") > _END_LINES:
        tail = tail[len(tail.rsplit(b"\n", _END_LINES)[0]) :] if b"\n" in tail else tail
    middle = range(part.start + len(head), part.stop - len(tail))
    if not middle:
        yield text[part.start : part.stop]
        return
    yield head
    done = middle.start
    for at in _telling_lines(text, middle, settings):
        line_end = text.find(b"\n", at, middle.stop)
        line_end = middle.stop if line_end < 0 else line_end
        if line_end > done:
            start = text.find(b"\n", max(done, at - _BYTES_BEFORE), at + 1)
            end = max(line_end, text.rfind(b"\n", at, min(middle.stop, at + _BYTES_AFTER)))
            yield (GAP.encode() if start > done else b"") + text[max(start, done) : end]
            done = end
    yield GAP.encode()
    yield tail


def _telling_lines(text: bytes, middle: range, settings: TriageSettings) -> Iterator[int]:
    own = (*settings.code, *settings.infrastructure)
    words = {word.lower().encode() for word in (*cues(), *(max(one.split("*"), key=len) for one in own))}
    count = 0
    for start in range(middle.start, middle.stop, _CHUNK_BYTES):
        # Chunks overlap, so that no line is lost between two.
        chunk = text[start : min(middle.stop, start + _CHUNK_BYTES + _LONGEST_LINE)]
        dull: set[bytes] = set()
        for begin, end in _lines_with(words, chunk.lower()):
            raw = chunk[begin:end]
            shape = raw.translate(None, _DIGITS)
            if shape in dull:
                continue
            line = _tidy(raw.decode(errors="replace")).lstrip()
            if role_of(line)[0] in _STRONG or matches_any((*own, "no space left"), line.lower()):
                yield start + begin
                if (count := count + 1) >= _MOST_PASSAGES:
                    return
            else:
                dull.add(shape)


def _lines_with(words: set[bytes], lowered: bytes) -> list[tuple[int, int]]:
    spans = set()
    for word in words:
        at = lowered.find(word)
        while at >= 0:
            end = lowered.find(b"\n", at)
            end = len(lowered) if end < 0 else end
            spans.add((lowered.rfind(b"\n", 0, at) + 1, end))
            at = lowered.find(word, end)
    return sorted(spans)


def _settle_numbered(lines: list[Line]) -> None:
    """`1) name` is a failed test only below a test runner's own announcement of failures."""
    announced = False
    for line in lines:
        announced = announced or bool(pattern("numbered_failures").match(line.text.lstrip()))
        if line.role is Role.NUMBERED and announced:
            line.role, line.test = Role.HEADING, _whole_title(line, lines)
        elif line.role is Role.NUMBERED:
            line.role, line.test = Role.PLAIN, ""


def _whole_title(first: Line, lines: list[Line]) -> str:
    """Mocha gives each enclosing suite a line, and ends the title with a colon."""
    words = [first.test]
    for line in lines[first.number + 1 : first.number + 7]:
        if words[-1].endswith(":") or line.role not in (Role.PLAIN, Role.ERROR):
            break
        words.append(line.text.strip())
    return " ".join(words).removesuffix(":") if words[-1].endswith(":") else first.test
