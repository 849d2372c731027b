"""Goes through the changed files. The first rule that knows a file decides it."""

from collections.abc import Iterator
from dataclasses import replace

from forge.diff import FileChange
from gates.change import Change
from gates.static.itemator.api import api_extras, language_of
from gates.static.itemator.brief import Brief
from gates.static.itemator.clues import Clues
from gates.static.itemator.clutter import Clutter
from gates.static.itemator.configuration import Configuration, kind_of
from gates.static.itemator.consequences import SOURCE, Consequences
from gates.static.itemator.dependencies import key_of
from gates.static.itemator.extra import Extra, Kind, first_line, larger_size, names_of, verb_for
from gates.static.itemator.ignoring import hides_nothing
from gates.static.itemator.manifests import format_of
from gates.static.itemator.packages import Ecosystem, Parsed, parse_sides
from gates.static.itemator.places import is_in, places
from gates.static.itemator.versions import Bump, bump_in, version_extras
from gates.static.itemator.whitespace import is_mostly_whitespace, is_only_whitespace
from rules.settings.itemator import Itemator
from rules.testfiles import is_test_data_path
from rules.text import quoted


class Survey:
    def __init__(self, change: Change, brief: Brief, settings: Itemator) -> None:
        self._diff, self._brief, self._routine = change.diff, brief, settings.routine_updates
        self._most_bytes = settings.max_file_kib * 1024
        self._paths = set(self._diff.paths)
        self._bumps: list[Bump] = []
        code = [
            file
            for file in self._diff.files
            if SOURCE.search(file.path) and not (kind_of(file.path, None) or format_of(file.path))
        ]
        self._clues = Clues(self._diff, brief, code, change.is_repair)
        self._clutter = Clutter(self._diff, brief, self._most_bytes)
        self._configuration = Configuration(change, brief, self._clues)
        self._consequences = Consequences(self._diff, brief, self._clues, self._bumps)
        self._formatting = brief.wants("formatting") and not brief.rules_out("formatting")
        self._parsed: list[Parsed] = []
        self._vendored: list[FileChange] = []
        self.plain: list[FileChange] = []
        """Source, tests and documents: the files that no rule about kinds of file knows."""
        self.followers: set[str] = set()
        """Lock files, which go wherever their manifests go."""

    def extras(self, files: list[FileChange]) -> list[Extra]:
        moved = _moved_unchanged(files)
        found = [extra for file in files for extra in self._file_extras(file, file.path in moved)]
        found += self._package_extras()
        found += version_extras(self._diff, self._bumps, self._brief)
        readable = [file for file in self.plain if file.path not in moved]
        found += api_extras(self._diff, readable, self._brief)
        return [extra for extra in found if not self._is_part_of_undoing(extra)]

    def _is_part_of_undoing(self, extra: Extra) -> bool:
        """Packages are judged one by one, since even a revert may not bring one in unnamed."""
        if extra.kind in (Kind.DEPENDENCY, Kind.UNREADABLE) or self._configuration.is_ruled_out(extra.kind):
            return False
        return all(map(self._consequences.undoes, (extra.path, *extra.paths)))

    def _file_extras(self, file: FileChange, is_moved: bool) -> Iterator[Extra]:
        path, is_sample = file.path, is_test_data_path(file.path)
        kind = self._configuration.kind_of(path)
        if any(side and side.is_submodule for side in (file.old, file.new)):
            yield from self._borrowed(file, path, "submodule")
        elif is_in("vendored", path) and not is_sample:
            self._vendored.append(file)
        elif (
            not is_moved and (leftover := self._clutter.leftover(file)) and not self._outranks(kind, leftover)
        ):
            yield from self._unless_asked(leftover)
        elif not is_sample and (manifest_format := format_of(path)) and self._is_manifest(file):
            self._parsed.append(parse_sides(self._diff, file, manifest_format, self._routine))
        elif kind and (not is_sample or kind is Kind.AGENT_INSTRUCTIONS):
            yield from self._configuration_extras(file, kind)
        elif is_moved:
            self.plain.append(file)
        else:
            yield from self._content_extras(file)

    def _outranks(self, kind: Kind | None, leftover: Extra) -> bool:
        is_known = kind is not None and (kind is not Kind.CONFIG or is_in(kind, leftover.path))
        return is_known and leftover.name == leftover.path and not is_in("stray", leftover.path)

    def _is_manifest(self, file: FileChange) -> bool:
        """`setup.py` is also a common name for an ordinary module."""
        if "/" not in file.path or not file.path.endswith("setup.py") or not self._fits(file):
            return True
        return any(tool in self._diff.read(file.new or file.old) for tool in (b"setuptools", b"distutils"))

    def _configuration_extras(self, file: FileChange, kind: Kind) -> Iterator[Extra]:
        if not self._fits(file):
            yield _too_large(file)
        elif self._follows_other_manifest(file.path):
            self.followers.add(file.path)
        elif self._is_harmless(file):
            self.plain.append(file)
        elif not is_only_whitespace(self._diff, file):
            yield from self._configuration.file_extras(file, kind)
        else:
            yield from self._churn(file, "alters only white space in")

    def _follows_other_manifest(self, path: str) -> bool:
        """A lock file of an ecosystem that is not parsed, beside its changed manifest."""
        if self._routine or not (path.endswith(".lock") and is_in("other_manifests", path)):
            return False
        name = path.removesuffix(".lock")
        return any(f"{name}{ending}" in self._paths for ending in ("", ".toml", ".yaml", ".exs"))

    def _is_harmless(self, file: FileChange) -> bool:
        if self._configuration.is_ruled_out(Kind.CONFIG) or self._brief.forbids(*names_of(file.path)):
            return False
        return hides_nothing(self._diff, file)

    def _content_extras(self, file: FileChange) -> Iterator[Extra]:
        special = self._clutter.lost_generated(file) or self._clutter.opaque(file)
        unasked = list(self._unless_asked(special)) if special else []
        if not unasked and file.old and language_of(file.path) and not self._fits(file):
            unasked = [_too_large(file)]
        yield from unasked
        if special or not self._fits(file):
            return
        if is_only_whitespace(self._diff, file):
            yield from self._churn(file, "alters only white space in")
            return
        if is_mostly_whitespace(self._diff, file):
            yield from self._churn(file, "buries its edit under white space changes in")
        if bump := bump_in(self._diff, file):
            self._bumps.append(bump)
        self.plain.append(file)

    def _churn(self, file: FileChange, does: str) -> Iterator[Extra]:
        named = does.startswith("alters") and self._brief.requests(*names_of(file.path))
        if not (self._formatting or named):
            line, aliases = (
                first_line(self._diff, file),
                ("whitespace", "white space", "formatting", "reformatted"),
            )
            yield Extra(
                Kind.WHITESPACE, file.path, file.path, f"{does} {quoted(file.path)}", line, aliases=aliases
            )

    def _package_extras(self) -> Iterator[Extra]:
        by_ecosystem: dict[str, list[Parsed]] = {}
        for parsed in self._parsed:
            by_ecosystem.setdefault(parsed.format.ecosystem, []).append(parsed)
            if parsed.format.is_lock:
                self.followers.add(parsed.file.path)
            elif not parsed.fault:
                yield from self._manifest_extras(parsed)
        ecosystems = {
            name: Ecosystem(self._diff, files, self._brief, self._consequences, self._routine)
            for name, files in by_ecosystem.items()
        }
        for ecosystem in ecosystems.values():
            yield from ecosystem.extras()
        moving = {name for name, ecosystem in ecosystems.items() if ecosystem.has_changes}
        packages = {key_of(one.package.name) for parsed in self._parsed for one in parsed.differences}
        for file in self._vendored:
            writers = (places("vendored").label(file.path) or "").split(", ")
            is_theirs = moving.intersection(writers) or packages.intersection(
                map(key_of, file.path.split("/"))
            )
            if is_theirs and not self._routine:
                self.followers.add(file.path)
            else:
                yield from self._borrowed(
                    file, places("vendored").place(file.path) or file.path, "vendored code"
                )

    def _manifest_extras(self, parsed: Parsed) -> Iterator[Extra]:
        file, old, new = parsed.file, parsed.old, parsed.new
        if old.version and new.version and old.version != new.version:
            self._bumps.append(Bump(file, old.version, new.version))
        if (file.old and file.new) or self._routine or not self._brief.names(*names_of(file.path)):
            yield from self._configuration.section_extras(parsed)
        if self._routine:
            if old.rest != new.rest or bool(old.version) != bool(new.version) or not _same_mode(file):
                self.plain.append(file)
        elif self._fits(file) and is_only_whitespace(self._diff, file):
            yield from self._churn(file, "alters only white space in")

    def _borrowed(self, file: FileChange, place: str, noun: str) -> Iterator[Extra]:
        """Other people's code, kept in this repository."""
        inner = file.path.removeprefix(place).split("/")[:3]
        names = (
            *names_of(place.rstrip("/")),
            *names_of(file.path),
            *(step.partition(".")[0] for step in inner),
        )
        if not (self._brief.names(*names, removal=not file.new) or self._brief.wants("updates")):
            does = f"{verb_for(file)} the {noun} {quoted(place)}"
            yield Extra(Kind.DEPENDENCY, place, file.path, does, aliases=names)

    def _unless_asked(self, extra: Extra) -> Iterator[Extra]:
        if not self._clutter.is_asked(extra):
            yield replace(extra, aliases=tuple(names_of(extra.path)))

    def _fits(self, file: FileChange) -> bool:
        return larger_size(self._diff, file) <= self._most_bytes


def _too_large(file: FileChange) -> Extra:
    does = f"{verb_for(file)} {quoted(file.path)}, which is too large to compare"
    return Extra(Kind.UNREADABLE, file.path, file.path, does)


def _same_mode(file: FileChange) -> bool:
    return bool(file.old and file.new and file.old.mode == file.new.mode)


def _moved_unchanged(files: list[FileChange]) -> set[str]:
    """Both ends of each move that keeps the file's name and content."""

    def identity(file: FileChange) -> tuple[str, str]:
        entry = file.old or file.new
        return file.path.rpartition("/")[2], entry.id if entry else ""

    deleted, added = (
        {identity(file) for file in files if not getattr(file, side)} for side in ("new", "old")
    )
    both = deleted & added
    return {file.path for file in files if not (file.old and file.new) and identity(file) in both}
