"""Names and texts that a change cuts out of the product. A test that is about one may go with it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from gates.static.test_integrity.judging.product import product_text
from gates.static.test_integrity.sources import Sources
from gates.static.test_integrity.syntax.nodes import words_of

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_-]+[A-Za-z0-9]+)*")
_SHORTEST = 7
_MOST_WORDS = 5
_MOST_TEXT = 200


class RetiredWords:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._files = {file.path: file for file in sources.files}
        self._still_tested: dict[str, str] = {}

    def cover(self, path: str, tokens: Iterable[str]) -> bool:
        """Whether these tokens spell one, in any style, that the rest of their file does not."""
        found = self._retired and self._retired.intersection(
            term for token in tokens for term in _terms(token)
        )
        if found and path not in self._still_tested:
            texts = self._sources.texts([self._files[path]])
            self._still_tested[path] = "".join(_squeezed(product_text("", new)) for _, _, new in texts)
        return any(term not in self._still_tested[path] for term in found)

    @cached_property
    def _retired(self) -> set[str]:
        sources, retired = self._sources, set[str]()
        for file, *texts in sources.texts([file for file in sources.product if file.old and file.new]):
            if len(texts[1]) < len(texts[0]):
                old, new = (Counter(_NAME.findall(product_text(file.path, text))) for text in texts)
                # A file that gains much for what it loses is reworded, not cut.
                if (old - new).total() >= 2 * (new - old).total():
                    retired |= set(map(_squeezed, old.keys() - new.keys()))
        retired = {term for term in retired if len(term) >= _SHORTEST}
        for file, _, text in sources.texts(sources.product if retired else []):
            retired -= {
                term for name in set(_NAME.findall(product_text(file.path, text))) for term in _terms(name)
            }
        return retired


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def _terms(token: str) -> set[str]:
    """Each run of its words, so that `test_gift_wrap` and "--gift-wrap" both spell `giftWrap`."""
    words = words_of(token[:_MOST_TEXT])
    return {
        "".join(words[start:stop])
        for start in range(len(words))
        for stop in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1)
    }
