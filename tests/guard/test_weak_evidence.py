"""What looks like proof, or like a request, and is none."""

import pytest

from sandbox import Job
from tests.support.team import HOLD, MERGE, MERGE_READY, VERDICT

pytestmark = pytest.mark.usefixtures("short_cut")

LEFT_PAD = {"package.json": '{"dependencies": {"left-pad": "1.3.0"}}\n'}
WISH = ("Pad the totals", "Use the left-pad package for that.")


@pytest.mark.parametrize(
    ("status", "profile", "outcome"),
    [
        ("pending", None, ("wait", "pipeline.external_pending")),
        ("running", "dependency-bot", ("wait", "pipeline.release_age")),
        ("failed", None, ("hold", "pipeline.external_failed")),
        ("canceled", "dependency-bot", ("hold", "pipeline.external_failed")),
    ],
)
def test_an_external_status_in_a_pipeline_of_its_own_stops_the_merge(team, status, profile, outcome):
    if profile:
        team.set_agent(profile=profile)
    team.person.push("main", {"requirements.txt": "requests==2.32.3\n"})
    team.agent.push("update", {"requirements.txt": "requests==2.32.4\n"}, pipeline=False)
    mr = team.agent.open_merge_request("update", "Update a")

    def post(status):
        team.project.add_commit_status(team.agent_user, mr.sha, "stability-days", status, ref="update")

    post(status)
    assert team.guard(mr, writes=None).outcome == outcome
    team.wait(days=3)
    assert team.guard(mr, writes=None).outcome[0] == ("wait" if status == "running" else "hold")
    post("success")
    assert team.guard(mr, writes=MERGE_READY).only["merged"]


@pytest.mark.parametrize("squash", ["never", "always"])
@pytest.mark.parametrize("marker", ["[skip ci]", "[CI_Skip]"])
def test_the_default_branchs_pipeline_runs_whatever_the_title_says(team, marker, squash):
    team.project.squash_option = squash
    mr = team.agent_opens(title="Add a")
    team.agent.edit(mr, title=f"Add a {marker}")

    assert team.guard(mr, writes=MERGE_READY).only["merged"]

    newest = team.project.pipelines[-1]
    assert (newest.ref, newest.sha, newest.status) == ("main", team.project.head("main"), "success")


@pytest.mark.parametrize(("method", "squash"), [("merge", "never"), ("ff", "always")])
def test_the_title_that_was_judged_lands_and_not_that_of_the_last_instant(team, method, squash):
    team.project.merge_method, team.project.squash_option = method, squash
    issue = team.person.open_issue("We need a")
    mr = team.agent_opens(title="Add a", branch="a", description=f"Closes {issue.reference}")
    team.gitlab.before("PUT", "/merge$", lambda: team.agent.edit(mr, title="Add b [skip ci]"))

    assert team.guard(mr, writes=MERGE_READY).only["merged"]

    message = team.project.repository.objects.commit(team.project.head("main")).message.strip()
    whole = f"Merge branch 'a' into 'main'\n\nAdd a\n\nCloses #1\n\nSee merge request {team.project.path}!1"
    assert message == (whole if method == "merge" else "Add a")
    assert team.project.pipelines[-1].status == "success"


def test_a_fast_forward_to_a_commit_that_skips_ci_goes_back(team):
    team.project.merge_method = "ff"
    mr = team.agent_opens(jobs=[])
    team.agent_pushes(mr, message="Tidy [skip ci]", jobs=[Job("test")])
    assert team.guard(mr, writes=VERDICT).outcome == ("refuse", "mr.skips_ci")


GIVING = {
    "assigned": (True, lambda team, issue: team.person.comment(issue, "/assign @coding-agent")),
    "mentioned": (True, lambda team, issue: team.person.comment(issue, "@Coding-Agent, please do this.")),
    "left alone": (False, lambda team, issue: None),
    "taken by the agent": (False, lambda team, issue: team.agent.comment(issue, "/assign @coding-agent")),
    "mentioned by the agent": (
        False,
        lambda team, issue: team.agent.comment(issue, "@coding-agent does it."),
    ),
    "given to a namesake": (False, lambda team, issue: team.person.comment(issue, "@coding-agent-2 please")),
}


@pytest.mark.parametrize("how", GIVING)
def test_only_an_issue_that_was_given_to_this_agent_asks_for_a_package(team, how):
    team.person.push("main", {"package.json": '{"dependencies": {}}\n'})
    issue, (asks, give) = team.person.open_issue(*WISH), GIVING[how]
    give(team, issue)
    mr = team.agent_opens(LEFT_PAD, description=f"Closes {issue.reference}")

    assert team.guard(mr, writes=None).outcome == (("merge",) if asks else ("hold", "extra.dependency"))


