"""What the target branch had already, where a manifest has no old side to compare with."""

import re
from contextlib import suppress

from forge.diff import Diff, FileChange
from gates.static.itemator.extra import folders_of
from gates.static.itemator.manifests import Format, format_of
from gates.static.itemator.manifests.model import Dependency, Manifest, Unreadable
from gates.static.itemator.places import is_in
from rules.testfiles import is_test_data_path

_MOST_MANIFESTS_READ = 20
_WORD = re.compile(r"[\w.^~*-]+|[<>=!]=")
_CLOSING_TAG = re.compile(r"</[\w.:-]+>")
_COMMENT_MARK = re.compile(rb"<!--|-->|/\*|\*/|\"\"\"|'''|#|(?<!:)//")


def declared_elsewhere(diff: Diff, kind: Format, beside: str) -> set[Dependency]:
    """The packages of the target branch's nearest manifests in this format."""
    paths = [
        path
        for path in diff.base.entries
        if format_of(path) == kind and not (is_test_data_path(path) or is_in("vendored", path))
    ]
    own_folders = set(folders_of(beside))
    paths.sort(key=lambda path: (-len(own_folders.intersection(folders_of(path))), path.count("/")))
    nearest = paths[:_MOST_MANIFESTS_READ]
    diff.base.prefetch(nearest)
    declared: set[Dependency] = set()
    for path in nearest:
        with suppress(Unreadable):
            declared.update(kind.read(diff, diff.base.entries[path]).dependencies)
    return declared


def before_repair(diff: Diff, file: FileChange, new: Manifest) -> Manifest:
    """The part of a repaired manifest that its malformed text held, in lines whose words stay the same."""
    before, after = diff.read(file.old), diff.read(file.new)
    # Moving a comment's mark can bring a package to life without touching its line.
    if _commented(before) != _commented(after):
        return Manifest()
    old_lines, new_lines = (side.decode(errors="replace").split("\n") for side in (before, after))
    touched: set[str] = set()
    for hunk in diff.hunks(file):
        removed = _words(" ".join(old_lines[number - 1] for number in hunk.removed))
        added = _words(" ".join(new_lines[number - 1] for number in hunk.added))
        if added != removed:
            touched.update(added)
    kept = set(_words(" ".join(old_lines))) - touched
    return Manifest(
        dependencies=[
            one
            for one in new.dependencies
            if kept.issuperset(_words(f"{one.name.rpartition(':')[2]} {one.version}"))
            and touched.isdisjoint(_words(f"{one.name} {one.source} {one.options}"))
        ],
        settings={setting for setting in new.settings if touched.isdisjoint(_words(setting[1]))},
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(_CLOSING_TAG.sub(" ", text).lower())


def _commented(text: bytes) -> list[tuple[bytes, bytes]]:
    """Each comment mark, with the start of what follows it."""
    marks = _COMMENT_MARK.finditer(text)
    return [(mark[0], re.sub(rb"\W", b"", text[mark.end() : mark.end() + 200])[:30]) for mark in marks]
