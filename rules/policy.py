"""The policy: what a project lets the guard do."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import structs

from rules.errors import DocumentError
from rules.settings.agents import Agent, Ask
from rules.settings.base import Count, Level, Minutes, Name, Section, UserId, Username, doc
from rules.settings.digest import Digest
from rules.settings.gates import Gates
from rules.settings.live import Live
from rules.settings.merging import Approval, Freeze, Queue, RequiredJob, Reviews, UpToDate
from rules.settings.orchestrator import Orchestrator
from rules.settings.triage import TriageSettings
from rules.tables import table
from rules.validation import convert, line_of, read_values

POLICY_PATH = ".mergeguard.yml"
RUNNING_GATE_JOBS = ("mutation_gate", "red_check")


class Mode(StrEnum):
    SHADOW = "shadow"
    ADVISE = "advise"
    AUTO = "auto"


class Policy(Section, frozen=True, kw_only=True):
    mode: Annotated[
        Mode, doc("`shadow` writes nothing, `advise` writes verdicts, `auto` also merges and asks agents.")
    ] = Mode.ADVISE
    agents: Annotated[
        tuple[Agent, ...], doc("The accounts whose work may merge. With none, nothing does.")
    ] = ()
    owners: Annotated[
        tuple[Username, ...], doc("Users or groups to call where no reviewer or code owner can act.")
    ] = ()
    guard_accounts: Annotated[
        tuple[UserId, ...],
        doc("Ids of the guard's accounts, past ones included. Those of the tokens in use always count."),
    ] = ()
    required_jobs: Annotated[
        tuple[RequiredJob, ...], doc("Jobs that must exist and pass on the head. With none, nothing merges.")
    ] = ()
    target_branches: Annotated[
        tuple[Name, ...], doc("Branches to merge into; `*` is a wildcard. Empty means the default branch.")
    ] = ()
    hold_labels: Annotated[tuple[Name, ...], doc("Labels that stop a merge, in any letter case.")] = (
        "hold",
        "do-not-merge",
    )
    quiet_minutes: Annotated[
        Minutes, doc("A draft counts as done this long after the agent's last push.")
    ] = 2
    up_to_date: Annotated[
        UpToDate,
        doc(
            "What a moved target calls for. `queue`: a test on its tip, in a batch. `always`: a rebase. "
            "`overlap`: a rebase if it changed a file that the change touches."
        ),
    ] = UpToDate.QUEUE
    queue: Annotated[Queue, doc("The merge queue.")] = Queue()
    approval: Annotated[Approval, doc("When a person must approve.")] = Approval()
    reviews: Annotated[Reviews, doc("Whose comments and reviews count.")] = Reviews()
    digest: Annotated[
        Digest | None, doc("A daily digest. Calls about a single merge request then wait for it.")
    ] = None
    freeze: Annotated[Freeze, doc("Freezes that people declare.")] = Freeze()
    max_fix_attempts: Annotated[Count, doc("Requests to an agent for one merge request or incident.")] = 3
    max_open_issues: Annotated[Count, doc("Incident issues open at once in the project.")] = 6
    max_open_issues_in_group: Annotated[
        Count | None, doc("The same, summed over all projects that the guard serves.")
    ] = None
    max_requests_per_day: Annotated[Count, doc("Requests to agents in the project in any 24 hours.")] = 30
    max_merges_per_day: Annotated[Count, doc("The guard's merges in any 24 hours.")] = 50
    max_merges_since_green: Annotated[
        Count, doc("The guard's merges since the default branch last had a green pipeline. A batch is one.")
    ] = 10
    max_rebases: Annotated[
        Count, doc("Rebases of one merge request by the guard, and restarts of a batch.")
    ] = 5
    max_retries: Annotated[
        Count, doc("Retries of one job on one commit, by anyone, before a pass stops counting.")
    ] = 2
    short_wait_minutes: Annotated[
        Minutes,
        doc("Deadline for what GitLab does by itself, such as starting a pipeline. Then a person is called."),
    ] = 30
    long_wait_minutes: Annotated[
        Minutes, doc("Deadline for slow waits, such as a running pipeline or a red default branch.")
    ] = 360
    answer_minutes: Annotated[Minutes, doc("Deadline for an agent's answer to a request.")] = 120
    merge_request_failures: Annotated[
        Literal["note", "issue"], doc("Where the request about a failed merge request goes.")
    ] = "note"
    repair_branches: Annotated[
        tuple[Name, ...],
        doc("Branches whose failures become incidents, beside the default branch and agents' own branches."),
    ] = ()
    gates: Annotated[Gates, doc("Each gate takes `off`, `warn` or `block`, or a mapping with `level`.")] = (
        Gates()
    )
    triage: Annotated[TriageSettings, doc("The project's own patterns for job logs.")] = TriageSettings()
    live: Annotated[Live, doc("Checks of the deployed application.")] = Live()
    orchestrator: Annotated[
        Orchestrator, doc("Files the task files' work as issues. Takes `true`, or a mapping with `enabled`.")
    ] = Orchestrator()

    def __post_init__(self) -> None:
        ids = Counter([*(agent.id for agent in self.agents), *set(self.guard_accounts)])
        if repeated := [number for number, count in ids.items() if count > 1]:
            raise ValueError(f"the id {repeated[0]} is listed twice among `agents` and `guard_accounts`")
        if twice := set(self.reviews.bots) & {*ids, *self.reviews.ignore}:
            raise ValueError(
                f"the review bot {min(twice)} is also an agent, one of the guard's accounts or ignored"
            )

    def agent(self, user_id: int | None) -> Agent | None:
        return next((agent for agent in self.agents if agent.id == user_id), None)

    def is_hold_label(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.hold_labels)

    @property
    def repairer(self) -> Agent | None:
        """Who is asked about a failure that is no single agent's: the first agent that can be asked."""
        return next((agent for agent in self.agents if agent.ask is not Ask.NONE), None)

    @property
    def task_agent(self) -> Agent | None:
        agent = self.agent(self.orchestrator.agent) if self.orchestrator.agent else self.repairer
        return agent if agent and agent.ask is not Ask.NONE else None

    def jobs_required_for(self, paths: tuple[str, ...] | None = None) -> list[str]:
        """The required jobs, with the running gates', which the guard cannot run itself. No paths stands for any."""
        listed = [job.name for job in self.required_jobs if paths is None or job.applies_to(paths)]
        running = [name for name in RUNNING_GATE_JOBS if self.gates.named(name).level is Level.BLOCK]
        return list(dict.fromkeys([*listed, *running]))

    def for_agent(self, agent: Agent | None) -> "Policy":
        """The policy as it applies to this agent's work."""
        if agent is None:
            return self
        return structs.replace(
            self, gates=agent.gates or self.gates, approval=agent.approval or self.approval
        )


