"""The paths that an issue or task allows, and those that it rules out."""

import re
from collections.abc import Iterable, Iterator

from forge.diff import Tree
from gates.static.itemator.brief import Brief
from gates.static.itemator.extra import folders_of
from gates.static.itemator.markdown import Passage
from gates.static.itemator.wording import pattern
from rules.paths import PathPatterns

_SCOPE = r"(?:(?:in[ -]|file |allowed |files in )?scope(?: of [\w ]{1,12})?|allowed (?:paths|files))"
_HEADING = re.compile(_SCOPE + r"\W*", re.IGNORECASE)
_INLINE = re.compile(
    rf"[*_]*{_SCOPE}[*_]*:[*_]*\s(.*)|(?:.*\W)?only (?:touch|change|edit|modify)(?: files)?(?: in| under)? (.*)",
    re.IGNORECASE,
)
_UNTOUCHABLE = re.compile(
    r"\b(?:touch|modify|edit|change|leave|changes? to|out of scope:)(?: anything| any files?| files)?(?: in| under)?"
    r"(?: the)? ((?:`?[\w*-]*+[./][\w.*/-]*+`?(?:,| or| and|, or|, and)? ?)+)"
    r"(?:$|alone|untouched|as is|folder|directory|file)",
    re.IGNORECASE,
)
_MOST_PATTERNS = 200
_LONGEST_PATTERN = 1_000


class AllowedPaths:
    def __init__(self, brief: Brief, task_scope: Iterable[str], base: Tree) -> None:
        self._base = base
        self._known: set[str] | None = None
        allowed: list[str] = []
        excluded = [
            path
            for clause in brief.clauses
            if clause.forbids and (found := _UNTOUCHABLE.search(clause.text.rstrip(". ")))
            for path in self._paths(found[1])
        ]
        for line in _with_yaml_keys(brief.lines):
            if any(pattern("forbidding_heading").match(heading) for heading in line.headings):
                paths = [] if line.quoted else list(self._paths(line.text))
                excluded += paths if len(paths) == len(line.text.split()) else []
            else:
                allowed += self._paths(_scope_text(line))
        self.limits = [patterns for patterns in (list(task_scope), allowed[:_MOST_PATTERNS]) if patterns]
        self._allowed = [PathPatterns(patterns) for patterns in self.limits]
        self._excluded = PathPatterns(excluded[:_MOST_PATTERNS])

    def rules_out(self, path: str) -> bool:
        """With a scope in both the issue and the task, a file has to be inside both."""
        return self._excluded.matches(path) or not all(scope.matches(path) for scope in self._allowed)

    def lists(self, path: str) -> bool:
        return bool(self._allowed) and not self.rules_out(path)

    def _paths(self, text: str) -> Iterator[str]:
        """Prose may stand among the paths, so a word counts only if it is shaped like one, or exists."""
        words = [word for word in re.split(r"[\s,;]+", text) if word not in ("", "-")]
        for word in words:
            path = re.sub(r"\\(?=[*_])", "", word.rstrip(".:").strip("`'\"()[]")).replace("\\", "/")
            path = path.removeprefix("./")
            if not re.fullmatch(r"!?[\w.*?/@+\[\]-]+", path) or len(path) > _LONGEST_PATTERN:
                continue
            stands_alone = (
                len(words) == 1 or word.startswith("`") or ("," in text and len(words) <= text.count(",") + 1)
            )
            shaped = re.search(r"\*[./*]|[/.]\*|\w/$|/.*\.\w+$", path) or (
                stands_alone and re.search(r"/|\w\.[a-z]{1,4}$", path)
            )
            if shaped or ((stands_alone or re.search("[./]", path)) and self._exists(path)):
                yield path

    def _exists(self, path: str) -> bool:
        if self._known is None:
            entries = self._base.entries
            folders = {folder[:-1] for entry in entries for folder in folders_of(entry)}
            self._known = {*entries, *folders, *(entry.rpartition("/")[2] for entry in entries)}
        return path.strip("/!") in self._known


def _with_yaml_keys(lines: list[Passage]) -> Iterator[Passage]:
    """In a YAML fence, a key is the heading of its values."""
    key = ""
    for line in lines:
        if not (line.quoted and line.headings[-1:] in (("yaml",), ("yml",))):
            key = ""
            yield line
            continue
        found = re.match(r"([\w -]+):(.*)", line.text)
        key, text = (found[1].lower().replace("_", " "), found[2]) if found else (key, line.text)
        yield Passage(text, (*line.headings, key), quoted=True)


def _scope_text(line: Passage) -> str:
    if line.quoted:
        return line.text.partition(" #")[0] if any(map(_HEADING.fullmatch, line.headings)) else ""
    if line.headings and _HEADING.fullmatch(line.headings[-1]):
        cue = pattern("prohibition").search(line.text) or pattern("contrast").search(line.text)
        # In "src/auth/ must not change", the path comes before the cue.
        return (
            "" if cue and re.match("(?i)must|should|is|are|out", cue[0]) else line.text[: cue and cue.start()]
        )
    found = _INLINE.match(line.text[:2000])
    return re.split(r"\.\s", found[1] or found[2] or "")[0] if found else ""
