"""Public names that the change takes away. One that turns up in another changed file has only moved."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge.diff import Diff, Entry, FileChange
from gates.static.itemator.brief import Brief
from gates.static.itemator.exposure import exposed_names
from gates.static.itemator.extra import MOST_LISTED_SINGLY, Extra, Kind, first_line, folders_of, names_of
from gates.static.itemator.places import is_in
from gates.static.itemator.wording import stems
from rules.testfiles import is_test_path
from rules.text import counted, listed, quoted

if TYPE_CHECKING:
    from gates.static.itemator.symbols import Symbol

_LANGUAGES = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".py": "python",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
    ".cs": "c_sharp",
    ".rb": "ruby",
}
# Parsing is slow, so a file is parsed only if a line that it loses could be part of a declaration.
_MAY_DECLARE = re.compile(
    rb"(?m)\b(?:def|class|module|import|exports?|func|type|const|var|pub|fn|impl|public|protected|alias\w*|attr_\w+|__all__)\b"
    rb"|^\s*(?:[\"']?\w+[\"']?\s*(?:,|$|: | as )|[A-Z]\w*\b|(?:\w[\w<>\[\],.?]* )*\w+(?:<.*>)?\((?:.*[{};,])?\s*$)"
)
_MAY_HIDE = re.compile(rb"\b(?:private|protected|__all__)\b|/\*|\"\"\"|'''|=begin")


def language_of(path: str) -> str | None:
    """None also for code that is nobody's interface."""
    language = _LANGUAGES.get(posixpath.splitext(path)[1].lower())
    return None if not language or is_test_path(path) or is_in("not_public", path) else language


def api_extras(diff: Diff, files: list[FileChange], brief: Brief) -> Iterator[Extra]:
    lost = {}
    for file in (file for file in files if language_of(file.path) and _may_lose(diff, file)):
        try:
            if symbols := _lost(diff, file):
                lost[file] = symbols
        except RecursionError:
            does = f"edits {quoted(file.path)}, which is nested too deeply to compare"
            yield Extra(Kind.UNREADABLE, file.path, file.path, does)
    arrived = (
        _arrivals(diff, files, {_last(name) for symbols in lost.values() for name in symbols})
        if lost
        else set()
    )
    for file, symbols in lost.items():
        # A class stands for its members.
        outermost = [name for name in symbols if name.rpartition(".")[0] not in symbols]
        gone = [name for name in outermost if _last(name) not in arrived]
        unasked = [name for name in gone if not _is_asked(name, symbols[name], file, brief)]
        line = first_line(diff, file)
        if len(unasked) > MOST_LISTED_SINGLY:
            does = (
                f"removes {counted(len(unasked), 'public name')} from {quoted(file.path)}: {listed(unasked)}"
            )
            yield Extra(Kind.API, file.path, file.path, does, line, aliases=(*names_of(file.path), *unasked))
            continue
        for name in unasked:
            does = f"removes the public name {quoted(name)} from {quoted(file.path)}"
            yield Extra(
                Kind.API, name, file.path, does, _line_now(diff, file, symbols[name]), aliases=(_last(name),)
            )


def _may_lose(diff: Diff, file: FileChange) -> bool:
    if not (file.old and file.new):
        return bool(file.old)
    old, new = diff.read(file.old).split(b"\n"), diff.read(file.new).split(b"\n")
    removed = [old[number - 1][:300] for number in diff.removed_lines(file)]
    added = [new[number - 1] for number in diff.added_lines(file)]
    kept = set(map(_head, added))
    suspects = (line for line in removed if _head(line) not in kept)
    return any(map(_MAY_DECLARE.search, suspects)) or any(map(_MAY_HIDE.search, added))


def _head(line: bytes) -> bytes:
    """A declaration as far as its name. The rest may change without any name being lost."""
    lists_names = re.search(rb"__all__|exports\b|import\b|^func \(|;.*;|, *\w+ *=", line)
    return line if lists_names else re.split(rb"[(=]", line, maxsplit=1)[0]


