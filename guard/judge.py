"""One merge request from start to end: read, decide, act."""

from dataclasses import dataclass, field

from msgspec import Struct, structs

from forge.errors import GitLabError
from forge.facts import MergeRequest
from forge.writers import HealWriter, MergeWriter
from guard.decide import Decision, decide
from guard.land import Changed, Merged, land, may_not_merge, put_draft_back, settled
from guard.last_look import with_last_look
from guard.publish import NOTE_DUE_LABEL, Publisher, note_what_was_kept
from guard.read import read_snapshot
from guard.snapshot import Snapshot
from guard.standing import standing_decision
from ledger.pushes import Whose
from ledger.read.project import VERDICT_LABEL, ProjectState
from rules.policy import Mode
from rules.reasons import reason
from rules.reverts import incident_of
from rules.words import Verdict

_MOST_READINGS = 5
_ONLY_GITLAB = frozenset({"gitlab.checking", "gitlab.on_train"})
_ABOUT_TO_MERGE = frozenset({"gitlab.checking", "gitlab.not_merged", "gitlab.on_train", "mr.changing"})


class Judgement(Struct, frozen=True, kw_only=True):
    snapshot: Snapshot
    decision: Decision
    mode: Mode
    merged: bool = False
    rebased: bool = False
    stood: bool = False
    """The recorded verdict still stands, and the snapshot holds only what it took to see that."""


