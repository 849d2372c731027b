"""Looks for a lost assertion or table row among all that the change added."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from gates.static.test_integrity.judging.comparison import Comparison
from gates.static.test_integrity.judging.error_checks import guards_a_step
from gates.static.test_integrity.judging.likeness import Index, name_words, share, telling
from gates.static.test_integrity.judging.strength import loosened, obstructed
from gates.static.test_integrity.model import (
    NOT,
    VALUE,
    Check,
    Relation,
    Row,
    Test,
    Tokens,
    names_in,
    values_in,
)
from gates.static.test_integrity.syntax.nodes import words_of

_MOST_TRIED = 40
_LABELS = frozenset(("name", "desc", "description", "title", "id", "label", "TestName", "DisplayName"))
_UNSPOKEN = frozenset((VALUE, VALUE + "null", VALUE + "true", VALUE + "false"))
"""Values that a matcher's name can stand for."""


class Elsewhere:
    def __init__(self, comparisons: Iterable[Comparison], data: Iterable[frozenset[str]]) -> None:
        self._comparisons = [each for each in comparisons if each.new.name or each.new.checks]
        self._gained = [(each, [c for c in each.gained if c.can_fail]) for each in self._comparisons]
        self._data = data

    @cached_property
    def _checks(self) -> dict[object, list[tuple[Comparison, Check]]]:
        found: dict[object, list[tuple[Comparison, Check]]] = defaultdict(list)
        for comparison, checks in self._gained:
            for check in checks:
                for key in (check.meaning, (check.relation, check.written)):
                    found[key].append((comparison, check))
                    found[comparison.new.path, key].append((comparison, check))
        return found

    @cached_property
    def _on_subject(self) -> dict[object, list[tuple[Test, Check]]]:
        """The assertions of new tests."""
        found: dict[object, list[tuple[Test, Check]]] = defaultdict(list)
        for comparison, checks in self._gained:
            for check in () if comparison.old.name else checks:
                found[comparison.new.path, check.relation, check.subject].append((comparison.new, check))
        return found

    @cached_property
    def _grown(self) -> Index[Test]:
        """The old tests that gained a row or an assertion."""
        index: Index[Test] = Index()
        for comparison, checks in self._gained:
            if comparison.old.name and (checks or comparison.gained_rows):
                index.add(comparison.new, comparison.new.path, telling(comparison.new.vocabulary))
        return index

    @cached_property
    def _rows(self) -> Index[tuple[Test, Row]]:
        index: Index[tuple[Test, Row]] = Index()
        for comparison in self._comparisons:
            for row in comparison.new.rows:
                index.add((comparison.new, row), comparison.new.path, _bare(row.tokens))
        return index

    @cached_property
    def _receivers(self) -> Index[tuple[Test | None, frozenset[str]]]:
        index: Index[tuple[Test | None, frozenset[str]]] = Index()
        for comparison, checks in self._gained:
            test, fresh = comparison.new, comparison.new.vocabulary - comparison.old.vocabulary
            pieces = [row.tokens for row in comparison.gained_rows] + [check.tokens for check in checks]
            if not test.rows:
                pieces.append((*fresh, *(token for check in checks[:_MOST_TRIED] for token in check.tokens)))
            for tokens in pieces:
                index.add((test, frozenset(tokens)), test.path, telling(tokens))
        for data in self._data:
            index.add((None, data), "", telling(data))
        return index

    def has_check(self, check: Check, source: Comparison, *, whole_test: bool) -> bool:
        """With `whole_test` the steps that led up to the assertion have to be there too."""
        old = source.old
        for key, exact in ((check.meaning, True), ((check.relation, check.written), False)):
            candidates = (
                self._checks.get((old.path, key), [])[:_MOST_TRIED] + self._checks.get(key, [])[:_MOST_TRIED]
            )
            for comparison, other in candidates:
                new = comparison.new
                if (
                    comparison is source
                    or not _runs_as_often(new, old)
                    or len(other.obstacles) > len(check.obstacles)
                ):
                    continue
                # Any test may check that there is no error. It is the same check only among the same steps.
                if (
                    guards_a_step(check)
                    and share(telling(new.vocabulary), old.vocabulary) < 0.6
                    and not whole_test
                ):
                    continue
                needed = telling(old.vocabulary if whole_test else () if exact else check.tokens)
                if old.is_helper or (
                    share(needed, new.vocabulary) >= 0.6 and _has_values(new, needed, check)
                ):
                    return True
        return self._folded(check, old)

    def shared_with_heir(self, checks: list[Check], old: Test) -> bool:
        """Whether a test that took over the steps of `old` was making these assertions already."""
        steps, wanted = telling(old.vocabulary), {check.meaning for check in checks}
        return any(
            _runs_as_often(test, old)
            and share(steps, test.vocabulary) >= 0.8
            and all(_has_values(test, steps, check) for check in checks)
            and wanted <= {check.meaning for check in test.checks if check.can_fail and not check.obstacles}
            for test in self._grown.near(old.path, steps)
        )

    def split_off(self, check: Check, source: Comparison) -> bool:
        """Into a new test that is made of the old one's steps alone, and expects another value of them."""
        old = source.old
        candidates = self._on_subject.get((old.path, check.relation, check.subject), [])
        for at, (test, other) in enumerate(candidates[:_MOST_TRIED]):
            steps = telling(test.vocabulary) - set(other.expected)
            as_strict = not (obstructed(check, other) or loosened(check, other, product_changed=True))
            if as_strict and _runs_as_often(test, old) and steps <= old.vocabulary:
                del candidates[at]
                return True
        return False

    def _folded(self, check: Check, old: Test) -> bool:
        """Into a row of a parametrized test that calls the same code and asserts as much."""
        if old.rows:
            return False
        for test, row in self._rows.near(old.path, _bare(check.tokens), _MOST_TRIED):
            if _runs_as_often(test, old) and share(telling(names_in(check.tokens)), test.vocabulary) >= 0.5:
                for other in test.checks[:_MOST_TRIED]:
                    if other.can_fail and _as_strong(other, check) and _row_supplies(row, other, check):
                        return True
        return False

    def receivers_of(self, row: Row, old: Test) -> list[Test | None]:
        """Where the row's values went. None stands for a constant or a data file."""
        wanted = _unlabelled(row.tokens) or telling(row.tokens)
        found = []
        for test, tokens in self._receivers.near(old.path, wanted):
            missing = wanted - tokens
            if test and len(missing) < len(wanted):
                missing = {value for value in missing if not set(words_of(value)) & name_words(test)}
            if not missing and (test is None or _runs_as_often(test, old)):
                found.append(test)
        return found


