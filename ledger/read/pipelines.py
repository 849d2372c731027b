"""Reads a pipeline with its jobs, and finds those of a merge request's head."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import TypeVar, cast

import msgspec
from msgspec import structs

from forge.facts import Job, MergeRequest, Note, Pipeline, Project
from forge.reader import ProjectReader
from ledger.pipelines import FINISHED, HeadPipelines, PipelineRun, newest_of_each_source, retargeted_at
from rules.documents import Mapping, read_yaml
from rules.errors import DocumentError
from rules.policy import RUNNING_GATE_JOBS
from rules.words import GateResult, Outcome

_DEEPEST_CHILD = 3
_MOST_WALKED = 30
_REPORTS_FOLDER = "mergeguard-reports"
_JOBS_THAT_CAN_HOLD = (*RUNNING_GATE_JOBS, "security_gate")
"""The guard cannot run these itself. The last reads the scanners' reports."""

T = TypeVar("T")


def read_run(reader: ProjectReader, pipeline: Pipeline, depth: int = 0) -> PipelineRun:
    """A pipeline with its jobs and children.

    Another project's pipeline, and an advisory child, are known only by their trigger job.
    """
    if pipeline in reader.memory:
        return cast("PipelineRun", reader.memory[pipeline])
    triggers = tuple(reader.trigger_jobs(pipeline.id))
    run = PipelineRun(pipeline=pipeline, attempts=tuple(reader.jobs(pipeline.id)), triggers=triggers)
    downstream = (job.downstream_pipeline for job in run.jobs if not job.allow_failure)
    own = [
        child
        for child in downstream
        if child and child.project_id in (None, pipeline.project_id) and child.sha == pipeline.sha
    ]
    if pipeline.status == "failed" and not run.jobs:
        run = structs.replace(run, pipeline=reader.with_errors(pipeline.id))
    # A retry changes the pipeline's time. A child, or a job behind a posted status, can change unseen.
    statuses = {pipeline.status, *(job.status for job in run.jobs)}
    if pipeline.updated_at and statuses <= FINISHED and not triggers:
        reader.memory[pipeline] = run
    if depth >= _DEEPEST_CHILD:
        return run
    return structs.replace(run, children=tuple(read_run(reader, child, depth + 1) for child in own))


def read_head_pipelines(reader: ProjectReader, mr: MergeRequest, notes: Iterable[Note]) -> HeadPipelines:
    own_ref = f"refs/merge-requests/{mr.iid}"
    listed = [
        each for each in reader.merge_request_pipelines(mr.iid) if each.project_id in (None, mr.project_id)
    ]
    for_head = [
        each for each in listed if each.sha == mr.sha and each.ref in (mr.source_branch, f"{own_ref}/head")
    ]
    tested_against = {}
    # A merged-results pipeline runs on a temporary commit, whose second parent is the head that it tested.
    # A branch can bear that ref's name too, and its commits are whatever the pusher made.
    results = (each for each in listed if each.ref == f"{own_ref}/merge" != mr.source_branch)
    # Those of a later head, which was pushed and taken back, must not hide this one's.
    first = min((each.id for each in for_head), default=math.inf)
    for merged in sorted(results, key=lambda each: -each.id):
        parents = reader.once(("parents", merged.sha), partial(reader.commit_parents, merged.sha))
        if is_for_head := len(parents) == 2 and parents[1] == mr.sha:
            for_head.append(merged)
            tested_against[merged.id] = parents[0]
        if len(tested_against) == _MOST_WALKED or (not is_for_head and (tested_against or merged.id < first)):
            break
    chosen = newest_of_each_source(for_head)
    retargeted = retargeted_at(notes)
    for pipeline in chosen:
        is_stale = retargeted and (pipeline.created_at is None or pipeline.created_at < retargeted)
        if is_stale and pipeline.source == "merge_request_event":
            return HeadPipelines(before_retarget=True)
    runs = tuple(
        structs.replace(
            read_run(reader, each),
            tested_against=tested_against.get(each.id),
            failed_before=_failures_before(reader, each, for_head),
        )
        for each in chosen
    )
    return HeadPipelines(runs=runs, external=tuple(each for each in for_head if each.source == "external"))


def ci_file_of(reader: ProjectReader, project: Project, pipeline: Pipeline) -> bytes | None:
    return reader.once(
        ("CI file", pipeline.sha), lambda: reader.ci_file(project.ci_config_path, pipeline.sha)
    )


def takes_inputs(reader: ProjectReader, project: Project, pipeline: Pipeline) -> bool:
    """Whether its starter may have chosen inputs, which cannot be read back. What cannot be read may have some.

    `git push -o ci.input` reaches the branch's pipeline (GitLab's app/services/git/base_hooks_service.rb), and
    never the merge request's (app/services/merge_requests/create_pipeline_service.rb).
    """
    if pipeline.source != "push":
        return False
    content = ci_file_of(reader, project, pipeline)
    if content is None:
        return True
    try:
        documents = read_yaml(content, "the CI file", duplicate_keys=True)
    except DocumentError:
        return b"spec" in content
    specs = (each.get("spec") for each in documents[:-1] if isinstance(each, Mapping))
    return any(isinstance(spec, Mapping) and not {"inputs", "include"}.isdisjoint(spec) for spec in specs)


def _failures_before(reader: ProjectReader, pipeline: Pipeline, for_head: list[Pipeline]) -> int:
    """A pipeline that this one replaced counts as often as one job of it failed, whatever its status is now."""
    earlier = sorted((each for each in for_head if each.id < pipeline.id), key=lambda each: -each.id)
    count = len(earlier[_MOST_WALKED:])
    for each in earlier[:_MOST_WALKED]:
        jobs = reader.jobs(each.id) if each.source == pipeline.source else []
        failed = Counter(job.name for job in jobs if job.status == "failed" and not job.allow_failure)
        count += max(failed.values(), default=int(each.status == "failed"))
    return count


def read_hold(reader: ProjectReader, job: Job) -> GateResult | None:
    """The findings that a gate's job holds for a person.

    A gate's hold ends its job with a warning. The job's report tells that from a failure.
    """
    if not (job.name in _JOBS_THAT_CAN_HOLD and job.status == "failed" and job.allow_failure):
        return None
    result = reader.once(("report", job.id), lambda: read_report(reader, job.id, job.name, GateResult))
    holds = [finding for finding in result.findings if finding.outcome is Outcome.HOLD] if result else []
    return GateResult.of(job.name, holds) if result and result.outcome is Outcome.HOLD and holds else None


def read_report(reader: ProjectReader, job_id: int, name: str, kind: type[T]) -> T | None:
    """What a job left as its report. None if it is absent or cannot be read."""
    try:
        return msgspec.json.decode(
            reader.artifact(job_id, f"{_REPORTS_FOLDER}/{name}.json") or b"", type=kind
        )
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return None
