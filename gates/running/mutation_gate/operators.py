"""mutmut's operators. Their list is private to mutmut, so its version is pinned and only this module knows it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import libcst as cst
from mutmut.mutation.mutators import mutation_operators


def mutations(node: cst.CSTNode) -> Iterator[tuple[str, cst.CSTNode]]:
    """Each operator's name with the node that it puts in this one's place."""
    for name, operator in _operators_for(type(node)):
        for mutated in operator(node):
            yield name, mutated


@cache
def _operators_for(kind: type) -> list[tuple[str, Any]]:
    return [(name, operator) for accepted, name, operator in mutation_operators if issubclass(kind, accepted)]
