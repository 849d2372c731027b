"""Checks that a step gave no error. They go with the step, or when the step reports its error by itself."""

from gates.static.test_integrity.model import NOT, VALUE, Check, Relation, Test, names_in
from gates.static.test_integrity.reading.words import known
from gates.static.test_integrity.syntax.nodes import words_of


def expects_no_error(check: Check) -> bool:
    absent = (check.relation, check.expected) in (
        (Relation.EQUAL, (VALUE + "null",)),
        (Relation.TRUTH, (NOT,)),
    )
    names = names_in(check.written)
    is_error = len(names) == 1 and _is_error(min(names))
    return absent and (is_error or "NoError" in check.word)


def _is_error(name: str) -> bool:
    return name.endswith("err") or not known("error_names").isdisjoint(words_of(name))


def guards_a_fixture(check: Check) -> bool:
    """That a temporary folder could be made says nothing of the product."""
    return check.source in known("fixture_calls") and expects_no_error(check)


def guards_a_step(check: Check) -> bool:
    return check.written == ("fail",) or expects_no_error(check)


def without_needless_guards(lost: list[Check], old: Test, new: Test) -> list[Check]:
    """One `ifError(err)` may go for each callback that became an `await`, or was replaced by `done`."""
    spare = min(old.error_callbacks - new.error_callbacks, new.handovers - old.handovers)
    left = []
    for check in lost:
        if check.incidental:
            continue
        if spare > 0 and guards_a_step(check):
            spare -= 1
        else:
            left.append(check)
    return left
