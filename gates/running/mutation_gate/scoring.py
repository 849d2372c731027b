"""Turns a measurement into the gate's result: scores against their minimums, and the survivors to show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from gates.running.mutation_gate.records import Checks, Measurement, MutantStatus, OwnTest, Ratio, Record
from gates.running.mutation_gate.verdict import GATE, few_survivors, hold, is_near_miss, percentage
from rules.codes import catalogue
from rules.settings.mutation_gate import MutationGate, PathMinimum
from rules.text import counted, listed, one_line, quoted, shortened
from rules.words import Finding, GateResult, Outcome

_SMALLEST_SAMPLE = 10
_CONTEXT = 40
_NOT_LISTED = (MutantStatus.NOT_SAMPLED, MutantStatus.OTHER_SHARD)
# A flipped comparison says more about a test than a changed string does.
_MOST_TELLING_FIRST = (
    "operator",
    "if_expression",
    "keyword",
    "match",
    "number",
    "name",
    "assignment",
    "lambda",
)


def score(measured: Measurement, settings: MutationGate) -> GateResult:
    groups: dict[PathMinimum | None, list[Record]] = defaultdict(list)
    rules = {path: settings.rule_for(path) for path in {record.path for record in measured.mutants}}
    for record in measured.mutants:
        groups[rules[record.path]].append(record)
    findings: list[Finding] = []
    failing: set[str] = set()
    held: list[Record] = []
    for rule, records in groups.items():
        hollow = _nothing_asserted(records, rule or settings, measured.own_tests)
        low = _low_score(records, rule, settings)
        if low and not hollow and _may_be_no_fault(records, measured, rule or settings, settings):
            held += (record for record in records if record.status.is_missed)
        elif fault := low or hollow:
            findings.append(fault)
            if fault.outcome is Outcome.FAIL:
                failing.update(record.id for record in records)
    lost = _by_weight(measured.reached_mutants)
    lost_outcome = Outcome.FAIL if _is_weakened(lost, measured, settings) else Outcome.PASS
    if measured.shard[1] == 1:
        findings += [_held(held, measured)] if held else []
        findings += (
            [_smoke_tests(measured.own_tests)] if not lost and _is_unchecked(measured, settings) else []
        )
        findings += [_weaker(lost, measured)] if lost and lost_outcome is Outcome.PASS else []
    findings += _too_small_a_sample(measured, list(groups.values()))
    missed = sorted(
        _by_weight(measured.mutants), key=lambda record: (record.id not in failing, record not in held)
    )
    skipped = next((test for test in measured.own_tests if test.skipped), None)
    findings += (_survivor(one, one.id in failing, skipped) for one in missed[: settings.survivors_shown])
    findings += (_lost(record, lost_outcome) for record in lost[: settings.survivors_shown])
    findings += _not_scored(measured.mutants)
    findings += _warnings(measured)
    result = GateResult.of(GATE, findings, _summary(measured), _details(measured, settings))
    undecided = measured.shard[1] > 1 or not any(map(_tested, (measured.mutants, measured.reached_mutants)))
    if undecided and result.outcome is Outcome.PASS:
        return msgspec.structs.replace(result, outcome=Outcome.SKIP)
    return result


def _noticed(records: Sequence[Record]) -> int:
    return sum(record.status.is_noticed for record in records)


def _tested(records: Sequence[Record]) -> int:
    return sum(record.status.is_noticed or record.status.is_missed for record in records)


def _count(records: Sequence[Record], status: MutantStatus) -> int:
    return sum(record.status is status for record in records)


def _low_score(records: list[Record], rule: PathMinimum | None, settings: MutationGate) -> Finding | None:
    """One shard fails only if the score would be too low even with every other mutant killed."""
    elsewhere = _count(records, MutantStatus.OTHER_SHARD)
    unknown = elsewhere + _count(records, MutantStatus.NOT_SAMPLED) if elsewhere else 0
    noticed, total = _noticed(records) + unknown, _tested(records) + unknown
    minimum = (rule or settings).minimum_score
    if noticed * 100 >= minimum * total:
        return None
    where = f" in {listed(rule.paths)}" if rule else ""
    first = next(record for record in records if record.status.is_missed)
    return Finding(
        code="mutation.low_score",
        name=f"score{where}".replace("`", ""),
        path=first.path,
        line=first.line,
        message=f"The tests notice {'at most ' * bool(elsewhere)}{noticed} of {counted(total, 'mutant')} of the "
        f"changed lines{where}: {percentage(noticed, total):g}%, under the minimum of {minimum:g}%.",
        remedy="Add assertions on what the changed code returns and does, starting with the mutants shown.",
    )


def _may_be_no_fault(
    records: list[Record], measured: Measurement, rule: PathMinimum | MutationGate, settings: MutationGate
) -> bool:
    """Whether a low score is for a person to judge, since the agent may have no way to raise it."""
    if _skipped_here(measured):
        return True
    unknown = _count(records, MutantStatus.OTHER_SHARD)
    doubtful = sum(record.status is MutantStatus.SURVIVED and record.asserted for record in records)
    return _checks_values(measured) and is_near_miss(
        _noticed(records) + unknown, doubtful, _tested(records) + unknown, rule.minimum_score, settings
    )


def _is_weakened(lost: list[Record], measured: Measurement, settings: MutationGate) -> bool:
    """More than the few mutants that a test with new inputs may happen to miss."""
    few = len(lost) <= min(settings.max_held_survivors, _noticed(measured.reached_mutants))
    return not (few and _checks_values(measured))


def _checks_values(measured: Measurement) -> bool:
    running = (test for test in measured.own_tests if not test.switched_off)
    return not measured.own_tests or any(test.checks is Checks.VALUES for test in running)


def _skipped_here(measured: Measurement) -> OwnTest | None:
    skipped = (test for test in measured.own_tests if test.skipped and not test.switched_off)
    return next((test for test in skipped if test.checks is Checks.VALUES), None)


def _held(missed: list[Record], measured: Measurement) -> Finding:
    paths = [*(record.path for record in missed), *(test.path for test in measured.own_tests)]
    if test := _skipped_here(measured):
        message = f"The tests miss {counted(len(missed), 'mutant')}, but {_why_skipped(test)}."
        return hold("mutation.tests_skipped", "survivors", message, (test.path, test.line), paths)
    survivors = [record for record in missed if record.status is MutantStatus.SURVIVED] or missed
    return few_survivors(len(survivors), (survivors[0].path, survivors[0].line), paths)


def _weaker(lost: list[Record], measured: Measurement) -> Finding:
    message = f"The altered tests no longer notice {counted(len(lost), 'mutant')} of unchanged code."
    paths = [
        *(record.former_test.partition("::")[0] for record in lost),
        *(t.path for t in measured.own_tests),
    ]
    return hold("mutation.weaker_tests", "weaker-tests", message, (lost[0].path, lost[0].line), paths)


def _why_skipped(test: OwnTest) -> str:
    return f"{quoted(test.name)} did not run in this job: {quoted(one_line(test.skipped))}"


def _nothing_asserted(
    records: list[Record], rule: PathMinimum | MutationGate, own: list[OwnTest]
) -> Finding | None:
    """Mutants that merely raise, or that older tests kill, can carry a test without assertions over the minimum."""
    run = [record for record in records if record.status.is_noticed or record.status is MutantStatus.SURVIVED]
    if not (run and rule.minimum_score) or _count(records, MutantStatus.OTHER_SHARD):
        return None
    code = "mutation.nothing_asserted"
    survivor = next((record for record in run if record.status is MutantStatus.SURVIVED), None)
    is_hollow = _is_hollow(own)
    if survivor and (is_hollow or not any(record.asserted for record in run)):
        whose = "of this change" if is_hollow else "that run the changed lines"
        return Finding(
            code=code,
            name=survivor.path,
            path=survivor.path,
            line=survivor.line,
            message=f"The tests {whose} assert nothing. They notice only mutants that raise.",
            remedy=catalogue()[code].remedy,
        )
    return _smoke_tests(own) if is_hollow else None


def _is_hollow(own: list[OwnTest]) -> bool:
    return bool(own) and all(test.checks is Checks.NOTHING for test in own)


def _is_unchecked(measured: Measurement, settings: MutationGate) -> bool:
    """Whether code changed that neither a mutant nor an assertion of the change vouches for."""
    rules = (settings.rule_for(path) or settings for path in measured.lines_without_mutants)
    return not measured.mutants and _is_hollow(measured.own_tests) and any(r.minimum_score for r in rules)


def _smoke_tests(own: list[OwnTest]) -> Finding:
    message = f"No mutant survives, but nothing is asserted in {listed(test.name for test in own)}."
    paths = (test.path for test in own)
    return hold("mutation.only_smoke_tests", "smoke-tests", message, (own[0].path, own[0].line), paths)


def _not_scored(records: list[Record]) -> Iterator[Finding]:
    lines = defaultdict(set)
    for record in records:
        if record.status is MutantStatus.ELSEWHERE:
            lines[record.path].add(record.line)
    for path, numbers in lines.items():
        yield Finding(
            code="mutation.cannot_run_here",
            name=path,
            path=path,
            line=min(numbers),
            message=f"Not scored, since this job cannot run it: {quoted(f'{path}:{_runs(sorted(numbers))}')}.",
            remedy=catalogue()["mutation.cannot_run_here"].remedy,
            outcome=Outcome.PASS,
        )


def _too_small_a_sample(measured: Measurement, groups: list[list[Record]]) -> Iterator[Finding]:
    """Judged where all shards are known."""
    parts = [(records, 1) for records in groups]
    parts += [(measured.mutants, _SMALLEST_SAMPLE), (measured.reached_mutants, 1)]
    for records, least in parts if measured.shard[1] == 1 else ():
        if (left := _count(records, MutantStatus.NOT_SAMPLED)) and (tested := _tested(records)) < least:
            yield Finding(
                code="mutation.sample_too_small",
                name="budget",
                message=f"Only {tested} of {counted(tested + left, 'mutant')} could be tested, too few to judge by.",
                remedy=catalogue()["mutation.sample_too_small"].remedy,
                outcome=Outcome.ERROR,
            )
            return


def _by_weight(records: Sequence[Record]) -> list[Record]:
    """The missed ones: the most telling of each line before the second of any."""

    def weight(record: Record) -> int:
        family = record.operator.partition(".")[0]
        return (*_MOST_TELLING_FIRST, family).index(family)

    seen: Counter[tuple[str, int]] = Counter()
    turns = {}
    missed = sorted((record for record in records if record.status.is_missed), key=weight)
    for record in missed:
        turns[record.id] = seen[record.path, record.line]
        seen[record.path, record.line] += 1
    return sorted(missed, key=lambda record: turns[record.id])


def one_line_diff(record: Record) -> str:
    old_rows, new_rows = (
        [row.strip() for row in text.splitlines()] for text in (record.before, record.after)
    )
    while old_rows and new_rows and old_rows[-1] == new_rows[-1]:
        del old_rows[-1], new_rows[-1]
    before, after = " ".join(old_rows), " ".join(new_rows)
    alike = next((at for at, char in enumerate(before) if char != after[at : at + 1]), len(before))
    start = max(0, alike - _CONTEXT)
    old, new = (shortened("…" * bool(start) + text[start:], 3 * _CONTEXT) for text in (before, after))
    return f"{quoted(old)} → {quoted(new) if after else 'nothing'}"


def _survivor(record: Record, blocks: bool, skipped: OwnTest | None) -> Finding:
    if record.status is MutantStatus.UNCOVERED:
        shown = quoted(record.before.split("\n")[0].strip()) if record.is_probe else one_line_diff(record)
        code, message, remedy = (
            "mutation.uncovered",
            f"No test runs this line: {shown}" + (f". {_why_skipped(skipped)}" if skipped else ""),
            "Add a test that does.",
        )
    else:
        code, message = "mutation.survived", f"No test fails after {one_line_diff(record)}"
        remedy = f"The line runs, so an assertion is missing. If none can tell, a person may waive {quoted(record.id)}."
    outcome = Outcome.FAIL if blocks else Outcome.PASS
    return Finding(
        code=code,
        name=record.id,
        path=record.path,
        line=record.line,
        message=message,
        remedy=remedy,
        outcome=outcome,
    )


def _lost(record: Record, outcome: Outcome) -> Finding:
    return Finding(
        code="mutation.no_longer_killed",
        name=record.id,
        path=record.path,
        line=record.line,
        message=f"No test fails after {one_line_diff(record)}, as {quoted(record.former_test)} did before the change.",
        remedy=f"Restore what that test checked. If it is meant to go, a person may waive {quoted(record.id)}.",
        outcome=outcome,
    )


def _warnings(measured: Measurement) -> Iterator[Finding]:
    for note in measured.notes:
        yield Finding(
            code=note.code,
            name=note.path or GATE,
            path=note.path,
            line=note.line,
            message=note.message,
            remedy=catalogue()[note.code].remedy,
            outcome=Outcome.PASS,
        )


def _summary(measured: Measurement) -> str:
    mutants, reached = measured.mutants, measured.reached_mutants
    sentences = []
    if measured.shard[1] > 1:
        sentences.append("Shard {} of {}; `check --combine` gives the score".format(*measured.shard))
    if tested := _tested(mutants):
        counts = Counter(record.status for record in mutants)
        parts = ", ".join(f"{counts[s]} {s}" for s in MutantStatus if counts[s] and s not in _NOT_LISTED)
        percent = percentage(_noticed(mutants), tested)
        sentences.append(f"{percent:g}% of {counted(tested, 'mutant')} noticed ({parts})")
    if left := _count([*mutants, *reached], MutantStatus.NOT_SAMPLED):
        sentences.append(
            f"This is a sample: {left} more did not fit the budget or the cap on import-time mutants"
        )
    if kept := _tested(reached):
        sentences.append(
            f"{_noticed(reached)} of {counted(kept, 'mutant')} of code that altered tests reached are still noticed"
        )
    if not (tested or left or kept or measured.shard[1] > 1):
        sentences.append(
            "Every mutant is waived or cannot run in this job" if mutants else "Nothing to mutate"
        )
    if measured.line_coverage.total:
        by = "" if measured.all_tests_mapped else " at least"
        lines, branches = _ratio(measured.line_coverage), _ratio(measured.branch_coverage)
        sentences.append(f"Covered{by}: {lines} lines, {branches} branches")
    if bare := [f"{path}:{_runs(lines)}" for path, lines in measured.lines_without_mutants.items()]:
        sentences.append(f"No mutant for {listed(bare, most=3)}")
    return ". ".join(sentences) + "."


def _ratio(ratio: Ratio) -> str:
    return f"{ratio.covered}/{ratio.total}"


def _runs(lines: list[int]) -> str:
    """`1-3,7`"""
    known = set(lines)
    starts, ends = ([line for line in lines if line + step not in known] for step in (-1, 1))
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))


def _details(measured: Measurement, settings: MutationGate) -> dict[str, Any]:
    tested = _tested(measured.mutants)
    return {
        "score": percentage(_noticed(measured.mutants), tested) if tested else None,
        "minimum_score": settings.minimum_score,
        "counts": dict(Counter(str(record.status) for record in measured.mutants)),
        "sampled": bool(_count([*measured.mutants, *measured.reached_mutants], MutantStatus.NOT_SAMPLED)),
        **msgspec.to_builtins(measured),
    }