def _symbols(diff: Diff, entry: Entry | None) -> "dict[str, Symbol]":
    from gates.static.itemator.symbols import public_symbols, python_bindings

    if entry is None or not entry.is_file:
        return {}
    source = diff.read(entry)
    symbols = public_symbols(_LANGUAGES[posixpath.splitext(entry.path)[1].lower()], source)
    if posixpath.basename(entry.path) == "__init__.py" and b"__all__" not in source:
        symbols = python_bindings(source, relative_only=True) | symbols
    return symbols


def _bound(diff: Diff, entry: Entry | None) -> set[str]:
    """In Python, an import or assignment keeps a name alive. `__all__` overrules that, but not inside a class."""
    from gates.static.itemator.symbols import python_bindings

    if entry is None or not entry.path.endswith(".py"):
        return set()
    source = diff.read(entry)
    return {name for name in python_bindings(source) if "." in name or b"__all__" not in source}


def _lost(diff: Diff, file: FileChange) -> "dict[str, Symbol]":
    old = _symbols(diff, file.old)
    new = _symbols(diff, file.new) if old else {}
    kept = set(new)
    if old.keys() - kept:
        kept |= _bound(diff, file.new)
    # A method that moves to a base class in the same file is still there.
    gained = {_last(name) for name in kept - old.keys()}
    lost = {name: symbol for name, symbol in old.items() if name not in kept and _last(name) not in gained}
    lost = {name: one for name, one in lost.items() if not (one.lives_on or _last(name).startswith("_"))}
    if any(symbol.is_default for symbol in new.values()):
        lost = {name: symbol for name, symbol in lost.items() if not symbol.is_default}
    exposed = exposed_names(diff.base, file.path) if lost else None
    return {
        name: symbol for name, symbol in lost.items() if exposed is None or name.partition(".")[0] in exposed
    }


def _arrivals(diff: Diff, files: list[FileChange], wanted: set[str]) -> set[str]:
    arrived: set[str] = set()
    words = {name.rstrip("?!=").encode() for name in wanted}
    for file in files:
        if (
            not file.new
            or posixpath.splitext(file.path)[1].lower() not in _LANGUAGES
            or is_test_path(file.path)
        ):
            continue
        lines = diff.read(file.new).split(b"\n")
        added = b"\n".join(lines[number - 1] for number in diff.added_lines(file))
        if not words.isdisjoint(re.findall(rb"\w+", added)):
            before, after = (_symbols(diff, side).keys() for side in (file.old, file.new))
            attributes = {name for name in _bound(diff, file.new) - _bound(diff, file.old) if "." in name}
            arrived |= set(map(_last, (after - before) | attributes))
    return arrived


def _is_asked(name: str, symbol: "Symbol", file: FileChange, brief: Brief) -> bool:
    own = _last(name)
    dotted = ".".join(name.split(".")[-2:])
    forms = (name, own, dotted, dotted.replace(".", "::"), dotted.replace(".", "#"))
    if brief.names(*forms, removal=True, as_code=True):
        return True
    if brief.forbids(*forms):
        return False
    if brief.wants("dead_code") or (
        symbol.deprecated and any("deprecat" in one for one in brief.removal_stems)
    ):
        return True
    subjects = [stems(own), *([stems(name.partition(".")[0]), {"obsolet"}] if symbol.deprecated else [])]
    if not file.new:
        if any(
            clause.removes
            for path in (*names_of(file.path), *folders_of(file.path))
            for clause in brief.mentions(path)
        ):
            return True
        # Any word of a deleted file's name will do: "Remove the exporter" covers `legacy_export.py`.
        subjects += [{word} for word in stems(" ".join(posixpath.splitext(file.path)[0].split("/")[-2:]))]
    # "Remove the CSV exporter" asks for the end of `export_csv`.
    return any(
        len(subject & words) * 2 > len(subject) for subject in subjects for words in brief.removal_stems
    )


def _line_now(diff: Diff, file: FileChange, symbol: "Symbol") -> int:
    hunks = (hunk for hunk in diff.hunks(file) if symbol.line in hunk.removed)
    return next((max(hunk.added.start, 1) for hunk in hunks), symbol.line)


def _last(name: str) -> str:
    return name.rpartition(".")[2]
