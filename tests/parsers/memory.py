"""A change that is held in memory, so that a gate can judge thousands of them without starting git."""

import hashlib
from datetime import date
from itertools import takewhile
from pathlib import Path

from forge.diff import Diff, Entry, FileChange, Hunk
from forge.git import Repository
from gates.change import Change


class _Blobs(Repository):
    def __init__(self):
        super().__init__(Path("/builds/shop"), {})
        self._blobs = {}

    def add(self, path, content):
        data = content.encode() if isinstance(content, str) else content
        entry = Entry(path, "100644", hashlib.sha1(data).hexdigest())
        self._blobs[entry.id] = data
        return entry

    def prefetch(self, blob_ids):
        pass

    def size(self, blob_id):
        return len(self._blobs[blob_id])

    def blob(self, blob_id, name):
        return self._blobs[blob_id]

    def commit_id(self, ref):
        return None


class _Diff(Diff):
    def __init__(self, base, head):
        blobs = _Blobs()
        super().__init__(blobs, "base", "head")
        old = self.base.entries = {path: blobs.add(path, content) for path, content in base.items()}
        new = self.head.entries = old | {path: blobs.add(path, content) for path, content in head.items()}
        self.files = tuple(
            FileChange(path, old.get(path), new[path]) for path in head if old.get(path) != new[path]
        )
        self.renames = {}

    def hunks(self, file):
        """One, from the first line that differs to the last."""
        old, new = (
            self.read(side).removesuffix(b"\n").split(b"\n") if self.size(side) else []
            for side in (file.old, file.new)
        )
        start = _alike(old, new)
        end = _alike(old[start:][::-1], new[start:][::-1])
        return (Hunk(range(start + 1, len(old) - end + 1), range(start + 1, len(new) - end + 1)),)


def _alike(first, second):
    return sum(takewhile(bool, map(bytes.__eq__, first, second)))


def change_of(base, head, **facts):
    """`head` is laid over `base`."""
    usual = {"title": "Round totals", "project_path": "acme/shop", "today": date(2030, 1, 1)}
    return Change(diff=_Diff(base, head), **usual | facts)
