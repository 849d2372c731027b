"""What the live checks found."""

from msgspec import Struct

from rules.words import Outcome

UNDECIDED = "live.undecided"


class Problem(Struct, frozen=True):
    code: str
    message: str


class LiveResult(Struct, frozen=True, kw_only=True):
    name: str
    problems: tuple[Problem, ...] = ()
    evidence: str = ""
    """What the application or a test said. Others wrote it."""
    seconds: float = 0
    attempts: int = 1
    skipped: bool = False

    @property
    def outcome(self) -> Outcome:
        if not self.problems:
            return Outcome.SKIP if self.skipped else Outcome.PASS
        return Outcome.ERROR if all(problem.code == UNDECIDED for problem in self.problems) else Outcome.FAIL


class Report(Struct, frozen=True, kw_only=True):
    results: tuple[LiveResult, ...] = ()
    expected_commit: str | None = None
    deployed_commit: str | None = None
    superseded: bool = False
    """A later commit is deployed. Its own pipeline checks it."""
    command_output: str = ""

    @property
    def outcome(self) -> Outcome:
        """A confirmed failure stands, even if another check could not be made."""
        seen = {result.outcome for result in self.results}
        if self.superseded:
            return Outcome.SKIP
        return next(
            (one for one in (Outcome.FAIL, Outcome.ERROR, Outcome.PASS) if one in seen), Outcome.ERROR
        )


def undecided(name: str, message: str) -> LiveResult:
    return LiveResult(name=name, problems=(Problem(UNDECIDED, message),))
