"""Ties an edit to the request by what the two do not share by chance."""

import re
from functools import cache, cached_property
from itertools import pairwise

from forge.diff import Diff, FileChange
from gates.static.itemator.brief import Brief
from gates.static.itemator.extra import changed_passages, larger_size
from gates.static.itemator.passages import Passage
from gates.static.itemator.wording import ordered_stems, stems, word_set
from rules.documents import MAX_BYTES

# Code spans, and words that no sentence holds by chance: `actions/checkout`, `3.13`, `LangVersion`, `E501`.
_TERM = re.compile(
    r"`([^`]{3,80})`|(?<![\w.])(\.?\w+(?:[-_./]\w+)+/?|[A-Za-z]+(?:[a-z][A-Z]|\d)\w*|\.\w{3,}|\w+/)"
)
_SOURCE_OR_TEST = re.compile(r"(?i)^test|\.(py|[jt]sx?|go|rs|rb|java|kt|cs|c|cpp|h)$|^e\.g|^i\.e")
_JOB = re.compile(r"(?<![\w-])([\w-]+)`? (?:job|stage)\b")
_MOST_TERMS = 200
_SHORTEST_START = 5


class Clues:
    """A word that the changed code also holds is about that code, and is no clue to anything else."""

    def __init__(self, diff: Diff, brief: Brief, code: list[FileChange], is_repair: bool) -> None:
        self._diff, self._brief, self._code = diff, brief, code
        # A repair's title is made of the names of whatever failed.
        own = (one for one in brief.clauses if one.is_request or (one.is_title and not one.forbids))
        self._clauses = [] if is_repair else list(own)

    def explain(self, passage: Passage) -> bool:
        """The request spells out the passage's content, or shares a rare word with it."""
        passage = passage.bare
        text = f"{passage.old}\n{passage.new}".lower()
        if any(term in text for term in self._terms):
            return True
        before, after = _marks(passage.old), _marks(passage.new)
        # Where only a value moves, the words beside it say what it is.
        altered = before ^ after or before | _marks(passage.above)
        shared = altered & self._marks
        return bool(shared) and not shared <= self._marks_of_the_code

    def point_at(self, name: str) -> bool:
        """ "codspeed" points at `pytest-codspeed`, and "brotli" at `brotlipy`. "pytest" is only a family."""
        words = ordered_stems(name)
        ends = ((word, range(_SHORTEST_START, len(word) + 1)) for word in words[1:] or words)
        if any(first + second in self._marks for first, second in pairwise(words)):
            return True
        return any(word[:end] in self._requested_words for word, each in ends for end in each)

    @cached_property
    def _requested_words(self) -> set[str]:
        return _rare(stems(" ".join(one.text for one in self._clauses if one.is_request)))

    @cached_property
    def _marks(self) -> set[str]:
        return {mark for one in self._clauses for mark in _marks(re.sub(r"\w+://\S+", "", one.original))}

    @cached_property
    def _terms(self) -> list[str]:
        """ "Fix `parse_date`" must not excuse leaving `parse_date` out of a check."""
        requests = [one for one in self._brief.wishes if not one.text.startswith("fix ")]
        found = (term[1] or term[2] for clause in requests for term in _TERM.finditer(clause.original))
        terms = [term.lower() for term in found if not _SOURCE_OR_TEST.search(term)]
        terms += [f"{job}:" for clause in requests for job in _JOB.findall(clause.text)]
        terms = list(dict.fromkeys(terms))[:_MOST_TERMS]
        terms += re.findall(r"(?<=[a-z])\d+\.\d+", " ".join(terms))
        return [*terms, *(term.replace(".", "") for term in terms if re.fullmatch(r"3\.\d+", term))]

    @cached_property
    def _marks_of_the_code(self) -> set[str]:
        """Only as far as the request has them too."""
        diff, found = self._diff, set()
        for file in self._code:
            is_small = larger_size(diff, file) <= MAX_BYTES
            sides = (side for pair in changed_passages(diff, file) for side in pair) if is_small else ()
            found |= self._marks & _marks("\n".join((file.path, *sides)))
        return found


def _rare(words: set[str]) -> set[str]:
    return {word for word in words if len(word) > 3} - _everyday()


def _marks(text: str) -> set[str]:
    """Its rare words, and each two words in a row."""
    words = ordered_stems(text)
    pairs = {first + second for first, second in pairwise(words) if not {first, second} <= commonplace()}
    return _rare(set(words)) | pairs


@cache
def commonplace() -> set[str]:
    return stems(" ".join(word_set("commonplace")))


@cache
def _everyday() -> set[str]:
    return stems(" ".join(word_set("everyday") | word_set("requests"))) | commonplace()
