"""What a batch's pipeline proves. The rules for a merge request's own pipeline decide that."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

from msgspec import Struct, structs

from guard.facts import with_variables_and_inputs
from guard.read import Reading
from guard.rules import pipeline
from guard.snapshot import Repairs, Snapshot
from ledger.batches import Batch
from ledger.health import GUARD_JOBS, Health
from ledger.pipelines import FINISHED, Failure, PipelineRun, failures, is_named
from ledger.pushes import Authorship, Whose
from ledger.read.batches import Draft
from ledger.read.pipelines import read_head_pipelines, read_run
from ledger.read.project import ProjectState
from rules.policy import RUNNING_GATE_JOBS, Policy
from rules.settings.base import Level
from rules.text import listed, quoted

_GATE_JOBS = (*RUNNING_GATE_JOBS, "mutation_shard", "mergeguard_gates", "security_gate")
"""They have judged each member. Older templates run them on a batch too."""
_RULES = (
    pipeline.belongs_to_head,
    pipeline.nothing_failed,
    pipeline.ran_to_the_end,
    pipeline.required_jobs_passed,
    pipeline.was_not_steered,
    pipeline.retries_within_cap,
)
_BY_CHANCE = frozenset(
    {
        "pipeline.canceled",
        "pipeline.downstream_failed",
        "pipeline.failed",
        "pipeline.no_jobs",
        "pipeline.retry_cap",
        "pipeline.variables",
    }
)


class Cause(Enum):
    CODE = auto()
    FLAKE = auto()
    RUNNER = auto()


Diagnose = Callable[[ProjectState, Sequence[Failure]], Cause]


class BatchStatus(Enum):
    NO_PIPELINE = auto()
    RUNNING = auto()
    PASSED = auto()
    FAILED = auto()
    """In the code, or so it seems."""
    MAY_BE_FLAKY = auto()
    UNLUCKY = auto()
    UNUSABLE = auto()
    """Another batch would fare no better."""


class BatchResult(Struct, frozen=True):
    status: BatchStatus
    why: str = ""
    failed: tuple[Failure, ...] = ()
    waits_for: str = ""
    """Set while the failure may be the target's own."""


def read_result(state: ProjectState, draft: Draft, batch: Batch, diagnose: Diagnose) -> BatchResult:
    policy = _without_gates(state.policy)
    snapshot = Snapshot(
        now=state.now(),
        project=state.project,
        mr=structs.replace(draft.mr, sha=batch.commit, target_branch=batch.target),
        accounts=state.accounts,
        authorship=Authorship(whose=Whose.AGENT),
        discussions=(),
        approvers=(),
        job_holds=(),
        health=Health(),
        repairs=Repairs(),
    )
    found = read_head_pipelines(state.reader, snapshot.mr, ())
    found = structs.replace(found, runs=tuple(map(_without_gate_jobs, found.runs)))
    reading = Reading(
        state, structs.replace(snapshot, pipelines=with_variables_and_inputs(state, snapshot, found))
    )
    reasons = reading.ask(lambda seen: [each for rule in _RULES for each in rule(seen, policy)])
    codes, why = {each.code for each in reasons}, reasons[0].message if reasons else ""
    if not reasons:
        return BatchResult(BatchStatus.PASSED)
    if "pipeline.not_for_head" in codes:
        return BatchResult(BatchStatus.NO_PIPELINE, "GitLab starts no pipeline for a batch's draft.")
    if "pipeline.running" in codes:
        return BatchResult(BatchStatus.RUNNING)
    failed = [each for each in failures(reading.snapshot.runs, policy.jobs_required_for()) if each.job]
    if not failed or "pipeline.variables" in codes:
        return BatchResult(BatchStatus.UNLUCKY if codes & _BY_CHANCE else BatchStatus.UNUSABLE, why)
    status = {
        Cause.CODE: BatchStatus.FAILED,
        Cause.FLAKE: BatchStatus.MAY_BE_FLAKY,
        Cause.RUNNER: BatchStatus.UNLUCKY,
    }
    names = [each.name for each in failed]
    return BatchResult(
        status[diagnose(state, failed)],
        f"{listed(names)} failed.",
        tuple(failed),
        _doubt(state, batch, names),
    )


def _doubt(state: ProjectState, batch: Batch, failed: list[str]) -> str:
    history, target = state.history(batch.target), quoted(batch.target)
    if shared := [name for name in failed if history.health.fails_too(name)]:
        return f"That waits for {target}, where {listed(shared)} fails too."
    on_tip = (
        each for each in history.pipelines if (each.sha, each.source) == (state.tips[batch.target], "push")
    )
    # The ring is the last job of that pipeline, so the pipeline has not ended when the guard starts.
    jobs = (
        job for each in on_tip if each.status not in FINISHED for job in read_run(state.reader, each).jobs
    )
    is_running = any(job.status not in FINISHED and job.name not in GUARD_JOBS for job in jobs)
    return f"That has failed, and waits to see whether {target} passes by itself." if is_running else ""


def _without_gates(policy: Policy) -> Policy:
    off = {name: structs.replace(policy.gates.named(name), level=Level.OFF) for name in RUNNING_GATE_JOBS}
    required = tuple(job for job in policy.required_jobs if job.name not in _GATE_JOBS)
    return structs.replace(policy, gates=structs.replace(policy.gates, **off), required_jobs=required)


def _without_gate_jobs(run: PipelineRun) -> PipelineRun:
    rest = structs.replace(
        run, attempts=tuple(job for job in run.attempts if not is_named(job.name, _GATE_JOBS))
    )
    if run.pipeline.status == "failed" and _has_failed_job(run) and not _has_failed_job(rest):
        return structs.replace(rest, pipeline=structs.replace(run.pipeline, status="success"))
    return rest


def _has_failed_job(run: PipelineRun) -> bool:
    return any(job.status == "failed" and not job.allow_failure for job in run.jobs)
