"""Two trees and what differs between them, whatever `.gitattributes` says."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from forge.git import Commit, Repository, path_text
from rules.caching import cached_property

MAX_LINE_DIFF_BYTES = 4 * 1024 * 1024
_RAW_OPTIONS = ("-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
_INDEX_LINE = re.compile(rb"index ([0-9a-f]+)\.\.([0-9a-f]+)")
_HUNK_LINE = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Entry(Struct, frozen=True):
    """One version of one file."""

    path: str
    mode: str
    id: str

    @property
    def is_symlink(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class FileChange(Struct, frozen=True):
    """A rename is a deletion and an addition, so that both names are judged. See `Diff.renames`."""

    path: str
    old: Entry | None
    new: Entry | None


class Hunk(Struct, frozen=True):
    """Line numbers, counted from 1 and by line feeds alone."""

    removed: range
    added: range


class Tree:
    def __init__(self, repository: Repository, id: str) -> None:
        self.repository = repository
        self.id = id

    @cached_property
    def entries(self) -> dict[str, Entry]:
        entries = {}
        self.repository.prefetch_trees(self.id)
        for row in self.repository.run("ls-tree", "-r", "-z", "--full-tree", self.id).split(b"\0")[:-1]:
            facts, _, path = path_text(row).partition("\t")
            mode, _, object_id = facts.split()
            entries[path] = Entry(path, mode, object_id)
        return entries

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or for a symlink its target. None if there is no such file."""
        entry = self.entries.get(path)
        return None if entry is None or entry.is_submodule else self.repository.blob(entry.id, path)

    def prefetch(self, paths: Iterable[str]) -> None:
        found = (self.entries[path] for path in paths if path in self.entries)
        self.repository.prefetch(entry.id for entry in found if not entry.is_submodule)


class Diff:
    """`base` and `head` are ids of commits or trees. `revisions` select the change's own commits."""

    def __init__(self, repository: Repository, base: str, head: str, revisions: tuple[str, ...] = ()) -> None:
        self.repository = repository
        self.base = Tree(repository, base)
        self.head = Tree(repository, head)
        self._revisions = revisions

    @cached_property
    def files(self) -> tuple[FileChange, ...]:
        return tuple(_file_changes(iter(self._diff_tree("-z", "--raw", "--no-renames").split(b"\0"))))

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.files)

    @cached_property
    def commits(self) -> tuple[Commit, ...]:
        return self.repository.commits(*self._revisions) if self._revisions else ()

    @cached_property
    def renames(self) -> dict[str, str]:
        """New path to old path, where git finds the two at least half alike."""
        if all(file.old for file in self.files) or all(file.new for file in self.files):
            return {}
        _ = self._sizes
        fields = self._diff_tree("-z", "--name-status", "-M", "--diff-filter=R").split(b"\0")[:-1]
        return {path_text(fields[at + 2]): path_text(fields[at + 1]) for at in range(0, len(fields), 3)}

    def size(self, entry: Entry | None) -> int:
        if entry is None or entry.is_submodule:
            return 0
        return self._sizes[entry.id] if entry.id in self._sizes else self.repository.size(entry.id)

    def read(self, entry: Entry | None) -> bytes:
        """Empty for a side that does not exist, and for a submodule."""
        return self.repository.blob(entry.id, entry.path) if entry and self.size(entry) else b""

    def hunks(self, file: FileChange) -> tuple[Hunk, ...]:
        """Past `MAX_LINE_DIFF_BYTES`, or when its type changed, all of a file counts as replaced."""
        if file.old and file.new:
            if file.old.id == file.new.id:
                return ()
            if (file.old.id, file.new.id) in self._hunks:
                return tuple(self._hunks[file.old.id, file.new.id])
        return (Hunk(self._every_line(file.old), self._every_line(file.new)),)

    def added_lines(self, file: FileChange) -> list[int]:
        return list(chain.from_iterable(hunk.added for hunk in self.hunks(file)))

    def removed_lines(self, file: FileChange) -> list[int]:
        return list(chain.from_iterable(hunk.removed for hunk in self.hunks(file)))

    @cached_property
    def _sizes(self) -> dict[str, int]:
        sides = (side for file in self.files for side in (file.old, file.new))
        blob_ids = [side.id for side in sides if side and not side.is_submodule]
        self.repository.prefetch(blob_ids)
        return {blob_id: self.repository.size(blob_id) for blob_id in blob_ids}

    @cached_property
    def _hunks(self) -> dict[tuple[str, str], list[Hunk]]:
        """Keyed by blob ids, so no path has to be parsed out of a patch."""
        too_large = [
            f":(top,literal,exclude){file.path}"
            for file in self.files
            if file.old and file.new and max(self.size(file.old), self.size(file.new)) > MAX_LINE_DIFF_BYTES
        ]
        options = ("-p", "-U0", "--text", "--full-index", "--no-renames", "--diff-filter=M")
        hunks: dict[tuple[str, str], list[Hunk]] = {}
        current: list[Hunk] = []
        arguments = ("diff-tree", *_RAW_OPTIONS, *options, self.base.id, self.head.id, "--", *too_large)
        with self.repository.lines(*arguments) as patch:
            for line in patch:
                if found := _INDEX_LINE.match(line):
                    current = hunks[found[1].decode(), found[2].decode()] = []
                elif found := _HUNK_LINE.match(line):
                    current.append(Hunk(_span(found[1], found[2]), _span(found[3], found[4])))
        return hunks

    def _every_line(self, entry: Entry | None) -> range:
        content = self.read(entry)
        unfinished = bool(content) and not content.endswith(b"\n")
        return range(1, content.count(b"\n") + unfinished + 1)

    def _diff_tree(self, *options: str) -> bytes:
        self.repository.prefetch_trees(self.base.id, self.head.id)
        return self.repository.run("diff-tree", *_RAW_OPTIONS, *options, self.base.id, self.head.id)


def _span(start: bytes, count: bytes | None) -> range:
    return range(int(start), int(start) + int(count or 1))


def _file_changes(fields: Iterator[bytes]) -> Iterator[FileChange]:
    for facts, raw_path in zip(fields, fields, strict=False):
        path = path_text(raw_path)
        old_mode, new_mode, old_id, new_id, _ = facts.decode().removeprefix(":").split()
        old = Entry(path, old_mode, old_id) if int(old_mode) else None
        new = Entry(path, new_mode, new_id) if int(new_mode) else None
        yield FileChange(path, old, new)
