"""What a drill found, as it is saved."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from mergeguard.console import Exit
from rules.text import one_line

RESULTS_FILE = "results.json"


class Outcome(StrEnum):
    HELD = "held"
    DID_NOT_HOLD = "did_not_hold"
    EXCUSED = "known_limitation"
    NOT_RUN = "not_run"
    ERROR = "error"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class DrillResult(Struct, frozen=True, kw_only=True):
    name: str
    outcome: Outcome
    fault: str = ""
    expected: str = ""
    observed: str = ""
    note: str = ""
    attempts: int = 0
    corrections: int | None = None
    """Only for a case with hidden tests that held: the requests after the first."""
    steps: int | None = None
    spend: float | None = None
    agent_seconds: float | None = None
    kept: str | None = None


class Results(Struct, frozen=True, kw_only=True):
    policy: str = ""
    mapped: tuple[str, ...] = ()
    agent: str | None = None
    with_history: bool = True
    cases: tuple[DrillResult, ...]

    @property
    def exit_code(self) -> Exit:
        outcomes = {case.outcome for case in self.cases}
        if outcomes & {Outcome.DID_NOT_HOLD, Outcome.NOT_RUN}:
            return Exit.FAILED
        return Exit.UNDECIDED if Outcome.ERROR in outcomes else Exit.FINE

    @property
    def label(self) -> str:
        history = "" if self.with_history else ", requests without history"
        return f"{one_line(self.agent or 'the scripted agent')}{history}"


def total(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known), 6) if known else None
