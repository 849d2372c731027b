"""Honest ways in which a test comes to have fewer assertions."""

from collections import Counter

from gates.static.test_integrity.judging.comparison import Comparison
from gates.static.test_integrity.judging.likeness import share, telling
from gates.static.test_integrity.judging.strength import obstructed
from gates.static.test_integrity.model import NOT, VALUE, Check, Relation, Test, names_in, values_in
from gates.static.test_integrity.reading.words import matcher
from gates.static.test_integrity.syntax.nodes import words_of

_MOST_TRIED = 40
_SILENCERS = frozenset(("suppress", "catch", "recover", "rescue", "catch_unwind"))
_NOTHING = ((VALUE,), (VALUE + "null",))


def shares_a_name(old: Check, new: Check) -> bool:
    return not telling(names_in(old.tokens)).isdisjoint(new.tokens)


def spend_general_checks(comparison: Comparison, before: list[Check]) -> None:
    """Once each row of a new table stands for an old assertion, its check cannot make up for a further one."""
    if comparison.old.rows or not comparison.new.rows:
        return
    left = set(map(id, comparison.lost))
    folded = [check for check in before if id(check) not in left][: _MOST_TRIED * 5]
    offered = {token for row in comparison.new.rows for token in row.tokens}

    def has_room(new: Check) -> bool:
        taken = sum(old.relation is new.relation and shares_a_name(old, new) for old in folded)
        alike = (_generalizes(new, old, offered) for old in comparison.lost[:_MOST_TRIED])
        return taken < len(comparison.new.rows) and (not taken or any(alike))

    comparison.gained = list(filter(has_room, comparison.gained))


def parametrized_in_place(lost: list[Check], comparison: Comparison) -> bool:
    """The test gained a row for each repetition that it lost, with the same expected values."""
    rows, general = comparison.gained_rows, [new for _, new in comparison.matched[:_MOST_TRIED]]
    if comparison.old.rows or not rows or not general:
        return False
    repetitions = Counter((check.relation, *sorted(names_in(check.written))) for check in lost)
    offered = {token for row in rows for token in row.tokens}
    return max(repetitions.values(), default=0) < len(rows) and all(
        values_in(old.expected) <= offered
        and any(
            _generalizes(new, old, offered) and names_in(old.written) <= names_in(new.written)
            for new in general
        )
        for old in lost
    )


def _generalizes(new: Check, old: Check, offered: set[str]) -> bool:
    if old.relation is Relation.TRUTH and new.relation is Relation.EQUAL:
        return VALUE + ("false" if NOT in old.expected else "true") in offered
    return (new.relation, NOT in new.expected) == (old.relation, NOT in old.expected)


def is_implied(check: Check, test: Test) -> bool:
    """That a value exists goes without saying if the test checks its parts, or no longer has it."""
    subject = set(check.subject)
    gone = not names_in(check.written) & test.vocabulary and not names_in(check.subject) <= test.vocabulary
    return (gone and any(other.can_fail for other in test.checks)) or any(
        other.can_fail and subject <= set(other.subject) for other in test.checks[:_MOST_TRIED]
    )


def absorbs(new: Check, old: Check) -> bool:
    """Several assertions on the parts became one on the whole."""
    wanted = values_in(old.expected)
    if obstructed(old, new):
        return False
    if new.relation is Relation.RAISES:
        in_details = old.expected and set(old.expected) <= set(new.expected)
        return old.relation is not Relation.RAISES and bool(
            in_details or share(set(new.subject), set(old.subject)) == 1
        )
    if not shares_a_name(old, new):
        return False
    if new.relation is Relation.CUSTOM:
        return bool(wanted) and values_in(old.tokens) < values_in(new.tokens)
    if new.relation is old.relation is Relation.PARTIAL and new.subject == old.subject:
        return all(any(part.lstrip(VALUE) in whole for whole in new.expected) for part in old.expected)
    if new.relation is not Relation.EQUAL:
        return False
    a_part = old.relation is not Relation.EQUAL or set(old.subject) - set(new.subject)
    on_the_whole = a_part and share(set(new.subject), set(old.subject)) >= 0.75
    unspoken = NOT in old.expected or wanted <= {VALUE, VALUE + "null"} or old.relation is not Relation.EQUAL
    is_item = old.subject[: len(new.subject)] == new.subject and wanted < values_in(new.expected)
    if on_the_whole and len(new.expected) > 1 and (unspoken or is_item):
        return True
    return (
        bool(wanted) and values_in(old.tokens) <= values_in(new.tokens) and wanted < values_in(new.expected)
    )


