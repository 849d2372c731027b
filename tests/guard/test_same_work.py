"""A stop belongs to the work: to its commits, its patch and its issue."""

from contextlib import nullcontext

import pytest

from sandbox import Job
from tests.support.team import HOLD, MERGE, VERDICT, failing

PATCH = {"discount.py": "def discount(price):\n    return price * 0.9\n"}
AGAIN = {
    "the same": PATCH,
    "other white space": {"discount.py": "def discount(price):\r\n\r\n\treturn price*0.9\r\n"},
    "with more": PATCH | {"more.py": "x = 1\n"},
}
STOPS = {
    "closed": lambda team, mr: team.person.close(mr),
    "held": lambda team, mr: team.person.label(mr, "hold"),
    "held, then closed by the agent": lambda team, mr: (team.person.label(mr, "hold"), team.agent.close(mr)),
    "closed, reopened and closed by the agent": lambda team, mr: (
        team.person.close(mr),
        team.agent.reopen(mr),
        team.agent.close(mr),
    ),
    "closed, and reopened by the agent": lambda team, mr: (team.person.close(mr), team.agent.reopen(mr)),
    "changes requested": lambda team, mr: (team.person.request_changes(mr), team.agent.close(mr)),
}


def codes(team, mr):
    return team.guard(mr, writes=None).outcome


def settle(team):
    """Enough of a past that a checkpoint is written, and then a long time."""
    for number in range(9):
        team.person.label(team.person.open_issue(f"Wish {number}"), "someday")
    team.wait(hours=1)
    team.guard(team.agent_opens(), writes=[*MERGE, "checkpoint"])
    team.wait(days=200)


@pytest.mark.parametrize("again", AGAIN)
@pytest.mark.parametrize("stop", STOPS)
def test_the_same_patch_from_a_new_branch_is_held_until_a_person_approves(team, stop, again):
    STOPS[stop](team, team.agent_opens(PATCH))
    team.person.push("main", {"other.py": "x = 1\n"})
    mr = team.agent_opens(AGAIN[again])

    assert team.guard(mr, writes=HOLD).outcome[:2] in [("hold", "stop.predecessor")]
    team.person.approve(mr)
    assert team.guard(mr, writes=MERGE).only["merged"]


@pytest.mark.parametrize("stop", ["closed", "held", "closed, reopened and closed by the agent"])
def test_a_stop_is_remembered_in_the_checkpoint(team, stop):
    first = team.agent_opens(team.edited_line(20, "cheaper"))
    STOPS[stop](team, first)
    if stop == "closed":
        team.agent.delete_branch(first.source_branch)
    settle(team)
    team.person.push("main", team.edited_line(1, "a new\nintroduction"))

    assert codes(team, team.agent_opens(team.edited_line(20, "cheaper")))[:2] == ("hold", "stop.predecessor")


def test_a_closing_that_a_person_took_back_stops_no_successor(team):
    first = team.agent_opens(PATCH)
    team.person.close(first)
    team.person.reopen(first)
    team.agent.close(first)

    assert team.guard(team.agent_opens(PATCH), writes=MERGE).only["merged"]


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("again", ["commits", "patch"])
@pytest.mark.parametrize("cover", ["force", "undo"])
def test_a_stop_outlives_a_push_over_what_was_stopped(team, cover, again, later):
    first = team.agent_opens(PATCH)
    stopped = first.sha
    team.person.label(first, "hold")
    if cover == "force":
        team.agent_pushes(first, start="main", force=True)
    else:
        team.agent_pushes(first, {"discount.py": None, "other.py": "x = 1\n"})
    team.agent.close(first)
    team.agent.delete_branch(first.source_branch)
    if later:
        settle(team)
    if again == "commits":
        team.agent.push("copy", start=stopped)
    mr = (
        team.agent_opens({"discount.py": "x = 2\n"}, branch="copy")
        if again == "commits"
        else team.agent_opens(PATCH)
    )

    assert "stop.predecessor" in codes(team, mr)
    team.person.approve(mr)
    assert team.guard(mr, writes=None).only["merged"]


