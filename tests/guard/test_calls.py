"""One call for each cause, to somebody who can act."""

import re

import pytest

from sandbox import Job
from tests.guard.test_answers import manifest
from tests.support.team import HOLD, INCIDENT, VERDICT, failing

pytestmark = pytest.mark.usefixtures("short_cut")


def calls(team):
    mrs = team.project.merge_requests.values()
    return [note for mr in mrs for note in team.notes(mr, "called")]


def called(team):
    return [re.findall(r"@([\w/-]+)", note.body) for note in calls(team)]


def test_twelve_merge_requests_behind_one_red_branch_make_one_call(team):
    mrs = [team.agent_opens() for _ in range(12)]
    team.break_main()
    team.guard(writes=None)
    team.wait(hours=7)
    judged = team.guard(writes=None)
    assert {each["verdict"] for each in judged.all.values()} == {"hold"}
    team.agent_pushes(mrs[0])
    team.guard(mrs[0], writes=VERDICT)
    team.guard(mrs[-1])
    assert called(team) == [["maintainer"]]


def test_a_cause_that_ended_and_came_back_is_a_new_one(team):
    team.person.open_issue("Release week", labels=["mergeguard-freeze"])
    team.agent_opens(), team.agent_opens()
    for expected in (1, 2):
        team.break_main()
        for _ in range(2):
            for mr in team.project.merge_requests.values():
                team.guard(mr, writes=None)
            team.wait(hours=7)
        assert len(calls(team)) == expected
        team.project.add_pipeline("main", [Job("test")])
        team.guard(writes=None)


def test_a_red_branch_whose_incident_called_the_owners_gets_no_second_call(team):
    mr = team.agent_opens()
    team.break_main()
    team.guard(mr, writes=VERDICT)
    team.heal(writes=INCIDENT)
    team.wait(hours=7)
    team.heal(writes=["handed_over"])
    assert team.guard(mr, writes=VERDICT).outcome == ("hold", "freeze.red_branch")


@pytest.mark.parametrize("hold", ["a finding", "an approval", "a manual job"])
def test_pushes_and_rebases_bring_no_new_call(team, hold):
    team.person.push("main", manifest())
    team.set_policy(approval={"always": hold == "an approval"})
    mr = team.agent_opens(manifest(left_pad="1.0.0") if hold == "a finding" else None, jobs=[])
    for number in range(10 if hold == "a finding" else 3):
        if number % 2:
            team.person.push("main", {f"other_{number}.py": "x = 1\n"})
            team.agent.rebase(mr, pipeline=False)
        else:
            team.agent_pushes(
                mr, manifest(left_pad=f"1.{number}.1") if hold == "a finding" else None, jobs=[]
            )
        if hold == "a manual job":
            team.guard(mr, writes=None)
        team.project.add_pipeline(mr, [Job("test", "manual" if hold == "a manual job" else "success")])
        assert team.guard(mr, writes=None).outcome[0] == "hold"
    assert len(calls(team)) == 1


def test_a_new_finding_and_an_answer_that_lapsed_each_call_again(team):
    team.person.push("main", manifest())
    mr = team.agent_opens(manifest(left_pad="1.0.0"))
    team.guard(mr, writes=HOLD)
    team.agent_pushes(mr, manifest(left_pad="1.0.0", is_odd="1.0.0"))
    team.guard(mr, writes=["judged", "called"])
    assert "is-odd" in calls(team)[1].body

    team.person.approve(mr)
    team.agent_pushes(mr, manifest(left_pad="2.0.0", is_odd="1.0.0"))
    team.guard(mr, writes=["judged", "called"])


def test_an_answer_that_never_counted_brings_no_second_call(team):
    team.person.push("main", manifest())
    mr = team.agent_opens(manifest(left_pad="1.0.0"))
    team.guard(mr, writes=HOLD)
    team.project.add_member(reporter := team.gitlab.add_user("reporter"), 20)
    team.project.as_user(reporter).comment(mr, "mergeguard keep left-pad")
    team.agent_pushes(mr, manifest(left_pad="2.0.0"))

    assert "extra.dependency" in team.guard(mr, writes=None).outcome
    assert len(calls(team)) == 1


