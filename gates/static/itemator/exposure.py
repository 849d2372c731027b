"""A private module's names are public only as far as the module above it passes them on."""

import posixpath
import re

from forge.diff import Tree
from rules.documents import MAX_BYTES


def exposed_names(base: Tree, path: str) -> set[str] | None:
    """None if all that the file declares public can be reached from outside."""
    folder, name = posixpath.split(path)
    if re.fullmatch(r"_(?!_)\w+\.py", name):
        package = _text(base, posixpath.join(folder, "__init__.py"))
        imported = " ".join(re.findall(rf"\.{name[:-3]} import (\([^()]*|.*)", package))
        return None if "*" in imported else set(re.findall(r"\w+", imported))
    return _rust_exposure(base, path) if name.endswith(".rs") else None


def _rust_exposure(base: Tree, path: str) -> set[str] | None:
    module = path.removesuffix(".rs").removesuffix("/mod")
    while module:
        folder, name = posixpath.split(module)
        candidates = (
            *(posixpath.join(folder, file) for file in ("lib.rs", "mod.rs", "main.rs")),
            f"{folder}.rs",
        )
        parent = next((file for file in candidates if file in base.entries), None)
        if parent is None or name == "lib":
            return None
        source = _text(base, parent)
        if parent.endswith("main.rs"):
            return set()
        if re.search(rf"(?m)^\s*(pub\(\w+\) )?mod {re.escape(name)};", source):
            passed_on = " ".join(re.findall(r"\bpub use ([^;]*)", source))
            return None if f"{name}::*" in passed_on else set(re.findall(r"\w+", passed_on))
        module = "" if parent.endswith("lib.rs") else folder
    return None


def _text(base: Tree, path: str) -> str:
    entry = base.entries.get(path)
    if entry is None or not entry.is_file or base.repository.size(entry.id) > MAX_BYTES:
        return ""
    return (base.read(path) or b"").decode(errors="replace")