def _has_values(test: Test, needed: frozenset[str], check: Check) -> bool:
    """Messages to the reader may differ, so those with spaces count only inside the assertion."""
    values = {value for value in values_in(tuple(needed)) if " " not in value or value in check.tokens}
    return values - _UNSPOKEN <= test.vocabulary


def _runs_as_often(new: Test, old: Test) -> bool:
    return not new.never_runs and len(new.skips) <= len(old.skips)


def _as_strong(new: Check, old: Check) -> bool:
    same_family = (new.relation is Relation.RAISES) == (old.relation is Relation.RAISES)
    if new.relation is old.relation and (NOT in new.expected) != (NOT in old.expected):
        return False
    enough = new.relation.strength >= old.relation.strength or new.relation is Relation.CUSTOM
    return same_family and enough and (old.relation is not Relation.NEAR or new.tolerance <= old.tolerance)


def _bare(tokens: Tokens) -> Counter[str]:
    """A row written as text does not tell a name from a literal."""
    return Counter(token.removeprefix(VALUE) or VALUE for token in tokens if token[0] != "(")


def _row_supplies(row: Row, general: Check, special: Check) -> bool:
    offered = _bare(row.tokens) + _bare(general.tokens)
    values = values_in(special.tokens) - _UNSPOKEN
    if not values:
        return share(_bare(tuple(telling(special.tokens) - _UNSPOKEN)).keys(), offered.keys()) >= 0.75
    if not _bare(tuple(values)).keys() <= offered.keys():
        return False
    repeats_a_column = len(set(general.written)) < len(general.written)
    return repeats_a_column or _bare(tuple(token for token in special.written if token in values)) <= offered


def _unlabelled(tokens: Tokens) -> set[str]:
    """A row's values without its title."""
    titles = {tokens[at + 1] for at in range(len(tokens) - 1) if tokens[at] in _LABELS}
    return values_in(tokens) - titles - _UNSPOKEN
