"""Once a person has spoken, only a person's word merges it; and every command gets a response."""

import pytest

from tests.guard.test_answers import manifest
from tests.support.team import HOLD, MERGE, VERDICT, failing

pytestmark = pytest.mark.usefixtures("short_cut")

REPLY = ["notice", *VERDICT]


def reactions(note):
    return [(each.user.username, each.name) for each in note.awards]


def last_reply(team, mr):
    return team.notes(mr, "notice")[-1].body


@pytest.mark.parametrize(
    ("words", "release"),
    [
        ("Do not merge this yet", "approve"),
        ("まだマージしないでください", "mergeguard resume"),
        ("LGTM, but wait for QA", "Thanks!\n@merge-bot resume"),
    ],
)
def test_a_comment_holds_until_a_person_then_says_so(team, words, release):
    mr, other = team.agent_opens(), team.join("developer")
    other.approve(mr)
    team.person.comment(mr, words)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.comment")
    assert "approve it or reply `mergeguard resume`" in team.notes(mr, "called")[0].body

    for machine in (team.agent, team.join("other-bot", 40, bot=True)):
        machine.comment(mr, "mergeguard resume")
        machine.approve(mr)
    team.wait(days=30)
    team.guard()

    team.person.approve(mr) if release == "approve" else other.comment(mr, release)
    assert team.guard(writes=MERGE).only["merged"]


def test_assent_bots_and_ignored_accounts_stop_nothing(team):
    scanner = team.join("scanner")
    team.set_policy(reviews={"ignore": [scanner.user.id]})
    mr = team.agent_opens()
    team.person.comment(mr, "LGTM :+1:")
    team.person.start_thread(mr, "👍")
    team.join("coverage", bot=True).comment(mr, "Coverage fell by 0.1%. Do not merge.")
    team.agent.comment(mr, "I am done")
    scanner.comment(mr, "3 code smells")
    scanner.start_thread(mr, "A smell")
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_an_ignored_account_lifts_nothing(team):
    scanner = team.join("scanner")
    team.set_policy(reviews={"ignore": [scanner.user.id]})
    mr = team.agent_opens()
    team.person.comment(mr, "Wait")
    scanner.comment(mr, "mergeguard resume")
    scanner.approve(mr)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.comment")


def test_a_person_who_lends_the_heal_account_is_heard_and_its_notes_are_not(team):
    lender = team.join("lender")
    env = {"MERGEGUARD_HEAL_TOKEN": lender.user.token}
    mr = team.agent_opens(jobs=[failing()])
    team.heal(writes=["requested"], env=env)
    team.agent_pushes(mr)
    assert team.guard(mr, "--dry-run", env=env).outcome == ("merge",)

    lender.comment(mr, "Not before Monday")
    team.person.comment(mr, "@lender resume")
    assert team.guard(mr, "--dry-run", env=env).outcome == ("hold", "stop.comment", "stop.comment")


@pytest.mark.parametrize("how", ["an edit", "a reply in a resolved thread", "an account that is hidden"])
def test_an_objection_that_is_easy_to_miss(team, how):
    mr, other = team.agent_opens(), team.join("developer")
    note, thread = other.comment(mr, "LGTM"), team.person.start_thread(mr, "Why?")
    team.person.resolve(thread)
    team.person.comment(mr, "mergeguard resume")
    if how == "an edit":
        other.edit_note(note, "On second thought, no")
    elif "thread" in how:
        other.comment(thread, "This is still wrong")
    else:
        other.comment(mr, "No")
        team.gitlab.fail("GET", rf"/users/{other.user.id}$", status=404, times=None)
    assert team.guard(mr, "--dry-run").outcome[0] == "hold"


def test_resuming_in_a_reply_leaves_no_thread_in_the_way(team):
    mr = team.agent_opens()
    note = team.person.comment(mr, "Not yet")
    team.person.comment(note.thread, "mergeguard resume")
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_a_sweep_hears_a_comment_while_something_else_stands(team):
    team.person.open_issue("Release week", labels=["mergeguard-freeze"])
    mr = team.agent_opens()
    team.guard(writes=VERDICT)
    team.person.comment(mr, "Not this one")
    assert team.guard(writes=HOLD).outcome == ("hold", "stop.comment", "freeze.issue")


def test_assent_on_a_predecessor_stops_nothing(team):
    scanner = team.join("scanner")
    team.set_policy(reviews={"ignore": [scanner.user.id]})
    first = team.agent_opens()
    team.person.comment(first, "Looks good")
    scanner.comment(first, "3 code smells")
    team.agent.close(first)
    assert team.guard(team.agent_opens(branch=first.source_branch), writes=MERGE).only["merged"]


