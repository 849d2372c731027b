"""Where in a repository Python's imports start."""

from collections.abc import Collection, Iterable, Iterator
from posixpath import dirname, join

_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_NOT_THE_PRODUCT = {
    "test",
    "tests",
    "testing",
    "example",
    "examples",
    "docs",
    "fixtures",
    "vendor",
    "third_party",
}


def import_roots(paths: Collection[str], installed: Collection[str]) -> tuple[str, ...]:
    """The top, `src`, and any folder by a build file that holds a package which is also installed."""
    roots = {""}
    if "src/__init__.py" not in paths and any(p.startswith("src/") and p.endswith(".py") for p in paths):
        roots.add("src")
    for path in paths:
        if path.endswith("/__init__.py"):
            folder, _, package = dirname(path).rpartition("/")
            if (
                package in installed
                and join(folder, "__init__.py") not in paths
                and _NOT_THE_PRODUCT.isdisjoint([*folder.split("/"), package])
                and any(
                    join(near, name) in paths for near in (folder, dirname(folder)) for name in _BUILD_FILES
                )
            ):
                roots.add(folder)
    return tuple(sorted(roots, reverse=True))


def module_names(paths: Iterable[str], roots: Collection[str]) -> Iterator[str]:
    for path in paths:
        for root in roots:
            prefix = join(root, "")
            if path.endswith(".py") and path.startswith(prefix):
                yield path[len(prefix) : -len(".py")].removesuffix("/__init__").replace("/", ".")