@dataclass
class Guard:
    """Judges one project's merge requests, one at a time. With no writer it is a dry run."""

    state: ProjectState
    writer: MergeWriter | None
    rebaser: HealWriter | None = None
    _state_is_used: bool = False
    _rebased_onto: set[str] = field(default_factory=set)

    def judge(self, mr: MergeRequest, *, is_listed: bool = False) -> Judgement:
        """`mr` was just read, or `is_listed`: it comes from GitLab's cached list."""
        is_revert = incident_of(mr.source_branch) is not None
        if is_listed and self.state.policy.agents and (is_revert or self.state.may_be_agents(mr)):
            self.state.access.server.transport.leave_room()
            mr = self.state.reader.merge_request(mr.iid)
            if standing := standing_decision(self.state, mr):
                return self._let_stand(standing)
        for readings_left in reversed(range(_MOST_READINGS)):
            snapshot = read_snapshot(self.state, mr)
            is_stale = False
            if decide(snapshot, self.state.policy).codes <= _ONLY_GITLAB:
                is_stale = readings_left > 0 and self._is_stale(readings_left)
                snapshot = snapshot if is_stale else self._settled(with_last_look(self.state, snapshot))
            self._state_is_used |= snapshot.landing is not None
            if not is_stale and (judgement := self._decide_and_act(snapshot, readings_left)):
                return judgement
            self._refresh()
            mr = self.state.reader.merge_request(mr.iid)
        raise AssertionError("the last reading never merges, so it always ends")

    def write_notes_due(self) -> None:
        """Merges whose run was killed before it could tell the issue what was kept."""
        state = self.state
        if self.writer and state.policy.mode is Mode.AUTO and state.may_have_label(NOTE_DUE_LABEL):
            for mr in state.reader.merge_requests("merged", labels=NOTE_DUE_LABEL):
                note_what_was_kept(state, self.writer, mr.iid)

    def _let_stand(self, decision: Decision) -> Judgement:
        """A killed run may have left the label or the call for a person undone."""
        snapshot, policy = decision.basis[0], self.state.policy
        self._state_is_used = True
        if self.writer and policy.mode is not Mode.SHADOW:
            Publisher(snapshot, policy, self.writer).announce(decision)
        return Judgement(snapshot=snapshot, decision=decision, mode=policy.mode, stood=True)

    def _refresh(self) -> None:
        self.state, self._state_is_used = self.state.fresh(), False

    def _is_stale(self, readings_left: int) -> bool:
        """A merge rests neither on what was read for an earlier verdict, nor on a policy older than the fetch."""
        state = self.state
        if self.writer is None or state.policy.mode is not Mode.AUTO:
            return False
        has_aged = state.has_aged and _is_patient(readings_left)
        return self._state_is_used or has_aged or state.policy_has_changed

    def _settled(self, snapshot: Snapshot) -> Snapshot:
        mr = snapshot.mr
        if decide(snapshot, self.state.policy).codes != {"gitlab.checking"}:
            return snapshot
        if mr.is_draft and mr.detailed_merge_status in ("unchecked", "checking"):
            status = "draft_status"  # Waiting would bring nothing else, since that hides every other blocker.
        else:
            current = settled(self.state, mr.iid)
            is_same = (current.sha, current.state) == (mr.sha, mr.state)
            status = (current if is_same else mr).detailed_merge_status
        return structs.replace(snapshot, mr=structs.replace(mr, detailed_merge_status=status))

    def _decide_and_act(self, snapshot: Snapshot, readings_left: int) -> Judgement | None:
        decision = decide(snapshot, self.state.policy)
        if decision.verdict is Verdict.MERGE and not readings_left:
            decision = decide(
                snapshot, self.state.policy, reason("mr.changing", "It kept changing while it was judged.")
            )
        return self._act(snapshot, decision, readings_left)

    def _act(self, snapshot: Snapshot, decision: Decision, readings_left: int) -> Judgement | None:
        """None if it has to be read again."""
        policy = self.state.policy
        is_ours = decision.verdict is not Verdict.IGNORE or snapshot.authorship.whose is Whose.TAKEN_OVER
        if self.writer is None or policy.mode is Mode.SHADOW or not is_ours:
            return Judgement(
                snapshot=snapshot, decision=decision, mode=policy.mode, merged=snapshot.mr.state == "merged"
            )
        publisher = Publisher(snapshot, policy, self.writer)
        if policy.mode is Mode.ADVISE:
            publisher.publish(decision)
            return Judgement(snapshot=snapshot, decision=decision, mode=policy.mode)
        if snapshot.mr.user.can_merge is False and decision.codes <= {"pipeline.variables_unknown"}:
            raise may_not_merge(snapshot.mr)
        if decision.codes <= {"gitlab.checking"} and readings_left and publisher.resolve_own_threads():
            return None
        if decision.verdict is Verdict.MERGE:
            outcome = land(self.state, publisher, decision, patient=_is_patient(readings_left))
            if isinstance(outcome, Changed):
                return None
            if isinstance(outcome, Merged):
                self._refresh()
                if decision.record.kept:
                    note_what_was_kept(self.state, self.writer, snapshot.mr.iid)
                return Judgement(snapshot=snapshot, decision=decision, mode=policy.mode, merged=True)
            decision = outcome
        return self._stay_open(publisher, decision)

    def _stay_open(self, publisher: Publisher, decision: Decision) -> Judgement:
        snapshot, policy = publisher.snapshot, publisher.policy
        if (
            snapshot.on_train
            and decision.codes != {"gitlab.on_train"}
            and snapshot.record
            and snapshot.record.queued
        ):
            publisher.writer.take_off_train(snapshot.mr.iid)
            publisher.snapshot = snapshot = structs.replace(snapshot, on_train=False, just_left_train=True)
            decision = decide(snapshot, policy)
        rebased = self.rebaser is not None and self._is_next_to_rebase(snapshot, decision)
        if rebased and self.rebaser:
            self._rebased_onto.add(snapshot.mr.target_branch)
            publisher.see(_rebase(self.rebaser, snapshot.mr))
            decision = decide(publisher.snapshot, policy)
            decision = structs.replace(decision, record=structs.replace(decision.record, rebase_asked=True))
        publisher.publish(decision)
        if decision.record.draft_title and not decision.codes <= _ABOUT_TO_MERGE:
            put_draft_back(publisher)
            publisher.write_verdict(
                structs.replace(decision, record=structs.replace(decision.record, draft_title=""))
            )
        return Judgement(snapshot=snapshot, decision=decision, mode=policy.mode, rebased=rebased)

    def _is_next_to_rebase(self, snapshot: Snapshot, decision: Decision) -> bool:
        """Each merge would undo every other rebase, so only one runs at a time for a target."""
        mr, state = snapshot.mr, self.state
        agents = filter(None, map(state.policy.agent, snapshot.authorship.agent_ids))
        if decision.codes != {"target.moved"} or not all(agent.rebase for agent in agents):
            return False
        if mr.target_branch in self._rebased_onto:
            return False
        if snapshot.revert or snapshot.target.repairs:
            return True  # The others are frozen until this one has merged.
        return not any(
            self._is_in_flight(other)
            for other in state.open_merge_requests
            if other.iid != mr.iid and other.target_branch == mr.target_branch
        )

    def _is_in_flight(self, mr: MergeRequest) -> bool:
        """Rebased by the guard onto the present tip, and waiting for its pipeline."""
        state = self.state
        if VERDICT_LABEL + Verdict.WAIT not in mr.labels or mr.is_fork:
            return False
        last = next(reversed(state.push_log.history(mr.source_branch)), None)
        if (
            last is None
            or last.user_id not in state.accounts.guard
            or last.after != state.tips.get(mr.source_branch)
        ):
            return False
        return state.mirror.contains(last.after or "", state.tips[mr.target_branch])


def _is_patient(readings_left: int) -> bool:
    """A reading that needs more calls than a minute allows always has to wait, and must still come to an end."""
    return readings_left > 2


def _rebase(rebaser: HealWriter, mr: MergeRequest) -> MergeRequest:
    """A rebase that is refused is treated as one that never comes: it reaches a person at the deadline."""
    try:
        rebaser.rebase(mr.iid)
    except GitLabError as error:
        if error.status not in (403, 409):
            raise
    return structs.replace(mr, rebase_in_progress=True, merge_error=None)
