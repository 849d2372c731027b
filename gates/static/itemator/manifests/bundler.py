"""Gemfile and gemspec, read as Ruby syntax and never run."""

import re

from tree_sitter import Node

from gates.static.itemator.manifests.model import LOCAL, Dependency, Manifest, Unreadable, is_version
from gates.static.itemator.syntax import depth_of, descendants, field, parse, text_of

_DECLARATIONS = {
    "gem": "",
    "add_dependency": "",
    "add_runtime_dependency": "",
    "add_development_dependency": "development",
}
_MOST_DEPTH = 50
_SOURCES = ("git", "github", "gitlab", "bitbucket", "gist", "source", "branch", "ref", "tag", "path")


def gemfile(text: str) -> Manifest:
    root = parse("ruby", text.encode())
    if root.has_error:
        raise Unreadable("it is not valid Ruby")
    if depth_of(root) > _MOST_DEPTH:
        raise RecursionError
    manifest, nodes, rest, understood_until = Manifest(), list(descendants(root)), [], 0
    variables = {field(node, "left"): field(node, "right") for node in nodes if node.type == "assignment"}
    for node in nodes:
        if node.start_byte < understood_until:
            continue
        if _understood(manifest, node, variables):
            understood_until = node.end_byte
        elif not node.children and node.type != "comment":
            rest.append(_plain(node))
    manifest.rest.add(" ".join(rest))
    return manifest


def _understood(manifest: Manifest, node: Node, variables: dict[str, str]) -> bool:
    if node.type == "assignment" and field(node, "left").endswith(".version"):
        value = _plain(node.child_by_field_name("right"))
        manifest.version = value if is_version(value) else ""
        return bool(manifest.version)
    method, arguments = field(node, "method"), _arguments(node)
    if node.type != "call" or not arguments:
        return False
    if method in ("source", "git", "github"):
        manifest.add_registry(_plain(arguments[0]))
    elif method == "ruby":
        manifest.dependencies.append(Dependency("ruby", _plain(arguments[0])))
    elif method in _DECLARATIONS:
        manifest.dependencies.append(_dependency(node, arguments, variables))
    else:
        return False
    return node.child_by_field_name("block") is None


def _dependency(call: Node, arguments: list[Node], variables: dict[str, str]) -> Dependency:
    options = {
        field(pair, "key").strip(":'\""): _plain(pair.child_by_field_name("value"))
        for pair in arguments
        if pair.type == "pair"
    }
    parent = call.parent
    while parent:
        if parent.type == "call" and field(parent, "method") in ("group", *_SOURCES):
            options.setdefault(field(parent, "method"), ", ".join(map(_plain, _arguments(parent))))
        parent = parent.parent
    source = " ".join(options.pop(key) for key in _SOURCES[:-1] if key in options)
    source = source or (LOCAL + options.pop("path") if "path" in options else "")
    grouped = [options.pop(key) for key in ("group", "groups") if key in options]
    group = "development" if grouped else _DECLARATIONS[field(call, "method")]
    wanted = (text_of(argument) for argument in arguments[1:] if argument.type != "pair")
    version = re.sub(r"""["'\[\]]|\.freeze""", "", ", ".join(variables.get(one, one) for one in wanted))
    described = [group, *(f"{key} {value}" for key, value in sorted(options.items()))]
    return Dependency(_plain(arguments[0]), version, source, "; ".join(filter(None, described)))


def _arguments(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return [node for node in arguments.named_children if node.type != "comment"] if arguments else []


def _plain(node: Node | None) -> str:
    return re.sub(r"^%q.(.*).$", r"\1", text_of(node).removesuffix(".freeze")).strip("'\"")
