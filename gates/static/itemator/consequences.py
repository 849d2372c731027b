"""Edits that follow from a request, or from the rest of the change. They are told by content."""

import re
from collections.abc import Iterator
from functools import cached_property

from forge.diff import Diff, FileChange
from gates.static.itemator.brief import Brief
from gates.static.itemator.clues import Clues
from gates.static.itemator.extra import folders_of, larger_size, names_of
from gates.static.itemator.manifests import format_of
from gates.static.itemator.versions import Bump
from gates.static.itemator.wording import stems
from rules.documents import MAX_BYTES

_REVERT = re.compile(r"\brevert\w*\W+(?:(?:the )?commit\W+)?([0-9a-f]{7,64})\b")
_MOST_REVERTS = 5
SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php)$")
_IMPORT = re.compile(
    rb"""(?m)(?:\bfrom|\brequire|\bimport|^\t(?:\w+ )?(?="))[ (]*["']([^"'\s]{1,200})["']"""
    rb"|^[ \t]*(?:pub )?(?:from|import|use|using|extern crate) (?:static )?([\w.]{1,200})(?![\w.]| from\b)"
)


class Consequences:
    def __init__(self, diff: Diff, brief: Brief, clues: Clues, bumps: list[Bump]) -> None:
        self._diff, self._brief, self._bumps = diff, brief, bumps
        self.clues = clues

    def is_own_step(self, name: str, versions: tuple[str, str]) -> bool:
        """A package of this repository moves with the project's version. Maven's have no folder of their name."""
        step = tuple(version.lstrip("=^~> ") for version in versions)
        alike = [bump.file.path for bump in self._bumps if (bump.old, bump.new) == step]
        return any(":" in name or name in path.split("/")[:-1] for path in alike)

    def undoes(self, path: str) -> bool:
        """The issue asks to revert a commit or to remove a module, and this file's edit is part of that."""
        return path in self._undone

    def drops_import(self, names: list[str]) -> bool:
        """The changed source imported a package of one of these names, and no longer does."""
        before, after = self._imports
        return any(key in before and key not in after for key in map(_import_key, names))

    @cached_property
    def _undone(self) -> set[str]:
        paths = {*self._reverted(), *self._in_removed_modules()}
        return {path for path in paths if not self._brief.forbids(*names_of(path))}

    def _reverted(self) -> Iterator[str]:
        """Only a file that goes from exactly what the commit left to exactly what it found."""
        repository = self._diff.repository
        asking = " ".join(clause.text for clause in self._brief.clauses if not clause.forbids)
        for name in _REVERT.findall(asking)[:_MOST_REVERTS]:
            commit = repository.commit_id(name)
            # A branch may be named like a commit, and anybody can push one.
            if commit and commit.startswith(name) and (parent := repository.commit_id(f"{commit}^")):
                reverse = set(Diff(repository, commit, parent).files)
                yield from (file.path for file in self._diff.files if file in reverse)

    def _in_removed_modules(self) -> Iterator[str]:
        """A module is a folder with a manifest. It has to go as a whole."""
        deleted = [file.path for file in self._diff.files if not file.new]
        modules = {folder for path in deleted if format_of(path) for folder in folders_of(path)[-1:]}
        asked = {folder for folder in modules if self._asks_to_remove(folder)}
        if asked:
            asked -= {folder for path in self._diff.head.entries for folder in folders_of(path)}
        return (path for path in deleted if not asked.isdisjoint(folders_of(path)))

    def _asks_to_remove(self, folder: str) -> bool:
        names = (folder, *names_of(folder[:-1]))
        subject = stems(names[-1])
        return any(clause.removes for name in names for clause in self._brief.mentions(name)) or any(
            subject and subject <= words for words in self._brief.removal_stems
        )

    @cached_property
    def _imports(self) -> tuple[set[str], set[str]]:
        sources = [file for file in self._diff.files if SOURCE.search(file.path) and self._is_small(file)]
        return (
            {key for file in sources for key in _imported(self._diff.read(file.old))},
            {key for file in sources for key in _imported(self._diff.read(file.new))},
        )

    def _is_small(self, file: FileChange) -> bool:
        return larger_size(self._diff, file) <= MAX_BYTES


def _imported(source: bytes) -> Iterator[str]:
    """Each imported path, and each start of it: `yaml.nodes` comes from `yaml`."""
    for found in _IMPORT.finditer(source):
        path = (found[1] or found[2]).decode(errors="replace")
        if not path.startswith("."):
            yield from (_import_key(path[: end.start()]) for end in re.finditer(r"[./]|$", path))


def _import_key(name: str) -> str:
    return re.sub(r"[-_./]", "", name.lower())