@pytest.mark.parametrize("again", ["commits", "patch"])
@pytest.mark.parametrize("event", ["just now", "late", "comes after a checkpoint"])
def test_a_stop_outlives_a_push_over_it_that_is_not_on_record_yet(team, event, again):
    first = team.agent_opens(PATCH)
    team.person.label(first, "hold")
    if again == "commits":
        team.agent.push("copy", start=first.sha)
    mr = (
        team.agent_opens({"more.py": "x = 1\n"}, branch="copy")
        if again == "commits"
        else team.agent_opens(PATCH)
    )
    team.gitlab.clock.stop()
    team.wait(microseconds=1_850_000 - team.gitlab.clock.now().microsecond)
    with nullcontext() if event == "just now" else team.gitlab.delayed_events():
        team.agent.push(first.source_branch, {"other.py": "x = 1\n"}, start="main", force=True)
    if event == "comes after a checkpoint":
        team.agent.close(mr)
        settle(team)
        team.gitlab.deliver_events()
        team.agent.reopen(mr)

    assert "stop.predecessor" in codes(team, mr)


def test_a_stop_is_not_about_what_had_been_replaced_by_then(team):
    first = team.agent_opens(PATCH)
    team.agent_pushes(first, start="main", force=True)
    team.person.label(first, "hold")
    assert team.guard(team.agent_opens(PATCH), writes=MERGE).only["merged"]


def test_a_comment_on_what_was_closed_long_ago_counts(team):
    first = team.agent_opens(PATCH)
    team.agent.close(first)
    settle(team)
    team.person.comment(first, "We must never do this.")
    assert codes(team, team.agent_opens(PATCH)) == ("hold", "stop.predecessor")


def test_a_part_of_what_a_person_closed_is_held(team):
    team.person.close(team.agent_opens(PATCH | {"more.py": "x = 1\n"}))
    assert codes(team, team.agent_opens(PATCH)) == ("hold", "stop.predecessor")


def test_another_change_to_the_same_file_merges(team):
    team.person.close(team.agent_opens(PATCH))
    assert team.guard(team.agent_opens({"discount.py": "RATE = 0.8\n"}), writes=MERGE).only["merged"]


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("stop", ["closed", "held, then closed by the agent"])
def test_another_patch_for_the_same_issue_is_held(team, stop, hidden):
    closes = f"Closes {team.person.open_issue('Discounts').reference}"
    first = team.agent_opens(PATCH, description=closes)
    STOPS[stop](team, first)
    if hidden:
        team.agent.edit(first, description="Nothing to see")

    assert codes(team, team.agent_opens(description=closes)) == ("hold", "stop.predecessor")


def test_a_merge_request_that_only_mentions_the_issue_is_no_predecessor(team):
    issue = team.person.open_issue("Discounts")
    team.person.close(team.agent_opens(PATCH, description=f"Not about {issue.reference}"))
    assert team.guard(team.agent_opens(description=f"Closes {issue.reference}"), writes=MERGE).only["merged"]


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("message", ['Revert "Add a feature"\n\nThis reverts commit {sha}.', "Take it back"])
def test_what_a_person_reverted_is_held(team, message, later):
    first = team.agent_opens(PATCH)
    team.guard(first, writes=MERGE)
    team.person.push("main", {"discount.py": None}, message.format(sha=first.merge_commit_sha))
    if later:
        settle(team)

    judged = team.guard(team.agent_opens(PATCH), writes=HOLD)

    assert (set(judged.outcome), "reverted" in judged.messages) == ({"hold", "stop.predecessor"}, True)


@pytest.mark.parametrize("reverted", [True, False])
def test_more_work_for_an_issue_is_held_only_if_the_first_was_reverted(team, reverted):
    closes = f"Closes {team.person.open_issue('Discounts').reference}"
    team.guard(team.agent_opens(PATCH, description=closes), writes=MERGE)
    team.person.push("main", {"discount.py": None} if reverted else {"other.py": "x = 1\n"})

    assert codes(team, team.agent_opens(description=closes))[-1] == (
        "stop.predecessor" if reverted else "merge"
    )


