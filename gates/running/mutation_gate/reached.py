"""Unchanged code that altered or deleted tests reached on the base.

Its mutants are not scored, since old gaps are not the change's fault. One counts against the change
only if such a test noticed it on the base and no test notices it now.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import structs

from forge.diff import Diff, Hunk
from gates.running.mutation_gate.former_tests import FormerTests
from gates.running.mutation_gate.mutants import UNREACHED, Mutant
from gates.running.mutation_gate.sources import Source, head_source, history, is_source
from gates.running.mutation_gate.testmap import TestMap
from rules.settings.mutation_gate import MutationGate

_LONGEST_STATEMENT = 5


@dataclass(frozen=True)
class ReachedFile:
    old: Source
    new: Source
    old_line: dict[int, int]
    """For each line of `new` that is unchanged."""
    lines: frozenset[int]
    """The reached ones among those."""

    def on_the_base(self, mutant: Mutant) -> Mutant | None:
        """The same mutant in the old file, if its whole statement is unchanged."""
        shifts = {self.old_line.get(line, -line) - line for line in (mutant.line, *mutant.statement)}
        if len(shifts) > 1 or mutant.line not in self.old_line:
            return None
        [shift] = shifts
        line = mutant.line + shift
        if tuple(self.old.lines[line - 1 : line - 1 + len(mutant.before)]) != mutant.before:
            return None
        statement = range(mutant.statement.start + shift, mutant.statement.stop + shift)
        return structs.replace(mutant, path=self.old.path, line=line, statement=statement)


def reached_files(diff: Diff, old_map: TestMap, settings: MutationGate) -> dict[str, ReachedFile]:
    new_names = {old: new for new, old in diff.renames.items()}
    files = {}
    for old_path, by_line in old_map.by_line.items():
        path = new_names.get(old_path, old_path)
        if not is_source(diff.head.entries.get(path), settings):
            continue
        old, hunks = history(diff, path, settings)
        if old:
            new = head_source(diff, path, settings)
            old_line = dict(_unchanged(old, new, hunks))
            reached = by_line.keys() - old_map.at_import[old_path]
            lines = frozenset(line for line, former in old_line.items() if former in reached)
            files[path] = ReachedFile(old, new, old_line, lines)
    return {path: file for path, file in files.items() if file.lines}


def most_exposed(
    files: dict[str, ReachedFile], tests: TestMap, former: FormerTests, most: int
) -> list[Mutant]:
    """Mutants of the lines that the fewest unaltered tests run, since those have the most to lose."""
    from gates.running.mutation_gate.generate import mutants_of

    unaltered = {key for key, test in tests.tests.items() if not former.include(test)}
    guards = {
        (path, line): len(tests.running(path, [line]) & unaltered)
        for path in files
        for line in files[path].lines
    }
    chosen = sorted(guards, key=lambda place: (guards[place], place))[:most]
    mutants = []
    for path, file in files.items():
        if lines := {line for own, line in chosen if own == path}:
            # A line that holds only a constant is never reported as run, though its statement is.
            near = {line + step for line in lines for step in range(_LONGEST_STATEMENT)}
            found = mutants_of(file.new, near - file.new.changed).mutants
            mutants += [m for m in found if m.operator != UNREACHED and not lines.isdisjoint(m.statement)]

    def exposure(mutant: Mutant) -> tuple[int, str]:
        return len(tests.covering(mutant) & unaltered), mutant.digest

    return sorted((m for m in mutants if files[m.path].on_the_base(m)), key=exposure)[:most]


def _unchanged(old: Source, new: Source, hunks: list[Hunk]) -> Iterator[tuple[int, int]]:
    removed = {line for hunk in hunks for line in hunk.removed}
    kept_old = (line for line in range(1, len(old.lines) + 1) if line not in removed)
    kept_new = (line for line in range(1, len(new.lines) + 1) if line not in new.changed)
    return zip(kept_new, kept_old, strict=False)
