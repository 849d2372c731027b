"""What a valid policy can still get wrong."""

import os
from pathlib import Path

from rules.policy import POLICY_PATH, Policy
from rules.settings.base import Level


def find_policy(start: Path) -> Path | None:
    """The policy file of the repository that `start` lies in."""
    for folder in (start, *start.parents):
        if (folder / POLICY_PATH).exists():
            return Path(os.path.relpath(folder / POLICY_PATH, start))
        if (folder / ".git").exists():
            break
    return None


def policy_warnings(policy: Policy) -> list[str]:
    checks = {
        "`agents` is empty, so nothing will merge.": not policy.agents,
        "`required_jobs` is empty, so nothing will merge.": not policy.required_jobs,
        "`owners` is empty, so nobody is mentioned when a person is needed.": not policy.owners,
        "`human_only_files` does not block, so an agent can change this policy and the CI file.": any(
            policy.for_agent(agent).gates.human_only_files.level is not Level.BLOCK
            for agent in (None, *policy.agents)
        ),
    }
    return [warning for warning, applies in checks.items() if applies]
