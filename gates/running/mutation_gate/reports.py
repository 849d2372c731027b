"""Judges the changed lines from another tool's mutation report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from posixpath import splitext
from typing import Any

from msgspec import Struct, structs

from forge.diff import Diff, FileChange
from gates.change import Change
from gates.running.mutation_gate.report_formats import RUN_AGAIN, ReportedMutant, State, read_report
from gates.running.mutation_gate.report_paths import PathFinder, is_same_text
from gates.running.mutation_gate.scoring import GATE, percentage
from gates.scans import Scan, ScanError, read_scan
from rules.policy import Policy
from rules.settings.mutation_gate import MutationGate
from rules.testfiles import is_test_path
from rules.text import counted, listed, quoted
from rules.words import Finding, GateResult, Outcome

_NOTICED = (State.KILLED, State.TIMEOUT)
_MISSED = (State.SURVIVED, State.UNCOVERED)
_HOLDS_NO_CODE = re.compile(r"\s*+(//.*|/\*.*|\*(\s.*|/)?|[\s{}()\[\];,]*)")


class Judged(Struct, frozen=True):
    path: str
    mutant: ReportedMutant

    @property
    def line(self) -> int:
        return self.mutant.lines.start


def judge_reports(change: Change, policy: Policy) -> GateResult | None:
    """None if no mutation report was given. Raises `ScanError` for one that cannot be trusted."""
    scans = [
        scan for scan in map(read_scan, change.run.scans if change.run else ()) if not scan.kind.is_security
    ]
    if not scans:
        return None
    for scan in scans:
        _refuse_if_committed(scan, change.diff)
    settings = policy.gates.mutation_gate
    changed = _changed_lines(change.diff, settings)
    reported, endings = _reported(scans, change.diff, changed)
    judged = [
        Judged(path, mutant)
        for path in sorted(reported)
        for mutant in _on_lines(reported[path], changed[path])
    ]
    counts = Counter(own.mutant.state for own in judged)
    scored = [own for own in judged if own.mutant.state in (*_NOTICED, *_MISSED)]
    if counts[State.PENDING] or (counts[State.CRASHED] and not scored):
        untested = counted(counts[State.PENDING] or counts[State.CRASHED], "mutant")
        raise ScanError(f"The report has no result for {untested} on the changed lines.", RUN_AGAIN)

    absent = [path for path in changed if path not in reported and splitext(path)[1] in endings]
    details = _details(scans, judged, scored, {path: changed[path] for path in (*reported, *absent)})
    findings = (*_below_minimum(scored, settings), *map(_not_in_report, absent))
    if not scored:
        summary = "The report has no mutant on the changed lines."
        return GateResult(
            gate=GATE, outcome=Outcome.SKIP, summary=summary, findings=findings, details=details
        )
    tally = ", ".join(f"{counts[state]} {state}" for state in State if counts[state])
    return GateResult.of(
        GATE, findings, f"Score {details['score']:g}% on the changed lines: {tally}.", details
    )


def _refuse_if_committed(scan: Scan, diff: Diff) -> None:
    """It would be scored when the tool's job writes nothing, and not every tool records the source."""
    top = diff.repository.directory.resolve()
    # A committed link counts too, wherever it leads.
    for file in (scan.path.resolve(), scan.path.parent.resolve() / scan.path.name):
        if file.is_relative_to(top) and file.relative_to(top).as_posix() in diff.head.entries:
            cause = f"The report {quoted(scan.path)} is committed, so it says nothing about this change."
            raise ScanError(cause, "Take it out of the repository, and have the mutation tool write it anew.")


def _changed_lines(diff: Diff, settings: MutationGate) -> dict[str, dict[int, str]]:
    """For each source file, the text of its changed lines by number. Of a moved file, only what was edited."""
    changed = {}
    for file in diff.files:
        if file.new and file.new.is_file and not is_test_path(file.path) and not settings.excludes(file.path):
            lines = diff.read(file.new).decode(errors="replace").split("\n")
            if numbers := _added_lines(diff, file):
                changed[file.path] = {number: lines[number - 1] for number in numbers}
    return changed


def _added_lines(diff: Diff, file: FileChange) -> list[int]:
    if file.old or not file.new or file.path not in diff.renames:
        return diff.added_lines(file)
    before = diff.read(diff.base.entries[diff.renames[file.path]]).split(b"\n")
    matcher = SequenceMatcher(None, before, diff.read(file.new).split(b"\n"))
    return [
        at + 1
        for tag, _, _, start, end in matcher.get_opcodes()
        if tag != "equal"
        for at in range(start, end)
    ]


def _reported(
    scans: list[Scan], diff: Diff, changed: dict[str, dict[int, str]]
) -> tuple[dict[str, list[ReportedMutant]], set[str]]:
    """The mutants of each changed file that a report names, and the endings of all files named."""
    mutants: dict[str, list[ReportedMutant]] = {}
    endings = set()
    for scan in scans:
        files, finder, report = read_report(scan), PathFinder(diff.head, scan.path), quoted(scan.path)
        placed = [(file, finder.candidates(file)) for file in files]
        if files and not any(paths for _, paths in placed):
            cause = f"The report {report} names no file of this repository: {listed((file.name for file in files), 2)}."
            raise ScanError(cause, RUN_AGAIN)
        endings |= {splitext(file.name)[1] for file in files}
        for file, paths in placed:
            if changed.keys().isdisjoint(paths):
                continue
            if len(paths) > 1:
                cause = f"In the report {report}, {quoted(file.name)} may be any of {listed(paths)}."
                raise ScanError(cause, "Leave the report inside the folder of the project that it is for.")
            if file.source.strip() and not is_same_text(file.source, diff.head.read(paths[0])):
                raise ScanError(
                    f"The report {report} is for another version of {quoted(paths[0])}.", RUN_AGAIN
                )
            mutants[paths[0]] = _merged(mutants.get(paths[0], []), file.mutants)
    return mutants, endings


