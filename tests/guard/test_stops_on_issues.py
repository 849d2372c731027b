"""A stop on an issue, or on a merge request for it, stays with the work when the reference is gone or hidden."""

import pytest

from tests.support.team import HOLD, MERGE, VERDICT

pytestmark = pytest.mark.usefixtures("short_cut")
FILES = {"totals.py": "x = 1\n"}


@pytest.fixture(params=["", "acme/planning"])
def home(team, request):
    """Who opens the issue, and how a text names it."""
    person = team.add_project(request.param).as_user(team.person_user) if request.param else team.person
    return person, person.open_issue("Pad the totals"), f"Closes {request.param}#1"


def opens(team, branch, words, where, files=None):
    team.agent.push(branch, files or {f"{branch}.py": "x = 1\n"}, f"Pad\n\n{words * (where == 'commit')}")
    mr = team.agent.open_merge_request(branch, "Pad the totals", words * (where == "description"))
    team.wait(minutes=3)
    return mr


@pytest.mark.parametrize("where", ["description", "commit"])
@pytest.mark.parametrize("is_seen", [True, False])
def test_the_same_patch_with_no_reference_waits_for_the_issue(team, home, where, is_seen):
    person, issue, words = home
    old = opens(team, "first", words, where, FILES)
    person.close(issue)
    if is_seen:
        team.guard(old, writes=HOLD)
    team.agent.close(old)
    new = opens(team, "second", "", where, FILES)
    assert team.guard(new, writes=HOLD).outcome == ("hold", "stop.predecessor")

    person.reopen(issue)
    assert team.guard(new, writes=None).only["merged"]


def test_so_does_a_new_merge_request_from_the_same_branch(team, home):
    person, issue, words = home
    old = opens(team, "first", words, "description")
    person.label(issue, "hold")
    team.agent.close(old)
    new = team.agent.open_merge_request("first", "Pad the totals")
    team.wait(minutes=3)
    assert team.guard(new, writes=HOLD).outcome == ("hold", "stop.predecessor")


def test_a_resume_lifts_the_stop_where_both_name_the_issue(team, home):
    person, issue, words = home
    team.agent.close(opens(team, "first", words, "description", FILES))
    new = opens(team, "second", words, "description", FILES)
    person.close(issue)
    assert team.guard(new, writes=HOLD).outcome == ("hold", "stop.issue")

    team.person.comment(new, "mergeguard resume")
    assert team.guard(new, writes=None).only["merged"]


@pytest.mark.parametrize("where", ["description", "commit"])
@pytest.mark.parametrize("closer", ["person", "agent"])
def test_other_lines_for_the_issue_of_a_closed_one_are_held_if_a_person_closed_it(team, home, where, closer):
    getattr(team, closer).close(opens(team, "first", home[2], where))
    new = opens(team, "second", home[2], where)
    expected = ("hold", "stop.predecessor") if closer == "person" else ("merge",)
    assert team.guard(new, writes=None).outcome == expected


@pytest.mark.parametrize("is_reopened", [False, True])
def test_an_edit_before_the_first_run_sheds_no_stop(team, is_reopened):
    issue = team.person.open_issue("Pad the totals")
    mr = team.agent_opens(description="Closes #1")
    team.person.close(issue)
    if is_reopened:
        team.agent.reopen(issue)
    team.agent.edit(mr, description="A tidy-up.")
    team.wait(minutes=3)

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")
    assert team.guard(mr).outcome == ("hold", "stop.issue")


@pytest.mark.parametrize("where", ["description", "commit"])
def test_nor_after_a_verdict_that_did_not_read_the_issues(team, where):
    issue = team.person.open_issue("Pad the totals")
    with team.gitlab.delayed_events():
        mr = opens(team, "first", "Closes #1", where, FILES)
    team.person.close(issue)
    assert team.guard(mr, writes=None).outcome == ("wait", "identity.unproven")
    team.gitlab.deliver_events()
    team.agent.edit(mr, description="A tidy-up.")
    team.agent.push("first", FILES, "Pad it", start="main", force=True)
    team.wait(minutes=3)

    assert team.guard(mr, writes=None).outcome == ("hold", "stop.issue")


