"""Runs read, decide and act until nothing is left to do.

One write at a time, each planned from what GitLab shows after the one before. That is why a run can
be killed anywhere, and why a write whose reply was lost is never sent twice.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from autoheal.act import CallFailed, perform
from autoheal.actions import (
    Action,
    Idle,
    OpenIssue,
    Place,
    Rebase,
    ReopenSetAside,
    Retry,
    Reverting,
    SetState,
    Withdraw,
)
from autoheal.branch import announce, revert
from autoheal.branch import plan as branch_plan
from autoheal.branch import read as branch_read
from autoheal.budget import Budget, NoRoom
from autoheal.diagnosis import Diagnosis, diagnose
from autoheal.merge_request import plan as merge_request_plan
from autoheal.merge_request import read as merge_request_read
from forge.errors import GitLabError, LostReply, ServerDown, TokenRejected
from forge.facts import MergeRequest
from forge.webhook import Webhook
from forge.writers import HealWriter
from ledger.batches import QUEUED_LABEL
from ledger.markers import StandsFor, described
from ledger.pipelines import Failure
from ledger.read.authorship import may_be_agents
from ledger.read.project import ProjectState
from rules.batches import is_batch_branch
from rules.errors import MergeguardError
from rules.policy import Mode
from rules.settings.agents import Agent

_MOST_WRITES = 200
_REFUSALS = (400, 403, 422)


@dataclass(frozen=True)
class ActionResult:
    action: Action
    done: bool = False
    error: MergeguardError | None = None


@dataclass
class Healer:
    """Looks after one project. With no writer, or in any mode but `auto`, it only says what it would do."""

    state: ProjectState
    writer: HealWriter | None
    other_projects: Callable[[], Iterable[ProjectState]]
    webhook: Webhook | None = None
    _diagnoses: dict[tuple[object, ...], list[Diagnosis]] = field(default_factory=dict)
    _retries_denied: set[int] = field(default_factory=set)
    _rebases_answered: set[str] = field(default_factory=set)
    _refused: dict[Action, str] = field(default_factory=dict)

    def merge_request(self, mr: MergeRequest, *, is_listed: bool = False) -> Iterator[ActionResult]:
        """Heals one merge request. `mr` was just read, or `is_listed`: it comes from GitLab's cached list."""
        if is_listed and (is_batch_branch(mr.source_branch) or not may_be_agents(self.state, mr)):
            return
        if is_listed and QUEUED_LABEL in mr.labels:
            return  # It has nothing to mend. The guard takes the label off at its ring, or at its turn.
        already_read = [] if is_listed else [mr]

        def plan() -> list[Action]:
            current = already_read.pop() if already_read else self.state.reader.merge_request(mr.iid)
            if case := merge_request_read.read_case(self.state, current, self._diagnose):
                jobs = (each.failure.job for each in case.diagnoses)
                case = replace(case, retry_denied=any(job and job.id in self._retries_denied for job in jobs))
                return merge_request_plan.plan(case, self.state.policy, self._rebases_answered)
            summary = "It is not open, or not proven to be an agent's work alone, so nobody is asked."
            return [Idle(summary=summary, place=Place("merge_requests", mr.iid))]

        yield from self._settle(plan)

    def branches(self) -> dict[str, Agent | None]:
        return branch_read.branches_to_watch(self.state)

    def branch(self, name: str, owner: Agent | None) -> Iterator[ActionResult]:
        def plan() -> list[Action]:
            case = branch_read.read_case(self.state, name, owner, self._diagnose)
            steps = branch_plan.plan(case, self.state.policy, self._retries_denied)
            if not case.is_default:
                return steps
            state, webhook, no_room = self.state, self.webhook, self._no_room(steps)
            return [
                *(announce.recoveries(state, case, webhook) if webhook else ()),
                *steps,
                *(announce.openings(state, case, webhook, no_room) if webhook else ()),
                *revert.steps(state, case, self._refused, is_unfiled=no_room is not None),
            ]

        yield from self._settle(plan)

    def tidy(self) -> Iterator[ActionResult]:
        """Closes the issues whose merge request or branch is gone."""
        yield from self._settle(lambda: list(self._leftovers()))

    def _no_room(self, steps: list[Action]) -> NoRoom | None:
        """Set if an outage cannot be filed. The webhook and the revert then go ahead without its incident."""
        filing = (step for step in steps if isinstance(step, OpenIssue | ReopenSetAside))
        outage = next((each for each in filing if each.urgency.is_outage), None)
        if outage is None:
            return None
        budget = Budget(self.state, self.other_projects)
        if outage in self._refused:
            return budget.no_room(self._refused[outage], outage.urgency)
        room = budget.room_for(outage.urgency)
        return room if isinstance(room, NoRoom) else None

    def _leftovers(self) -> Iterator[Action]:
        state = self.state
        open_mrs = {mr.iid for mr in state.open_merge_requests}
        for issue in state.own_issues:
            marker = described(issue, StandsFor)
            if marker and issue.state == "opened" and marker.merge_request not in open_mrs:
                yield SetState(
                    kind="close",
                    summary="Its merge request is no longer open.",
                    place=Place("issues", issue.iid),
                )
        shared = {state.default_branch, *state.policy.repair_branches}
        for incident in (each for each in state.incidents if each.opened.branch not in shared):
            branch = incident.opened.branch
            if incident.is_live and (
                branch not in state.tips or state.reader.merge_requests("all", source_branch=branch)
            ):
                yield branch_plan.resolve(
                    incident, "Its branch is gone, or has a merge request that takes over from here."
                )
            elif incident.resolved and incident.issue.state != "closed":
                yield SetState(kind="close", summary="Closed it.", place=Place("issues", incident.issue.iid))

    def _settle(self, plan: Callable[[], list[Action]]) -> Iterator[ActionResult]:
        tried: list[Action] = []
        lost: ActionResult | None = None
        for _ in range(_MOST_WRITES):
            planned = plan()
            if lost:
                yield lost if lost.action in planned else ActionResult(lost.action, done=True)
            budget = Budget(self.state, self.other_projects)
            steps = (budget.allowed(action) for action in planned if action not in tried)
            if self.writer is None or self.state.policy.mode is not Mode.AUTO:
                yield from map(ActionResult, steps)
                return
            idle: list[Action] = []
            for step in steps:
                if not (isinstance(step, Idle) or step in tried):
                    break
                idle.append(step)
            else:
                yield from (
                    ActionResult(step)
                    for step in idle
                    if isinstance(step, Idle) and (not tried or step.kind != "none")
                )
                return
            tried.append(step)
            result = self._perform(step, self.writer)
            lost = result if result and isinstance(result.error, LostReply) else None
            if result and not lost:
                yield result
        raise MergeguardError(f"More than {_MOST_WRITES} writes were due.", "The next run carries on.")

    def _perform(self, action: Action, writer: HealWriter) -> ActionResult | None:
        """None for a retry or a revert's step that GitLab does not allow: the next plan takes that into account."""
        try:
            perform(action, self.state, writer)
        except CallFailed as failure:
            return ActionResult(Idle(kind=action.kind, summary=str(failure), place=action.place))
        except (TokenRejected, ServerDown):
            raise
        except GitLabError as error:
            if isinstance(action, Retry) and error.status == 403:
                self._retries_denied.add(action.job_id)
                return None
            if (
                isinstance(action, Reverting)
                and not isinstance(action, Withdraw)
                and error.status in _REFUSALS
            ):
                self._refused[action] = error.cause
                return None
            if isinstance(action, OpenIssue) and error.status in _REFUSALS:
                self._refused[action] = error.cause
            # With markers, it may be the note that was refused. If that was written, the rebase is tried alone.
            if isinstance(action, Rebase) and not action.markers and error.status in _REFUSALS:
                self._rebases_answered.add(action.head)
            return ActionResult(action, error=error)
        finally:
            if isinstance(action, Retry | Rebase | Reverting):
                self.state = self.state.fresh()
            elif action.place is None or action.place.on == "issues":
                self.state.forget_issues()
        if isinstance(action, Rebase):
            self._rebases_answered.add(action.head)
        return ActionResult(action, done=True)

    def _diagnose(self, failures: Iterable[Failure]) -> list[Diagnosis]:
        """A finished job's log does not change, so it is read once in a run."""
        found = list(failures)
        key = tuple((each.run.pipeline.id, each.job and each.job.id) for each in found)
        if key not in self._diagnoses:
            self._diagnoses[key] = diagnose(self.state.reader, found, self.state.policy)
        return self._diagnoses[key]
