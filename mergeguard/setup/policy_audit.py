"""What a valid policy can still get wrong."""

from rules.policy import Policy
from rules.settings.base import Level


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
