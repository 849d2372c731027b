"""A project's pipelines for a push, a merge request and the default branch."""

from dataclasses import dataclass, replace
from statistics import mode
from typing import Any, Self

from mergeguard.setup.ci.config import Config
from mergeguard.setup.ci.documents import mapping, split
from mergeguard.setup.ci.events import Event, Events
from mergeguard.setup.ci.pipelines import JobDefinition, Pipeline
from mergeguard.setup.ci.sources import Files
from mergeguard.setup.ci.worlds import World
from rules.policy import RUNNING_GATE_JOBS

OWN_JOBS = frozenset(
    {"mergeguard_gates", "mergeguard_ring", "mergeguard_early_ring", "security_gate", "mutation_shard"}
    | {"e2e_live", *RUNNING_GATE_JOBS}
)


@dataclass(frozen=True)
class Pipelines:
    push: Pipeline
    merge_request: Pipeline
    default: Pipeline

    @classmethod
    def read(
        cls, files: Files, path: str, events: Events, merged: str | None = None, source: str = "push"
    ) -> Self:
        """`merged` is GitLab's own reading, for a file whose includes cannot be followed here."""

        def pipeline(event: Event) -> Pipeline:
            config = Config(files, event)
            if files.parsed(path):
                config.include([{"local": path}])
            if merged and config.unfollowed:
                local, config = config, Config(files, event)
                config.add(split(merged.encode(), path)[1], path)
                # GitLab reads it for the default branch, and so leaves out what only other pipelines include.
                config.add({key: value for key, value in local.top.items() if key not in config.top}, path)
                config.origins = {key: local.origins.get(key, "an included file") for key in config.top}
                config.conditions |= local.conditions
            return Pipeline(config)

        return cls(pipeline(events.push), pipeline(events.merge_request), pipeline(events.default(source)))

    @property
    def all(self) -> tuple[Pipeline, ...]:
        return self.push, self.merge_request, self.default

    @property
    def unfollowed(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.all for name in each.config.unfollowed))

    @property
    def has_workflow(self) -> bool:
        return bool(self.push.workflow_rules or self.merge_request.workflow_rules)

    @property
    def stages(self) -> list[str]:
        """Those that every pipeline has. A job in any other makes the file invalid."""
        return [stage for stage in self.default.stages if all(stage in each.stages for each in self.all)]

    @property
    def gate_stage(self) -> str:
        ordinary = self.stages[1:-1]
        return "test" if "test" in ordinary else next(iter(ordinary), ".pre")

    @property
    def blocking_job(self) -> JobDefinition | None:
        """The earliest that stops a pipeline before `.post`, and so before the ring."""
        jobs = (job for each in (self.merge_request, self.default) for job in each.jobs.values())
        found = [job for job in jobs if job.stage in self.stages[:-1] and _blocks(job)]
        return min(found, key=lambda job: self.stages.index(job.stage), default=None)

    @property
    def usual_tags(self) -> list[str]:
        """The most common ones, if no job runs untagged and there is no default to inherit.

        A child pipeline's runners tend to be special, so they count only if the parent has no job of its own.
        """
        family = (job for each in (self.merge_request, self.push) for job in each.family())
        jobs = (job for job in family if job.name not in OWN_JOBS and "trigger" not in job.fields)
        found = {job.lineage: tuple(job.tags(start)) for job in jobs if (start := job.start(World()))}
        if not (found and all(found.values())) or mapping(self.push.config.keyword("default")).get("tags"):
            return []
        depth = min(map(len, found))
        return list(mode(tags for lineage, tags in found.items() if len(lineage) == depth))

    def with_workflow(self, rules: Any) -> Self:
        push, merge_request, default = (Pipeline(each.config, added_rules=rules) for each in self.all)
        return replace(self, push=push, merge_request=merge_request, default=default)


def _blocks(job: JobDefinition) -> bool:
    start = job.start(World())
    if start is None:
        return False
    if start.when == "delayed" or (start.when == "manual" and not start.may_fail):
        return True
    waits = "strategy" in mapping(job.fields.get("trigger"))
    return bool(waits and job.child and any(map(_blocks, job.child.jobs.values())))