@pytest.mark.parametrize("has_looked", [False, True])
def test_a_cause_that_returns_while_it_stays_on_hold_calls_only_who_has_looked(team, has_looked):
    team.person.push("main", manifest())
    mr = team.agent_opens(manifest(left_pad="1.0.0"))
    team.person.label(mr, "hold")
    team.guard(mr, writes=HOLD)
    team.wait(minutes=1)
    team.agent_pushes(mr, manifest() | {"pad.py": "WIDTH = 8\n"})
    assert team.guard(mr, writes=["judged"]).outcome == ("hold", "stop.label")
    if has_looked:
        team.person.comment(mr, "+1")

    team.wait(minutes=1)
    team.agent_pushes(mr, manifest(left_pad="1.0.0"))
    team.guard(mr, writes=["judged", *["called"] * has_looked])


class TestWho:
    @pytest.fixture(autouse=True)
    def people(self, team):
        team.set_policy(owners=[], approval={"paths": ["billing/"]})
        self.ada, self.author = team.join("ada"), team.join("author")

    def hold(self, team, author=None):
        description = f"Closes #{author.open_issue('Bill them').iid}" if author else ""
        return team.agent_opens({"billing/tax.py": "x = 1\n", "shop.py": "x = 1\n"}, description=description)

    @pytest.mark.parametrize(
        ("file", "content", "expected"),
        [
            ("CODEOWNERS", "* @maintainer\n/billing/ @Ada @coding-agent @left-long-ago\n", ["ada"]),
            (".gitlab/CODEOWNERS", "\ufeff[Money][2] @acme/billing\r\nbilling/\r\n", ["acme/billing"]),
            ("docs/CODEOWNERS", "/billing/ @left-long-ago\nshop.py @ada\n", ["author"]),
        ],
    )
    def test_the_code_owners_of_the_held_path_and_else_the_issues_author(self, team, file, content, expected):
        team.person.push("main", {file: content})
        team.guard(self.hold(team, self.author), writes=HOLD)
        assert called(team) == [expected]

    def test_else_the_maintainers_who_are_people(self, team):
        team.guard(self.hold(team, team.join("guest", 10)), writes=HOLD)
        assert called(team) == [["maintainer"]]

    def test_the_reviewer_comes_first(self, team):
        team.set_policy(owners=["maintainer"])
        mr = self.hold(team)
        team.agent.request_review(mr, self.ada.user)
        team.guard(mr, writes=HOLD)
        assert called(team) == [["ada"]]

    def test_a_hand_over_reaches_somebody_too(self, team):
        team.set_policy(max_fix_attempts=0)
        mr = team.agent_opens(jobs=[failing()])
        team.heal(writes=["handed_over"])
        assert "@maintainer" in team.notes(mr, "handed_over")[0].body


@pytest.mark.parametrize("whose_issue", ["agent", "person"])
def test_a_freeze_that_an_agent_declared_is_told_once(team, whose_issue):
    team.agent_opens(), team.agent_opens()
    team.agent.label(getattr(team, whose_issue).open_issue("Stop"), "mergeguard-freeze")
    team.guard(writes=[*HOLD, *VERDICT])
    team.guard(team.agent_opens(), writes=VERDICT)
    assert "An agent has frozen all merging with issue #1" in calls(team)[0].body


class TestInvalidPolicy:
    @pytest.mark.parametrize("has_issues", [True, False])
    def test_the_project_is_told_once_each_time_it_breaks(self, team, has_issues):
        team.project.issues_enabled = has_issues
        mr, told = team.agent_opens(), ["issue" if has_issues else "invalid_policy"]
        team.person.push("main", {".mergeguard.yml": "mode: auto\nagnets: []\n"})
        team.guard(None, "--dry-run", exit_code=2)
        team.guard(writes=told, exit_code=2)
        team.person.push("main", {".mergeguard.yml": "mode: [auto\n"})
        team.guard(mr, exit_code=2)
        text = (
            team.project.issues[1].description
            if has_issues
            else str([each.params for each in team.gitlab.requests if each.method == "POST"])
        )
        assert "@maintainer **Nothing merges" in text and "agnets" in text

        team.set_policy()
        team.person.push("main", {".mergeguard.yml": "mode: [auto\n"})
        team.guard(mr, writes=told, exit_code=2)

    def test_a_project_in_shadow_mode_is_not_written_to(self, team):
        team.set_policy(mode="shadow")
        team.person.push("main", {".mergeguard.yml": "mode: [shadow\n"})
        team.guard(exit_code=2)