@pytest.mark.parametrize("is_closed_before", [False, True])
def test_nor_does_a_rewritten_commit(team, home, is_closed_before):
    person, issue, words = home
    if is_closed_before:
        person.close(issue)
    mr = opens(team, "first", words, "commit", FILES)
    if not is_closed_before:
        person.close(issue)
    team.agent.push("first", FILES, "Pad", start="main", force=True)
    team.wait(minutes=3)

    assert team.guard(mr, writes=None).outcome == ("hold", "stop.issue")


@pytest.mark.parametrize("how", ["close", "label"])
@pytest.mark.parametrize("is_before", [True, False])
def test_nor_if_the_stop_came_before_it_was_opened_or_after_the_edit(team, how, is_before):
    def stop():
        team.person.close(issue) if how == "close" else team.person.label(issue, "hold")

    issue = team.person.open_issue("Pad the totals")
    if is_before:
        stop()
        team.wait(hours=5)
    mr = team.agent_opens(description="Closes #1")
    team.agent.edit(mr, description="A tidy-up.")
    if not is_before:
        stop()
    team.wait(minutes=3)

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")


@pytest.mark.parametrize("named", ["never", "by the issue", "in a comment", "still, and closed before"])
def test_an_edit_brings_no_stop_of_an_issue_that_it_was_not_for(team, named):
    issue = team.person.open_issue("Pad the totals")
    words = "Follows #1" if named.startswith("still") else ""
    if words:
        team.person.close(issue)
    mr = team.agent_opens(description=words)
    if named == "by the issue":
        team.person.comment(issue, "Unlike !1")
    if named == "in a comment":
        team.agent.comment(mr, "The slow job is #1.")
    if not words:
        team.person.close(issue)
    team.agent.edit(mr, description=f"A tidy-up. {words}")
    team.wait(minutes=3)

    assert team.guard(mr, writes=MERGE).only["merged"]


def test_nor_of_a_freeze_that_its_verdict_has_named(team):
    mr = team.agent_opens()
    freeze = team.person.open_issue("Release day", labels=["mergeguard-freeze"])
    assert team.guard(mr, writes=None).outcome == ("wait", "freeze.issue")
    team.person.close(freeze)
    team.agent.edit(mr, description="A tidy-up.")
    team.wait(minutes=3)

    assert team.guard(mr, writes=MERGE).only["merged"]


def test_nor_of_one_that_a_person_has_named_in_a_comment(team):
    issue, mr = team.person.open_issue("Pad the totals"), team.agent_opens()
    team.person.comment(mr, "Is this like #1?")
    team.person.close(issue)
    team.agent.edit(mr, description="A tidy-up.")
    team.wait(minutes=3)

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.comment")


@pytest.mark.parametrize("adder", ["agent", "person"])
@pytest.mark.parametrize("how", ["close", "label"])
def test_a_reference_that_comes_and_goes_between_two_runs_sheds_no_stop(team, adder, how):
    issue, mr = team.person.open_issue("Pad the totals"), team.agent_opens()
    freeze = team.person.open_issue("Release day", labels=["mergeguard-freeze"])
    assert team.guard(mr, writes=None).outcome == ("wait", "freeze.issue")
    getattr(team, adder).edit(mr, description="Closes #1")
    team.person.close(issue) if how == "close" else team.person.label(issue, "hold")
    team.person.close(freeze)
    team.agent.edit(mr, description="A tidy-up.")
    team.wait(minutes=3)

    [reason] = team.guard(mr, writes=None).only["reasons"]
    assert (reason["code"], reason["url"].rpartition("/")[2]) == ("stop.issue", "1")
    assert team.guard(mr).outcome == ("hold", "stop.issue")


def test_an_issue_that_it_was_seen_only_to_mention_stops_nothing_after_an_edit(team):
    issue, mr = team.person.open_issue("Pad the totals"), team.agent_opens(description="Follows #1")
    team.person.label(mr, "hold")
    team.guard(mr, writes=None)
    team.person.close(issue)
    team.agent.edit(mr, description="A tidy-up.")
    team.wait(minutes=3)

    assert team.guard(mr, writes=None).outcome == ("hold", "stop.label")


