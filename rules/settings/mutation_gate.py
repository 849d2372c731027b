"""Settings of the `mutation_gate` gate."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from rules.paths import PathPatterns
from rules.settings.base import GateLevel, GateSettings, Level, Name, Section, check_patterns, doc

Percent = Annotated[float, Meta(ge=0, le=100)]


class Isolation(StrEnum):
    AUTO = "auto"
    FRESH = "fresh"


class PathMinimum(Section, frozen=True, kw_only=True):
    paths: Annotated[tuple[Name, ...], Meta(min_length=1), doc("Path patterns.")]
    minimum_score: Annotated[Percent, doc("The minimum for these files, which are scored on their own.")]

    def __post_init__(self) -> None:
        check_patterns(self.paths)


class MutationGate(GateSettings, frozen=True, kw_only=True):
    level: GateLevel = Level.OFF
    minimum_score: Annotated[Percent, doc("Percent of the change's mutants that the tests must notice.")] = 80
    minimums: Annotated[
        tuple[PathMinimum, ...], doc("Other minimums for some paths. The last entry that matches counts.")
    ] = ()
    exclude: Annotated[tuple[Name, ...], doc("Path patterns of source files that are not mutated.")] = ()
    pytest_args: Annotated[
        tuple[Name, ...], doc("Arguments for pytest, such as test folders or `-m`, one to an item.")
    ] = ()
    budget_seconds: Annotated[
        float,
        Meta(gt=0, le=86_400),
        doc("Time for testing mutants in one job. Past it, the score is that of a sample."),
    ] = 600
    workers: Annotated[int, Meta(ge=0, le=256), doc("Mutants tested at once. 0 means one for each core.")] = 0
    isolation: Annotated[
        Isolation, doc("`auto` forks where the suite allows it; `fresh` starts pytest anew for each mutant.")
    ] = Isolation.AUTO
    survivors_shown: Annotated[
        int, Meta(ge=1, le=100), doc("Survivors that become findings. The JSON lists them all.")
    ] = 5

    def __post_init__(self) -> None:
        check_patterns(self.exclude)

    def rule_for(self, path: str) -> PathMinimum | None:
        """Files with the same rule share a score; those with none share the general one."""
        return next((rule for rule in self.minimums[::-1] if PathPatterns(rule.paths).matches(path)), None)

    def minimum_for(self, path: str) -> float:
        return (self.rule_for(path) or self).minimum_score

    def excludes(self, path: str) -> bool:
        return PathPatterns(self.exclude).matches(path)
