"""Makes GitLab show a decision: the note, the label, the call for a person. What is already so is not written."""

from msgspec import structs

from forge.errors import GitLabError
from forge.facts import Discussion, MergeRequest, Note
from forge.writers import MergeWriter
from guard import notes
from guard.decide import Decision
from guard.rules.stops import is_talk_with_the_guard
from guard.snapshot import Snapshot
from guard.standing import stamped
from ledger.markers import Called, Judged, Kept, TakenOver, latest, marked, recorded
from ledger.pipelines import retargeted_at
from ledger.pushes import Whose
from ledger.read.project import VERDICT_LABEL, ProjectState
from rules.policy import Policy
from rules.words import Verdict

NOTE_DUE_LABEL = "mergeguard-note-due"
"""Set before a merge whose issue is to get a note after it, so that a killed run's successor finds it."""


class Publisher:
    """Keeps its snapshot in step with its own writes."""

    def __init__(self, snapshot: Snapshot, policy: Policy, writer: MergeWriter) -> None:
        self.snapshot = snapshot
        self.policy = policy
        self.writer = writer
        self.notes_posted = 0

    def publish(self, decision: Decision) -> None:
        if self.snapshot.authorship.whose is Whose.TAKEN_OVER:
            return self._step_back(decision)
        self.write_verdict(decision)
        return self.announce(decision)

    def announce(self, decision: Decision) -> None:
        self.update(decision)
        self._call_owners(decision)

    def write_verdict(self, decision: Decision) -> None:
        existing = self.snapshot.verdict_note
        text = notes.verdict_note(decision, self.policy)
        body = marked(text, stamped(decision, self.policy))
        if existing:
            # The stamps only save calls, so a change in them alone is not worth a write.
            stamps = {"pipeline": existing.marker.pipeline, "setting": existing.marker.setting}
            unchanged = marked(text, structs.replace(decision.record, **stamps))
            if existing.note.body.split() == str(unchanged).split():
                return None
            try:
                return self._remember(self.writer.edit_note(self.snapshot.mr.iid, existing.note.id, body))
            except GitLabError as error:
                # After a change of accounts, the old note may not be ours to edit.
                if error.status not in (403, 404):
                    raise
        return self._remember(self.writer.post_note("merge_requests", self.snapshot.mr.iid, body))

    def update(self, decision: Decision, title: str | None = None) -> None:
        """On GitLab Free one scoped label does not replace another, so the old one is taken off."""
        mr = self.snapshot.mr
        wanted = [] if decision.verdict is Verdict.IGNORE else [VERDICT_LABEL + decision.verdict]
        wanted += (
            [NOTE_DUE_LABEL]
            if decision.verdict is Verdict.MERGE and decision.record.kept and self.policy.mode == "auto"
            else []
        )
        add = [label for label in wanted if label not in mr.labels]
        remove = [label for label in mr.labels if label.startswith(VERDICT_LABEL) and label not in wanted]
        if add or remove or title:
            updated = self.writer.update(mr.iid, title=title, add=add, remove=remove)
            # Only our own changes are taken over: a label that someone has just added must still stand out.
            labels = (*(label for label in mr.labels if label not in remove), *add)
            retitled = structs.replace(mr, title=updated.title, draft=False) if title else mr
            self.see(structs.replace(retitled, labels=labels))

    def resolve_own_threads(self) -> bool:
        """Where the project demands it. Whether there were any."""
        snapshot = self.snapshot
        own = [thread for thread in snapshot.discussions if is_talk_with_the_guard(thread, snapshot)]
        still_open = [
            each for each in own if any(note.resolvable and not note.resolved for note in each.notes)
        ]
        if not snapshot.project.only_allow_merge_if_all_discussions_are_resolved:
            return False
        for thread in still_open:
            self.writer.resolve_thread(snapshot.mr.iid, thread.id)
        return bool(still_open)

    def see(self, mr: MergeRequest) -> None:
        self.snapshot = structs.replace(self.snapshot, mr=mr)

    def _call_owners(self, decision: Decision) -> None:
        snapshot, since = self.snapshot, decision.record.since
        told = {
            code
            for called in recorded(snapshot.notes, Called, snapshot.accounts)
            for code in called.marker.codes
            # A person's own stop is no news to them when the agent pushes again.
            if called.marker.since == since
            and (called.marker.head == snapshot.head or code.startswith("stop."))
        }
        if any(each.commit == snapshot.head for each in snapshot.attempts.hand_overs):
            told |= {code for code in decision.codes if code.startswith("pipeline.")}
            told |= {"caps.handed_over", *decision.record.waiting_since}
        news = [each for each in decision.reasons if each.verdict is Verdict.HOLD and each.code not in told]
        if decision.verdict is Verdict.HOLD and news:
            marker = Called(
                since=since, head=snapshot.head, codes=tuple(dict.fromkeys(each.code for each in news))
            )
            body = marked(notes.call_note(news[0], self.policy), marker)
            self._remember(self.writer.post_note("merge_requests", snapshot.mr.iid, body))

    def _step_back(self, decision: Decision) -> None:
        snapshot = self.snapshot
        if snapshot.record and snapshot.record.verdict is not Verdict.IGNORE:
            self.write_verdict(decision)
        self.update(decision)
        if not latest(snapshot.notes, TakenOver, snapshot.accounts):
            # Nobody knows of it if the guard's own rebase altered the change, or if an old rebase counts as a
            # push only against a new target.
            retargeted = retargeted_at(snapshot.notes)
            is_news = all(
                push.user_id in snapshot.accounts.guard or (retargeted and push.at < retargeted)
                for push in snapshot.authorship.foreign
            )
            text = notes.taken_over_note(decision, self.policy.owners if is_news else ())
            self.writer.post_note("merge_requests", snapshot.mr.iid, marked(text, TakenOver()))

    def _remember(self, note: Note) -> None:
        threads = [
            structs.replace(thread, notes=tuple(note if old.id == note.id else old for old in thread.notes))
            for thread in self.snapshot.discussions
        ]
        if all(old.id != note.id for old in self.snapshot.notes):
            self.notes_posted += 1
            threads.append(Discussion(id=str(note.id), notes=(note,)))
        self.snapshot = structs.replace(self.snapshot, discussions=tuple(threads))


def note_what_was_kept(state: ProjectState, writer: MergeWriter, iid: int) -> None:
    """After the merge, each issue that it closed gets one note."""
    verdict = latest(state.reader.merge_request_notes(iid), Judged, state.accounts)
    kept = verdict.marker.kept if verdict and verdict.marker.verdict in (Verdict.MERGE, Verdict.WAIT) else {}
    for issue in state.reader.closes_issues(iid) if kept else ():
        if issue.project_id == state.project.id:
            told = recorded(state.reader.issue_notes(issue.iid), Kept, state.accounts)
            if all(each.marker.merge_request != iid for each in told):
                writer.post_note(
                    "issues", issue.iid, marked(notes.kept_note(iid, kept), Kept(merge_request=iid))
                )
    writer.update(iid, remove=[NOTE_DUE_LABEL])
