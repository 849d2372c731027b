"""Writes trees into a scratch folder from raw objects. No filter or hook runs, and nothing lands outside it."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from forge.diff import Entry, Tree
from forge.git import MAX_BLOB_BYTES, GitError, Repository, path_text
from rules.paths import folded
from rules.text import quoted

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")


def write_tree(tree: Tree, folder: Path, paths: Iterable[str] | None = None) -> None:
    """All of the tree, or only `paths`. One of `paths` that the tree lacks is removed from the folder."""
    chosen = list(tree.entries if paths is None else paths)
    tree.prefetch(chosen)
    for path in chosen:
        if path not in tree.entries:
            _remove(folder, path)
    for path in chosen:
        if entry := tree.entries.get(path):
            _write(tree.repository, entry, _cleared(folder, path))


def ignored_paths(repository: Repository) -> list[str]:
    """What git ignores in the working tree. A folder that is ignored as a whole is listed once."""
    if repository.text("rev-parse", "--is-inside-work-tree") != "true":
        return []
    listing = repository.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path_text(name).rstrip("/") for name in listing.split(b"\0")[:-1]]


def _write(repository: Repository, entry: Entry, target: Path) -> None:
    if entry.is_submodule:
        target.mkdir()
        return
    if entry.is_symlink:
        target.symlink_to(os.fsdecode(repository.blob(entry.id, entry.path)))
        return
    if repository.size(entry.id) > MAX_BLOB_BYTES:
        with repository.lines("cat-file", "blob", entry.id) as pieces, target.open("xb") as file:
            file.writelines(pieces)
    else:
        content = repository.blob(entry.id, entry.path)
        if _is_lfs_content(repository.directory / entry.path, pointer=content):
            shutil.copyfile(repository.directory / entry.path, target)
        else:
            target.write_bytes(content)
    if entry.mode == "100755":
        target.chmod(0o755)


def _is_lfs_content(file: Path, pointer: bytes) -> bool:
    found = _LFS_POINTER.match(pointer)
    if not found or not file.is_file():
        return False
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest() == found[1].decode()


def _cleared(folder: Path, path: str) -> Path:
    """A free place for the file. A link on the way is replaced by a folder, never followed."""
    *parents, name = _steps(path)
    for step in parents:
        folder /= step
        if not _is_real_folder(folder):
            folder.unlink(missing_ok=True)
            folder.mkdir()
    _delete(folder / name)
    return folder / name


def _remove(folder: Path, path: str) -> None:
    *parents, name = _steps(path)
    passed = [folder.joinpath(*parents[: depth + 1]) for depth in range(len(parents))]
    if all(map(_is_real_folder, passed)):
        _delete(folder.joinpath(*parents, name))
        # Python would import a folder that is left empty as a namespace package.
        for parent in reversed(passed):
            if all(child.name == "__pycache__" for child in parent.iterdir()):
                shutil.rmtree(parent)


def _delete(target: Path) -> None:
    if _is_real_folder(target):
        shutil.rmtree(target)
    else:
        target.unlink(missing_ok=True)


def _is_real_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _steps(path: str) -> list[str]:
    steps = path.split("/")
    if any(folded(step) in ("", ".", "..", ".git") for step in steps):
        raise GitError(f"The tree holds the path {quoted(path)}, which git forbids.", "Remove that path.")
    return steps
