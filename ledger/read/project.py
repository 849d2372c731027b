"""One project as it stands now. Each fact is fetched when first asked for, and then remembered."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, TypeVar, cast

from msgspec import structs

from forge.facts import Discussion, Issue, MergeRequest, Project, User
from forge.mirror import Mirror
from forge.reader import ProjectReader, Server
from ledger.accounts import DEVELOPER, Accounts
from ledger.attempts import Attempts, attempts_in
from ledger.checkpoint import OVERLAP, Backlog, Checkpoint, Pause
from ledger.health import Health
from ledger.incidents import LABEL, Incident, freezing_jobs, incident_from
from ledger.markers import Judged, latest
from ledger.read.branch import BranchHistory
from ledger.read.pushes import PushLog
from ledger.trials import Trial, trials_in
from rules.batches import is_batch_branch
from rules.caching import cached_property
from rules.errors import MergeguardError
from rules.policy import POLICY_PATH, Policy
from rules.reverts import incident_of
from rules.words import Verdict

T = TypeVar("T")

VERDICT_LABEL = "mergeguard::"
_CLOSED_INCIDENTS = timedelta(days=30)
_DAY = timedelta(days=1)
_LONGEST_HARMLESS_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Access:
    """The server, project and accounts, which stay the same for a whole run."""

    server: Server
    project: Project
    mirror: Callable[[], Mirror]
    read_policy: Callable[[ProjectReader], Policy]
    merger: User | None
    healer: User | None


class ProjectState:
    """Make a new one, with `fresh`, after anything that may have changed the project."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self.project = access.project
        self.default_branch = access.project.default_branch or ""
        self.reader = ProjectReader(access.server.transport, access.project.id)
        self.began = self.now()
        self.backlog = Backlog(self.began)
        self.rebased_onto: set[str] = set()
        self.written_labels: dict[int, tuple[str, ...]] = {}
        self._known: dict[Hashable, Any] = {}
        self._updated: tuple[datetime, list[MergeRequest]] | None = None
        self._waited_before = access.server.transport.seconds_waited

    def fresh(self) -> "ProjectState":
        return ProjectState(self.access)

    def again(self) -> "ProjectState":
        """As `fresh`, without asking a second time for what cannot have changed. The policy is the new tip's."""
        state = ProjectState(self.access)
        state.reader.memory, state.backlog = self.reader.memory, self.backlog
        if self._has_policy_of(state):
            state.reader.files_read, vars(state)["policy"] = self.reader.files_read, self.policy
        return state

    def once(self, key: Hashable, read: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = read()
        return cast("T", self._known[key])

    def now(self) -> datetime:
        return self.access.server.transport.now()

    @property
    def has_aged(self) -> bool:
        """Whether a wait for the rate limit, or for a server in trouble, has made its facts too old."""
        waited = self.access.server.transport.seconds_waited - self._waited_before
        return waited > _LONGEST_HARMLESS_WAIT_SECONDS

    @property
    def policy_has_changed(self) -> bool:
        """Whether the policy changed between its read and the fetch. The fetched tree usually tells without a call."""
        policy = self.policy
        return not self._has_policy_of(self) and self.fresh().policy != policy

    @cached_property
    def policy(self) -> Policy:
        policy = self.access.read_policy(self.reader)
        for user in filter(None, (self.access.merger, self.access.healer)):
            if policy.agent(user.id):
                cause = (
                    f"The account {user.username} holds one of the guard's tokens and is listed as an agent."
                )
                raise MergeguardError(
                    cause, "Give the guard accounts of its own: an agent must not judge itself."
                )
        return policy

    @cached_property
    def accounts(self) -> Accounts:
        own = [user.id for user in (self.access.merger, self.access.healer) if user]
        merger, healer = self.access.merger, self.access.healer
        # A mention of a person who lends the heal account is meant for that person.
        named = filter(None, (merger, healer if healer and healer.bot else None))
        return Accounts(
            names=tuple(user.username.casefold() for user in named),
            agent_names=tuple(agent.username.casefold() for agent in self.policy.agents if agent.username),
            bots=frozenset(self.policy.reviews.bots),
            ignored=frozenset(self.policy.reviews.ignore),
            agents=frozenset(agent.id for agent in self.policy.agents),
            guard=frozenset([*own, *self.policy.guard_accounts]),
            healer=self.access.healer.id if self.access.healer else None,
            healer_is_known=self.access.healer is not None,
            merger=self.access.merger.id if self.access.merger else None,
        )

    @property
    def mergers(self) -> frozenset[int]:
        """The accounts whose merges count as the guard's.

        The heal account may be a person's, and their own merges are not the guard's.
        """
        healer, accounts = self.access.healer, self.accounts
        return accounts.guard - {healer.id} if healer and healer.id != accounts.merger else accounts.guard

    def with_people(self, users: Iterable[User | None], known: Accounts | None = None) -> Accounts:
        """The accounts, knowing which of these users are people."""
        known = known or self.accounts
        doubtful = {user.id: user for user in users if user and known.may_be_person(user)}
        humans = {id: self.access_level(id) for id in sorted(doubtful) if self.is_human(doubtful[id])}
        return structs.replace(
            known,
            people=known.people | {id: level for id, level in humans.items() if level},
            outsiders=known.outsiders | {id for id, level in humans.items() if not level},
            bots=known.bots | (doubtful.keys() - humans.keys()),
            unknown=known.unknown
            | {id for id in doubtful.keys() - known.bots if self.access.server.user(id) is None},
        )

    def is_human(self, user: User | None) -> bool:
        if user is None or user.id in self.accounts.bots or not self.accounts.is_heard(user):
            return False
        found = self.access.server.user(user.id)
        return found is not None and not found.bot

    def is_known_machine(self, user: User | None) -> bool:
        """For what sets a stop, where doubt is enough."""
        if user is None or not self.accounts.may_be_person(user):
            return user is not None
        found = self.access.server.user(user.id)
        return user.id in self.accounts.bots or bool(found and found.bot)

    def access_level(self, user_id: int) -> int | None:
        member = self.reader.once(("member", user_id), partial(self.reader.member, user_id))
        return member.access_level if member and member.state == "active" else None

    @property
    def healer_is_developer(self) -> bool:
        """A retry or a rebase hands its caller's rights to the change's code, so no higher role does either."""
        return self.access.healer is not None and self.access_level(self.access.healer.id) == DEVELOPER

    @cached_property
    def tips(self) -> dict[str, str]:
        return self.access.mirror().fetch_branches()

    @property
    def has_fetched(self) -> bool:
        return "tips" in vars(self)

    @property
    def mirror(self) -> Mirror:
        _ = self.tips
        return self.access.mirror()

    @property
    def checkpoint_threads(self) -> tuple[str, list[Discussion]]:
        """The commit that carries the checkpoint, and the guard's comments on it."""

        def read() -> tuple[str, list[Discussion]]:
            commit = self.mirror.first_commit(self.tips[self.default_branch])
            threads = self.reader.commit_threads(commit)
            return commit, [
                each for each in threads if each.notes and each.notes[0].author.id in self.mergers
            ]

        return self.reader.once("checkpoint", read)

    def forget_checkpoint_threads(self) -> None:
        self.reader.memory.pop("checkpoint", None)

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        """The stored checkpoint. A damaged one, or one of a later release, counts as none."""
        notes = [thread.notes[0] for thread in self.checkpoint_threads[1]]
        with suppress(MergeguardError):
            return found.marker if (found := latest(notes, Checkpoint, self.accounts)) else None
        return None

    @property
    def pause(self) -> Pause | None:
        return self.reader.once("pause", lambda: self.checkpoint.pause if self.checkpoint else None)

    def set_pause(self, pause: Pause | None) -> None:
        """It is saved with the checkpoint."""
        self.reader.memory["pause"], self.backlog.has_news = pause, True

    @cached_property
    def settled_at(self) -> datetime:
        """Every freeze and red job from before this time is over, or is in the checkpoint."""
        known, policy = self.checkpoint, self.policy
        if known and (known.freeze_label, known.watched_jobs) == (
            policy.freeze.label.casefold(),
            tuple(freezing_jobs(policy)),
        ):
            return known.at
        return self.reader.once("settled", lambda: self._last_plain_merge() or self.installed_at) - OVERLAP

    @property
    def installed_at(self) -> datetime:
        """When the project got its policy file; without one, when the merge account joined it."""

        def read() -> datetime:
            if written := self.reader.first_commit_time(POLICY_PATH, self.default_branch):
                return written
            member = self.reader.member(self.access.merger.id) if self.access.merger else None
            return (member and member.created_at) or datetime.fromtimestamp(0, UTC)

        return self.reader.once("installed", read)

    @cached_property
    def push_log(self) -> PushLog:
        return PushLog(self.reader.push_events(), self.now(), self)

    @cached_property
    def trials(self) -> tuple[Trial, ...]:
        return trials_in(self.push_log.of_agents_and_trials(), self.tips, self.accounts.agents)

    @cached_property
    def open_merge_requests(self) -> list[MergeRequest]:
        return self.reader.merge_requests("opened")

    def is_labelled(self, mr: MergeRequest, verdict: Verdict) -> bool:
        """The lists are older than the labels that this run has written."""
        return VERDICT_LABEL + verdict in self.written_labels.get(mr.iid, mr.labels)

    def is_batch(self, mr: MergeRequest) -> bool:
        """A draft of the merge queue's, whoever has pushed to it since."""
        return is_batch_branch(mr.source_branch) and mr.author.id in self.accounts.guard and not mr.is_fork

    def history(self, branch: str) -> BranchHistory:
        past = self if branch == self.default_branch else None
        return self.once(
            ("history", branch), lambda: BranchHistory(self.reader, self.project, branch, self.policy, past)
        )

    def health_of(self, branch: str) -> Health:
        return self.history(branch).health

    @property
    def health(self) -> Health:
        return self.health_of(self.default_branch)

    @property
    def issue_authors(self) -> list[int]:
        """The guard's issues are found by author and not by label, because an agent can take a label off."""
        healer = self.access.healer.id if self.access.healer else None
        return sorted(each for each in self.accounts.guard if each == healer or each != self.accounts.merger)

    @cached_property
    def own_issues(self) -> list[Issue]:
        """Those that are open, and those closed lately. The label finds those of a replaced heal account."""
        since, issues = self.now() - _CLOSED_INCIDENTS, []
        if not self.project.issues_enabled:
            return []
        for author in self.issue_authors:
            issues += self.reader.issues(author_id=author, state="opened")
            issues += self.reader.issues(since, author_id=author, state="closed")
        labelled = self.reader.issues(labels=LABEL, state="opened")
        labelled += self.reader.issues(since, labels=LABEL, state="closed")
        issues += (issue for issue in labelled if issue.author.id not in self.accounts.agents)
        return sorted({issue.iid: issue for issue in issues}.values(), key=lambda issue: issue.iid)

    @cached_property
    def incidents(self) -> list[Incident]:
        """The incidents, without those that the guard closed itself: they are over, and not worth a call."""
        unfinished = (
            issue
            for issue in self.own_issues
            if issue.state != "closed" or not issue.closed_by or issue.closed_by.id != issue.author.id
        )
        return list(filter(None, map(self.incident, unfinished)))

    def attempts_on(self, merge_request: int) -> Attempts:
        return attempts_in(self.reader.merge_request_notes(merge_request), self.accounts)

    def forget_issues(self) -> None:
        """After a write to an issue. It is cheaper than `fresh`."""
        vars(self).pop("own_issues", None)
        vars(self).pop("incidents", None)

    def incident(self, issue: Issue) -> Incident | None:
        return incident_from(
            issue, self.reader.issue_notes(issue.iid) if issue.user_notes_count else (), self.accounts
        )

    def updated_since(self, moment: datetime) -> list[MergeRequest]:
        """Merge requests in any state that were updated since then, and perhaps older ones."""
        if self._updated is None or moment < self._updated[0]:
            self._updated = (moment, self.reader.merge_requests("all", updated_after=moment.isoformat()))
        return self._updated[1]

    def merged_since(self, moment: datetime) -> list[MergeRequest]:
        return [mr for mr in self.updated_since(moment) if mr.state == "merged"]

    @cached_property
    def unsettled_merge_requests(self) -> list[MergeRequest]:
        """All that the checkpoint does not sum up, and those of the last day."""
        yesterday = self.now() - _DAY
        if self.checkpoint:
            return self.updated_since(min(self.checkpoint.at, yesterday))
        found: dict[int, MergeRequest] = {}
        since = datetime.fromtimestamp(0, UTC)
        for page in self.reader.merge_request_pages("all"):
            found = {mr.iid: mr for mr in page} | found
            if len(found) > len(page) > 0:
                self.backlog.add(("merge requests", len(found)), page[-1].updated_at)
                if page[-1].updated_at < min(self.installed_at, yesterday):
                    since = page[-1].updated_at
                    break
        self._updated = (since, sorted(found.values(), key=lambda mr: mr.iid))
        return self._updated[1]

    def _has_policy_of(self, state: "ProjectState") -> bool:
        read, tip = self.reader.files_read, state.tips.get(self.default_branch)
        return bool(tip and POLICY_PATH in read and state.mirror.holds(tip, POLICY_PATH, read[POLICY_PATH]))

    def _last_plain_merge(self) -> datetime | None:
        """A freeze or a red job would have stopped it. A repair and a revert pass the second."""
        own = (mr for mr in self.unsettled_merge_requests if mr.merger_id in self.mergers and mr.merged_at)
        for mr in sorted(own, key=lambda mr: mr.merged_at or mr.created_at, reverse=True):
            found = latest(self.reader.merge_request_notes(mr.iid), Judged, self.accounts)
            if found and not found.marker.repairs and incident_of(mr.source_branch) is None:
                return found.note.updated_at or found.note.created_at
        return None
