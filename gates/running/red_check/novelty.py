"""Tells new tests from those that were only renamed, moved, split or folded into a table."""

from collections import Counter, defaultdict
from collections.abc import Collection

from msgspec import Struct

from gates.running.red_check.results import Test


class Novelty(Struct, frozen=True):
    new: list[Test]
    reworked: list[Test]
    """Edited, but claiming nothing that the old tests did not."""


def compare(before: Collection[Test], after: Collection[Test]) -> Novelty:
    arrived, gone = _unmatched(after, before), _unmatched(before, after)
    known_literals = frozenset().union(*(test.literals for test in gone))
    earlier = defaultdict(list)
    for test in before:
        earlier[test.key].append(test)
    rows = Counter(test.key for test in after)

    def is_reworked(test: Test) -> bool:
        if gone and test.literals <= known_literals:
            return True
        old = earlier[test.key]
        return bool(old) and rows[test.key] <= len(old) and test.assertions <= old[0].assertions

    return Novelty([test for test in arrived if not is_reworked(test)], list(filter(is_reworked, arrived)))


def _unmatched(tests: Collection[Test], others: Collection[Test]) -> list[Test]:
    """Each of `others` stands for one test only, so a copy of a test that is still there is unmatched."""
    own, theirs = ({(test.id, test.fingerprint) for test in side} for side in (tests, others))
    spare = Counter(fingerprint for _, fingerprint in theirs - own)
    unmatched = []
    for test in tests:
        if (test.id, test.fingerprint) not in theirs:
            spare[test.fingerprint] -= 1
            if spare[test.fingerprint] < 0:
                unmatched.append(test)
    return unmatched
