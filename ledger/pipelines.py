"""Which pipelines speak for a commit, and what their jobs did."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from forge.facts import Job, Note, Pipeline
from forge.system_notes import Did, did
from rules.failure_reasons import cause_group

NO_JOB = "(pipeline)"
FINISHED = frozenset({"success", "failed", "canceled", "skipped", "manual"})
PROVING_SOURCES = frozenset({"push", "merge_request_event"})
"""Whoever starts any other kind chooses its inputs and, through `rules`, its jobs."""
_PART = re.compile(r"(?P<whole>.+?)(?: (?P<index>\d{1,4})/(?P<total>\d{1,4})|: \[.*\])", re.DOTALL)


class PipelineRun(Struct, frozen=True, kw_only=True):
    """A pipeline with its jobs and its child pipelines."""

    pipeline: Pipeline
    attempts: tuple[Job, ...] = ()
    triggers: tuple[Job, ...] = ()
    children: tuple["PipelineRun", ...] = ()
    variables: tuple[str, ...] | None = ()
    """None if the token may not see them."""
    failed_before: int = 0
    """Earlier pipelines on this commit that failed."""
    tested_against: str | None = None
    """For merged results, the target commit that was merged in."""
    takes_inputs: bool = False
    """Its starter may have chosen inputs."""

    @property
    def is_proof(self) -> bool:
        return self.pipeline.source in PROVING_SOURCES and not self.takes_inputs

    @property
    def jobs(self) -> list[Job]:
        """The latest attempt of each, trigger jobs included."""
        by_id = sorted((*self.attempts, *self.triggers), key=lambda job: job.id)
        return list({job.name: job for job in by_id}.values())

    @property
    def is_finished(self) -> bool:
        downstream = (job.downstream_pipeline for job in self.triggers if not job.allow_failure)
        statuses = [self.pipeline.status, *(pipeline.status for pipeline in downstream if pipeline)]
        return set(statuses) <= FINISHED and all(child.is_finished for child in self.children)

    @property
    def flaky_jobs(self) -> list[str]:
        passed = (job.name for job in self.jobs if job.status == "success")
        return [name for name in passed if any(job.status == "failed" for job in self.attempts_of(name))]

    def family(self) -> Iterator["PipelineRun"]:
        yield self
        for child in self.children:
            yield from child.family()

    def attempts_of(self, name: str) -> list[Job]:
        return sorted((job for job in self.attempts if job.name == name), key=lambda job: job.id)


class HeadPipelines(Struct, frozen=True, kw_only=True):
    """Those that speak for a merge request's head."""

    runs: tuple[PipelineRun, ...] = ()
    external: tuple[Pipeline, ...] = ()
    """Statuses that other systems posted. They can stop a merge, and prove nothing."""
    before_retarget: bool = False
    """Its merge request pipeline ran before the target branch was changed, so there are no `runs`."""


class Failure(Struct, frozen=True):
    """A failed job, or a pipeline that failed without one."""

    run: PipelineRun
    job: Job | None
    """None when the pipeline failed with no failed job: it has none at all, or an external status failed."""

    @property
    def name(self) -> str:
        return self.job.name if self.job else NO_JOB

    @property
    def url(self) -> str:
        return self.job.web_url if self.job else self.run.pipeline.web_url

    @property
    def cause_group(self) -> str:
        """`code`, `timeout`, `infrastructure` or `setup`, going by GitLab's `failure_reason` alone."""
        if self.job is None:
            return "code" if self.run.jobs else "setup"
        return cause_group(self.job.failure_reason)


def whole_name(job_name: str) -> str:
    """`test` for `test 2/4` and for `test: [3.12, linux]`."""
    part = _PART.fullmatch(job_name)
    return part["whole"] if part else job_name


def is_matrix_part(job_name: str) -> bool:
    """Unlike the parts of `parallel: 4`, each can have `rules` of its own."""
    part = _PART.fullmatch(job_name)
    return part is not None and part["index"] is None


def is_named(job_name: str, names: Iterable[str]) -> bool:
    return not {job_name, whole_name(job_name)}.isdisjoint(names)


def missing_parts(name: str, jobs: Sequence[Job]) -> list[str]:
    """The job itself if it is absent; or those of its `parallel` parts that are."""
    present = {job.name for job in jobs if is_named(job.name, [name])}
    parts = (_PART.fullmatch(other) for other in present if other != name)
    totals = {int(part["total"]) for part in parts if part and part["total"]}
    expected = [f"{name} {index}/{total}" for total in sorted(totals) for index in range(1, total + 1)]
    return [part for part in expected if part not in present] if present else [name]


def failures(runs: Iterable[PipelineRun], required: Iterable[str]) -> list[Failure]:
    """The failures that count in these pipelines.

    An allowed failure counts only if the policy requires that job, or it is the security gate's.

    That one is a hold, and whoever started the job can erase its report (GitLab's app/policies/ci/build_policy.rb).
    """
    names, found = [*required, "security_gate"], []
    for run in (member for top in runs for member in top.family()):
        failed = [job for job in run.jobs if job.status == "failed"]
        counting = [job for job in failed if not job.allow_failure or is_named(job.name, names)]
        # A child's own failed jobs say more than the trigger job that mirrors them.
        read = {child.pipeline.id for child in run.children if child.pipeline.status == "failed"}
        found += [
            Failure(run, job)
            for job in counting
            if not (job.downstream_pipeline and job.downstream_pipeline.id in read)
        ]
        if run.pipeline.status == "failed" and all(job.allow_failure for job in failed):
            found.append(Failure(run, None))
    return found


def newest_of_each_source(pipelines: Iterable[Pipeline]) -> list[Pipeline]:
    """Of one commit's pipelines, those to judge. One started by hand counts only while it is the newer."""
    newest = {pipeline.source: pipeline for pipeline in sorted(pipelines, key=lambda pipeline: pipeline.id)}
    newest.pop("external", None)  # Any Developer can post an external status.
    newest.pop("duo_workflow", None)  # The agent's own session, not a test of its work.
    if "merge_request_event" in newest and "push" in newest and newest["push"].status == "skipped":
        del newest["push"]  # `git push -o ci.skip` skips only this one. The required jobs still have to pass.
    last_proof = max((newest[source].id for source in newest.keys() & PROVING_SOURCES), default=0)
    return [each for each in newest.values() if each.source in PROVING_SOURCES or each.id > last_proof]


def retargeted_at(notes: Iterable[Note]) -> datetime | None:
    changes = (note for note in notes if did(note) is Did.RETARGET)
    return max((note.created_at for note in changes), default=None)
