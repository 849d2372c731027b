"""Advances one project's queue as far as it can go without waiting."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec import structs

from forge.errors import GitLabError
from forge.facts import MergeRequest
from forge.markdown import Markdown
from forge.mirror import PushRefused
from forge.writers import HealWriter, MergeWriter
from guard.decide import NOT_READ, Decision
from guard.judge import Guard, Judgement
from guard.queue import notes
from guard.queue.build import branch_of, build
from guard.queue.plan import (
    HELD,
    HELD_AND_OUTDATED,
    Candidate,
    End,
    Explain,
    Land,
    Running,
    next_batch,
    next_step,
)
from guard.queue.result import BatchResult, BatchStatus, Diagnose, read_result
from guard.queue_place import findings
from guard.read import Reading
from guard.rules.queue import QUEUED
from guard.unread import known
from ledger.batches import QUEUED_LABEL, Batch, Ending, Member
from ledger.checkpoint import Pause
from ledger.markers import Blame, Notice, marked
from ledger.read.authorship import may_be_agents
from ledger.read.batches import Draft, is_held, last_batch, open_drafts, pause_in_force, running_batch
from ledger.read.people import whom_to_call
from ledger.read.project import VERDICT_LABEL, ProjectState
from rules.batches import is_batch_branch
from rules.policy import Mode
from rules.settings.merging import UpToDate
from rules.words import Verdict

_PASSING = frozenset({"gitlab.checking", "gitlab.not_merged", "mr.changing", "target.busy", NOT_READ})
"""A member that waits only for these is tried again by the next run, in the same batch."""
_NOT_READY = frozenset({VERDICT_LABEL + Verdict.HOLD, VERDICT_LABEL + Verdict.REFUSE})
_NO_BATCH = Notice(topic="no_batch")
_MOST_JOBS_NAMED = 10

Judge = Callable[[MergeRequest | int], Judgement | None]
"""Judges a listed merge request, or reads it by its number first. None after an error, which it reports."""


@dataclass
class MergeQueue:
    guard: Guard
    writer: MergeWriter
    healer: HealWriter
    judge: Judge
    diagnose: Diagnose

    @property
    def _state(self) -> ProjectState:
        return self.guard.state

    def advance(self) -> set[int]:
        """Returns the drafts that were running before, and still are."""
        state, policy = self._state, self._state.policy
        if policy.mode is Mode.SHADOW or not policy.agents:
            return set()
        is_on = policy.mode is Mode.AUTO and policy.up_to_date is UpToDate.QUEUE
        busy: dict[str, int] = {}
        for draft in open_drafts(state):
            if not (is_on and draft.record and not draft.record.ending and draft.record.target not in busy):
                self._remove(draft)
            elif self._follow(draft, draft.record):
                busy[draft.record.target] = draft.mr.iid
        if self._queued() or self._state.has_fetched:
            self._remove_stray_branches()
        for target in sorted({mr.target_branch for mr in self._queued()} - busy.keys()) if is_on else ():
            self._start(target)
        return set(busy.values())

    def _follow(self, draft: Draft, batch: Batch) -> bool:
        """Whether it is still running."""
        running = self._read(draft, batch)
        step = next_step(running, self._state.policy, self._state.now())
        if isinstance(step, Land):
            step = self._land(draft, batch, step)
        if isinstance(step, Explain):
            if step.waits_for == HELD:
                self._say(draft, notes.held_note())
            elif step.waits_for == HELD_AND_OUTDATED:
                # No member is left whose deadline would call a person.
                self._say(draft, notes.outdated_note(whom_to_call(self._state)))
            self._record(draft, structs.replace(batch, waits_for=step.waits_for))
            self._judge_afresh(member.iid for member in batch.members)
        return not (isinstance(step, End) and self._end(draft, batch, step, running.result))

    def _read(self, draft: Draft, batch: Batch) -> Running:
        state = self._state
        tip, listed = state.tips.get(batch.target), {mr.iid: mr for mr in state.open_merge_requests}
        tree, queued = state.mirror.tree_of(tip) if tip else "", {mr.iid for mr in self._queued()}
        merged = batch.merged_so_far(tree)
        waiting = batch.members[merged or 0 :]
        left = tuple(
            each.iid
            for each in waiting
            if each.iid not in listed
            or listed[each.iid].target_branch != batch.target
            or state.tips.get(listed[each.iid].source_branch) != each.head
            or (each.iid not in queued and _has_left(self._decision(each)))
        )
        branch_tip = state.tips.get(draft.mr.source_branch)
        is_intact = merged is not None and bool(waiting) and not left and branch_tip == batch.commit
        return Running(
            batch=batch,
            opened_at=draft.mr.created_at,
            target_tree=tree,
            branch_tip=branch_tip,
            left=left,
            is_held=is_held(state, draft),
            repair_waits=any(self._is_repair(iid) for iid in queued),
            result=self._result(state, draft, batch) if is_intact else BatchResult(BatchStatus.RUNNING),
        )

    def _result(self, state: ProjectState, draft: Draft, batch: Batch) -> BatchResult:
        return state.once(("result", batch.commit), lambda: read_result(state, draft, batch, self.diagnose))

    def _land(self, draft: Draft, batch: Batch, step: Land) -> End | Explain | None:
        """The steps in between were not tested, so none merges unless all still may."""
        decisions = {member.iid: self._decision(member) for member in step.members}
        if others := [iid for iid, each in decisions.items() if each is None or not _is_candidate(each)]:
            self._judge_afresh(others)
            return End(Ending.MEMBER_LEFT) if any(map(_has_left, decisions.values())) else None

        def still_passes(state: ProjectState) -> bool:
            return self._result(state, draft, batch).status is BatchStatus.PASSED

        cleared = findings(self._state).cleared
        cleared[batch.commit] = still_passes
        try:
            for member in step.members:
                judgement = self.judge(member.iid)
                if judgement is None or (not judgement.merged and _is_delayed(judgement.decision)):
                    return None
                if not judgement.merged and self._is_held_by_now(batch):
                    return Explain(HELD)
                if not (judgement.merged or still_passes(self._state)):
                    return None
                if not judgement.merged:
                    return End(
                        Ending.TARGET_MOVED if _is_candidate(judgement.decision) else Ending.MEMBER_LEFT
                    )
        finally:
            del cleared[batch.commit]
        return End(Ending.LANDED)

    def _is_held_by_now(self, batch: Batch) -> bool:
        self.guard.look_again()
        draft = running_batch(self._state, batch.target)
        return draft is not None and is_held(self._state, draft)

    def _decision(self, member: Member) -> Decision | None:
        """It writes nothing. None if the head is another."""
        mr = self._state.reader.merge_request(member.iid)
        return Reading.of(self._state, mr).decide() if mr.sha == member.head else None

    def _end(self, draft: Draft, batch: Batch, step: End, result: BatchResult) -> bool:
        """What the batch has shown is written first, so that a killed run loses nothing."""
        state, first = self._state, batch.members[0]
        if step.ending is Ending.BLAMED:
            findings(state).blamed[first.iid] = Blame(
                head=first.head,
                tip=state.tips[batch.target],
                at=state.now(),
                batch=draft.mr.iid,
                pipelines=tuple(dict.fromkeys(each.run.pipeline.id for each in result.failed)),
                jobs=tuple(each.name for each in result.failed[:_MOST_JOBS_NAMED]),
                url=result.failed[0].url,
            )
            if self.judge(first.iid) is None:
                return False
        elif step.ending is Ending.UNUSABLE:
            self._do_without_batches(batch, step.why)
        elif step.ending is Ending.LANDED and state.pause:
            state.set_pause(None)
        self._record(draft, structs.replace(batch, ending=step.ending, waits_for=""), step.why)
        self._remove(draft)
        return True

    def _start(self, target: str) -> None:
        state, policy, author = self._state, self._state.policy, self._state.access.healer
        if pause_in_force(state, target) or author is None or not state.healer_is_developer:
            return self._judge_the_first(target)
        last = last_batch(state, target)
        if not (candidates := self._candidates(target, last)):
            return None
        today = known(self.guard.judged[candidates[0].iid].snapshot.merges).today
        start = next_batch(candidates, last, min(policy.queue.size, policy.max_merges_per_day - today))
        if last and start.restarts > policy.max_rebases and not candidates[0].is_repair:
            if not (state.pause and state.pause.after == last.commit):
                first, now = candidates[0].iid, state.now()
                state.set_pause(
                    Pause(target=target, at=now, after=last.commit, told_on=first, target_is_busy=True)
                )
            if pause_in_force(state, target):
                return self._judge_the_first(target)
            start = structs.replace(start, restarts=0)
        batch = build(self._state, target, start, author)
        return self._open(batch) if batch else None

    def _candidates(self, target: str, last: Batch | None) -> list[Candidate]:
        """Enough for a batch. One whose own ring has not come yet need not miss it."""
        size, found = self._state.policy.queue.size, list[Candidate]()
        tried = {*last.suspects, *(member.head for member in last.members)} if last else set()
        queued = {mr.iid for mr in self._queued()}
        for mr in self._in_order(target):
            if len(found) >= size and mr.sha not in tried:
                continue
            seen = self.guard.judged.get(mr.iid)
            if seen is None or (_is_candidate(seen.decision) and not self._is_fresh(seen)):
                seen = self.judge(mr.iid if seen or mr.iid in queued else mr)
            if seen and seen.stood and _is_candidate(seen.decision):
                seen = self.judge(mr.iid)
            if seen and _is_candidate(seen.decision):
                found.append(Candidate(mr.iid, seen.snapshot.head, self._is_repair(mr.iid)))
        return found

    def _open(self, batch: Batch) -> None:
        state, branch = self._state, branch_of(batch)
        try:
            state.mirror.push(batch.commit, branch, self.healer.connection)
            mr = self.healer.open_merge_request(branch, batch.target, notes.title(batch), notes.DESCRIPTION)
        except (PushRefused, GitLabError) as error:
            if isinstance(error, GitLabError) and error.status not in (400, 403, 422):
                raise
            self._do_without_batches(batch, error.cause)
            self.guard.look_again()
            self._remove_stray_branches()
            return self._judge_the_first(batch.target)
        self._record(Draft(mr), batch)
        return self._judge_afresh(member.iid for member in batch.members)

    def _do_without_batches(self, batch: Batch, why: str) -> None:
        """The owners are told once, until a batch has landed again."""
        state, first = self._state, batch.members[0].iid
        was_told = state.pause and not state.pause.target_is_busy
        if not was_told and not state.attempts_on(first).noticed(_NO_BATCH.topic):
            self.writer.post_note(
                "merge_requests", first, marked(notes.no_batch_note(why, whom_to_call(state)), _NO_BATCH)
            )
        state.set_pause(Pause(target=batch.target, at=state.now(), after=batch.commit, told_on=first))

    def _record(self, draft: Draft, batch: Batch, why: str = "") -> None:
        body = marked(notes.batch_note(batch, why), batch)
        if draft.note and draft.note.author.id == self._state.accounts.merger:
            self.writer.edit_note(draft.mr.iid, draft.note.id, body)
        else:
            self.writer.post_note("merge_requests", draft.mr.iid, body)

    def _say(self, draft: Draft, text: Markdown) -> None:
        self.writer.post_note("merge_requests", draft.mr.iid, marked(text, Notice(topic="replied")))

    def _remove(self, draft: Draft) -> None:
        """The branch goes first: an open draft is what the next run finds most surely."""
        self.healer.delete_branch(draft.mr.source_branch)
        self.healer.close_merge_request(draft.mr.iid)
        self.guard.look_again()

    def _remove_stray_branches(self) -> None:
        state = self._state
        named = set(filter(is_batch_branch, state.tips))
        in_use = {mr.source_branch for mr in state.open_merge_requests} if named else set()
        for branch in sorted(named - in_use):
            # Its push event can be late, but the name of a batch's branch ends in its commit.
            pushes = state.push_log.history(branch, recent_only=True)
            is_own = (
                pushes[0].user_id in state.accounts.guard
                if pushes
                else branch.endswith(state.tips[branch][:8])
            )
            if is_own:
                self.healer.delete_branch(branch)

    def _judge_the_first(self, target: str) -> None:
        queued = {mr.iid for mr in self._queued()}
        for mr in [mr for mr in self._in_order(target) if mr.iid in queued][: self._state.policy.queue.size]:
            self.judge(mr.iid if mr.iid in self.guard.judged else mr)

    def _judge_afresh(self, iids: Iterable[int]) -> None:
        self.guard.look_again()
        for iid in iids:
            self.judge(iid)

    def _queued(self) -> list[MergeRequest]:
        judged = self.guard.judged
        return [
            mr
            for mr in self._state.open_merge_requests
            if (_is_candidate(judged[mr.iid].decision) if mr.iid in judged else QUEUED_LABEL in mr.labels)
        ]

    def _in_order(self, target: str) -> list[MergeRequest]:
        """Agents' merge requests that may be ready: repairs, then those with priority, then the oldest."""
        state, queued = self._state, {mr.iid for mr in self._queued()}
        urgent = state.policy.queue.priority_label.casefold()
        found = (
            mr
            for mr in state.open_merge_requests
            if mr.target_branch == target
            and (mr.iid in queued or (_NOT_READY.isdisjoint(mr.labels) and may_be_agents(state, mr)))
        )
        return sorted(
            found,
            key=lambda mr: (not self._is_repair(mr.iid), urgent not in map(str.casefold, mr.labels), mr.iid),
        )

    def _is_repair(self, iid: int) -> bool:
        seen = self.guard.judged.get(iid)
        return seen is not None and bool(seen.snapshot.revert or seen.decision.record.repairs)

    def _is_fresh(self, seen: Judgement) -> bool:
        tip = self._state.tips.get(seen.snapshot.mr.target_branch)
        return not seen.stood and known(seen.snapshot.landing).target_tip == tip


def _is_candidate(decision: Decision) -> bool:
    return bool(decision.codes) and decision.codes <= QUEUED


def _is_delayed(decision: Decision) -> bool:
    return decision.verdict is Verdict.WAIT and decision.codes <= _PASSING


def _has_left(decision: Decision | None) -> bool:
    return decision is None or not (_is_candidate(decision) or _is_delayed(decision))
