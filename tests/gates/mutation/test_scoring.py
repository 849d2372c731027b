"""From the mutants' fates to the gate's outcome."""

import pytest

from gates.running.mutation_gate.records import Measurement, MutantStatus, Record
from gates.running.mutation_gate.scoring import one_line_diff, score
from rules.settings.mutation_gate import MutationGate


def record(status, line=1, operator="operator", before="a + b\n", after="a - b\n"):
    name = f"app.py:f:{status}{line}{operator}"
    return Record(
        id=name,
        path="app.py",
        line=line,
        operator=operator,
        before=before,
        after=after,
        status=MutantStatus(status),
    )


def scored(shard=(1, 1), **counts):
    records = [record(status, line) for status, count in counts.items() for line in range(1, count + 1)]
    return score(Measurement(change="", shard=shard, mutants=records), MutationGate())


@pytest.mark.parametrize(
    ("counts", "outcome"),
    [
        ({"killed": 2, "timeout": 1, "crash": 1, "survived": 1}, "pass"),
        ({"killed": 799, "survived": 100, "uncovered": 101}, "fail"),
        ({"killed": 1, "waived": 9}, "pass"),
        ({"killed": 10, "not_sampled": 90}, "pass"),
        ({"killed": 7, "survived": 3, "not_sampled": 90}, "hold"),
        ({"killed": 7, "survived": 6}, "fail"),
        ({"killed": 3, "survived": 1, "uncovered": 2}, "fail"),
        ({"killed": 1, "cannot_run_here": 9}, "pass"),
        ({"killed": 9, "not_sampled": 1}, "error"),
    ],
)
def test_the_score_is_that_of_the_tested_mutants(counts, outcome):
    result = scored(**counts)
    assert result.outcome == outcome
    assert ("This is a sample" in result.summary) == ("not_sampled" in counts)


@pytest.mark.parametrize(("survived", "outcome"), [(0, "skip"), (5, "skip"), (6, "fail")])
def test_a_shard_never_passes_and_fails_only_when_no_other_could_save_the_score(survived, outcome):
    assert scored((1, 2), killed=1, survived=survived, other_shard=7).outcome == outcome


def test_the_survivors_shown_are_the_most_telling_of_each_line():
    records = [record("survived", 1, "string.wrap"), record("survived", 1), record("survived", 2, "number")]
    result = score(Measurement(change="", shard=(1, 1), mutants=records), MutationGate(survivors_shown=2))
    assert [finding.name for finding in result.findings[1:]] == [records[1].id, records[2].id]


def test_a_diff_stays_on_one_line_and_shows_what_differs():
    start = "total = f(\n" + "    argument,\n" * 30
    shown = one_line_diff(record("survived", before=start + "    1)\n", after=start + "    2)\n"))
    assert shown.startswith("`…") and shown.endswith("argument, 2)`") and len(shown) < 120
