"""Reading syntax trees."""

from collections.abc import Iterator

from tree_sitter import Node

from gates.grammars import parser


def parse(language: str, source: bytes) -> Node:
    return parser(language).parse(source).root_node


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