def _merged(earlier: list[ReportedMutant], later: list[ReportedMutant]) -> list[ReportedMutant]:
    """A mutant that two reports hold counts once, as noticed if either suite noticed it."""
    merged: dict[tuple[object, ...], ReportedMutant] = {}
    for mutants in (earlier, later):
        seen: Counter[object] = Counter()
        for mutant in mutants:
            identity = (mutant.lines, mutant.description, mutant.place)
            seen[identity] += 1
            key = (identity, seen[identity])
            merged[key] = min(merged.get(key, mutant), mutant, key=lambda own: list(State).index(own.state))
    return list(merged.values())


def _on_lines(mutants: list[ReportedMutant], lines: dict[int, str]) -> list[ReportedMutant]:
    """Those that start on a changed line. A line with none is judged by the narrowest that span it.

    Counting every enclosing block would let the easy kills of whole functions hide a survivor.
    """
    chosen = {at for at, mutant in enumerate(mutants) if mutant.lines.start in lines}
    long = [(at, mutant.lines) for at, mutant in enumerate(mutants) if len(mutant.lines) > 1]
    for number in lines.keys() - {mutants[at].lines.start for at in chosen}:
        if not _HOLDS_NO_CODE.fullmatch(lines[number]):
            spanning = [(len(span), at) for at, span in long if number in span]
            narrowest = min(spanning, default=(0, 0))[0]
            chosen.update(at for length, at in spanning if length == narrowest)
    # A change cannot switch off its own mutants.
    silenced = any("stryker disable" in text.lower() for text in lines.values())
    return [
        structs.replace(
            mutant, state=State.SURVIVED, description=f"{mutant.description} (disabled by this change)"
        )
        if silenced and mutant.state is State.IGNORED
        else mutant
        for mutant in sorted((mutants[at] for at in sorted(chosen)), key=lambda mutant: mutant.lines.start)
    ]


def _score(scored: list[Judged]) -> float:
    return percentage(sum(own.mutant.state in _NOTICED for own in scored), len(scored))


def _below_minimum(scored: list[Judged], settings: MutationGate) -> Iterator[Finding]:
    groups = defaultdict(list)
    for own in scored:
        groups[settings.rule_for(own.path)].append(own)
    for rule, group in groups.items():
        missed = [own for own in group if own.mutant.state in _MISSED]
        minimum = (rule or settings).minimum_score
        if 100 * (len(group) - len(missed)) >= minimum * len(group):
            continue
        where = f" in {listed(rule.paths)}" if rule else ""
        yield Finding(
            code="mutation_report.below_minimum",
            name=f"score:{rule.paths[0]}" if rule else "score",
            message=f"The tests notice {_score(group):g}% of the {counted(len(group), 'mutant')} on the changed "
            f"lines{where}; the minimum is {minimum:g}%.",
            remedy="Add assertions that fail for the surviving mutants.",
            path=missed[0].path,
            line=missed[0].line,
        )
        first_on_each_line = {(own.path, own.line): own for own in reversed(missed)}
        for place in sorted(first_on_each_line)[: settings.survivors_shown]:
            yield _survivor(first_on_each_line[place])


def _survivor(own: Judged) -> Finding:
    what = "No test reaches" if own.mutant.state is State.UNCOVERED else "No test notices"
    return Finding(
        code="mutation_report.survivor",
        name=f"{own.path}:{own.line}",
        message=f"{what} the mutant {quoted(own.mutant.description)}.",
        remedy="Add a test that fails with this mutant in place.",
        path=own.path,
        line=own.line,
    )


def _not_in_report(path: str) -> Finding:
    return Finding(
        code="mutation_report.file_absent",
        name=path,
        message=f"{quoted(path)} changed, but no mutation report names it, so it is not judged.",
        remedy="If it holds logic, have the mutation tool include it.",
        path=path,
        outcome=Outcome.PASS,
    )


def _details(
    scans: list[Scan], judged: list[Judged], scored: list[Judged], changed: dict[str, dict[int, str]]
) -> dict[str, Any]:
    spans = defaultdict(set)
    for own in scored:
        spans[own.path].add(own.mutant.lines)
    bare = {
        path: [
            number
            for number, text in lines.items()
            if not _HOLDS_NO_CODE.fullmatch(text) and not any(number in span for span in spans[path])
        ]
        for path, lines in changed.items()
    }
    return {
        "reports": [{"path": str(scan.path), "tool": scan.kind.value} for scan in scans],
        "score": _score(scored) if scored else None,
        "counts": dict(Counter(own.mutant.state.value for own in judged)),
        "survivors": [
            {
                "path": own.path,
                "line": own.line,
                "state": own.mutant.state.value,
                "mutant": own.mutant.description,
            }
            for own in scored
            if own.mutant.state in _MISSED
        ],
        "lines_without_mutants": {path: numbers for path, numbers in bare.items() if numbers},
    }
