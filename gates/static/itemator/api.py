"""Public names that the change takes away. One that turns up in another changed file has only moved."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge.diff import Diff, Entry, FileChange
from gates.static.itemator.brief import Brief
from gates.static.itemator.extra import MOST_LISTED_SINGLY, Extra, Kind, added_text, first_line, names_of
from gates.static.itemator.places import is_in
from gates.static.itemator.published import Published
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
# One that opens and closes among new lines hides no old one.
_CLOSED_COMMENT = re.compile(rb'(?m)^[ \t]*+(?:/\*(?:[^*]|\*(?!/)){0,4000}+\*/|"""[^"]{0,4000}+""")')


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
    if not lost:
        return
    arrived = _arrivals(diff, files, {_last(name) for symbols in lost.values() for name in symbols})
    published = Published(diff.base)
    for file, symbols in lost.items():
        # A class stands for its members.
        outermost = [name for name in symbols if name.rpartition(".")[0] not in symbols]
        gone = [name for name in outermost if _last(name) not in arrived and not _is_named(name, file, brief)]
        language = (language_of(file.path) or "").replace("typescript", "tsx").replace("tsx", "javascript")
        offered = set(published.among(gone, file.path, language)) if gone else set()
        yield from _extras(diff, file, {name: symbols[name] for name in gone if name in offered}, "")
        yield from _extras(
            diff, file, {name: symbols[name] for name in gone if name not in offered}, "internal"
        )


def _extras(diff: Diff, file: FileChange, gone: "dict[str, Symbol]", risk: str) -> Iterator[Extra]:
    path, noun = file.path, "public name" if risk else "published name"
    if len(gone) > MOST_LISTED_SINGLY:
        does = f"removes {counted(len(gone), noun)} from {quoted(path)}: {listed(gone)}"
        yield Extra(Kind.API, path, path, does, first_line(diff, file), (), (*names_of(path), *gone), risk)
        return
    for name, symbol in gone.items():
        does = f"removes the {noun} {quoted(name)} from {quoted(path)}"
        yield Extra(Kind.API, name, path, does, _line_now(diff, file, symbol), (), (_last(name),), risk)


def _may_lose(diff: Diff, file: FileChange) -> bool:
    if not (file.old and file.new):
        return bool(file.old)
    old, new = diff.read(file.old).split(b"\n"), diff.read(file.new).split(b"\n")
    removed = [old[number - 1][:300] for number in diff.removed_lines(file)]
    added = [new[number - 1] for number in diff.added_lines(file)]
    kept = set(map(_head, added))
    suspects = (line for line in removed if _head(line) not in kept)
    passages = (b"\n".join(new[number - 1] for number in hunk.added) for hunk in diff.hunks(file))
    unclosed = (_CLOSED_COMMENT.sub(b"", passage) for passage in passages)
    return any(map(_MAY_DECLARE.search, suspects)) or any(map(_MAY_HIDE.search, unclosed))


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
    lists_exports = b"__all__" in source
    return {name for name in python_bindings(source) if "." in name or not lists_exports}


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
    return lost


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
        if not words.isdisjoint(re.findall(rb"\w+", added_text(diff, file))):
            before, after = (_symbols(diff, side).keys() for side in (file.old, file.new))
            attributes = {name for name in _bound(diff, file.new) - _bound(diff, file.old) if "." in name}
            arrived |= set(map(_last, (after - before) | attributes))
    return arrived


def _is_named(name: str, file: FileChange, brief: Brief) -> bool:
    dotted = ".".join(name.split(".")[-2:])
    forms = (name, _last(name), dotted, dotted.replace(".", "::"), dotted.replace(".", "#"))
    return brief.names(*forms, *(() if file.new else names_of(file.path)), as_code=True)


def _line_now(diff: Diff, file: FileChange, symbol: "Symbol") -> int:
    hunks = (hunk for hunk in diff.hunks(file) if symbol.line in hunk.removed)
    return next((max(hunk.added.start, 1) for hunk in hunks), symbol.line)


def _last(name: str) -> str:
    return name.rpartition(".")[2]