@pytest.mark.parametrize("same", ["patch", "issue"])
def test_attempts_carry_over(team, same):
    team.set_policy(max_fix_attempts=1)
    closes = f"Closes {team.person.open_issue('Discounts').reference}" if same == "issue" else ""
    first = team.agent_opens(PATCH, jobs=[failing()], description=closes)
    team.heal(first, writes=["requested"])
    team.agent.close(first)

    team.heal(
        team.agent_opens(None if closes else PATCH, jobs=[failing()], description=closes),
        writes=["handed_over"],
    )


@pytest.mark.parametrize("objection", ["comment", "start_thread"])
def test_a_sweep_takes_back_its_advice_as_a_ring_would(team, objection):
    team.set_policy(mode="advise")
    first = team.agent_opens(PATCH)
    team.agent.close(first)
    second = team.agent_opens(PATCH)
    assert team.guard(writes=VERDICT).outcome == ("merge",)
    team.wait(minutes=10)
    getattr(team.person, objection)(first, "No, not this.")

    assert team.guard(writes=HOLD).outcome == team.guard(second).outcome == ("hold", "stop.predecessor")


@pytest.mark.parametrize("bot_comments", [False, True])
def test_no_person_is_said_to_have_touched_the_open_parent_of_a_stack(team, bot_comments):
    parent = team.agent_opens(PATCH, jobs=[Job("test", "running")])
    if bot_comments:
        team.join("coverage-bot", bot=True).comment(parent, "Coverage is 93%.")
    team.agent.push("child", {"child.py": "x = 1\n"}, start=parent.sha)

    assert "stop.predecessor" not in codes(team, team.agent_opens(branch="child"))


def test_a_hold_on_the_child_does_not_stop_its_parent(team):
    closes = f"Closes {team.person.open_issue('Discounts').reference}"
    parent = team.agent_opens(PATCH, description=closes)
    team.agent.push("child", {"child.py": "x = 1\n"}, start=parent.sha)
    team.person.label(team.agent_opens(branch="child", description=closes), "hold")

    assert team.guard(parent, writes=MERGE).only["merged"]


@pytest.mark.parametrize("same", ["patch", "issue"])
def test_the_younger_of_two_is_named_a_duplicate_and_closing_it_does_not_stop_the_first(team, same):
    closes = f"Closes {team.person.open_issue('Discounts').reference}" if same == "issue" else ""
    first = team.agent_opens(PATCH, description=closes)
    second = team.agent_opens(None if closes else PATCH, description=closes)

    judged = team.guard(second, writes=HOLD)

    assert (judged.outcome, f"!{first.iid}" in judged.messages) == (("hold", "mr.duplicate"), True)
    team.person.comment(second, "A duplicate.")
    team.person.close(second)
    assert team.guard(first, writes=MERGE).only["merged"]


def test_an_objection_still_stops_the_first_when_the_younger_is_named_a_duplicate_afterwards(team):
    first, second = team.agent_opens(PATCH), team.agent_opens(PATCH)
    team.person.comment(second, "We do not want discounts.")
    team.wait(minutes=1)

    assert "mr.duplicate" in team.guard(second, writes=HOLD).outcome
    assert team.guard(first, writes=HOLD).outcome == ("hold", "stop.predecessor")


def test_of_two_for_one_issue_one_merges_at_most(team):
    closes = f"Closes {team.person.open_issue('Discounts').reference}"
    first, second = team.agent_opens(description=closes), team.agent_opens(description=closes)

    team.guard(writes=MERGE + HOLD)

    assert (first.state, codes(team, second)) == ("merged", ("hold", "mr.duplicate"))


def test_the_sweep_that_refuses_the_older_takes_the_younger_for_no_duplicate(team):
    closes = f"Closes {team.person.open_issue('Discounts').reference}"
    team.agent_opens(description=closes, jobs=[failing()])
    second = team.agent_opens(description=closes)

    team.guard(writes=VERDICT + MERGE)

    assert second.merged


def test_a_new_merge_request_takes_the_place_of_one_that_failed(team):
    closes = f"Closes {team.person.open_issue('Discounts').reference}"
    failed = team.agent_opens(description=closes, jobs=[failing()])
    team.guard(failed, writes=VERDICT)

    assert team.guard(team.agent_opens(description=closes), writes=MERGE).only["merged"]
    team.agent_pushes(failed)
    assert codes(team, failed) == ("hold", "mr.duplicate")
