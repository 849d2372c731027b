"""The act step: takes one step of the plan, and keeps the snapshot in step with its own writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from msgspec import structs

from forge import transport
from forge.connection import MERGE_TOKEN
from forge.errors import GitLabError, LostReply
from forge.facts import Discussion, MergeRequest, Note, User
from forge.markdown import Markdown
from forge.writers import HealWriter, MergeWriter
from guard import calls, messages, notes, plan, replies, reviews
from guard.decide import Decision
from guard.plan import MergeStep
from guard.read import Reading
from guard.rules.request import MERGE_FAILED, TRANSIENT, refusal_key
from guard.unread import known
from ledger.calls import is_shared
from ledger.markers import Called, Notice, Refusal, TakenOver, marked
from ledger.read.closing import closed_by
from ledger.read.people import able_to_act, forget_calls, whom_to_call
from rules.errors import MergeguardError
from rules.text import quoted

_PAUSES = (0, 0.2, 0.5, 1, 2, 4)
_MOST_READINGS = 6
_MOST_RESTARTS_AFTER_A_WAIT = 2
"""Under a tight rate limit every reading has to wait, and a merge must still come about."""


@dataclass
class Actor:
    """Works on one merge request. With no writer, it only takes the steps that read."""

    reading: Reading
    writer: MergeWriter | None
    rebaser: HealWriter | None
    merged: MergeRequest | None = None
    """As GitLab shows it after the guard's merge."""
    rebased: bool = False

    def take(self, step: MergeStep, decision: Decision) -> None:
        mr = self.reading.snapshot.mr
        if step is not MergeStep.MERGE:
            self.reading.note(is_last_word=False)
        actions: dict[MergeStep, Callable[[], None]] = {
            MergeStep.AWAIT_GITLAB: self._await_gitlab,
            MergeStep.REPORT_MISSING_RIGHT: partial(_may_not_merge, mr),
            MergeStep.RESOLVE_OWN_THREADS: self._resolve_own_threads,
            MergeStep.LEAVE_TRAIN: self._leave_train,
            MergeStep.REBASE: self._rebase,
            MergeStep.RETARGET: self._retarget,
            MergeStep.RUN_PIPELINE: self._run_pipeline,
            MergeStep.RESPOND: partial(self._respond, decision),
            MergeStep.WRITE_VERDICT: partial(self._write_verdict, decision),
            MergeStep.UNDRAFT: partial(self._undraft, decision),
            MergeStep.LABEL: partial(self._update, decision),
            MergeStep.READ_AGAIN: self._read_again,
            MergeStep.MERGE: self._merge,
            MergeStep.REQUEST_REVIEW: self._request_review,
            MergeStep.CALL: partial(self._call, decision),
            MergeStep.TELL_OF_TAKE_OVER: partial(self._tell_of_take_over, decision),
            MergeStep.PUT_DRAFT_BACK: self._put_draft_back,
        }
        actions[step]()

    @property
    def _writer(self) -> MergeWriter:
        assert self.writer, "the plan names no write for a dry run"
        return self.writer

    @property
    def _healer(self) -> HealWriter:
        assert self.rebaser, "`can_rebase` needs the heal token"
        return self.rebaser

    @property
    def _must_restart(self) -> bool:
        """Whether a wait for the rate limit has made the facts too old."""
        reading = self.reading
        return reading.state.has_aged and reading.snapshot.acted.readings <= 1 + _MOST_RESTARTS_AFTER_A_WAIT

    def _settled(self) -> MergeRequest:
        """GitLab works out mergeability, and merges, in the background. A read is what starts the first."""
        for seconds in _PAUSES:
            transport.pause(seconds)
            mr = self.reading.state.reader.merge_request(self.reading.snapshot.mr.iid)
            if mr.state != "locked" and (mr.state != "opened" or mr.detailed_merge_status not in TRANSIENT):
                break
        return mr

    def _await_gitlab(self) -> None:
        judged, current = self.reading.snapshot.mr, self._settled()
        if (current.sha, current.state) != (judged.sha, judged.state):
            return self._read_again(current)
        self.reading.see(mr=structs.replace(judged, detailed_merge_status=current.detailed_merge_status))
        return self.reading.note(awaited_gitlab=True)

    def _read_again(self, mr: MergeRequest | None = None) -> None:
        """Every stop anew. The gates run again only if what they judge has changed."""
        earlier, mr = self.reading, mr or self._settled()
        self.reading = reading = Reading.of(earlier.state.again(), mr, earlier)
        reading.note(awaited_gitlab=True, kept_changing=reading.snapshot.acted.readings >= _MOST_READINGS)
        reading.decide()
        reading.note(is_last_word=not (reading.source.was_slow or self._must_restart))

    def _resolve_own_threads(self) -> None:
        for thread in plan.own_open_threads(self.reading.snapshot):
            self._writer.resolve_thread(self.reading.snapshot.mr.iid, thread.id)
        self._read_again()

    def _leave_train(self) -> None:
        self._writer.take_off_train(self.reading.snapshot.mr.iid)
        self.reading.see(on_train=False)
        self.reading.note(left_train=True)

    def _undraft(self, decision: Decision) -> None:
        self._update(decision, messages.without_draft_prefix(self.reading.snapshot.mr))
        self._read_again()

    def _respond(self, decision: Decision) -> None:
        snapshot = self.reading.snapshot
        due = replies.due(snapshot, decision, self.reading.state.policy)
        understood = [each.to.id for each in due if not each.trouble]
        for note in understood:
            self._writer.react(snapshot.mr.iid, note, "thumbsup")
        self.reading.note(reacted_to=(*snapshot.acted.reacted_to, *understood))
        if troubled := [each for each in due if each.trouble]:
            marker = Notice(topic=replies.REPLIED, names=tuple(str(each.to.id) for each in troubled))
            lines = [(each.to.author.username, snapshot.link_to(each.to), each.trouble) for each in troubled]
            self._post(marked(notes.reply_note(lines), marker))

    def _write_verdict(self, decision: Decision) -> None:
        snapshot, body = self.reading.snapshot, plan.verdict_body(decision, self.reading.state.policy)
        if existing := snapshot.verdict_note:
            try:
                return self._remember(self._writer.edit_note(snapshot.mr.iid, existing.note.id, body), body)
            except GitLabError as error:
                # After a change of accounts, the old note may not be ours to edit.
                if error.status not in (403, 404):
                    raise
        return self._post(body)

    def _update(self, decision: Decision, title: str | None = None) -> None:
        mr = self.reading.snapshot.mr
        add, remove = plan.label_changes(self.reading.snapshot, decision, self.reading.state.policy)
        self._writer.update(mr.iid, title=title, add=add, remove=remove)
        labels = (*(each for each in mr.labels if each not in remove), *add)
        self.reading.state.written_labels[mr.iid] = labels
        self.reading.see(mr=structs.replace(mr, labels=labels))

    def _request_review(self) -> None:
        """The REST API asks a reviewer again only by taking them off the list first."""
        snapshot = self.reading.snapshot
        bots = reviews.unasked_bots(snapshot, self.reading.state.policy)
        others = [user.id for user in snapshot.mr.reviewers if user.id not in bots]
        with _unless_refused():
            if len(others) < len(snapshot.mr.reviewers):
                self._healer.set_reviewers(snapshot.mr.iid, others)
            self._healer.set_reviewers(snapshot.mr.iid, [*others, *bots])
        self.reading.note(asked_review=True)

    def _call(self, decision: Decision) -> None:
        snapshot, state = self.reading.snapshot, self.reading.state
        due, lines = calls.due(snapshot, decision, state.policy), dict[tuple[str, ...], calls.Call]()
        for call in due:
            mr = None if is_shared(call.reason) else snapshot.mr
            names = [call.reviewer] if call.reviewer else whom_to_call(state, mr, call.paths)
            lines.setdefault(tuple(names), call)
        is_urgent = snapshot.revert or decision.record.repairs or not all(each.can_wait for each in due)
        marker = Called(
            people=tuple(dict.fromkeys(name for names in lines for name in names)),
            is_deferred=state.policy.digest is not None and not is_urgent,
            since=decision.record.since,
            head=snapshot.head,
            codes=tuple(dict.fromkeys(each.reason.code for each in due)),
            causes=tuple(dict.fromkeys(each.cause for each in due)),
        )
        self._post(marked(notes.call_note(lines, is_deferred=marker.is_deferred), marker))

    def _tell_of_take_over(self, decision: Decision) -> None:
        snapshot, state = self.reading.snapshot, self.reading.state
        # Whoever has only pressed Rebase, or pushed to a parent's branch, does not know what came of it.
        pushers = (User(id=push.user_id, username=push.username) for push in snapshot.authorship.foreign)
        told = able_to_act(state, pushers) or whom_to_call(state, snapshot.mr)
        self._post(marked(notes.taken_over_note(decision, tuple(told)), TakenOver()))

    def _put_draft_back(self) -> None:
        snapshot = self.reading.snapshot
        if snapshot.record and snapshot.record.draft_title:
            title = messages.draft_title(snapshot.mr, snapshot.record.draft_title)
            self._writer.update(snapshot.mr.iid, title=title)
            self.reading.see(
                mr=structs.replace(snapshot.mr, title=title, draft=True, detailed_merge_status="draft_status")
            )

    def _rebase(self) -> None:
        mr = self.reading.snapshot.mr
        try:
            self._healer.rebase(mr.iid)
        except GitLabError as error:
            if error.status in (400, 403, 405):
                self.reading.note(asked_rebase=True, rebase_refusal=error.cause)
                return
            if error.status != 409:  # One is under way, or the merge request is locked for a moment.
                raise
        self.rebased = True
        self.reading.state.rebased_onto.add(mr.target_branch)
        self.reading.see(mr=structs.replace(mr, rebase_in_progress=True, merge_error=None))
        self.reading.note(asked_rebase=True)

    def _retarget(self) -> None:
        snapshot = self.reading.snapshot
        self._healer.retarget(snapshot.mr.iid, known(snapshot.parents)[0].target)
        self._read_again()

    def _run_pipeline(self) -> None:
        with _unless_refused():
            self._healer.run_pipeline(self.reading.snapshot.mr.iid)
        self.reading.note(asked_pipeline=True)

    def _merge(self) -> None:
        snapshot, state = self.reading.snapshot, self.reading.state
        mr, project, landing = snapshot.mr, state.project, known(snapshot.landing)
        wording = messages.commit_messages(
            mr, project, closed_by(state, mr), commits_skip_ci=landing.commits_skip_ci
        )
        # `sha` on the merge call guards only the head that GitLab knows of. The policy is on the default branch.
        tips = {
            name: state.tips.get(name) for name in (state.default_branch, mr.target_branch, mr.source_branch)
        }
        if (
            state.mirror.tips_on_server(*tips) != list(tips.values())
            or _essentials(state.reader.merge_request(mr.iid)) != _essentials(mr)
            or self._must_restart
        ):
            return self._read_again()
        squash, failure, answer = messages.is_squashed(mr, project), None, None
        try:
            if project.merge_trains_enabled:
                self._writer.add_to_train(mr.iid, snapshot.head, squash=squash)
            else:
                answer = self._writer.merge(mr.iid, snapshot.head, squash=squash, messages=wording)
        except GitLabError as error:
            failure = error
        if failure and failure.status == 429 and snapshot.acted.readings <= 1 + _MOST_RESTARTS_AFTER_A_WAIT:
            return self._read_again()
        # A 200 can leave it open, and a timeout can hide a merge.
        return self._see_outcome(answer if answer and answer.state == "merged" else self._settled(), failure)

    def _see_outcome(self, after: MergeRequest, failure: GitLabError | None) -> None:
        reading, status = self.reading, failure.status if failure else 200
        mr = reading.snapshot.mr
        if (after.sha, after.target_branch) != (mr.sha, mr.target_branch) or after.state == "closed":
            self._read_again(after)
        elif after.state == "merged":
            self.merged = after
        elif reading.state.project.merge_trains_enabled and reading.state.reader.is_on_train(mr.iid):
            reading.see(on_train=True)
        elif status in (401, 403):
            self._put_draft_back()
            _may_not_merge(mr)
        elif status == 409 or (after.state == "opened" and after.detailed_merge_status != "mergeable"):
            self._read_again(after)
        elif failure and status in (400, 406, 422):
            said = after.merge_error or failure.cause
            reading.note(refusal=Refusal(refusal_key(reading.snapshot), MERGE_FAILED, said))
        else:
            reading.note(
                unconfirmed="its answer was lost"
                if isinstance(failure, LostReply)
                else f"it answered {status}"
            )

    def _post(self, body: Markdown) -> None:
        self._remember(self._writer.post_note("merge_requests", self.reading.snapshot.mr.iid, body), body)

    def _remember(self, written: Note, body: Markdown) -> None:
        note, snapshot = structs.replace(written, body=str(body)), self.reading.snapshot
        threads = [
            structs.replace(thread, notes=tuple(note if old.id == note.id else old for old in thread.notes))
            for thread in known(snapshot.discussions)
        ]
        if all(old.id != note.id for old in snapshot.notes):
            threads.append(Discussion(id=str(note.id), notes=(note,)))
        self.reading.see(discussions=tuple(threads))
        forget_calls(self.reading.state, snapshot.mr.iid)


@contextmanager
def _unless_refused() -> Iterator[None]:
    """Ignores GitLab's refusal of a write. The reason then stays, and reaches a person at its deadline."""
    try:
        yield
    except GitLabError as error:
        if error.status not in (400, 403, 405, 409):
            raise


def _essentials(mr: MergeRequest) -> tuple[object, ...]:
    pipeline = mr.head_pipeline and (mr.head_pipeline.id, mr.head_pipeline.status)
    texts = (mr.title, mr.description, set(mr.labels), mr.user_notes_count)
    return mr.state, mr.sha, mr.target_branch, mr.is_draft, pipeline, texts


def _may_not_merge(mr: MergeRequest) -> NoReturn:
    raise MergeguardError(
        f"The account of {MERGE_TOKEN} may not merge into {quoted(mr.target_branch)}.",
        "Give it a role that the branch protection lets merge, usually Maintainer.",
    )
