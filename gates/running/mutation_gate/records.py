"""What a run found. It is the gate's JSON, and what one job hands to the job that combines the shards."""

import hashlib
from enum import StrEnum

from msgspec import Struct

from forge.diff import Diff
from gates.running.mutation_gate.mutants import UNREACHED, Mutant


class MutantStatus(StrEnum):
    KILLED = "killed"
    TIMEOUT = "timeout"
    CRASH = "crash"
    SURVIVED = "survived"
    UNCOVERED = "uncovered"
    UNVIABLE = "unviable"
    ELSEWHERE = "cannot_run_here"
    WAIVED = "waived"
    NOT_SAMPLED = "not_sampled"
    OTHER_SHARD = "other_shard"

    @property
    def is_noticed(self) -> bool:
        return self in (MutantStatus.KILLED, MutantStatus.TIMEOUT, MutantStatus.CRASH)

    @property
    def is_missed(self) -> bool:
        return self in (MutantStatus.SURVIVED, MutantStatus.UNCOVERED)


class Record(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    line: int
    operator: str
    before: str
    after: str
    """Whole lines, from `line` on."""
    status: MutantStatus
    test: str = ""
    """The test that noticed it."""
    asserted: bool = True
    """False if the tests that run it hold no assertion, so that only an exception could kill it."""
    former_test: str = ""
    """For unchanged code: the test on the base that noticed it."""

    @classmethod
    def of(
        cls,
        mutant: Mutant,
        status: MutantStatus,
        test: str = "",
        former_test: str = "",
        asserted: bool = True,
    ) -> "Record":
        return cls(
            id=mutant.id,
            path=mutant.path,
            line=mutant.line,
            operator=mutant.operator,
            before="".join(mutant.before),
            after="".join(mutant.after),
            status=status,
            test=test,
            asserted=asserted,
            former_test=former_test,
        )

    @property
    def is_probe(self) -> bool:
        return self.operator == UNREACHED


class Checks(StrEnum):
    """What a test's assertions look at."""

    NOTHING = "nothing"
    LITTLE = "little"
    """Only that there is a result, or its type."""
    VALUES = "values"


class OwnTest(Struct, frozen=True):
    """A test function that the change adds or edits."""

    path: str
    line: int
    name: str
    checks: Checks
    skipped: str = ""
    """Why it did not run in this job."""
    switched_off: bool = False
    """It is skipped or expected to fail on every machine."""


class Ratio(Struct, frozen=True):
    covered: int = 0
    total: int = 0


class Note(Struct, frozen=True):
    """A warning about the run itself."""

    code: str
    message: str
    path: str = ""
    line: int = 1


def identity(diff: Diff) -> str:
    """The same for a commit and for a working tree that equals it."""
    return hashlib.sha256(ascii((diff.base.id, diff.files)).encode()).hexdigest()[:16]


class Measurement(Struct, frozen=True, kw_only=True):
    change: str
    """See `identity`."""
    shard: tuple[int, int]
    mutants: list[Record] = []
    """Of the changed lines."""
    reached_mutants: list[Record] = []
    """Of unchanged code that altered tests reached."""
    own_tests: list[OwnTest] = []
    lines_without_mutants: dict[str, list[int]] = {}
    line_coverage: Ratio = Ratio()
    branch_coverage: Ratio = Ratio()
    all_tests_mapped: bool = True
    """If not, the two ratios are lower bounds."""
    notes: list[Note] = []
    isolation: str = ""
    workers: int = 0
    coverage_reused: bool = False
