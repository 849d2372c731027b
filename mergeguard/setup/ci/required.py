"""Derives required jobs from a CI configuration, each with the paths for which GitLab creates it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mergeguard.setup.ci.changes import as_patterns, glob_samples, samples
from mergeguard.setup.ci.documents import words
from mergeguard.setup.ci.pipelines import JobDefinition
from mergeguard.setup.ci.project import OWN_JOBS, Pipelines
from mergeguard.setup.ci.worlds import World
from rules.settings.merging import RequiredJob

ANY_OTHER_PATH = "~"
_CHECKING = re.compile(
    r"(?<![a-z])([a-z]*(?<!la)(?<!at)(?<!con)test(s|ing|suite)?|r?specs?|unit|e2e|qa|integration"
    r"|[a-z]*lint(s|er|ing)?|[a-z]*checks?|verify|validat(e|ion))(?![a-z])"
)
_SHIPPING = re.compile(r"(?<![a-z])(deploy|publish|release|upload|push|notify|clean|pages|stop|destroy)")
_TEST_COMMAND = re.compile(
    r"\b(pytest|tox|nox|unittest|jest|vitest|mocha|rspec|phpunit|ctest|playwright test|cypress run"
    r"|(go|cargo|dotnet|mix|make|meson|npm|pnpm|yarn|bun|mvnw?|gradlew?|bazel|flutter|swift)( run)? test)\b"
)


@dataclass(frozen=True)
class Candidate:
    """The jobs of one name that must pass when they run. Child pipelines can repeat a name."""

    name: str
    jobs: tuple[JobDefinition, ...]

    @property
    def is_test(self) -> bool:
        return any(map(_is_test, self.jobs))

    @property
    def unknown_globs(self) -> list[str]:
        """Those with a variable that the CI files do not set."""
        world = World((ANY_OTHER_PATH,))
        self._runs(world)
        return [glob for glob in world.globs if "$" in glob]

    def runs_for(self, path: str) -> bool:
        return self._runs(World((path,)))

    def required(self) -> RequiredJob | None:
        """None if no list of patterns says when it runs."""
        globs = self._globs()
        if self.runs_for(ANY_OTHER_PATH):
            skipped = [glob for glob in globs if not any(map(self.runs_for, glob_samples(glob)))]
            exceptions = [f"!{as_patterns(glob)[0]}" for glob in skipped]
            return RequiredJob(name=self.name, changes=("**", *exceptions) if exceptions else ())
        found = [as_patterns(glob) for glob in globs if all(map(self.runs_for, glob_samples(glob)))]
        # An exception cancels what stands before it, so those go first, the shallowest at the front.
        found.sort(key=lambda patterns: (0, patterns[0].lstrip("/").count("/")) if patterns[1:] else (1, 0))
        changes = tuple(dict.fromkeys(pattern for patterns in found for pattern in patterns))
        return RequiredJob(name=self.name, changes=changes) if changes else None

    def drift(self, entries: Sequence[RequiredJob]) -> tuple[list[str], list[str]]:
        """Sample paths for which only CI has the job, and those for which only the policy asks for it."""

        def is_required(path: str) -> bool:
            return any(entry.applies_to((path,)) for entry in entries)

        paths = [ANY_OTHER_PATH, *(path for glob in self._globs() for path in glob_samples(glob))]
        patterns = (pattern for entry in entries for pattern in entry.changes if pattern[0] != "!")
        # A plain name in a policy may be a folder's.
        own = [path for each in patterns for path in samples(each) if not self.runs_for(f"{path}/x")]
        return (
            [path for path in dict.fromkeys(paths) if self.runs_for(path) and not is_required(path)],
            [path for path in dict.fromkeys([*paths, *own]) if is_required(path) and not self.runs_for(path)],
        )

    def _runs(self, world: World) -> bool:
        return any(_must_pass(job, world) for job in self.jobs)

    def _globs(self) -> list[str]:
        """A child's globs are asked about only for a path that gets past its trigger job's."""
        found: dict[str, None] = {}
        pending = [ANY_OTHER_PATH]
        while pending:
            world = World((pending.pop(0),))
            for job in self.jobs:
                job.start(world)
            for glob in (glob for glob in world.globs if glob not in found and as_patterns(glob)):
                found[glob] = None
                pending += glob_samples(glob)
        return list(found)


def candidates(pipelines: Pipelines) -> dict[str, Candidate]:
    """A branch's pipeline counts too, but there `changes` sees only the last push, so no policy can follow it."""
    found: dict[str, list[JobDefinition]] = {}
    for job in _own(pipelines.merge_request.family()):
        if _must_pass(job, World()) or _must_pass(job, World(())):
            found.setdefault(job.name, []).append(job)
    for job in _own(pipelines.push.family()):
        if _must_pass(job, World()) and _must_pass(job, World(())):
            found.setdefault(job.name, [job])
    return {name: Candidate(name, tuple(jobs)) for name, jobs in found.items()}


def _own(jobs: Iterator[JobDefinition]) -> Iterator[JobDefinition]:
    return (job for job in jobs if job.is_whole and job.name not in OWN_JOBS and "$" not in job.name)


def _must_pass(job: JobDefinition, world: World) -> bool:
    start = job.start(world)
    return start is not None and not start.may_fail and start.when in ("on_success", "always", "delayed")


def _is_test(job: JobDefinition) -> bool:
    """A trigger job stands for its child only where that cannot be read."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", " ", job.name).lower()
    if "trigger" in job.fields:
        return job.has_unread_child and not _SHIPPING.search(f"{name} {job.stage.lower()}")
    if _TEST_COMMAND.search(" ".join(words(job.fields.get("script")))):
        return True
    ships = "environment" in job.fields or _SHIPPING.search(name)
    return not ships and bool(_CHECKING.search(f"{name} {job.stage.lower()}"))
