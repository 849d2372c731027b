"""Walks the projects that the guard is set up for. One broken project or merge request never stops the rest."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import Path

from forge import transport
from forge.errors import ServerDown, TokenRejected
from forge.facts import Project, User
from forge.mirror import open_mirror
from forge.reader import ProjectReader, Server
from ledger.read.project import Access, ProjectState
from rules.errors import MergeguardError, unexpected
from rules.group_policy import GroupPolicy
from rules.policy import POLICY_PATH, Policy, parse_policy

_POLL_SECONDS = 5


@dataclass(frozen=True)
class Scope:
    projects: tuple[str, ...]
    group: str | None
    only: str | None
    """The ring's hint. It can narrow the projects, never add one."""
    mr: int | None
    wait: float
    dry_run: bool
    group_policy: GroupPolicy | None = None
    shard: tuple[int, int] = (1, 1)
    """Which of how many. A project's id alone decides its shard, so every run agrees on it."""


@dataclass(frozen=True)
class Problem:
    project: str
    iid: int | None
    error: MergeguardError


@dataclass
class Sweep:
    server: Server
    scope: Scope
    merger: User | None
    healer: User | None
    problems: list[Problem] = field(default_factory=list)
    served: list[Project] = field(default_factory=list)

    def run(self, visit: Callable[[ProjectState, set[int] | None], set[int]]) -> None:
        """`visit` takes the merge requests to look at, None for all, and returns those worth another look soon."""
        clock = self.server.transport
        projects = self._projects()
        deadline = clock.now() + timedelta(seconds=self.scope.wait)
        with ExitStack() as kept:
            pending: list[tuple[Access, set[int]]] = []
            for project in projects:
                with ExitStack() as stack:
                    access = self._access(project, stack)
                    again = self._visit(visit, access, {self.scope.mr} if self.scope.mr else None)
                    if again and clock.now() < deadline:
                        pending.append((access, again))
                        kept.enter_context(stack.pop_all())
            while pending and (left := (deadline - clock.now()).total_seconds()) > 0:
                transport.pause(min(_POLL_SECONDS, left))
                pending = [
                    (access, again) for access, iids in pending if (again := self._visit(visit, access, iids))
                ]

    @contextmanager
    def isolated(self, project: str, iid: int | None = None) -> Iterator[None]:
        """A dead token or server would fail everything that follows, so those two end the run."""
        try:
            yield
        except Exception as error:
            if isinstance(error, TokenRejected) or (isinstance(error, ServerDown) and not self._is_up()):
                raise
            if os.environ.get("MERGEGUARD_DEBUG") and not isinstance(error, MergeguardError):
                raise
            self.problems.append(Problem(project, iid, unexpected(error)))

    def accesses(self) -> Iterator[Access]:
        """For those who only read, and so need not wait for their turn."""
        for project in self._projects():
            with ExitStack() as stack:
                yield self._access(project, stack)

    @contextmanager
    def reading(self, project: Project) -> Iterator[ProjectState]:
        with ExitStack() as stack:
            yield ProjectState(self._access(project, stack))

    def others(self, project: Project) -> Iterator[ProjectState]:
        for other in self.served:
            if other.id != project.id:
                with self.reading(other) as state:
                    yield state

    def _projects(self) -> list[Project]:
        found = self.server.group_projects(self.scope.group) if self.scope.group else []
        for name in self.scope.projects:
            with self.isolated(name):
                found.append(self.server.project(name))
        self.served = usable(found)
        index, total = self.scope.shard
        own = [each for each in self.served if each.id % total == index - 1]
        if not self.scope.only:
            return own
        hint = self.server.path_of(self.scope.only).lower()
        return [each for each in own if hint in (str(each.id), each.path_with_namespace.lower())]

    def _access(self, project: Project, stack: ExitStack) -> Access:
        connection = self.server.transport.connection
        mirror = cache(lambda: stack.enter_context(open_mirror(connection, project.path_with_namespace)))
        return Access(
            self.server,
            project,
            mirror,
            lambda reader: read_policy(reader, project, self.scope.group_policy),
            self.merger,
            self.healer,
        )

    def _visit(
        self,
        visit: Callable[[ProjectState, set[int] | None], set[int]],
        access: Access,
        iids: set[int] | None,
    ) -> set[int]:
        with (
            self.isolated(access.project.path_with_namespace),
            _turn(f"{self.server.transport.connection.url} {access.project.id}"),
        ):
            state = ProjectState(access)
            _ = state.policy  # An invalid policy is the project's problem, not each merge request's.
            return visit(state, iids)
        return set()

    def _is_up(self) -> bool:
        try:
            self.server.me()
        except ServerDown:
            return False
        return True


def read_policy(reader: ProjectReader, project: Project, group_policy: GroupPolicy | None = None) -> Policy:
    """From the default branch, never from a merge request."""
    content = reader.file(POLICY_PATH, project.default_branch or "HEAD")
    if group_policy:
        return group_policy.for_project(names_of(project), content)
    return Policy() if content is None else parse_policy(content)


def names_of(project: Project) -> tuple[str, ...]:
    return project.path_with_namespace, str(project.id), project.web_url


def usable(projects: Iterable[Project]) -> list[Project]:
    """Each once, without those in which nothing can merge."""
    alive = (each for each in projects if each.default_branch and not (each.archived or each.empty_repo))
    return list({each.id: each for each in alive if each.merge_requests_enabled}.values())


@contextmanager
def _turn(name: str) -> Iterator[None]:
    """Runs on one machine take turns on a project. Between CI jobs, a `resource_group` does that."""
    if os.name != "posix":
        yield
        return
    import fcntl

    # A fixed number of lock files, so that they do not pile up.
    slot = hashlib.sha256(name.encode()).hexdigest()[:2]
    folder = Path(tempfile.gettempdir()) / f"mergeguard-locks-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    with (folder / slot).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
