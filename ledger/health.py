"""Whether a branch is red. Never stored: it is derived from each job's latest conclusive result."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from forge.facts import Job, Pipeline
from ledger.pipelines import NO_JOB, Failure, PipelineRun, is_matrix_part, is_named, whole_name

GUARD_JOBS = frozenset(
    {
        "merge_guard",
        "request_fix",
        "orchestrator",
        "mergeguard_ring",
        "mergeguard_early_ring",
        "mergeguard_agent",
    }
)
"""Where the guard lives in the application project, these neither cause nor mask a red branch."""


class Red(Struct, frozen=True, kw_only=True):
    """A job whose latest conclusive result on the branch is a failure."""

    failure: Failure
    last_good: str | None
    """The commit on which this job last passed, if that is known."""
    since: datetime | None = None
    """When the first pipeline of this unbroken series of failures began."""
    retrying: bool = False


class Health(Struct, frozen=True, kw_only=True):
    """A branch's failing jobs, and its last green pipeline."""

    red: tuple[Red, ...] = ()
    last_green: Pipeline | None = None
    oldest_seen: Pipeline | None = None

    def failing(self, names: Iterable[str]) -> list[Red]:
        """A pipeline that failed with no job ran none of them, which is as bad."""
        wanted = [*names, NO_JOB]
        return [red for red in self.red if is_named(red.failure.name, wanted)]

    def fails_too(self, job_name: str) -> bool:
        return any(whole_name(red.failure.name) == whole_name(job_name) for red in self.red)


def conclusion(top: PipelineRun, name: str) -> tuple[PipelineRun, Job] | None:
    """The job's latest attempt that passed or failed. A cancelled or running one concludes nothing."""
    for run in top.family():
        attempts = [*run.attempts_of(name), *(job for job in run.triggers if job.name == name)]
        if concluded := [job for job in attempts if job.status in ("success", "failed")]:
            return run, concluded[-1]
        # A job that is now split in another way is superseded when all of its parts have passed.
        heir = None if attempts else _passed_in_its_place(run, name)
        if heir and not (is_matrix_part(name) and is_matrix_part(heir.name)):
            return run, heir
    return None


def passed_without(top: PipelineRun, name: str) -> Failure | None:
    """Another part's result, if the matrix passed and lacked this one: it was dropped, or its `rules` left it out."""
    runs = list(top.family())
    if not is_matrix_part(name) or any(run.attempts_of(name) for run in runs):
        return None
    return next((Failure(run, heir) for run in runs if (heir := _passed_in_its_place(run, name))), None)


def _passed_in_its_place(run: PipelineRun, name: str) -> Job | None:
    parts = [job for job in run.jobs if whole_name(job.name) == whole_name(name)]
    return parts[0] if parts and all(job.status == "success" for job in parts) else None


def names_that_failed(top: PipelineRun, watched: Iterable[str]) -> list[str]:
    """The failed jobs' names, with those being retried: a branch stays red until the retry passes."""
    names = list(watched)
    jobs = (job for run in top.family() for job in (*run.attempts, *run.triggers) if job.status == "failed")
    counting = (job.name for job in jobs if not job.allow_failure or is_named(job.name, names))
    return [name for name in dict.fromkeys(counting) if not is_named(name, GUARD_JOBS)]
