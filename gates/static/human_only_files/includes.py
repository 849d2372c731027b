"""Finds the CI file and everything that it includes from the same repository."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from forge.diff import Tree
from rules.documents import Mapping, Node, Scalar, Sequence, read_yaml
from rules.errors import DocumentError
from rules.paths import PathPatterns, literal_pattern

_DEFAULT_CI_FILE = ".gitlab-ci.yml"
_VARIABLE = re.compile(r"\$\[\[[^\[\]]*\]\]|\$\{\w+\}|\$\w+|%\w+%")
_OWN_PROJECT = re.compile(r"\$\{?CI_PROJECT_(PATH|NAME)\b")


def ci_files(tree: Tree, ci_config_path: str, project_path: str) -> tuple[list[str], dict[str, str]]:
    """Path patterns, which also cover files that do not exist yet; and the files that cannot be read."""
    patterns: list[str] = []
    unreadable: dict[str, str] = {}
    seen: set[str] = set()
    pending = _patterns_for(_root_file(ci_config_path, project_path))
    while pending:
        patterns += pending
        matcher = PathPatterns(pending)
        paths = [
            path for path in tree.entries if _is_yaml(path) and path not in seen and matcher.matches(path)
        ]
        seen.update(paths)
        tree.prefetch(paths)
        found: list[str] = []
        for path in paths:
            try:
                found += _included_by(tree, path, project_path)
            except DocumentError as error:
                unreadable[path] = error.cause
        pending = sorted({pattern for path in found for pattern in _patterns_for(path)} - set(patterns))
    return patterns, unreadable


def _is_yaml(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml"))


def _root_file(ci_config_path: str, project_path: str) -> str:
    path, at, project = ci_config_path.partition("@")
    elsewhere = "://" in path or (at and not _is_own(project.partition(":")[0], project_path))
    return _DEFAULT_CI_FILE if elsewhere or not path else path


def _included_by(tree: Tree, path: str, project_path: str) -> Iterator[str]:
    content = tree.read(path) or b""
    if tree.entries[path].is_symlink:
        yield posixpath.join(posixpath.dirname(path), content.decode(errors="surrogateescape"))
        return
    for document in read_yaml(content, path, duplicate_keys=True):
        for include in _include_values(document):
            yield from _local_paths(include, project_path)


def _include_values(document: Node) -> Iterator[Node]:
    """The top-level `include`, that of the `spec` header, and those of child pipelines."""
    if not isinstance(document, Mapping):
        return
    jobs = [job for job in document.values() if isinstance(job, Mapping)]
    for holder in (document, document.get("spec"), *(job.get("trigger") for job in jobs)):
        if isinstance(holder, Mapping) and "include" in holder:
            yield holder["include"]


def _local_paths(include: Node | None, project_path: str) -> Iterator[str]:
    if isinstance(include, Sequence):
        for item in include:
            yield from _local_paths(item, project_path)
    elif isinstance(include, Scalar):
        if include.kind != "null" and "://" not in include:
            yield include
    elif include is not None:
        yield from _local_paths(include.get("local"), project_path)
        if _is_own(str(include.get("project", "")), project_path):
            yield from _local_paths(include.get("file"), project_path)
        address, _, name = str(include.get("component", "")).partition("@")[0].rpartition("/")
        # The server's part of the address can hold a path too.
        steps = address.split("/")
        if any(_is_own("/".join(steps[at:]), project_path) for at in range(1, max(len(steps) - 1, 2))):
            yield from (f"templates/{name}.yml", f"templates/{name}/template.yml")


def _is_own(project: str, project_path: str) -> bool:
    """A variable may hold anything."""
    pattern = _VARIABLE.sub("*", project).strip("/").lower()
    return bool(_OWN_PROJECT.search(project) or (pattern and fnmatchcase(project_path.lower(), pattern)))


def _patterns_for(include: str) -> list[str]:
    """In GitLab `**` crosses folders even inside a name, and a variable may hold anything."""
    path = posixpath.normpath(_VARIABLE.sub("**", include).lstrip("/") or ".")
    first, deep, _ = path.partition("**")
    if not deep:
        return [literal_pattern(path).replace("\\*", "*")]
    start, end = (literal_pattern(part).replace("\\*", "*") for part in (first, path.rpartition("**")[2]))
    end = end.removeprefix("/")
    # Only YAML files can be included, so an open end does not stand for every file.
    ends = [end] if end else [".yml", ".yaml"]
    within = "" if first.endswith("/") or not first else "*/"
    return [
        pattern
        for end in ends
        for pattern in (f"{start}*{end}", f"{start}{within}**{end if end.startswith('/') else '/*' + end}")
    ]
