"""The read step. A ring, a sweep, a dry run and a replay all read through it, as far as the rules ask."""

from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

from msgspec import structs

from forge.errors import GitLabError
from forge.facts import MergeRequest, User
from guard.decide import Decision, Missing, decide, name_of
from guard.facts import READERS
from guard.snapshot import Acted, Snapshot
from guard.source import Source
from guard.unread import NotRead
from ledger.accounts import NotLookedUp
from ledger.pushes import Authorship, Whose
from ledger.read.authorship import read_authorship
from ledger.read.project import ProjectState
from ledger.read.reverts import read_revert

T = TypeVar("T")


class Reading:
    """One merge request. Its snapshot grows, and no fact in it is read twice."""

    def __init__(
        self, state: ProjectState, snapshot: Snapshot, results: dict[Hashable, Any] | None = None
    ) -> None:
        self.state, self.snapshot = state, snapshot
        self.source = Source(state, {} if results is None else results)

    @classmethod
    def of(cls, state: ProjectState, mr: MergeRequest, earlier: "Reading | None" = None) -> "Reading":
        """Starts a reading with whose work it is and, unless it is a person's, what has been said on it."""
        judged = mr.state == "opened" and bool(state.policy.agents)
        work = read_authorship(state, mr) if judged else Authorship(whose=Whose.PERSON)
        revert = read_revert(state, mr, work) if judged else None
        snapshot = Snapshot(
            now=state.now(),
            project=state.project,
            mr=mr,
            accounts=state.accounts,
            authorship=revert.work if revert else work,
            revert=revert,
            acted=Acted(readings=earlier.snapshot.acted.readings + 1) if earlier else Acted(),
        )
        if snapshot.authorship.whose is not Whose.PERSON:
            snapshot = structs.replace(snapshot, discussions=tuple(state.reader.discussions(mr.iid)))
        return cls(state, snapshot, earlier.source.results if earlier else None)

    def decide(self, only: Collection[str] | None = None) -> Decision:
        """Reads what the rules ask for, and decides.

        With `only`, other rules are asked no more than the facts in hand can answer.
        """
        while True:
            decision = decide(self.snapshot, self.state.policy)
            needed = (each for rule, each in decision.missing.items() if only is None or rule in only)
            if not (wanted := [each for each in needed if name_of(each) not in self.snapshot.refused]):
                return decision
            for each in dict.fromkeys(wanted):
                self._read_unless_refused(each)

    def ask(self, question: Callable[[Snapshot], T]) -> T:
        """Reads whatever it takes to answer. A refusal is an error."""
        while True:
            try:
                return question(self.snapshot)
            except NotRead as error:
                self._read(error.fact)
            except NotLookedUp as error:
                self._read(error.user)

    def see(self, **facts: Any) -> None:
        """Keeps the snapshot in step with the guard's own writes."""
        self.snapshot = structs.replace(self.snapshot, **facts)

    def note(self, **acted: Any) -> None:
        self.see(acted=structs.replace(self.snapshot.acted, **acted))

    def _read_unless_refused(self, missing: Missing) -> None:
        try:
            self._read(missing)
        except GitLabError as error:
            if error.status not in (403, 404):
                raise
            self.see(refused=self.snapshot.refused | {name_of(missing): error.cause})

    def _read(self, missing: Missing) -> None:
        if isinstance(missing, User):
            self.see(accounts=self.state.with_people([missing], self.snapshot.accounts))
        elif getattr(self.snapshot, missing.value) is missing:
            self.see(**{missing.value: self.ask(lambda snapshot: READERS[missing](self.source, snapshot))})
