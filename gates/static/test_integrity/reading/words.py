"""Looks names up in the vocabulary of test frameworks."""

from functools import cache, lru_cache

from gates.static.test_integrity.syntax.nodes import words_of
from rules.tables import table


@cache
def known(key: str) -> frozenset[str]:
    return frozenset(table("test_words")[key])


@lru_cache(maxsize=8192)
def plain(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def _matchers() -> dict[str, str]:
    return {word: kind for kind, words in table("test_words")["matchers"].items() for word in words}


@lru_cache(maxsize=8192)
def matcher(name: str) -> tuple[str, bool]:
    """The kind of matcher that a name stands for (`custom` if unknown), and whether it is negated."""
    words = [word for word in words_of(name) if word not in known("negations")]
    negated = len(words) < len(words_of(name))
    if words[-1:] in (["a"], ["an"]):
        return "type", negated
    while words and words[0] in known("fillers"):
        del words[0]
    core = "".join(words)
    # testify has a twin of each assertion that takes a format: `Equalf`.
    return _matchers().get(core) or (
        core[1:] and _matchers().get(core.removesuffix("f"))
    ) or "custom", negated
