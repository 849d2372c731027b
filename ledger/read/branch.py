"""Reads a branch's pipelines, back to the last result of each job that can freeze merging."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from forge.facts import Pipeline, Project
from forge.reader import ProjectReader
from ledger.checkpoint import Past
from ledger.health import Health, Red, conclusion, names_that_failed, passed_without
from ledger.incidents import freezing_jobs
from ledger.pipelines import FINISHED, NO_JOB, Failure, PipelineRun, is_matrix_part, is_named
from ledger.read.pipelines import ci_file_of, read_report, read_run
from rules.caching import cached_property
from rules.policy import Policy
from rules.settings.live import Live

_BRANCH_SOURCES = ("push", "schedule", "web")
_PAGE = 100
_MOST_WALKED = 30
_OLD_FAILURES = 3
_CONCLUSIVE = ("success", "failed")


class BranchHistory:
    """Without `past`, only the newest pipelines are read. No merge may rest on that."""

    def __init__(
        self, reader: ProjectReader, project: Project, branch: str, policy: Policy, past: Past | None = None
    ) -> None:
        self._reader, self._project, self._policy, self._past = reader, project, policy, past
        self._watched = tuple(freezing_jobs(policy))
        self._runs: dict[int, PipelineRun] = {}
        self.decisive: dict[int, Pipeline] = {}
        """What a checkpoint has to remember, once `health` is known."""
        listed: list[Pipeline] = []
        for page in reader.pipeline_pages(ref=branch, order_by="updated_at"):
            if listed and past and self._has_changed(listed[-1]):
                past.backlog.add(("pipelines", len(listed)), listed[-1].updated_at)
            listed += page
            if len(listed) >= _PAGE and not self._has_changed(listed[-1]):
                listed = [*(self._remembered or {}).values(), *listed]
                break
        if len(listed) >= _PAGE and all(each.source != "push" for each in listed):
            listed += reader.branch_pipelines(branch, _OLD_FAILURES, source="push")
        own = {each.id: each for each in listed if each.source in _BRANCH_SOURCES}
        self.pipelines = sorted(own.values(), key=lambda each: -each.id)

    @cached_property
    def health(self) -> Health:
        """The branch's red jobs. A watched job stays red behind any number of later pipelines that did not run it."""
        pushed = [each for each in self.pipelines if each.source == "push"]
        # `success` can hide a failed child, and `manual` outranks `failed`, so the jobs have the last word.
        passed = _newest_by_source(each for each in pushed if each.status in ("success", "manual"))
        green = next((each for each in passed if _has_recovered(self._run(each), self._watched)), None)
        newer = (each for each in self.pipelines if not green or each.id > green.id)
        doubtful = _newest_by_source(
            each for each in newer if each.source == "push" or each.status != "success"
        )
        names = [name for each in doubtful for name in names_that_failed(self._run(each), self._watched)]
        names += [name for watched in self._watched for name in self._failed_parts(watched)]
        red = [
            *(self._red(name, green) for name in dict.fromkeys(names)),
            self._jobless_failure(pushed, green),
        ]
        self.decisive |= {each.id: each for each in (green, *pushed[:1]) if each}
        return Health(
            red=tuple(filter(None, red)), last_green=green, oldest_seen=pushed[-1] if pushed else None
        )

    @property
    def newest_commit_has_failed(self) -> bool:
        """It spares an idle project the look further back."""
        newest = _newest_by_source((each for each in self.pipelines if each.sha == self.pipelines[0].sha), 1)
        return any(names_that_failed(self._run(each), self._watched) for each in newest)

    def has_passed(self, name: str) -> bool:
        if name == NO_JOB:
            pushed = (each.status for each in self.pipelines if each.source == "push")
            return next((status for status in pushed if status in _CONCLUSIVE), "") == "success"
        latest = self._latest(name)
        return bool(latest and latest.job and latest.job.status == "success")

    @cached_property
    def _remembered(self) -> dict[int, Pipeline] | None:
        known = self._past and self._past.checkpoint
        return (
            {each.id: each for each in known.pipelines}
            if known and known.watched_jobs == self._watched
            else None
        )

    def _has_changed(self, pipeline: Pipeline) -> bool:
        return (
            self._past is not None and (pipeline.updated_at or self._past.settled_at) >= self._past.settled_at
        )

    def _is_summed_up(self, pipeline: Pipeline, *, even_if_read: bool = False) -> bool:
        """The checkpoint says that it holds no watched job's last result."""
        is_in_hand = pipeline.id in self._runs and not even_if_read
        if is_in_hand or pipeline.status not in FINISHED or self._remembered is None:
            return False
        return pipeline.id not in self._remembered and not self._has_changed(pipeline)

    def _failed_parts(self, watched: str) -> Iterator[str]:
        """Those that failed since the job last ran to its end. A matrix can end without some of its parts."""
        # Most projects have no live job, which is not worth reading every green pipeline for.
        is_expected = watched != self._policy.live.job or self._policy.live != Live()
        failed = (each for each in self.pipelines if each.status in ("failed", "manual"))
        last_failures = {each.id for each in islice(failed, _OLD_FAILURES)}
        has_ended = False
        for pipeline in self.pipelines:
            if has_ended or pipeline.id not in self._runs:
                may_tell = (is_expected and not has_ended) or pipeline.status != "success"
                is_news = may_tell and self._has_changed(pipeline)
                is_wanted = is_news or pipeline.id in last_failures or pipeline.id in (self._remembered or ())
                if not is_wanted or self._is_summed_up(pipeline, even_if_read=has_ended):
                    continue
            run = self._look_at(pipeline)
            yield from (name for name in names_that_failed(run, self._watched) if is_named(name, [watched]))
            parts = [job.name for each in run.family() for job in each.jobs if is_named(job.name, [watched])]
            results = [self._result(run, name) for name in parts]
            if (any(results) and not has_ended) or not run.is_finished:
                self.decisive[pipeline.id] = pipeline
            has_ended |= bool(results) and all(results)
            if has_ended and parts and not any(map(is_matrix_part, parts)):
                return

    def _latest(self, name: str) -> Failure | None:
        is_kept = self._past is not None and is_named(name, self._watched)
        runs = (
            (self._look_at(each) for each in self.pipelines if not self._is_summed_up(each))
            if is_kept
            else map(self._run, _newest_by_source(self.pipelines))
        )
        without: list[tuple[Pipeline, Failure]] = []
        for run in runs:
            if found := self._result(run, name):
                has_failed = found.job is not None and found.job.status != "success"
                dropped = (
                    each for each in without if has_failed and self._has_dropped(each[0], run.pipeline)
                )
                pipeline, found = next(dropped, (run.pipeline, found))
                self.decisive |= {pipeline.id: pipeline} if is_kept else {}
                return found
            if other_part := passed_without(run, name):
                without.append((run.pipeline, other_part))
        return None

    def _has_dropped(self, later: Pipeline, failed: Pipeline) -> bool:
        """Whether a matrix's missing part is gone for good. `rules:changes` leave nothing out of a run by hand."""
        if later.source == "web":
            return True
        before, after = (ci_file_of(self._reader, self._project, each) for each in (failed, later))
        return before is not None and after is not None and before != after

    def _red(self, name: str, green: Pipeline | None) -> Red | None:
        latest = self._latest(name)
        if latest is None or latest.job is None or latest.job.status == "success":
            return None
        if latest.job.downstream_pipeline and any(
            child.pipeline.status == "failed" for child in latest.run.children
        ):
            return None  # The child's own jobs are reported.
        first, good = latest, green if green and green.id < latest.run.pipeline.id else None
        for earlier in self._results(
            name, (each for each in self.pipelines if each.id < latest.run.pipeline.id)
        ):
            if earlier.job and earlier.job.status == "success":
                good = earlier.run.pipeline
                break
            first = earlier
        retrying = any(
            job.id > latest.job.id and job.status != "canceled" for job in latest.run.attempts_of(name)
        )
        return Red(
            failure=latest,
            last_good=good.sha if good else None,
            since=first.run.pipeline.created_at,
            retrying=retrying,
        )

    def _jobless_failure(self, pushed: list[Pipeline], green: Pipeline | None) -> Red | None:
        latest = next((each for each in pushed if each.status in (*_CONCLUSIVE, "manual")), None)
        if latest is None or latest.status != "failed" or self._run(latest).jobs:
            return None
        self.decisive[latest.id] = latest
        return Red(
            failure=Failure(self._run(latest), None),
            last_good=green.sha if green else None,
            since=green.created_at if green else None,
        )

    def _results(self, name: str, pipelines: Iterable[Pipeline]) -> Iterator[Failure]:
        return filter(None, (self._result(self._run(each), name) for each in _newest_by_source(pipelines)))

    def _result(self, run: PipelineRun, name: str) -> Failure | None:
        """A live check that met a newer deployment is green without having checked anything."""
        found = conclusion(run, name)
        if found and name == self._policy.live.job and found[1].status == "success":
            job = found[1].id
            report = self._reader.once(
                ("live report", job), lambda: read_report(self._reader, job, "e2e_live", dict[str, object])
            )
            if report is not None and report.get("outcome") == "skip":
                return None
        return Failure(*found) if found else None

    def _look_at(self, pipeline: Pipeline) -> PipelineRun:
        if self._past and pipeline.id not in self._runs and pipeline.id not in (self._remembered or ()):
            for call in ("jobs", "triggers"):
                self._past.backlog.add((call, pipeline.id), pipeline.updated_at)
        return self._run(pipeline)

    def _run(self, pipeline: Pipeline) -> PipelineRun:
        if pipeline.id not in self._runs:
            self._runs[pipeline.id] = read_run(self._reader, pipeline)
        return self._runs[pipeline.id]


def _has_recovered(run: PipelineRun, watched: Iterable[str]) -> bool:
    """No job has failed, or each that did has passed on a retry."""
    results = (conclusion(run, name) for name in names_that_failed(run, watched))
    return all(result and result[1].status == "success" for result in results)


def _newest_by_source(pipelines: Iterable[Pipeline], most: int = _MOST_WALKED) -> Iterator[Pipeline]:
    """Each source has its own bound, so that a frequent schedule cannot push a commit's pipeline out of sight."""
    seen: Counter[str] = Counter()
    for pipeline in pipelines:
        seen[pipeline.source] += 1
        if seen[pipeline.source] <= most:
            yield pipeline
