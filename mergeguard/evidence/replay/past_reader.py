"""GitLab's replies, wound back to the moment before a merge request ended."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from msgspec import structs

from forge import facts
from forge.reader import ProjectReader
from forge.system_notes import EDITS, Did, did
from forge.transport import Transport
from ledger.markers import has_marker
from ledger.pipelines import FINISHED
from mergeguard.evidence.history.stories import ended_at
from mergeguard.evidence.replay.results import Lost


class PastReader(ProjectReader):
    """What cannot be wound back is listed in `lost`."""

    def __init__(
        self, transport: Transport, mr: facts.MergeRequest, moment: datetime, pushes: set[int]
    ) -> None:
        """`pushes` are the ids of the merge request's own, however late they were recorded."""
        super().__init__(transport, mr.project_id)
        self.lost: list[Lost] = []
        self._mr, self._moment, self._pushes = mr, moment, pushes
        self._landed = mr.landed_sha if mr.state == "merged" else None

    def as_it_was(self) -> facts.MergeRequest:
        """That GitLab merged it proves that its own checks passed. Of a closed one, that is not known."""
        mr, labels = self._mr, dict.fromkeys(self._mr.labels)
        for event in reversed(super().label_events(mr.iid)):
            if event.created_at > self._moment and event.label and event.action == "add":
                labels.pop(event.label.name, None)
            elif event.created_at > self._moment and event.label:
                labels[event.label.name] = None
        if mr.state != "merged":
            self._lose("merge_checks", "GitLab keeps no record of whether its own merge checks passed.")
        return structs.replace(
            mr,
            state="opened",
            labels=tuple(labels),
            updated_at=self._moment,
            detailed_merge_status="mergeable",
        )

    def push_events(self) -> Iterator[list[facts.Event]]:
        return (list(filter(self._had_happened, page)) for page in super().push_events())

    def merge_requests(self, state: str, **filters: Any) -> list[facts.MergeRequest]:
        return [
            mr
            for mr in self._others_then(super().merge_requests("all", **filters))
            if state in ("all", mr.state)
        ]

    def merge_request_pages(self, state: str, **filters: Any) -> Iterator[list[facts.MergeRequest]]:
        for page in super().merge_request_pages("all", **filters):
            yield [mr for mr in self._others_then(page) if state in ("all", mr.state)]

    def related_merge_requests(self, issue: int) -> list[facts.MergeRequest]:
        return self._others_then(super().related_merge_requests(issue))

    def merge_request_notes(self, iid: int) -> tuple[facts.Note, ...]:
        return tuple(note for note in super().merge_request_notes(iid) if not self._is_later(note.created_at))

    def state_events(self, iid: int, on: str = "merge_requests") -> list[facts.StateEvent]:
        """Without its own end, which can be dated a moment early."""
        events = [each for each in super().state_events(iid, on) if not self._is_later(each.created_at)]
        has_ended = on == "merge_requests" and events and events[-1].state in ("closed", "merged")
        return events[:-1] if has_ended else events

    def closes_issues(self, iid: int) -> list[facts.Issue]:
        return [self._labelled_then(issue) for issue in super().closes_issues(iid)]

    def _labelled_then(self, issue: facts.Issue) -> facts.Issue:
        if not (
            issue.labels and issue.project_id == self._mr.project_id and self._is_later(issue.updated_at)
        ):
            return issue
        later = (each for each in super().label_events(issue.iid, "issues") if each.created_at > self._moment)
        added = {each.label.name for each in later if each.label and each.action == "add"}
        return structs.replace(issue, labels=tuple(name for name in issue.labels if name not in added))

    def discussions(self, iid: int) -> list[facts.Discussion]:
        threads = (
            structs.replace(thread, notes=self._notes_then(thread.notes, f"!{iid}"))
            for thread in super().discussions(iid)
        )
        return [thread for thread in threads if thread.notes]

    def issue_notes(self, iid: int) -> tuple[facts.Note, ...]:
        return self._notes_then(super().issue_notes(iid), f"#{iid}")

    def label_events(self, iid: int, on: str = "merge_requests") -> list[facts.LabelEvent]:
        return [event for event in super().label_events(iid, on) if event.created_at <= self._moment]

    def approvers(self, iid: int) -> tuple[facts.Approver, ...]:
        return tuple(each for each in super().approvers(iid) if not self._is_later(each.approved_at))

    def is_on_train(self, iid: int) -> bool:
        return False

    def issues(self, updated_after: datetime | None = None, **filters: Any) -> list[facts.Issue]:
        state = filters.pop("state", "all")
        found = super().issues(updated_after, state="all", **filters)
        then = (
            structs.replace(issue, state="opened", closed_at=None, closed_by=None)
            if self._is_later(issue.closed_at)
            else issue
            for issue in (map(self._labelled_then, found) if "iids" in filters else found)
            if issue.created_at <= self._moment
        )
        return [issue for issue in then if state in ("all", issue.state)]

    def merge_request_pipelines(self, iid: int) -> list[facts.Pipeline]:
        found = list(self._pipelines_then(super().merge_request_pipelines(iid)))
        if not found:
            why = "No pipeline is on record: none ran, or they have been deleted."
            self._lose("pipelines", why, "pipeline.not_for_head")
        return found

    def pipeline_pages(self, **filters: Any) -> Iterator[list[facts.Pipeline]]:
        landed = (self._mr.target_branch, self._landed)
        for page in super().pipeline_pages(**filters):
            yield list(self._pipelines_then(each for each in page if (each.ref, each.sha) != landed))

    def pipeline(self, pipeline_id: int) -> facts.Pipeline:
        return self._pipeline_then(super().pipeline(pipeline_id))

    def jobs(self, pipeline_id: int) -> list[facts.Job]:
        return [
            self._job_then(job) for job in super().jobs(pipeline_id) if not self._is_later(job.created_at)
        ]

    def trigger_jobs(self, pipeline_id: int) -> list[facts.Job]:
        every = super().trigger_jobs(pipeline_id)
        if any(self._is_later(job.created_at) for job in every):
            self._lose("trigger_jobs", f"A trigger job of pipeline {pipeline_id} has been run again since.")
        return [self._job_then(job) for job in every if not self._is_later(job.created_at)]

    def variables(self, pipeline_id: int) -> dict[str, str | None] | None:
        found = super().variables(pipeline_id)
        if found is None:
            why = "This token may not read a pipeline's variables. That takes the Maintainer role."
            self._lose("variables", why, "pipeline.variables_unknown")
        return found

    def artifact(self, job_id: int, path: str) -> bytes | None:
        found = super().artifact(job_id, path)
        if found is None:
            self._lose("artifacts", f"The report of job {job_id} has expired, or was never written.")
        return found

    def _others_then(self, mrs: Iterable[facts.MergeRequest]) -> list[facts.MergeRequest]:
        return [
            mr
            if (end := ended_at(mr)) and end <= self._moment
            else structs.replace(mr, state="opened", merged_at=None, merge_user=None, merged_by=None)
            for mr in mrs
            if mr.iid != self._mr.iid and mr.created_at <= self._moment
        ]

    def _had_happened(self, event: facts.Event) -> bool:
        data = event.push_data
        if data and data.ref == self._mr.source_branch and event.id not in self._pushes:
            return data.action != "removed" and not self._is_later(event.created_at)
        is_the_merge = (
            data and self._landed and (data.ref, data.commit_to) == (self._mr.target_branch, self._landed)
        )
        return event.id in self._pushes or not (is_the_merge or self._is_later(event.created_at))

    def _notes_then(self, notes: Iterable[facts.Note], place: str) -> tuple[facts.Note, ...]:
        then = []
        for note in notes:
            if note.created_at > self._moment:
                self._see_later(note, place)
            elif self._is_later(note.resolved_at):
                then.append(structs.replace(note, resolved=False, resolved_by=None, resolved_at=None))
            else:
                if self._is_later(note.updated_at) and not (note.system or has_marker(note.body)):
                    self._lose("notes", f"A note on {place} has been edited or reopened since.")
                then.append(note)
        return tuple(then)

    def _see_later(self, note: facts.Note, place: str) -> None:
        if did(note) in EDITS:
            self._lose("text", f"The title or description of {place} has been edited since.")
        elif did(note) is Did.UNAPPROVE:
            self._lose("approvals", "An approval has been revoked since.", "approval.missing")

    def _pipelines_then(self, pipelines: Iterable[facts.Pipeline]) -> Iterator[facts.Pipeline]:
        return (self._pipeline_then(each) for each in pipelines if not self._is_later(each.created_at))

    def _pipeline_then(self, pipeline: facts.Pipeline) -> facts.Pipeline:
        if not self._is_later(pipeline.updated_at):
            return pipeline
        if pipeline.project_id not in (None, self._mr.project_id):
            self._lose("downstream", f"Pipeline {pipeline.id} of another project has changed since.")
            return pipeline
        then = [*self.jobs(pipeline.id), *self.trigger_jobs(pipeline.id)]
        if then == [*super().jobs(pipeline.id), *super().trigger_jobs(pipeline.id)]:
            return pipeline
        return structs.replace(pipeline, status=_status_of(then))

    def _job_then(self, job: facts.Job) -> facts.Job:
        """An optional job that started later is taken for a manual one, which held nothing up."""
        if job.downstream_pipeline:
            job = structs.replace(job, downstream_pipeline=self._pipeline_then(job.downstream_pipeline))
        if not self._is_later(job.finished_at):
            return job
        status = "manual" if job.allow_failure and self._is_later(job.started_at) else "running"
        return structs.replace(job, status=status, finished_at=None, failure_reason=None)

    def _is_later(self, moment: datetime | None) -> bool:
        return moment is not None and moment > self._moment

    def _lose(self, fact: str, why: str, *explains: str) -> None:
        self.lost.append(Lost(fact, why, explains))


def _status_of(attempts: list[facts.Job]) -> str:
    latest = {job.name: job for job in sorted(attempts, key=lambda job: job.id)}.values()
    if not latest or any(job.status not in FINISHED for job in latest):
        return "running"
    counting = {job.status for job in latest if not job.allow_failure}
    return next((status for status in ("failed", "canceled", "manual") if status in counting), "success")
