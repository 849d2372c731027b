"""tree-sitter parsers. A grammar is loaded when a file first needs it."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser

_IN_TYPESCRIPT_PACKAGE = ("typescript", "tsx")


@cache
def parser(grammar: str) -> Parser:
    if grammar in _IN_TYPESCRIPT_PACKAGE:
        return Parser(Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")()))
    return Parser(Language(import_module(f"tree_sitter_{grammar}").language()))
