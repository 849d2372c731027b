"""Words that make a comparison blind to a difference."""

from collections.abc import Iterable
from functools import cache

from rules.tables import table


@cache
def _differences() -> dict[str, str]:
    return {word: kind for kind, words in table("test_words")["blurs"].items() for word in words}


def blurs_in(tokens: Iterable[str]) -> frozenset[str]:
    """The differences that these words hide, such as `letter case`."""
    differences = _differences()
    return frozenset(differences[token] for token in tokens if token in differences)
