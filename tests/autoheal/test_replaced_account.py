"""The heal token is now another account's, and nobody has listed the old one under `guard_accounts`."""

import pytest

from tests.support.team import HOLD, INCIDENT, MERGE, failing

pytestmark = pytest.mark.usefixtures("short_cut")

FIXED = {"app.py": "def total(prices):\n    return sum(prices, 0)\n"}


def replace_heal_account(team, name="new-heal-bot"):
    team.project.remove_member(team.heal_bot)
    team.heal_bot = team.join(name, bot=True).user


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


@pytest.mark.parametrize("is_replaced", [False, True])
@pytest.mark.parametrize(
    "record",
    [
        'handed_over {"why":"attempts","commit":"x"}',
        'handed_over {"why":"silence","commit":"HEAD","is_deferred":true}',
        'requested {"commit":"--all","agent":1}',
        'requested {"commit":"HEAD","agent":1}',
    ],
)
def test_a_bystanders_record_does_not_silence_an_incident(team, record, is_replaced):
    team.break_main()
    team.heal(writes=INCIDENT)
    issue, record = team.project.issues[1], record.replace("HEAD", team.project.head())
    team.join("bystander", role=10).comment(issue, f"<!-- mergeguard:v1:{record} -->")
    if is_replaced:
        replace_heal_account(team)
        team.heal(writes=None)
    team.wait(hours=3)

    team.heal(writes=None)
    team.heal()
    assert sum("maintainer" in note.mentions for note in issue.notes) == 1


def repair_in_vain(team, number):
    repair = team.agent_opens({f"try_{number}.py": f"TRIED = {number}\n"}, description="Repairs #1")
    team.guard(repair, writes=MERGE)
    team.break_main()


@pytest.fixture(params=["listed", "forgotten"])
def second_account(request, team):
    """It has taken over an incident from the account that filed it."""
    team.set_policy(max_fix_attempts=2)
    team.break_main()
    team.heal(writes=INCIDENT)
    if request.param == "listed":
        team.set_policy(guard_accounts=[team.heal_bot.id, team.merge_bot.id])
        team.break_main()
    replace_heal_account(team)
    team.heal(writes=[] if request.param == "listed" else ["requested"])


def asked(team):
    return sum(team.agent.user.username in note.mentions for note in team.project.issues[1].notes)


def test_the_attempts_of_an_account_between_two_others_count(team, second_account):
    repair_in_vain(team, 1)
    team.heal(writes=["tied", "requested"])
    replace_heal_account(team, "third-heal-bot")

    team.heal(writes=None)
    assert (asked(team), team.notes(team.project.issues[1], "handed_over")) == (2, [])
    repair_in_vain(team, 2)
    team.heal(writes=["tied", "handed_over"])


def test_the_hand_over_of_an_account_between_two_others_stands(team, second_account):
    for number, response in enumerate(["requested", "handed_over"]):
        repair_in_vain(team, number)
        team.heal(writes=["tied", response])
    replace_heal_account(team, "third-heal-bot")
    repair = team.agent_opens(FIXED, description="Repairs #1")
    assert team.guard(repair, writes=None).outcome[0] != "merge"

    team.heal(writes=None)
    assert team.guard(repair, writes=None).outcome == ("hold", "caps.handed_over")
    team.heal(writes=None)
    team.heal()
    assert asked(team) == 2


def test_a_bystanders_record_about_an_older_commit_repeats_no_request(team):
    team.set_policy(max_fix_attempts=3)
    team.break_main()
    record = f'<!-- mergeguard:v1:requested {{"commit":"{team.project.head()}","agent":1}} -->'
    team.heal(writes=INCIDENT)
    repair_in_vain(team, 1)
    team.heal(writes=["tied", "requested"])

    team.join("bystander", role=10).comment(team.project.issues[1], record)
    team.heal()
