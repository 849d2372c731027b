"""Short stories for what the simulation, or the reading of its rules, has found."""

from tests.support.team import HOLD, failing


def test_an_agents_own_approval_role_holds_wherever_an_approval_lifts_something(team):
    team.set_policy(max_retries=0)
    team.set_agent(approval={"role": "maintainer"})
    mr = team.agent_opens(jobs=[failing()])
    team.person.retry(mr.current_pipeline.job("test")).status = "success"
    team.join("developer").approve(mr)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "pipeline.retry_cap")

    team.person.approve(mr)
    assert team.guard(mr, "--dry-run").outcome == ("merge",)
