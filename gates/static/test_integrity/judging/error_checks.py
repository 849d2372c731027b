"""Checks that a step gave no error. They go with the step, or when the step reports its error by itself."""

from gates.static.test_integrity.model import NOT, VALUE, Check, Relation, Test, names_in, values_in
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


def _guards_library(check: Check) -> bool:
    return check.source.partition(".")[0] in known("library_packages") and expects_no_error(check)


def _went_with_its_step(check: Check, old: Test, new: Test) -> bool:
    """A call into Go's library is gone, and another, whose error is checked, is given the same values."""
    if not _guards_library(check) or check.source.partition(".")[2] in new.vocabulary:
        return False
    before, after = (sum(not _guards_library(each) for each in test.checks) for test in (old, new))
    values = values_in(check.subject) if after >= before else set()
    return bool(values) and any(
        _guards_library(other) and not other.obstacles and values <= values_in(other.subject)
        for other in new.checks
    )


def without_needless_guards(lost: list[Check], old: Test, new: Test) -> list[Check]:
    """One `ifError(err)` may go for each callback that became an `await`, or was replaced by `done`."""
    spare = min(old.error_callbacks - new.error_callbacks, new.handovers - old.handovers)
    left = []
    for check in lost:
        if check.incidental or _went_with_its_step(check, old, new):
            continue
        if spare > 0 and guards_a_step(check):
            spare -= 1
        else:
            left.append(check)
    return left
