"""The heal token is now another account's, and nobody has listed the old one under `guard_accounts`."""

import pytest

from tests.support.team import HOLD, INCIDENT, MERGE, failing

pytestmark = pytest.mark.usefixtures("short_cut")

FIXED = {"app.py": "def total(prices):\n    return sum(prices, 0)\n"}


def replace_heal_account(team):
    team.project.remove_member(team.heal_bot)
    team.heal_bot = team.join("new-heal-bot", bot=True).user


@pytest.mark.parametrize("why", ["attempts", "gave up"])
def test_a_hand_over_still_stands(team, why):
    team.set_policy(max_fix_attempts=1)
    mr = team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested"])
    if why == "attempts":
        team.agent_pushes(mr, jobs=[failing()])
    else:
        team.agent.comment(mr, "mergeguard give up")
    team.heal(writes=["handed_over"])
    replace_heal_account(team)

    team.agent_pushes(mr, jobs=[failing()])
    team.heal()
    team.agent_pushes(mr)
    assert "caps.handed_over" in team.guard(mr, writes=HOLD).outcome


def test_attempts_keep_their_count_and_no_request_is_repeated(team):
    team.set_policy(max_fix_attempts=2)
    mr = team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested"])
    replace_heal_account(team)

    team.heal(writes=["requested"])
    assert team.notes(mr, "requested")[1].mentions == []
    team.agent_pushes(mr, jobs=[failing()])
    team.heal(writes=["requested"])
    assert "attempt 2 of 2" in team.notes(mr, "requested")[2].body


def test_a_request_on_the_old_accounts_issue_counts_towards_the_day(team):
    team.set_policy(merge_request_failures="issue", max_requests_per_day=1, answer_minutes=10_000)
    first = team.agent_opens(jobs=[failing()])
    team.heal(writes=["issue", "requested", "requested", "assign"])
    replace_heal_account(team)
    team.wait(hours=25)

    team.agent_pushes(first, jobs=[failing()])
    team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested", "requested", "issue", "notice"])
    asked = (note for issue in team.project.issues.values() for note in issue.notes)
    assert (
        sum(note.author is team.heal_bot and team.agent.user.username in note.mentions for note in asked) == 1
    )


def test_an_incident_is_taken_over_and_its_repair_passes_the_freeze(team):
    team.break_main()
    team.heal(writes=INCIDENT)
    replace_heal_account(team)

    team.heal(writes=["requested"])
    team.heal()
    team.guard(team.agent_opens(FIXED, description="Repairs #1"), writes=MERGE)
    team.heal(writes=["tied", "resolved", "close"])
    assert [issue.state for issue in team.project.issues.values()] == ["closed"]


def test_an_incident_that_was_handed_over_stays_so(team):
    team.break_main()
    team.heal(writes=INCIDENT)
    team.agent.comment(team.project.issues[1], "mergeguard give up")
    team.heal(writes=["handed_over"])
    replace_heal_account(team)

    team.heal(writes=["handed_over"])
    team.heal()
    repair = team.agent_opens(FIXED, description="Repairs #1")
    assert team.guard(repair, writes=HOLD).outcome == ("hold", "caps.handed_over")


@pytest.mark.parametrize(("closer", "writes"), [("person", []), ("agent", ["requested", "reopen"])])
def test_a_closed_incident_is_not_filed_again(team, closer, writes):
    team.break_main()
    team.heal(writes=INCIDENT)
    getattr(team, closer).close(team.project.issues[1])
    replace_heal_account(team)
    team.heal(writes=writes)


def test_the_old_accounts_incidents_count_towards_the_cap(team):
    team.set_policy(max_open_issues=1)
    team.break_main()
    team.heal(writes=INCIDENT)
    replace_heal_account(team)
    team.break_main(failing(), failing("docs", log="docs/index.md:3: broken link\n"))
    team.heal(writes=["requested", "notice"])


def test_an_agents_imitation_of_an_incident_is_not_taken_over(team):
    team.break_main()
    team.heal(writes=INCIDENT)
    team.agent.open_issue("Twin", team.project.issues[1].description, labels=["mergeguard-autoheal"])
    team.heal()


def test_a_bystanders_record_does_not_silence_an_incident(team):
    team.break_main()
    team.heal(writes=INCIDENT)
    record = '<!-- mergeguard:v1:handed_over {"why":"attempts","commit":"x"} -->'
    team.join("bystander", role=10).comment(team.project.issues[1], record)
    team.wait(hours=3)
    team.heal(writes=["handed_over"])
