"""The extras in a change's manifests and lock files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from forge.diff import Diff, FileChange
from gates.static.itemator.brief import Brief, Clause
from gates.static.itemator.consequences import Consequences
from gates.static.itemator.dependencies import (
    Difference,
    Move,
    differences,
    is_named,
    key_of,
    moves_with,
    spellings,
)
from gates.static.itemator.extra import (
    MOST_LISTED_SINGLY,
    Extra,
    Kind,
    first_line,
    line_with,
    names_of,
    verb_for,
)
from gates.static.itemator.manifests import Format
from gates.static.itemator.manifests.model import LOCAL, Dependency, Manifest, Unreadable
from gates.static.itemator.precedent import before_repair, declared_elsewhere
from rules.text import counted, listed, quoted

_MOST_PACKAGES_LISTED_SINGLY = 10
# What any new manifest states: its language and the usual way to build it.
_BOILERPLATE = {
    "python",
    "node",
    "ruby",
    "rust",
    "setuptools",
    "wheel",
    "hatchling",
    "flit_core",
    "poetry-core",
}


@dataclass
class Parsed:
    """Both sides of a manifest or lock file."""

    file: FileChange
    format: Format
    old: Manifest
    new: Manifest
    fault: str = ""
    was_readable: bool = True

    @cached_property
    def differences(self) -> list[Difference]:
        return list(differences(self.old, self.new))


def parse_sides(diff: Diff, file: FileChange, kind: Format, routine: bool) -> Parsed:
    """A broken old side counts as empty, but for what a repair plainly leaves as it was."""
    was_readable = file.old is not None
    try:
        old = kind.read(diff, file.old)
    except Unreadable:
        old, was_readable = Manifest(), False
    try:
        new = kind.read(diff, file.new)
    except Unreadable as error:
        return Parsed(file, kind, old, old, str(error), was_readable)
    is_repair = file.old and file.new and not was_readable and diff.size(file.old) <= kind.most_bytes
    if is_repair and not (routine or kind.is_lock):
        old = before_repair(diff, file, new)
    return Parsed(file, kind, old, new, "", was_readable)


class Ecosystem:
    """The changed manifests and lock files of one package manager, which are judged together."""

    def __init__(
        self, diff: Diff, files: list[Parsed], brief: Brief, consequences: Consequences, routine: bool
    ) -> None:
        self._consequences = consequences
        self._elsewhere: dict[Format, set[Dependency]] = {}
        self._diff, self._brief, self._routine = diff, brief, routine
        self._manifests = [one for one in files if not one.format.is_lock]
        self._locks = [one for one in files if one.format.is_lock]
        self._own = {key_of(one.old.name) for one in self._manifests if one.old.name}
        every = [difference for one in self._manifests for difference in one.differences]
        self._by_move = {move: {_identity(one) for one in every if one.move is move} for move in Move}
        self._aliases = {key_of(alias) for one in every for alias in one.package.aliases}
        self._changes = [
            (one, found) for one in self._manifests for found in one.differences if self._counts(found)
        ]
        self._named = {found for found in {found for _, found in self._changes} if is_named(found, brief)}
        self._named_moves = {(found.package.name, found.move) for found in self._named}
        self._was_edited = any(
            one.differences or one.old.version != one.new.version for one in self._manifests
        )

    @property
    def has_changes(self) -> bool:
        return self._was_edited or bool(self._locks)

    def extras(self) -> Iterator[Extra]:
        direct = [(one, found) for one, found in self._changes if self._routine or not found.is_indirect]
        unasked = [(one, found) for one, found in direct if not self._is_asked(one, found)]
        # With nothing asked for, the lock files are part of the extra, and an answer covers them.
        followers = tuple(lock.file.path for lock in self._locks)
        for one in self._manifests:
            if one.fault:
                yield _unreadable(one)
            elif not (direct or self._named or self._routine):
                yield from self._unexplained(one, [found for own, found in self._changes if own is one])
        yield from self._listed(unasked, followers)
        # What a manifest's extra already tells is not told again.
        told = {key_of(found.package.name) for _, found in direct if not _is_routine(found)}
        for lock in self._locks:
            yield from self._lock_extras(lock, told)

    def _counts(self, difference: Difference) -> bool:
        """Not a move between manifests, nor the project's own packages following its version."""
        package = difference.package
        if self._routine:
            return True
        opposite = {Move.ADDED: Move.REMOVED, Move.REMOVED: Move.ADDED}.get(difference.move)
        if opposite and _identity(difference) in self._by_move[opposite]:
            return False
        alias = re.fullmatch(r"libs\.(?:plugins\.)?(.+)", package.name)
        if alias and key_of(alias[1]) in self._aliases:
            return False
        is_local = all(one.source.startswith(LOCAL) for one in (*difference.old, *difference.new))
        if difference.move is Move.SOURCE:
            return not is_local or any(source.startswith(f"{LOCAL}/") for source in difference.new_sources)
        is_own = key_of(package.name.rpartition(":")[2]) in self._own or package.source.startswith(LOCAL)
        is_own = is_own or self._consequences.is_own_step(package.name, difference.versions)
        return not (is_own and difference.move is Move.VERSION)

    def _is_asked(self, parsed: Parsed, difference: Difference) -> bool:
        if difference in self._named or (self._routine and _is_routine(difference)):
            return True
        if self._brief.forbids(*spellings(difference.package)):
            return False
        return (
            self._is_asked_in_general(parsed, difference)
            or moves_with(difference, self._named, self._brief)
            or self._is_pointed_at(difference)
            or self._is_forced(parsed, difference)
            or self._is_copied(parsed, difference)
        )

    def _is_pointed_at(self, difference: Difference) -> bool:
        """Part of a name is enough for a package that the project has. A new one has to be named in full."""
        if difference.brings_code:
            return not difference.new_sources and (difference.package.name, Move.ADDED) in self._named_moves
        own_part = re.split("[:/]", difference.package.name)[-1]
        return difference.move is not Move.VERSION and self._consequences.clues.point_at(own_part)

    def _is_copied(self, parsed: Parsed, difference: Difference) -> bool:
        """A new module may declare a package exactly as another module does."""
        if parsed.file.old or self._routine:
            return False
        if parsed.format not in self._elsewhere:
            self._elsewhere[parsed.format] = declared_elsewhere(self._diff, parsed.format, parsed.file.path)
        known = self._elsewhere[parsed.format]
        # A Maven module that gives no version takes its parent's.
        inherits = parsed.format.ecosystem == "java" and not any(
            one.version or one.source for one in difference.new
        )
        return known.issuperset(difference.new) or (
            inherits and any(one.name == difference.package.name for one in known)
        )

    def _is_forced(self, parsed: Parsed, difference: Difference) -> bool:
        if difference.brings_code or self._routine:
            return False
        package = difference.package
        names = [*spellings(package), package.name.partition(":")[0]]
        return self._consequences.undoes(parsed.file.path) or (
            difference.move is Move.REMOVED and self._consequences.drops_import(names)
        )

    def _is_asked_in_general(self, parsed: Parsed, difference: Difference) -> bool:
        """The issue speaks of the whole file, or of all dependencies."""
        brief, about = self._brief, self._about(parsed)
        if not parsed.file.old:
            is_boilerplate = difference.package.name in _BOILERPLATE and not self._routine
            return not difference.new_sources and (is_boilerplate or any(one.is_request for one in about))
        if difference.move is Move.REMOVED:
            emptied = any(one.removes for one in about) and not (parsed.file.new and self._named)
            replaced = brief.wants("replacing") and any(one.move is Move.ADDED for one in self._named)
            return emptied or replaced or brief.wants("pruning")
        # "Update requirements.txt" asks for new versions. "Bump httpx in requirements.txt" asks for one.
        updates = any(re.match(r"(update|upgrade|refresh) \S+$", one.text) for one in about)
        return difference.move is Move.VERSION and (updates or brief.wants("updates"))

    def _about(self, parsed: Parsed) -> list[Clause]:
        return [clause for name in names_of(parsed.file.path) for clause in self._brief.mentions(name)]

    def _listed(
        self, unasked: list[tuple[Parsed, Difference]], followers: tuple[str, ...]
    ) -> Iterator[Extra]:
        by_file: dict[str, list[tuple[Parsed, Difference]]] = {}
        for parsed, difference in unasked:
            by_file.setdefault(parsed.file.path, []).append((parsed, difference))
        for group in by_file.values():
            parsed = group[0][0]
            singly, together = _split([found for _, found in group], is_deleted=not parsed.file.new)
            if together:
                yield replace(self._whole_file(parsed, together), paths=followers)
            for found in singly:
                names = spellings(found.package)
                needles = (found.package.name, *names[1:], found.versions[1], *found.new_sources)
                line = line_with(self._diff, parsed.file, *needles)
                does = f"{found.describe()} in {quoted(parsed.file.path)}"
                yield Extra(
                    Kind.DEPENDENCY, found.package.name, parsed.file.path, does, line, followers, tuple(names)
                )

    def _lock_extras(self, lock: Parsed, declared: set[str]) -> Iterator[Extra]:
        file = lock.file
        if lock.fault:
            # A format that was never readable here still follows its manifest.
            too_large = self._diff.size(file.new) > lock.format.most_bytes
            if self._routine or lock.was_readable or too_large or not self._was_edited:
                yield _unreadable(lock)
            return
        known = {one.source for one in lock.old.dependencies}
        found = [
            one for one in lock.differences if key_of(one.package.name) not in declared or self._is_moved(one)
        ]
        foreign = [
            one for one in found if known and set(one.new_sources) - known and not is_named(one, self._brief)
        ]
        if self._routine:
            unasked = [one for one in found if not _is_routine(one) and not is_named(one, self._brief)]
            if unasked or not (file.old and file.new):
                yield self._whole_file(lock, unasked)
        elif foreign:
            yield self._whole_file(lock, foreign)
        elif not file.new or not (self._was_edited or self._only_sheds(lock)):
            yield from self._unexplained(lock, lock.differences)

    def _only_sheds(self, lock: Parsed) -> bool:
        """A feature that leaves a manifest takes its packages out of the lock file."""
        return bool(self._manifests) and all(one.move is Move.REMOVED for one in lock.differences)

    def _is_moved(self, locked: Difference) -> bool:
        """The lock file takes a declared package from a place that no manifest gives for it."""
        key = key_of(locked.package.name)
        declared = (found for _, found in self._changes if key_of(found.package.name) == key)
        return (
            bool(locked.new_sources)
            and not any(found.new_sources for found in declared)
            and (locked.move is Move.SOURCE or not self._routine)
        )

    def _unexplained(self, parsed: Parsed, found: list[Difference]) -> Iterator[Extra]:
        """Pins that a tool wrote, with no change to a manifest that would explain them."""
        brief = self._brief
        replaced = not parsed.file.new and (
            len(self._locks) > 1 or not all(one.file.new for one in self._manifests)
        )
        asked = brief.names(*names_of(parsed.file.path)) or brief.wants("updates") or brief.wants("locks")
        if found and not (asked or replaced or any(is_named(one, brief) for one in found)):
            yield self._whole_file(parsed, found)

    def _whole_file(self, parsed: Parsed, found: list[Difference]) -> Extra:
        file, names = parsed.file, [one.package.name for one in found]
        if len(found) == 1:
            does = f"{found[0].describe()} in {quoted(file.path)}"
        elif file.old and file.new:
            does = f"alters {counted(len(found), 'package')} in {quoted(file.path)}: {listed(names)}"
        else:
            does = f"{verb_for(file)} {quoted(file.path)}, with {counted(len(found), 'package')}"
        aliases = (*names_of(file.path), *names[:1])
        return Extra(Kind.DEPENDENCY, file.path, file.path, does, first_line(self._diff, file), (), aliases)


def _split(found: list[Difference], is_deleted: bool) -> tuple[list[Difference], list[Difference]]:
    """Those to list singly, and those that are one decision. A new package does not hide among known ones."""
    new = [one for one in found if one.brings_code]
    known = [one for one in found if not one.brings_code]
    if len(new) > _MOST_PACKAGES_LISTED_SINGLY:
        return [], [*new, *known]
    return (new, known) if len(known) > (1 if is_deleted else MOST_LISTED_SINGLY) else (found, [])


def _is_routine(difference: Difference) -> bool:
    """A package that an update no longer needs may leave the lock file."""
    return difference.is_routine or (difference.is_indirect and difference.move is Move.REMOVED)


def _identity(difference: Difference) -> tuple[str, frozenset[tuple[str, str]]]:
    pins = frozenset(("".join(one.version.split()), one.source) for one in difference.new or difference.old)
    return key_of(difference.package.name), pins


def _unreadable(parsed: Parsed) -> Extra:
    path = parsed.file.path
    does = f"leaves {quoted(path)} unreadable, so its dependencies are unknown: {quoted(parsed.fault)}"
    return Extra(Kind.UNREADABLE, path, path, does, aliases=tuple(names_of(path)))
