"""Stops that come while the guard is about to merge."""

import pytest

from sandbox import Job
from tests.support.team import MERGE

pytestmark = pytest.mark.usefixtures("short_cut")

FREEZE = "mergeguard-freeze"
MERGE_CALL = ("PUT", r"/merge$")
STOPS = {
    "freeze.issue": lambda team, mr, run: team.person.open_issue("Stop", labels=[FREEZE]),
    "freeze.red_branch": lambda team, mr, run: setattr(run.job("test"), "status", "failed"),
    "stop.changes_requested": lambda team, mr, run: team.join("reviewer").request_changes(mr),
    "stop.thread": lambda team, mr, run: team.join("reviewer").start_thread(mr, "Wait"),
    "stop.label": lambda team, mr, run: team.join("reviewer").label(mr, "hold"),
}


def running_on_main(team):
    run = team.project.add_pipeline("main", [Job("test", "running")])
    team.wait(minutes=1)
    return run


@pytest.mark.parametrize("title", ["Draft: Add a", "Add a"])
@pytest.mark.parametrize("code", STOPS)
def test_a_stop_that_comes_while_the_gates_run_is_seen(team, code, title):
    mr, run = team.agent_opens(title=title), running_on_main(team)
    team.gitlab.before("POST", r"/notes$", lambda: STOPS[code](team, mr, run))

    assert code in team.guard(mr, writes=None).outcome
    assert (mr.state, mr.title) == ("opened", title)


@pytest.mark.parametrize("code", STOPS)
def test_a_stop_in_the_last_instant_is_told_to_that_person_and_the_owners_once(team, code):
    mr, run = team.agent_opens(), running_on_main(team)
    team.gitlab.before(*MERGE_CALL, lambda: STOPS[code](team, mr, run))

    assert team.guard(mr, writes=[*MERGE, "notice"]).only["merged"]

    [told] = team.notes(mr, "notice")
    assert set(told.mentions) == {"maintainer", *["reviewer"] * code.startswith("stop.")}
    team.guard()


@pytest.mark.parametrize(
    ("act", "is_a_stop"),
    [
        (lambda person, issue: person.close(issue), True),
        (lambda person, issue: person.label(issue, "Hold"), True),
        (lambda person, issue: person.comment(issue, "mergeguard hold"), True),
        (lambda person, issue: person.comment(issue, "Customers ask for this."), False),
    ],
    ids=["closed", "label", "command", "remark"],
)
def test_a_stop_on_its_issue_in_the_last_instant_is_told(team, act, is_a_stop):
    issue = team.person.open_issue("Add a feature", assignee=team.agent_user)
    mr = team.agent_opens(description=f"Closes {issue.reference}")
    team.gitlab.before(*MERGE_CALL, lambda: act(team.join("reviewer"), issue))

    team.guard(mr, writes=[*MERGE, *["notice"] * is_a_stop])

    told = [set(note.mentions) for note in team.notes(mr, "notice")]
    assert told == [{"maintainer", "reviewer"}] * is_a_stop
    team.guard()


@pytest.mark.parametrize("take_back", ["unapprove", "request_changes"])
@pytest.mark.parametrize("words", ["mergeguard hold", "Not yet"])
def test_a_stop_that_a_withdrawn_approval_revives_in_the_last_instant_is_told(team, words, take_back):
    mr = team.agent_opens()
    team.join("reviewer").comment(mr, words)
    team.wait(minutes=1)
    team.person.approve(mr)
    team.gitlab.before(*MERGE_CALL, lambda: getattr(team.person, take_back)(mr))

    team.guard(mr, writes=[*MERGE, "notice"])
    assert set(team.notes(mr, "notice")[0].mentions) == {"maintainer", "reviewer"}


@pytest.mark.parametrize("approves_again", [False, True])
def test_an_approval_that_is_withdrawn_in_the_last_instant_is_told(team, approves_again):
    issue = team.person.open_issue("Add a feature", assignee=team.agent_user)
    mr = team.agent_opens(description=f"Closes {issue.reference}")
    team.person.label(issue, "hold")
    team.wait(minutes=1)
    team.person.approve(mr)
    team.gitlab.before(
        *MERGE_CALL, lambda: (team.person.unapprove(mr), approves_again and team.person.approve(mr))
    )

    team.guard(mr, writes=[*MERGE, *["notice"] * (not approves_again)])


def test_a_freeze_in_the_last_instant_is_told_in_any_letter_case(team):
    mr = team.agent_opens()
    team.gitlab.before(*MERGE_CALL, lambda: team.join("reviewer").open_issue("Stop", labels=[FREEZE.title()]))

    team.guard(mr, writes=[*MERGE, "notice"])
    assert "reviewer" in team.notes(mr, "notice")[0].mentions


def test_a_stop_in_the_last_instant_is_told_by_the_next_sweep_if_the_run_died(team):
    mr = team.agent_opens()
    team.gitlab.before(*MERGE_CALL, lambda: team.join("reviewer").request_changes(mr))
    team.run_until_killed("merge-guard", len(MERGE))
    team.wait(hours=1)

    team.guard(writes=["notice"])
    assert "reviewer" in team.notes(mr, "notice")[0].mentions


@pytest.mark.parametrize("undone_by", ["agent", "person"])
@pytest.mark.parametrize(("stop", "undo", "words"), [("close", "reopen", []), ("label", "unlabel", ["hold"])])
def test_a_last_instant_stop_that_an_agent_undid_is_told_by_the_next_sweep(
    team, stop, undo, words, undone_by
):
    mr, reviewer = team.agent_opens(), team.join("reviewer")
    team.gitlab.before(
        *MERGE_CALL,
        lambda: (getattr(reviewer, stop)(mr, *words), getattr(getattr(team, undone_by), undo)(mr, *words)),
    )
    team.guard(mr, writes=MERGE)

    team.guard(writes=["notice"] * (undone_by == "agent"))
    assert any("reviewer" in note.mentions for note in team.notes(mr, "notice")) == (undone_by == "agent")
    team.guard()


def test_what_comes_after_the_merge_is_no_late_stop(team):
    mr = team.agent_opens()
    team.guard(mr, writes=MERGE)
    team.wait(minutes=1)
    team.person.start_thread(mr, "Why this way?")
    team.person.open_issue("Stop", labels=[FREEZE])
    team.guard()