class TestCommands:
    @pytest.mark.parametrize("address", ["mergeguard", "@merge-bot", "@heal-bot"])
    def test_hold_and_resume_each_get_one_reaction(self, team, address):
        mr = team.agent_opens()
        hold = team.join("reporter", 20).comment(mr, f"{address} hold until the demo is over")
        judged = team.guard(mr, writes=["react", *HOLD])
        assert (judged.outcome, judged.messages) == (("hold", "stop.comment"), "`reporter` put it on hold.")
        seen = len(team.gitlab.requests)
        team.guard()
        assert {each.method for each in team.gitlab.requests[seen:]} == {"GET"}

        resume = team.person.comment(mr, f"{address} resume")
        assert team.guard(mr, writes=["react", *MERGE]).only["merged"]
        assert reactions(hold) == reactions(resume) == [("merge-bot", "thumbsup")]

    def test_a_run_that_dies_after_its_reaction_is_finished_by_the_next(self, team):
        team.person.push("main", manifest())
        mr = team.agent_opens(manifest(left_pad="1.3.0"))
        keep = team.person.comment(mr, "@merge-bot keep left-pad")
        team.run_until_killed("merge-guard", 1)
        assert team.guard(mr, writes=None).only["merged"]
        assert reactions(keep) == [("merge-bot", "thumbsup")]

    @pytest.mark.parametrize(
        ("words", "advice"),
        [
            ("mergeguard resmue", "Did you mean `mergeguard resume`"),
            ("@merge-bot go ahead", "There are `mergeguard hold`"),
            ("mergeguard keep left-pad", "No finding is named `left-pad`"),
            ("Once QA agrees:\nmergeguard resume", "in a comment that says nothing else"),
        ],
    )
    def test_one_that_cannot_work_gets_one_reply_and_can_be_corrected(self, team, words, advice):
        mr = team.agent_opens()
        note = team.person.comment(mr, words)
        assert team.guard(mr, writes=REPLY).outcome == ("hold", "stop.comment")
        assert last_reply(team, mr).startswith("@maintainer ") and advice in last_reply(team, mr)
        team.guard()

        team.person.edit_note(note, "mergeguard resume")
        assert team.guard(mr, writes=["react", *MERGE]).only["merged"]

    def test_one_without_the_role_is_told_who_may(self, team):
        mr = team.agent_opens()
        team.person.comment(mr, "mergeguard hold")
        note = team.join("reporter", 20).comment(mr, "mergeguard resume")
        assert team.guard(mr, writes=REPLY).outcome == ("hold", "stop.comment")
        assert "at least the developer role" in last_reply(team, mr) and not note.awards

    @pytest.mark.parametrize("words", ["mergeguard keep left-pad", "mergeguard hold", "mergeguard hodl"])
    def test_a_stop_that_its_author_cannot_lift_is_told_to_somebody_who_can(self, team, words):
        mr = team.agent_opens()
        team.join("reporter", 20).comment(mr, words)
        assert team.guard(mr, writes=None).outcome == ("hold", "stop.comment")
        assert [note.mentions for note in team.notes(mr, "called")] == [["maintainer"]]
        team.guard(mr)

    def test_resuming_says_what_is_left(self, team):
        mr = team.agent_opens()
        team.person.label(mr, "hold")
        team.guard(mr, writes=HOLD)
        team.person.comment(mr, "mergeguard resume")
        team.guard(writes=["notice"])
        assert "Remove the label" in last_reply(team, mr)

    def test_shadow_mode_responds_to_nothing(self, team):
        team.set_policy(mode="shadow")
        mr = team.agent_opens()
        note = team.person.comment(mr, "mergeguard hold")
        team.guard(mr)
        assert not note.awards


class TestItsIssue:
    @pytest.fixture
    def issue(self, team):
        return team.person.open_issue("Pad the totals", assignee=team.agent_user)

    @pytest.mark.parametrize(
        ("stop", "undo", "words"),
        [("close", "reopen", []), ("label", "unlabel", ["Do-Not-Merge"]), ("comment", "comment", [])],
    )
    def test_a_stop_there_holds_until_a_person_undoes_it(self, team, issue, stop, undo, words):
        mr = team.agent_opens(description=f"Closes #{issue.iid}")
        setting, lifting = (
            (["mergeguard hold"], ["mergeguard resume"]) if stop == "comment" else (words, words)
        )
        getattr(team.person, stop)(issue, *setting)
        getattr(team.agent, undo)(issue, *lifting)
        assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")

        getattr(team.person, stop)(issue, *setting)
        getattr(team.person, undo)(issue, *lifting)
        assert team.guard(mr, writes=MERGE).only["merged"]

    def test_editing_the_issue_out_sheds_no_stop_and_a_person_can_resume(self, team, issue):
        mr = team.agent_opens(description=f"Closes #{issue.iid}", jobs=[])
        team.guard(mr, writes=VERDICT)
        team.person.close(issue)
        team.agent.edit(mr, description="Pads them")
        team.agent_pushes(mr)
        assert team.guard(mr, writes=HOLD).outcome == ("hold", "stop.issue")

        team.person.comment(mr, "mergeguard resume")
        assert team.guard(mr, writes=MERGE).only["merged"]

    def test_talk_on_the_issue_and_a_bots_closing_stop_nothing(self, team, issue):
        mr = team.agent_opens(description=f"Closes #{issue.iid}")
        team.person.comment(issue, "Customers keep asking for this")
        team.person.label(issue, "feature")
        team.join("stale-bot", bot=True).close(issue)
        assert team.guard(mr, writes=MERGE).only["merged"]
