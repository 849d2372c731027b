"""As much of an issue's layout as decides what a line means: its headings, and whether it is quoted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"(`{3,}|~{3,}|>>>$)([^`]*)")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX~]\]\s*)?")
_HEADING = re.compile(r"(#{1,6})\s*(?!\d)(.*)")
_LABEL = re.compile(r"(\*\*|__)([^*]{1,80}?):?\1:?|([^:`]{1,200}):")
_LABEL_LEVEL = 7


@dataclass(frozen=True)
class Passage:
    """A heading, a list item or a paragraph. In a quotation, one line of it."""

    text: str
    headings: tuple[str, ...]
    """Those above it, in lower case. A lone `Label:` counts as one, and so does a fence's language."""
    quoted: bool = False


def read_lines(text: str) -> list[Passage]:
    reader = _Reader()
    for raw in _without_comments(text.replace("\r\n", "\n").replace("\r", "\n")):
        reader.feed(raw.replace("\N{NO-BREAK SPACE}", " ").replace("\u2019", "'").strip())
    reader.end_paragraph()
    return reader.lines


def _without_comments(text: str) -> Iterator[str]:
    """Nobody sees an HTML comment, and templates keep their advice there."""
    yield from re.sub(r"(?s)<!--(?:.*?-->|.*)", _kept_if_quoted, text).split("\n")


def _kept_if_quoted(found: re.Match[str]) -> str:
    # A comment that swallowed the end of a fence would turn the quotations after it into prose.
    return found[0] if "```" in found[0] or "~~~" in found[0] else ""


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Passage] = []
        self._headings: dict[int, str] = {}
        self._paragraph: list[str] = []
        self._fence = self._language = ""
        self._label_has_items = self._after_gap = False

    def feed(self, line: str) -> None:
        if self._fence:
            if line.startswith(self._fence) and not line.strip(self._fence[0]):
                self._fence = self._language = ""
            else:
                self._emit(line, quoted=True)
            return
        bullet = _BULLET.match(line)
        content = line[bullet.end() :] if bullet else line
        if fence := _FENCE.fullmatch(content):
            self.end_paragraph()
            self._fence, self._language = fence[1], fence[2].strip().lower()
        elif line.startswith(">"):
            self.end_paragraph()
            self._emit(line.lstrip("> "), quoted=True)
        elif heading := _HEADING.fullmatch(line):
            self._open(len(heading[1]), heading[2].rstrip("# "))
        elif re.fullmatch(r"-{3,}|={3,}", line) and len(self._paragraph) == 1:
            self._open(2, self._paragraph.pop())
        elif _LABEL.fullmatch(line) and not bullet:
            self._open(_LABEL_LEVEL, line)
        else:
            self._prose(content, is_item=bool(bullet))

    def end_paragraph(self) -> None:
        if self._paragraph:
            self._emit(" ".join(self._paragraph))
            self._paragraph = []

    def _prose(self, content: str, is_item: bool) -> None:
        # People wrap sentences, and they also write one statement to a line.
        wrapped = content[:1].islower() and not re.match(r"[\w ]{1,20}:|\S+$", content)
        unfinished = bool(self._paragraph) and (len(self._paragraph[-1]) > 50 and " " in self._paragraph[-1])
        if (
            is_item
            or not content
            or not (wrapped or (unfinished and not re.match(r"[\w *]{1,20}:", content)))
        ):
            self.end_paragraph()
        if content and not is_item and self._label_has_items and self._after_gap:
            self._headings.pop(_LABEL_LEVEL, None)
        self._after_gap = not content
        if content:
            self._label_has_items = True
            self._paragraph.append(content)

    def _open(self, level: int, title: str) -> None:
        self.end_paragraph()
        self._headings = {above: text for above, text in self._headings.items() if above < level}
        self._headings[level] = title.strip("*_: ").lower()
        self._label_has_items = False
        self._emit(title)

    def _emit(self, text: str, quoted: bool = False) -> None:
        headings = tuple(filter(None, (*self._headings.values(), self._language)))
        self.lines.append(Passage(text, headings, quoted))
        if quoted:
            self._label_has_items = True
