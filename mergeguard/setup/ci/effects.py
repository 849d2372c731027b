"""What workflow rules do to a project's own jobs while a merge request is open."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ledger.pipelines import whole_name
from mergeguard.setup.ci.documents import is_true, items
from mergeguard.setup.ci.pipelines import JobDefinition
from mergeguard.setup.ci.project import OWN_JOBS, Pipelines
from mergeguard.setup.ci.worlds import TooManyCases, World, in_every_world
from rules.text import quoted

_JobPairs = dict[tuple[str, ...], list[JobDefinition]]


class Kind(StrEnum):
    DROPPED = "dropped"
    EXPOSED = "exposed"
    UNCLEAR = "unclear"
    BROKEN = "broken"
    """It would fail every merge request's pipeline."""


_MOVES = (Kind.DROPPED, Kind.EXPOSED)
_SCANNERS = "AST_ENABLE_MR_PIPELINES"
"""From 18.0, it moves GitLab's stock scanners into merge request pipelines."""


@dataclass(frozen=True)
class Effect:
    kind: Kind
    job: JobDefinition
    what: str

    def __str__(self) -> str:
        child = ", with its child pipeline," if self.job.child and self.kind in _MOVES else ""
        is_scanner = self.kind is Kind.DROPPED and _SCANNERS in str(self.job.fields.get("rules"))
        hint = f' To keep it, add `{_SCANNERS}: "true"` to the top-level `variables`.' * is_scanner
        return f"{quoted(self.job.name)} ({self.job.origin}){child} {self.what}.{hint}"


def effects(before: Pipelines, after: Pipelines) -> list[Effect]:
    old, new = _job_pairs(before), _job_pairs(after)
    changed = [effect for key in old | new for effect in _changes(old.get(key, []), new.get(key, []))]
    said = {(effect.job.lineage, effect.what) for effect in changed}
    known = {effect.job.lineage for effect in _faults(before)}
    return [
        # A trigger job stands for the jobs of its child that share its fate.
        *(effect for effect in changed if (effect.job.lineage[:-1], effect.what) not in said),
        *(effect for effect in _faults(after) if effect.job.lineage not in known),
    ]


def branch_readers(pipelines: Pipelines) -> list[str]:
    """Jobs that run in merge request pipelines, and use a variable that is not set there."""
    keys = ("script", "before_script", "after_script", "variables", "environment", "image", "cache")
    return [
        job.name
        for job in pipelines.merge_request.family()
        if job.name not in OWN_JOBS
        and any("CI_COMMIT_BRANCH" in str(job.fields.get(key)) for key in keys)
        and job.start(World())
    ]


def _job_pairs(pipelines: Pipelines) -> _JobPairs:
    """Each job, as the branch's and as the merge request's pipeline have it."""
    found: _JobPairs = {}
    for job in (*pipelines.push.family(), *pipelines.merge_request.family()):
        if job.name not in OWN_JOBS:
            found.setdefault(job.lineage, []).append(job)
    return found


def _rank(twins: list[JobDefinition], world: World) -> int:
    starts = filter(None, (job.start(world) for job in twins))
    return max((1 if start.when == "manual" else 2 for start in starts), default=0)


def _changes(old: list[JobDefinition], new: list[JobDefinition]) -> Iterator[Effect]:
    def gain(world: World) -> int:
        return _rank(new, world) - _rank(old, world)

    def moves(world: World) -> bool:
        was, now = ({job.pipeline.config.event.branch for job in it if job.start(world)} for it in (old, new))
        return bool(was and now) and was != now

    job, usual = (old or new)[0], gain(World())
    try:
        gains = set(in_every_world(gain))
        is_unclear = job.has_unread_child and any(in_every_world(moves))
    except TooManyCases:
        yield Effect(Kind.UNCLEAR, job, "has too many conditions to tell whether it still runs as before")
        return
    if is_unclear:
        yield Effect(
            Kind.UNCLEAR,
            job,
            "would start its child from merge request pipelines, and not all of that child can be read here. Its "
            "jobs run there only with `rules` for it, or with `workflow: {rules: [{when: always}]}` in the child",
        )
    sometimes = " (for some branches, paths or variables)"
    if min(gains) < 0:
        what = "would no longer run once the branch has a merge request"
        yield Effect(Kind.DROPPED, job, what + sometimes * (usual >= 0))
    if max(gains) > 0:
        yield Effect(
            Kind.EXPOSED, job, "would begin to run in merge request pipelines" + sometimes * (usual <= 0)
        )


def _faults(pipelines: Pipelines) -> Iterator[Effect]:
    for job in pipelines.merge_request.family():
        if start := job.start(World()):
            for need in _needed(start.needs):
                if (other := job.pipeline.jobs.get(need)) and not other.start(World()):
                    what = f"needs {quoted(need)}, which merge request pipelines lack, so GitLab would reject them"
                    yield Effect(Kind.BROKEN, job, what)
            is_read = job.child and not job.has_unread_child
            if job.child and is_read and not any(each.start(World()) for each in job.child.jobs.values()):
                what = (
                    "would fail in merge requests, where its child pipeline has no job. "
                    "Give the child's file `workflow: {rules: [{when: always}]}`"
                )
                yield Effect(Kind.BROKEN, job, what)


def _needed(needs: object) -> Iterator[str]:
    for need in items(needs):
        if not isinstance(need, dict):
            yield whole_name(str(need))
        elif not is_true(need.get("optional")) and need.keys().isdisjoint({"project", "pipeline"}):
            yield str(need.get("job"))