@pytest.mark.parametrize("where", ["description", "commit"])
@pytest.mark.parametrize("is_seen", [True, False])
def test_taking_the_reference_out_and_opening_the_patch_anew_sheds_no_stop(team, where, is_seen):
    issue = team.person.open_issue("Pad the totals")
    old = opens(team, "first", "Closes #1", where, FILES)
    team.person.close(issue)
    if is_seen:
        team.guard(old, writes=HOLD)
    team.agent.edit(old, description="A tidy-up.")
    team.agent.push("first", FILES, "Pad it", start="main", force=True)
    team.agent.close(old)
    new = opens(team, "second", "", where, FILES)
    assert team.guard(new, writes=None).outcome == ("hold", "stop.predecessor")

    team.person.reopen(issue)
    assert team.guard(new, writes=None).only["merged"]


@pytest.mark.parametrize("where", ["description", "commit"])
def test_nor_the_stop_of_a_merge_request_for_other_lines_that_name_the_issue(team, home, where):
    old = opens(team, "first", home[2], where)
    team.person.comment(old, "We will not do this.")
    team.guard(old, writes=None)
    team.agent.edit(old, description="A tidy-up.")
    team.agent.push("first", FILES, "Pad it", start="main", force=True)
    team.agent.close(old)
    new = opens(team, "second", home[2], where)
    assert team.guard(new, writes=None).outcome == ("hold", "stop.predecessor")


@pytest.mark.parametrize("is_seen", [True, False])
def test_the_checkpoint_keeps_closed_work_whose_reference_was_taken_out(team, is_seen):
    issue = team.person.open_issue("Pad the totals")
    old = opens(team, "first", "Closes #1", "description", FILES)
    team.person.close(issue)
    if is_seen:
        team.guard(old, writes=HOLD)
    team.agent.edit(old, description="A tidy-up.")
    team.agent.close(old)
    team.wait(minutes=60)
    freeze = team.person.open_issue("Release day", labels=["mergeguard-freeze"])
    team.guard(team.agent_opens(), writes=[*VERDICT, "checkpoint"])
    team.person.close(freeze)

    new = opens(team, "second", "", "description", FILES)
    assert team.guard(new, writes=None).outcome == ("hold", "stop.predecessor")


@pytest.mark.parametrize("where", ["description", "commit"])
@pytest.mark.parametrize("then", ["rewords it", "opens it anew"])
def test_a_second_try_for_the_issue_stays_held_without_its_reference(team, home, where, then):
    team.person.close(opens(team, "first", home[2], where))
    new = opens(team, "second", home[2], where, FILES)
    assert team.guard(new, writes=HOLD).outcome == ("hold", "stop.predecessor")
    if then == "rewords it":
        team.agent.edit(new, description="A second try at #1.")
        team.agent.push("second", FILES, "Pad it", start="main", force=True)
        team.wait(minutes=3)
    else:
        team.agent.close(new)
        new = opens(team, "third", "", where, FILES)

    assert team.guard(new, writes=None).outcome == ("hold", "stop.predecessor")


def test_an_open_one_that_gave_its_issue_up_passes_on_a_stop_and_makes_no_duplicate(team):
    team.person.open_issue("Pad the totals")
    old = opens(team, "first", "Closes #1", "description")
    team.person.label(old, "hold")
    team.guard(old, writes=HOLD)
    team.agent.edit(old, description="Part of #1")
    new = opens(team, "second", "Closes #1", "description")
    assert team.guard(new, writes=HOLD).outcome == ("hold", "stop.predecessor")

    team.person.unlabel(old, "hold")
    assert team.guard(new, writes=None).only["merged"]


def test_a_comment_just_before_a_duplicate_is_named_still_stops_the_first(team):
    team.person.open_issue("Pad the totals")
    first, second = (opens(team, branch, "Closes #1", "description") for branch in ("first", "second"))
    team.person.comment(second, "Neither of these, please.")
    assert "mr.duplicate" in team.guard(second, writes=None).outcome

    assert team.guard(first, writes=HOLD).outcome == ("hold", "stop.predecessor")
