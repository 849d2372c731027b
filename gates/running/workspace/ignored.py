"""Gives a copy what tests need and git does not hold: generated files, built extensions, dependencies."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from forge.checkout import ignored_paths
from forge.diff import Tree

MOST_BYTES = 200 * 1024 * 1024
MOST_FILES = 5000
_LEFTOVERS = shutil.ignore_patterns(
    *("__pycache__", "*.pyc", ".git", ".*_cache", ".cache", ".vite", ".vite-temp", ".hypothesis"),
    *(".tox", ".nox", ".coverage", ".coverage.*", "htmlcov", "mutants"),
)
# A build writes to these, so a link to one would change the user's files.
_BUILD_OUTPUT = {"target", "build", "_build", "dist", "out", "bin", "obj", ".gradle", ".next", "tmp", "log"}


def bring_ignored(tree: Tree, copy: Path, leave_out: Iterable[str]) -> None:
    """Copies, so that a test's writes stay in the copy. Only dependencies and what is too large are linked."""
    original = tree.repository.directory.resolve()
    submodules = [path for path, entry in tree.entries.items() if entry.is_submodule]
    for path in sorted({*ignored_paths(tree.repository)}.difference(leave_out).union(submodules)):
        source, target = original / path, copy / path
        if _LEFTOVERS("", path.split("/")) or copy.is_relative_to(source):
            continue
        if path in submodules:
            target.rmdir()
        if (
            target.parent.resolve().is_relative_to(copy)
            and target.parent.is_dir()
            and not os.path.lexists(target)
        ):
            # What cannot be read here, such as a socket or another user's file, the tests cannot need.
            with suppress(OSError):
                _bring(source, target)


def _bring(source: Path, target: Path) -> None:
    if source.is_symlink():
        target.symlink_to(source.readlink())
    elif source.name == "node_modules":
        _link_packages(source, target)
    elif (source / "pyvenv.cfg").exists() or (source / "conda-meta").exists() or _is_large(source):
        if source.name not in _BUILD_OUTPUT:
            target.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=_LEFTOVERS)
    elif source.is_file():
        shutil.copy2(source, target)


def _link_packages(source: Path, target: Path) -> None:
    """One link each, so that caches land in the copy and a monorepo's own packages resolve inside it."""
    target.mkdir()
    for child in source.iterdir():
        if child.is_symlink():
            (target / child.name).symlink_to(child.readlink())
        elif child.name.startswith("@") and child.is_dir():
            _link_packages(child, target / child.name)
        elif not _LEFTOVERS("", [child.name]):
            (target / child.name).symlink_to(child)


def _is_large(source: Path) -> bool:
    size, count = source.lstat().st_size, 0
    for folder, _, names in os.walk(source):
        count += len(names)
        size += sum(Path(folder, name).lstat().st_size for name in names)
        if size > MOST_BYTES or count > MOST_FILES:
            return True
    return size > MOST_BYTES