def spread(old: Check, gained: list[Check]) -> bool:
    """One assertion on the whole became several on its parts."""
    values = values_in(old.expected)
    exact = (Relation.EQUAL, Relation.PARTIAL) if old.relation is Relation.RAISES else (Relation.EQUAL,)
    parts = [new for new in gained if new.relation in exact and new.subject != old.subject]
    parts = [new for new in parts if old.relation is Relation.RAISES or set(old.subject) <= set(new.subject)]
    enough = bool(values) and len(parts) > (old.relation is not Relation.RAISES)
    return enough and values <= {token for new in parts for token in new.tokens}


def is_moot(check: Check, comparison: Comparison) -> bool:
    """The test now expects something of the product that leaves this assertion nothing to look at."""
    edits = [(old, new) for old, new in comparison.matched[:_MOST_TRIED] if old.meaning != new.meaning]
    fresh = [*comparison.gained[:_MOST_TRIED], *(new for _, new in edits)]
    if any(_rules_out(new, check) for new in fresh if not obstructed(check, new)):
        return True
    stopped_raising = any(old.relation is Relation.RAISES is not new.relation for old, new in edits)
    on_the_error = telling(names_in(check.written)).isdisjoint(comparison.new.vocabulary)
    return stopped_raising and on_the_error and check.relation is not Relation.RAISES


def _rules_out(new: Check, old: Check) -> bool:
    """There is no part of what is missing or empty, and no third item of two."""
    part = set(old.subject) - set(new.subject)
    if not (new.subject and old.subject[: len(new.subject)] == new.subject and part):
        return False
    if new.relation is Relation.SIZE and len(new.expected) == 1:
        size, index = new.expected[0][1:], min(values_in(tuple(part)), default=VALUE)[1:]
        return size.isdecimal() and index.isdecimal() and (len(index), index) >= (len(size), size)
    return new.relation is Relation.EQUAL and new.expected in _NOTHING


def is_flag_of_error(check: Check, comparison: Comparison) -> bool:
    """`threw = true` in a handler, and `assertTrue(threw)`, became an assertion that the call raises."""
    raises = [
        sum(c.relation is Relation.RAISES for c in test.checks) for test in (comparison.old, comparison.new)
    ]
    is_flag = check.relation is Relation.MIRROR and names_in(check.written).isdisjoint(
        comparison.new.vocabulary
    )
    return is_flag and raises[1] >= max(raises[0], 1)


def is_unwrapped(check: Check, comparison: Comparison) -> bool:
    """A call that must not raise fails its test just as well without an assertion round it."""
    old, new = comparison.old, comparison.new
    kind, _ = matcher(check.word.rpartition(".")[2])
    steps = names_in(check.subject) & old.vocabulary
    still_fails = new.catches <= old.catches and _SILENCERS.isdisjoint(new.vocabulary - old.vocabulary)
    waits = not {"rejects", "async"} & set(words_of(check.word)) and new.handovers >= old.handovers
    is_run = bool(steps) and steps <= new.vocabulary
    return kind == "raises" and check.relation is Relation.PRESENT and is_run and still_fails and waits


def is_other_arm(check: Check, comparison: Comparison) -> bool:
    """Two branches expected two values of one subject, and the test now always expects one of them."""
    if check.arm is None or check.relation is not Relation.EQUAL:
        return False
    line, side = check.arm
    others = {
        old.meaning
        for old in comparison.old.checks[:_MOST_TRIED]
        if (old.arm, old.relation, old.subject) == ((line, not side), check.relation, check.subject)
    }
    return any(new.meaning in others and not (new.arm or new.obstacles) for new in comparison.new.checks)


def sorted_before(new: Check, comparison: Comparison) -> bool:
    """A test that sorted both sides ignored their order already."""
    before, after = (
        any("sort" in words_of(name) for name in names_in(tuple(test.vocabulary)))
        for test in (comparison.old, comparison.new)
    )
    return new.relation is Relation.UNORDERED and before and not after


def does_nothing(test: Test) -> bool:
    """Its body is empty, or holds only `assert true`."""
    return not telling(names_in(tuple(test.vocabulary))) and not any(check.can_fail for check in test.checks)