def parse_policy(data: bytes, name: str = POLICY_PATH) -> Policy:
    """A file that is the whole policy."""
    return whole(parse_own_policy(data, name), data, name)


def parse_own_policy(data: bytes, name: str = POLICY_PATH) -> Policy:
    """A project's file as its own jobs see it: what it lacks may stand in a group policy."""
    return policy_from(read_values(data, Policy, name), name)


def whole(policy: Policy, data: bytes, name: str) -> Policy:
    """Checks the keys that need one another. They can come from different layers, so only the sum is checked."""
    if need := next(_unmet_needs(policy), None):
        key, lack = need
        raise DocumentError(
            f"{name}:{line_of(data, key.split('.'))}: `{key}` needs {lack}.",
            f"Correct {name}. If a group policy supplies that, pass `--group-policy`.",
        )
    return policy


def _unmet_needs(policy: Policy) -> Iterator[tuple[str, str]]:
    if policy.orchestrator.enabled and not policy.gates.task_files.folder:
        yield "orchestrator", "`gates.task_files.folder`"
    if policy.orchestrator.enabled and not policy.task_agent:
        yield "orchestrator", "an agent that is listed under `agents` and can be asked"
    for agent in (None, *policy.agents):
        tasks = policy.for_agent(agent).gates.task_files
        if tasks.require_task and not tasks.folder:
            yield "gates.task_files.require_task", "a `folder`"


def policy_from(written: dict[str, Any], name: str) -> Policy:
    """`written` has only what people wrote. Each agent gets its profile and the top-level settings."""
    values = deepcopy(written)
    for agent in values.get("agents", []):
        agent |= laid_over(table("profiles").get(agent.get("profile"), {}), agent)
        for section in agent.keys() & {"gates", "approval"}:
            agent[section] = laid_over(values.get(section, {}), agent[section])
    return convert(values, Policy, name)


def laid_over(under: Any, over: Any) -> Any:
    """Mappings are merged key by key; any other value, a list too, is replaced."""
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: laid_over(under.get(key), value) for key, value in over.items()}
