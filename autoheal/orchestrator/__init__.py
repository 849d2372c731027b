"""Files the next task as an issue for an agent."""

from collections.abc import Iterator

from autoheal.actions import Action, Idle, OpenIssue
from autoheal.healer import ActionResult, Healer
from autoheal.orchestrator.plan import TaskState, plan
from autoheal.orchestrator.read import read_queue

_MOST_READINGS = 3


class Orchestrator(Healer):
    """It writes as the healer does: one write at a time, within the same budget."""

    standings: tuple[TaskState, ...] = ()
    """Each task as the last reading found it."""

    def tasks(self) -> Iterator[ActionResult]:
        yield from self._settle(self._plan_tasks)

    def _plan_tasks(self) -> list[Action]:
        """The guard merges meanwhile, and a closed issue must not be read against the task files from before."""
        for _ in range(_MOST_READINGS):
            state, branch = self.state, self.state.default_branch
            # A group policy can turn it on in a project that lists no agent.
            steps = self._steps() if state.policy.orchestrator.enabled and state.policy.task_agent else []
            if not steps or state.mirror.tip_on_server(branch) == state.tips[branch]:
                return steps
            self.state = state.fresh()
        return [Idle(summary="The default branch kept moving, so nothing was decided.")]

    def _steps(self) -> list[Action]:
        """Every issue's notes are worth their calls only when a task is about to be filed."""
        for thorough in (False, True):
            self.standings = plan(read_queue(self.state, thorough=thorough), self.state.policy)
            steps = [step for each in self.standings for step in each.steps]
            if not any(isinstance(step, OpenIssue) for step in steps):
                break
        return steps
