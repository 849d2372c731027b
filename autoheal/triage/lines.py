"""Picks the lines of a command's output that are worth reading, and gives each its role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from autoheal.triage.cleaning import WORD_BYTES
from autoheal.triage.patterns import Role, cues, matches_any, pattern, role_of
from rules.masking import mask
from rules.settings.triage import TriageSettings

GAP = "…"
_END_BYTES = 128 * 1024
_END_LINES = 2000
_LONGEST_LINE = 1200
_MOST_LOOKS, _MOST_SHAPES, _MOST_PASSAGES = 10_000, 600, 50
_BYTES_BEFORE, _BYTES_AFTER = 300, 900
_STRONG = (Role.TEST, Role.HEADING, Role.DIAGNOSTIC, Role.DETAIL, Role.MISTAKE, Role.CRASH, Role.ADVISORY)
_DIGITS = b"0123456789"
_GO_MARK = re.compile(r" *(=== [A-Z]+|--- [A-Z]+:) +(\S+)")


@dataclass(slots=True)
class LogLine:
    number: int
    """Its place among the lines that were picked."""
    text: str
    lowered: str
    role: Role
    test: str = ""


def read_lines(text: bytes, part: range, settings: TriageSettings) -> list[LogLine]:
    picked = mask(b"\n".join(_passages(text, part, settings)).decode(errors="replace"))
    lines: list[LogLine] = []
    for raw in picked.split("\n"):
        own = _tidy(raw)
        if not own or own.startswith("\x01") or matches_any(settings.ignore, own.lower()):
            continue
        if not lines or own != lines[-1].text:
            lines.append(LogLine(len(lines), own, own.lower(), *_role(own.lstrip())))
    _settle_numbered(lines)
    _excuse_passed_go_tests(lines)
    return lines


def _role(line: str) -> tuple[Role, str]:
    role, test = role_of(line)
    glued = role in (Role.PLAIN, Role.PROGRESS) and pattern("glued").search(line)
    return role_of(line[glued.start() :]) if glued else (role, test)


def _tidy(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        line = line[: _LONGEST_LINE * 2 // 3] + GAP + line[-_LONGEST_LINE // 3 :]
    prefix = pattern("prefix").match(line)
    return line[prefix.end() if prefix else 0 :].lstrip("\x02").rstrip()


def _passages(text: bytes, part: range, settings: TriageSettings) -> Iterator[bytes]:
    """Both ends whole, and from the middle what stands round a telling line."""
    head = text[part.start : min(part.stop, part.start + _END_BYTES // 4)]
    tail = text[max(part.start, part.stop - _END_BYTES) : part.stop]
    head = head[: -len(head.split(b"\n", _END_LINES // 4)[-1]) or None]
    if len(tail) < len(part) or tail.count(b"\n") > _END_LINES:
        tail = tail[len(tail.rsplit(b"\n", _END_LINES)[0]) :] if b"\n" in tail else tail.partition(b" ")[2]
    middle = range(part.start + len(head), part.stop - len(tail))
    if not middle:
        yield text[part.start : part.stop]
        return
    yield head
    done = middle.start
    for at in _lines_with_cues(text, middle, settings):
        line_end = text.find(b"\n", at, middle.stop)
        line_end = middle.stop if line_end < 0 else line_end
        if line_end > done:
            start = text.find(b"\n", max(done, at - _BYTES_BEFORE), at + 1)
            end = max(line_end, text.rfind(b"\n", at, min(middle.stop, at + _BYTES_AFTER)))
            yield (GAP.encode() if start > done else b"") + _ends_of(text, max(start, done), end)
            done = end
    yield GAP.encode()
    yield tail


def _ends_of(text: bytes, start: int, end: int) -> bytes:
    """Only a very long line makes a passage long, and its middle would be dropped anyway."""
    reach = 4 * _LONGEST_LINE
    if end - start <= 2 * reach:
        return text[start:end]
    # Half a secret has no shape, so the words at the cut go too.
    head, tail = text[start : start + reach], text[end - reach : end]
    return head.rstrip(WORD_BYTES) + GAP.encode() + tail.lstrip(WORD_BYTES)


def _lines_with_cues(text: bytes, middle: range, settings: TriageSettings) -> list[int]:
    """Their offsets. The work for each cue is bounded, so a flood of lines costs no more than a few."""
    own = (*settings.code, *settings.infrastructure)
    verdicts: dict[bytes, bool] = {}

    def is_cue(raw: bytes) -> bool:
        shape = raw.translate(None, _DIGITS)
        if shape not in verdicts:
            line = _tidy(raw.decode(errors="replace")).lstrip()
            verdicts[shape] = _role(line)[0] in _STRONG or matches_any((*own, "no space left"), line.lower())
        return verdicts[shape]

    searches = [(text, cue.encode()) for cue in cues()]
    lowered = text.lower() if own else b""
    searches += [(lowered, max(one.split("*"), key=len).encode().lower()) for one in own]
    found: set[int] = set()
    for searched, cue in searches:
        known, hits = len(verdicts), 0
        for start, end in islice(_lines_with(cue, searched, middle), _MOST_LOOKS):
            if is_cue(text[start : min(end, start + _LONGEST_LINE)]):
                found.add(start)
                hits += 1
            if hits >= _MOST_PASSAGES or len(verdicts) - known >= _MOST_SHAPES:
                break
    return sorted(found)


def _lines_with(cue: bytes, text: bytes, part: range) -> Iterator[tuple[int, int]]:
    end = part.start
    while (at := text.find(cue, end, part.stop)) >= 0:
        end = text.find(b"\n", at + 1, part.stop)
        end = part.stop if end < 0 else end
        yield max(text.rfind(b"\n", part.start, at) + 1, part.start), end


def _settle_numbered(lines: list[LogLine]) -> None:
    """`1) name` is a failed test only below a test runner's own announcement of failures."""
    announced = False
    for line in lines:
        announced = announced or bool(pattern("numbered_failures").match(line.text.lstrip()))
        if line.role is Role.NUMBERED and announced:
            line.role, line.test = Role.HEADING, _whole_title(line, lines)
        elif line.role is Role.NUMBERED:
            line.role, line.test = Role.PLAIN, ""


def _excuse_passed_go_tests(lines: list[LogLine]) -> None:
    """`go test -v` prints what every test logs, and only afterwards whether it passed."""
    marks = [(line, line.role is Role.HARMLESS and _GO_MARK.match(line.text)) for line in lines]
    passed = {mark[2] for _, mark in marks if mark and mark[1] == "--- PASS:"}
    speaker = ""
    for line, mark in marks:
        if mark:
            speaker = mark[2] if mark[1].startswith("=") else ""
        elif line.role in (Role.TEST, Role.SUMMARY):
            speaker = ""
        elif speaker in passed:
            line.role = Role.HARMLESS


def _whole_title(first: LogLine, lines: list[LogLine]) -> str:
    """Mocha gives each enclosing suite a line, and ends the title with a colon."""
    words = [first.test]
    for line in lines[first.number + 1 : first.number + 7]:
        if words[-1].endswith(":") or line.role not in (Role.PLAIN, Role.ERROR):
            break
        words.append(line.text.strip())
    return " ".join(words).removesuffix(":") if words[-1].endswith(":") else first.test
