"""Puts a mutant into functions that already exist, wherever decorators, closures or classes hold them."""

from __future__ import annotations

import ast
import gc
import inspect
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType

_SUSPENDED = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}
_KIND = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class LiveCode:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._originals: dict[str, CodeType] = {}
        self._holders: dict[str, list[tuple[CodeType, FunctionType | None]]] = {}
        """By file name. A generator that has started holds code too, which cannot be replaced."""
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType:
                self._holders.setdefault(thing.__code__.co_filename, []).append((thing.__code__, thing))
            elif kind is GeneratorType or kind is CoroutineType or kind is AsyncGeneratorType:
                code = getattr(thing, _SUSPENDED[kind])
                self._holders.setdefault(code.co_filename, []).append((code, None))

    def learn(self, path: str, original: bytes) -> None:
        """Before the fork, so that it is done once for each file."""
        if path not in self._originals:
            file = str(self._root / path)
            self._originals[path] = _compiled(original, file)
            aliases = [name for name in self._holders if os.path.realpath(name) == file]
            self._holders[file] = [held for name in aliases for held in self._holders[name]]

    def swap(self, path: str, source: bytes | ast.Module) -> bool:
        """False if only a new import can put this source in place."""
        file = self._root / path
        try:
            pairs = dict(_pairs(self._originals[path], _compiled(source, str(file))))
        except SyntaxError:
            return False
        for code, function in self._holders[str(file)]:
            # No partner: the mutant removed it, or an import hook rewrote it.
            mutated = pairs.get(code)
            if mutated is None or (function is None and mutated != code):
                return False
            if function is not None and mutated != code:
                if mutated.co_freevars != code.co_freevars or (mutated.co_flags ^ code.co_flags) & _KIND:
                    return False
                function.__code__ = mutated
        return True


def _compiled(source: bytes | ast.Module, name: str) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, name, "exec", dont_inherit=True)


def _pairs(original: CodeType, mutated: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    yield original, mutated
    old, new = ([c for c in code.co_consts if isinstance(c, CodeType)] for code in (original, mutated))
    if [code.co_name for code in old] == [code.co_name for code in new]:
        for at, code in enumerate(old):
            yield from _pairs(code, new[at])