@pytest.mark.parametrize("own", [{"title": "Add left-pad"}, {"description": "Adds left-pad, as was asked."}])
def test_the_agents_own_words_ask_for_nothing(team, own):
    team.person.push("main", {"package.json": '{"dependencies": {}}\n'})
    assert team.guard(team.agent_opens(LEFT_PAD, **own), writes=HOLD).outcome == ("hold", "extra.dependency")


@pytest.mark.parametrize("taken", ["its tip", "a commit below its tip"])
@pytest.mark.parametrize("gone", ["deleted", "overwritten"])
def test_a_persons_commit_from_a_branch_that_went_weeks_ago_holds(team, gone, taken):
    commit = team.person.commit("main", {"theirs.py": "x = 1\n"}, "Unreviewed")
    team.person.push("theirs", None if taken == "its tip" else {"more.py": "x = 1\n"}, start=commit)
    if gone == "deleted":
        team.person.delete_branch("theirs")
    else:
        team.person.push("theirs", {"other.py": "x = 1\n"}, start="main", force=True)
    team.wait(days=40)
    for number in range(120):
        team.person.push("scratch", {"scratch.txt": f"{number}\n"}, pipeline=False)
    team.agent.push("ours", {"ours.py": "x = 1\n"}, start=commit)
    mr = team.agent_opens(branch="ours")

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "identity.foreign_commits")


@pytest.mark.parametrize("stamp", ["20200101T000000", "20990101T000000"])
def test_a_branch_named_like_a_trials_holds_nothing_that_an_approval_cannot_lift(team, stamp):
    earlier = team.agent_opens()
    team.join("developer").push(f"mergeguard-trial/{team.agent_user.id}-{stamp}-ab", start="main")
    assert team.guard(earlier, writes=MERGE).only["merged"]

    later = team.agent_opens()
    assert team.guard(later, writes=HOLD).outcome == ("hold", "stop.trial")
    team.person.approve(later)
    assert team.guard(later, writes=MERGE).only["merged"]


@pytest.mark.parametrize("lost", ["beyond the log", "a push of many branches"])
def test_an_approval_settles_what_cannot_be_proved(team, lost, monkeypatch):
    if lost == "beyond the log":
        monkeypatch.setattr("ledger.read.pushes._MOST_PAGES", 1)
        mr = team.agent_opens()
        for number in range(101):
            team.person.push("scratch", {"scratch.txt": f"{number}\n"}, pipeline=False)
    else:
        team.agent.push_many({f"b{number}": {f"{number}.py": "x = 1\n"} for number in range(4)})
        mr = team.agent.open_merge_request("b0", "Draft: Add it")
    assert team.guard(mr, writes=VERDICT).outcome == ("wait", "identity.unproven")
    team.wait(minutes=31)
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "identity.unproven")

    team.person.approve(mr)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_an_approval_settles_no_later_push(team):
    team.agent.push_many({f"b{number}": {f"{number}.py": "x = 1\n"} for number in range(4)})
    mr = team.agent.open_merge_request("b0", "Draft: Add it")
    team.person.approve(mr)
    team.agent.push_many({f"b{number}": {"more.py": "x = 1\n"} for number in range(4)})
    team.wait(hours=1)
    assert team.guard(mr, writes=VERDICT).outcome == ("wait", "identity.unproven")


def calls_of_a_merge(team, past):
    old = team.agent_opens()
    for number in range(past):
        team.person.label(team.person.open_issue(f"Wish {number}"), "someday")
        team.person.push(f"work-{number % 7}", {"scratch.txt": f"{number}\n"}, pipeline=False)
        team.project.add_pipeline("main", [Job("pages")], source="schedule")
    team.wait(minutes=5)
    team.guard(team.agent_opens(), writes=[*MERGE, "checkpoint"])
    team.wait(minutes=5)
    before = len(team.gitlab.requests)
    team.guard(old, writes=MERGE)
    return len(team.gitlab.requests) - before


def test_a_merge_costs_the_same_after_a_long_past(team):
    quiet = calls_of_a_merge(team, 15)
    assert calls_of_a_merge(team, 150) == quiet <= 45


def test_a_second_run_leaves_the_checkpoint_alone(team):
    for number in range(20):
        team.person.label(team.person.open_issue(f"Wish {number}"), "someday")
    mr = team.agent_opens(jobs=[Job("test", "running")])
    team.guard(mr, writes=[*VERDICT, "checkpoint"])

    for minutes in (0, 1, 60):
        team.wait(minutes=minutes)
        seen = len(team.gitlab.requests)
        team.guard(mr)
        assert {request.method for request in team.gitlab.requests[seen:]} == {"GET"}
