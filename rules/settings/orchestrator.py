"""The `orchestrator` section: filing the task files' work as issues."""

from typing import Annotated

from msgspec import Meta

from rules.settings.base import Section, UserId, doc


class Orchestrator(Section, frozen=True, kw_only=True):
    shorthand = "enabled"
    enabled: Annotated[
        bool, doc("Whether `orchestrate` files tasks. It needs `gates.task_files.folder`.")
    ] = False
    max_in_progress: Annotated[int, Meta(ge=1), doc("Tasks that agents work on at once.")] = 1
    agent: Annotated[
        UserId | None, doc("The id of the agent that gets them. Without it, the first that can be asked.")
    ] = None
