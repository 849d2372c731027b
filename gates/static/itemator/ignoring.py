"""`.gitignore` files."""

import posixpath
from itertools import chain

from forge.diff import Diff, Entry, FileChange
from rules.documents import MAX_BYTES
from rules.paths import PathPatterns

_MOST_BYTES = MAX_BYTES // 16
_MOST_NEW_PATTERNS = 30


def lines_of(diff: Diff, entry: Entry | None) -> list[str]:
    if entry is None or diff.size(entry) > _MOST_BYTES:
        return []
    return diff.read(entry).decode("utf-8-sig", errors="replace").splitlines()


def hides_nothing(diff: Diff, file: FileChange) -> bool:
    """It only gains patterns, and they fit no file of the repository. Linters skip what git ignores."""
    folder, name = posixpath.split(file.path)
    if name != ".gitignore" or not (file.new and file.new.is_file) or diff.size(file.new) > _MOST_BYTES:
        return False
    old, new = (_rules(diff, side) for side in (file.old, file.new))
    known = set(old)
    added = [line for line in new if line not in known]
    if diff.size(file.old) > _MOST_BYTES or [line for line in new if line in known] != old:
        return False
    if len(added) > _MOST_NEW_PATTERNS or any(line.startswith("!") for line in added):
        return False
    hidden = PathPatterns(added)
    prefix = folder and f"{folder}/"
    paths = chain(diff.head.entries, (gone.path for gone in diff.files if not gone.new))
    return not any(hidden.matches(path.removeprefix(prefix)) for path in paths if path.startswith(prefix))


def _rules(diff: Diff, entry: Entry | None) -> list[str]:
    return [line.rstrip() for line in lines_of(diff, entry) if line.strip() and not line.startswith("#")]
