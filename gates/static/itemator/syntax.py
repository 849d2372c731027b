"""Syntax trees. A grammar is loaded when a file first needs it."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

_LOADERS = {"typescript": "language_typescript", "tsx": "language_tsx"}


def parse(language: str, source: bytes) -> Node:
    return _parser(language).parse(source).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def descendants(root: Node) -> Iterator[Node]:
    """In source order, the root first."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.children))


def depth_of(root: Node) -> int:
    depth, level = 0, [root]
    while level := [child for node in level for child in node.children]:
        depth += 1
    return depth


@cache
def _parser(language: str) -> Parser:
    grammar = import_module(f"tree_sitter_{'typescript' if language in _LOADERS else language}")
    return Parser(Language(getattr(grammar, _LOADERS.get(language, "language"))()))
