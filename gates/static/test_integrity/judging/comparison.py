"""One test before and after the change, and the assertions and rows that only one side has."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import pairwise

from gates.static.test_integrity.judging.likeness import overlap, telling
from gates.static.test_integrity.model import Check, Row, Test
from gates.static.test_integrity.syntax.nodes import words_of

_WINDOW = 25
_CONSUMING = frozenset(
    ("next", "pop", "read", "poll", "recv", "take", "shift", "consume", "acquire", "allow")
)


@dataclass(eq=False)
class Comparison:
    old: Test
    new: Test
    """An empty test stands for the side that does not exist."""
    lost: list[Check] = field(init=False)
    gained: list[Check] = field(init=False)
    matched: list[tuple[Check, Check]] = field(default_factory=list)
    """Assertions that were edited."""

    def __post_init__(self) -> None:
        self.lost = [check for check in _without_repeats(self.old.checks) if check.can_fail]
        self.gained = list(self.new.checks)
        self.match(lambda check: (check.meaning, check.word, *(each[:2] for each in check.obstacles)))
        self.matched.clear()
        self.match(lambda check: check.meaning)
        self.lost_rows = _only_in(self.old.rows, self.new.rows)
        self.gained_rows = _only_in(self.new.rows, self.old.rows)

    def match(self, key: Callable[[Check], Hashable]) -> None:
        if not (self.lost and self.gained):
            return
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, check in enumerate(self.gained):
            waiting[key(check)].append(at)
        found = ((at, waiting.get(key(check))) for at, check in enumerate(self.lost))
        self._settle({at: candidates.popleft() for at, candidates in found if candidates})

    def match_alike(self) -> None:
        """Each is compared with those at about the same place. The most alike are settled first."""
        if not (self.lost and self.gained):
            return
        before, after = ([telling(c.tokens + c.written) for c in side] for side in (self.lost, self.gained))
        repeats = {check.meaning for check in self.old.checks}
        scored = []
        for at, old in enumerate(self.lost):
            middle = at * len(self.gained) // len(self.lost)
            for other in range(max(middle - _WINDOW, 0), min(middle + _WINDOW, len(self.gained))):
                new, alike = self.gained[other], overlap(before[at], after[other])
                bonus = 0.3 * (new.relation is old.relation) + 0.2 * (new.expected == old.expected)
                related = alike or (new.expected == old.expected and new.relation is old.relation)
                if (related and new.meaning not in repeats) or not new.can_fail:
                    weaker = new.relation.strength < old.relation.strength
                    scored.append((0.2 * weaker - alike - bonus, abs(other - middle), at, other))
        pairs: dict[int, int] = {}
        taken: set[int] = set()
        for *_, at, other in sorted(scored):
            if at not in pairs and other not in taken:
                pairs[at] = other
                taken.add(other)
        self._settle(pairs)

    def _settle(self, pairs: dict[int, int]) -> None:
        taken = set(pairs.values())
        self.matched += [(self.lost[at], self.gained[other]) for at, other in pairs.items()]
        self.lost = [check for at, check in enumerate(self.lost) if at not in pairs]
        self.gained = [check for at, check in enumerate(self.gained) if at not in taken]


def _without_repeats(checks: list[Check]) -> list[Check]:
    """The same assertion on the very next line adds nothing, unless it consumes something."""
    return checks[:1] + [
        check
        for before, check in pairwise(checks)
        if (check.line - 1, check.meaning) != (before.line, before.meaning)
        or any(_CONSUMING.intersection(words_of(token)) for token in check.written)
    ]


def _only_in(rows: list[Row], others: list[Row]) -> list[Row]:
    """A repeated row tests nothing more, so it neither counts as lost nor makes up for one."""
    present = {row.tokens for row in others}
    return list({row.tokens: row for row in rows if row.tokens not in present}.values())
