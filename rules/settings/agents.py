"""The `agents` section: the accounts whose work may merge."""

from enum import StrEnum
from typing import Annotated

from rules.settings.base import Name, Section, UserId, Username, doc
from rules.settings.gates import Gates
from rules.settings.merging import Approval


class Ask(StrEnum):
    MENTION = "mention"
    ASSIGN = "assign"
    PIPELINE = "pipeline"
    NONE = "none"


class Profile(StrEnum):
    DEPENDENCY_BOT = "dependency-bot"


class AgentPipeline(Section, frozen=True, kw_only=True):
    shorthand = "project"
    project: Annotated[Name, doc("Path or id of the project whose pipeline runs the agent.")]
    ref: Annotated[Name, doc("The branch to run it on.")] = "main"


class Agent(Section, frozen=True, kw_only=True):
    shorthand = "id"
    id: Annotated[UserId, doc("The account's numeric id. This alone identifies the agent.")]
    username: Annotated[Username | None, doc("Used to mention it. Without it, GitLab is asked.")] = None
    emails: Annotated[
        tuple[Name, ...], doc("If given, a commit by any other author address holds the merge request.")
    ] = ()
    profile: Annotated[Profile | None, doc("Ready-made settings, under this agent's own.")] = None
    ask: Annotated[Ask, doc("How it is asked for a fix. With `none`, a person is told instead.")] = (
        Ask.MENTION
    )
    pipeline: Annotated[AgentPipeline | None, doc("Where the agent runs, for `ask: pipeline`.")] = None
    rebase: Annotated[bool, doc("Whether the guard may rebase its merge requests.")] = True
    gates: Annotated[Gates | None, doc("Laid over the top-level `gates` for this agent's work.")] = None
    approval: Annotated[Approval | None, doc("Laid over the top-level `approval` for this agent's work.")] = (
        None
    )

    def __post_init__(self) -> None:
        if self.ask is Ask.PIPELINE and self.pipeline is None:
            raise ValueError("`ask: pipeline` needs a `pipeline` that names the agent's project")
