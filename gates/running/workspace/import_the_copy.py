"""Makes the project's interpreter import the scratch copy, however the project is installed.

Stand-alone, for Python 3.9 and later. It is loaded as `sitecustomize`, so it also reaches the
processes that tests start.
"""
# Importing pathlib would slow the start of every process.
# ruff: noqa: PTH110, PTH117, PTH118, PTH120, PTH123

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location


class CopyFinder:
    """Asks the other finders, and corrects an answer that comes from the user's tree or an install."""

    def __init__(self, original: str, copy: str, roots: list[str], absent: list[str]) -> None:
        self.original = original
        self.copy = copy
        self.roots = roots
        self.absent = set(absent)
        self.site_folders = [entry for entry in sys.path if entry.endswith("-packages")]
        self.environment = [
            os.path.realpath(path) for path in (*self.site_folders, os.path.dirname(os.__file__))
        ]

    def install(self) -> None:
        sys.path[:] = [self.moved(entry) or entry for entry in sys.path]
        first_site = next(
            (at for at, entry in enumerate(sys.path) if entry in self.site_folders), len(sys.path)
        )
        sys.path[first_site:first_site] = [root for root in self.roots if root not in sys.path[:first_site]]
        sys.meta_path.insert(0, self)  # type: ignore[arg-type]

    def moved(self, path: str) -> str | None:
        """The copy's counterpart of a path in the user's tree."""
        if not os.path.isabs(path) or _inside(path, self.copy) or _inside(path, os.path.dirname(__file__)):
            return None
        if any(_inside(path, folder) for folder in self.environment):
            return None
        real = os.path.realpath(path)
        if not _inside(real, self.original) or any(_inside(real, folder) for folder in self.environment):
            return None
        return self.copy + real[len(self.original) :]

    def find_spec(self, name: str, path: list[str] | None = None, target: None = None) -> ModuleSpec | None:
        spec = self._ask_the_others(name, path, target) or self._built_at_install(name, path)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        moved = self.moved(spec.origin)
        if moved and os.path.exists(moved):
            return spec_from_file_location(name, moved)
        installed = any(_inside(spec.origin, folder) for folder in self.site_folders)
        if (moved and moved.endswith(".py")) or (installed and name in self.absent):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec

    def _ask_the_others(self, name: str, path: list[str] | None, target: None) -> ModuleSpec | None:
        finders: list[object] = list(sys.meta_path)
        for finder in finders[finders.index(self) + 1 :] if self in finders else ():
            find = getattr(finder, "find_spec", None)
            spec: ModuleSpec | None = find(name, path, target) if find else None
            if spec is not None:
                return spec
        return None

    def _built_at_install(self, name: str, path: list[str] | None) -> ModuleSpec | None:
        """An extension or generated module that exists only in the installed package."""
        if not path or not any(_inside(str(entry), self.copy) for entry in path):
            return None
        package = name.split(".")[:-1]
        return PathFinder.find_spec(name, [os.path.join(folder, *package) for folder in self.site_folders])


def _inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def _start() -> None:
    here = os.path.dirname(__file__)
    with open(os.path.join(here, "settings.json"), encoding="utf-8") as file:
        CopyFinder(**json.load(file)).install()
    shadowed = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if shadowed and shadowed.loader:
        shadowed.loader.exec_module(module_from_spec(shadowed))


if __name__ == "sitecustomize":
    _start()
