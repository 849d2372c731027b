"""One merge request from start to end: read, decide, take the plan's next step, until it names none."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from forge import markdown as md
from forge.facts import MergeRequest
from forge.writers import HealWriter, MergeWriter
from guard import aftermath
from guard.act import Actor
from guard.decide import Decision
from guard.plan import next_step
from guard.read import Reading
from guard.rules import ASKED_BY_EVERY_SWEEP
from guard.snapshot import Snapshot
from guard.unread import Unread
from ledger.markers import Called, Digested, is_of_kind, marked, recorded
from ledger.pushes import Whose
from ledger.read import checkpoint
from ledger.read.authorship import may_be_agents
from ledger.read.project import VERDICT_LABEL, ProjectState
from rules.errors import MergeguardError
from rules.policy import Mode
from rules.reverts import incident_of
from rules.words import Verdict

_MOST_STEPS = 60
_THE_GUARD_ACTS = frozenset({"gitlab.checking", "gitlab.on_train", "stack.retargeting", "target.moved"})
_CHECKPOINT = md.own("mergeguard keeps its checkpoint in this comment. Without it, it reads further back.")


class Judgement(Struct, frozen=True, kw_only=True):
    """The decision about one merge request, and what was done about it."""

    snapshot: Snapshot
    decision: Decision
    mode: Mode
    merged: bool = False
    rebased: bool = False
    is_news: bool = False
    """Its head, verdict or codes are not those on record."""
    stood: bool = False
    """The recorded "no" still stands, and the snapshot holds only what it took to see that."""


@dataclass
class Guard:
    """Judges one project's merge requests, one at a time. With no writer it is a dry run."""

    state: ProjectState
    writer: MergeWriter | None
    rebaser: HealWriter | None = None
    judged: dict[int, Judgement] = field(default_factory=dict)

    def judge(self, mr: MergeRequest, *, is_listed: bool = False) -> Judgement:
        """`mr` was just read, or `is_listed`: it comes from GitLab's cached list."""
        self.judged[mr.iid] = self._judge(mr, is_listed=is_listed)
        return self.judged[mr.iid]

    def look_again(self) -> None:
        self.state = self.state.again()

    def _judge(self, mr: MergeRequest, *, is_listed: bool) -> Judgement:
        is_revert = incident_of(mr.source_branch) is not None
        if is_listed and self.state.policy.agents and (is_revert or may_be_agents(self.state, mr)):
            self.state.access.server.transport.leave_room()
            if reading := self._standing(mr):
                return self._follow_plan(reading, stands=True)
            mr = self.state.reader.merge_request(mr.iid)
        reading = Reading.of(self.state, mr)
        if reading.snapshot.authorship.whose is Whose.AGENT and self.state.policy_has_changed:
            reading = Reading.of(self.state.again(), mr)
        elif is_listed and self.writer and reading.decide().verdict is Verdict.MERGE:
            # What a sweep has read of the project can be minutes old, and an undraft notifies people.
            reading = Reading.of(self.state.again(), mr, reading)
        return self._follow_plan(reading)

    def next_to_rebase(self) -> Iterator[MergeRequest]:
        """Once a rebased one has merged, those that wait, until one of them has been rebased.

        Left to the ring of the target's pipeline, each turn would take two pipelines' time.
        """
        merged = (each.snapshot for each in self.judged.values() if each.merged)
        targets = {each.mr.target_branch for each in merged if each.authorship.rebases}
        for mr in self.state.open_merge_requests if targets else ():
            is_waiting = self.state.is_labelled(mr, Verdict.WAIT) and mr.iid not in self.judged
            if is_waiting and mr.target_branch in targets - self.state.rebased_onto:
                yield mr

    def left_without_a_call(self) -> list[int]:
        """Those that went by a call on another merge request, whose verdict this run has changed since."""
        relying: list[int] = []
        left: list[int] = []
        for iid, each in self.judged.items() if self.writer else ():
            seen = each.snapshot
            is_read = not isinstance(seen.discussions, Unread)
            if each.is_news and is_read and recorded(seen.notes, Called, seen.accounts):
                left, relying = left + relying, []
            if not isinstance(seen.called_elsewhere, Unread) and seen.called_elsewhere:
                relying.append(iid)
        return left

    def finish_earlier_merges(self) -> None:
        """Does what follows a merge, in case a run was killed just after merging."""
        if self.writer and self.state.policy.agents and self.state.policy.mode is Mode.AUTO:
            aftermath.catch_up(self.state, self.writer)

    def keep_checkpoint(self) -> None:
        if self.writer and self.state.policy.mode is not Mode.SHADOW and checkpoint.is_due(self.state):
            commit, threads = self.state.checkpoint_threads
            own = (
                each
                for each in reversed(threads)
                if each.notes[0].author.id == self.state.accounts.merger
                and not is_of_kind(each.notes[0].body, Digested)
            )
            body = marked(_CHECKPOINT, checkpoint.new_checkpoint(self.state))
            self.writer.comment_on_commit(commit, body, next(own, None))

    def _standing(self, mr: MergeRequest) -> Reading | None:
        """A reading in which the rules that said no last time say the same, and no other has news."""
        if not any(label.startswith(VERDICT_LABEL) for label in mr.labels):
            return None
        reading = Reading.of(self.state, mr)
        record = reading.snapshot.record_of_head if reading.snapshot.authorship.whose is Whose.AGENT else None
        if record is None or not record.objecting or set(record.codes) <= _THE_GUARD_ACTS:
            return None
        asked = {*record.objecting, *(rule.__name__ for rule in ASKED_BY_EVERY_SWEEP)}
        return reading if reading.decide(asked).record == record else None

    def _follow_plan(self, reading: Reading, *, stands: bool = False) -> Judgement:
        actor = Actor(reading, self.writer, self.rebaser)
        earlier = None if reading.snapshot.authorship.whose is Whose.PERSON else reading.snapshot.record
        for _ in range(_MOST_STEPS):
            reading, policy = actor.reading, actor.reading.state.policy
            self.state = reading.state
            decision = reading.decide(() if stands else None)
            writes = self.writer is not None
            step = reading.ask(lambda seen: next_step(seen, decision, policy, writes=writes))  # noqa: B023
            snapshot = reading.snapshot
            if step:
                actor.take(step, decision)
            if actor.merged and self.writer:
                self.state = self.state.again()
                aftermath.after_merge(self.state, self.writer, actor.merged, decision.record)
            if actor.merged or step is None:
                return Judgement(
                    snapshot=snapshot,
                    decision=decision,
                    mode=policy.mode,
                    merged=actor.merged is not None or snapshot.mr.state == "merged",
                    rebased=actor.rebased,
                    is_news=earlier is None or earlier.verdicts != decision.record.verdicts,
                    stood=stands,
                )
        raise MergeguardError("GitLab does not show what the guard has written.", "The next run tries again.")
