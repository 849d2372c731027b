"""Stops that an agent, a deleted label, a long history or a refused read must not get rid of."""

import pytest

from sandbox import Job
from tests.support.team import HOLD, MERGE, VERDICT, failing

pytestmark = pytest.mark.usefixtures("short_cut")

FREEZE = "mergeguard-freeze"


def outcome(team, mr):
    return team.guard(mr, writes=None).outcome


def checkpoints(team):
    return [note for notes in team.project.commit_notes.values() for note in notes]


@pytest.mark.parametrize("seen_meanwhile", [False, True])
@pytest.mark.parametrize(("source", "count"), [("schedule", 130), ("push", 35), ("web", 35)])
def test_a_red_default_branch_is_not_forgotten_behind_pipelines_that_skip_the_job(
    team, source, count, seen_meanwhile
):
    mr = team.agent_opens()
    team.break_main()
    for number in range(count):
        if source == "push":
            team.person.push("main", {"docs.md": f"{number}\n"}, pipeline=False)
        team.project.add_pipeline("main", [Job("pages")], source=source)
        if seen_meanwhile and number % 30 == 10:
            team.wait(hours=1)
            team.guard(mr, writes=None)
    team.wait(minutes=5)

    assert outcome(team, mr)[1] == outcome(team, mr)[1] == "freeze.red_branch"

    team.project.add_pipeline("main", [Job("test")])
    assert team.guard(mr, writes=None).only["merged"]


def test_a_required_job_that_may_fail_stays_red_in_an_old_green_pipeline(team):
    mr = team.agent_opens()
    team.break_main(failing(allow_failure=True))
    for _ in range(40):
        team.project.add_pipeline("main", [Job("pages")])
    team.wait(minutes=5)

    assert outcome(team, mr) == outcome(team, mr) == ("wait", "freeze.red_branch")


def test_a_remembered_failure_ends_with_its_retry(team):
    mr, run = team.agent_opens(), team.break_main()
    for _ in range(110):
        team.project.add_pipeline("main", [Job("pages")], source="schedule")
    team.wait(minutes=5)
    team.guard(mr, writes=[*VERDICT, "checkpoint"])

    team.person.retry(run.job("test")).status = "success"
    assert team.guard(mr, writes=MERGE).only["merged"]


@pytest.mark.parametrize("status", [403, 404])
@pytest.mark.parametrize("path", [r"/issues$", r"/labels$", r"/pipelines$", r"_events$", r"/closes_issues$"])
def test_a_refused_read_is_no_merge_and_reaches_a_person(team, path, status):
    team.person.open_issue("Release week", labels=[FREEZE])
    mr = team.agent_opens()
    team.gitlab.fail("GET", path, status=status, times=None)

    judged = team.guard(mr, writes=VERDICT)

    assert (judged.outcome[0], "read.failed" in judged.outcome) == ("wait", True)
    assert str(status) in judged.messages
    team.wait(minutes=31)
    assert team.guard(mr, writes=HOLD).outcome[:2] == ("hold", "read.failed")


def test_a_project_that_has_turned_issues_off_has_no_freeze(team):
    team.project.issues_enabled = False
    team.gitlab.fail("GET", r"/projects/\d+/issues$", status=403, times=None)
    assert team.guard(team.agent_opens(), writes=MERGE).only["merged"]


SHEDDING = {
    "closed": lambda team, issue: team.agent.close(issue),
    "closed by a person's merge": lambda team, issue: team.person.merge(
        team.agent_opens(description=f"Fixes {issue.reference}", title="Hotfix")
    ),
    "unlabelled": lambda team, issue: team.agent.unlabel(issue, FREEZE),
    "deleted": lambda team, issue: team.agent.delete_label(FREEZE),
    "deleted and closed": lambda team, issue: (team.agent.delete_label(FREEZE), team.agent.close(issue)),
    "deleted and made anew": lambda team, issue: (
        team.agent.delete_label(FREEZE),
        team.agent.unlabel(team.agent.open_issue("Other", labels=[FREEZE]), FREEZE),
    ),
}


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("how", SHEDDING)
def test_a_freeze_never_lapses(team, how, seen):
    team.guard(team.agent_opens(), writes=MERGE)
    issue = team.person.open_issue("Release week", labels=[FREEZE])
    if seen:
        team.guard(team.agent_opens(), writes=[*VERDICT, "checkpoint"])
        team.wait(days=1)
    SHEDDING[how](team, issue)
    team.wait(days=400)
    mr = team.agent_opens()

    assert outcome(team, mr) == outcome(team, mr) == ("hold", "freeze.not_lifted")

    if issue.state == "closed":
        team.person.reopen(issue)
    team.person.close(issue)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_a_freeze_outlives_the_renaming_of_its_label(team):
    mr, _ = team.agent_opens(), team.person.open_issue("Release week", labels=[FREEZE])
    team.guard(mr, writes=VERDICT)
    team.agent.rename_label(FREEZE, "nice-to-have")
    assert team.guard(mr, writes=HOLD).outcome == ("hold", "freeze.not_lifted")


@pytest.mark.parametrize("label", ["Mergeguard-Freeze", "MERGEGUARD-FREEZE"])
def test_the_freeze_label_counts_in_any_letter_case(team, label):
    team.guard(team.agent_opens(), writes=MERGE)
    team.person.open_issue("Release week", labels=[label])
    assert outcome(team, team.agent_opens()) == ("wait", "freeze.issue")


def test_deleting_another_label_is_no_freeze_where_the_freeze_label_is_known(team):
    team.person.close(team.person.open_issue("Release week", labels=[FREEZE]))
    team.guard(team.agent_opens(), writes=[*MERGE, "checkpoint"])
    team.person.open_issue("A wish", labels=["someday"])
    team.person.delete_label("someday")
    assert team.guard(team.agent_opens(), writes=MERGE).only["merged"]


@pytest.mark.parametrize("lost", ["deleted", "damaged", "new merge account"])
def test_without_its_checkpoint_the_guard_reads_further_back(team, lost):
    mr, issue = team.agent_opens(), team.person.open_issue("Release week", labels=[FREEZE])
    team.guard(mr, writes=[*VERDICT, "checkpoint"])
    team.agent.delete_label(FREEZE)
    team.wait(days=100)
    if lost == "deleted":
        team.project.commit_notes.clear()
    elif lost == "damaged":
        checkpoints(team)[0].body = checkpoints(team)[0].body.replace('"at":"', '"at":"x')
    else:
        team.merge_bot = team.join("new-merge-bot", 40, bot=True).user

    assert "freeze.not_lifted" in outcome(team, mr)
    assert issue.state == "opened"


def test_nobody_else_can_write_the_checkpoint(team):
    team.person.close(team.person.open_issue("Release week", labels=[FREEZE]))
    team.guard(team.agent_opens(), writes=MERGE)
    team.agent.unlabel(team.person.open_issue("Stop", labels=[FREEZE]), FREEZE)
    team.wait(days=1)
    [note] = checkpoints(team)
    note.author, note.body = team.agent_user, note.body.replace('"at":"20', '"at":"21')

    assert outcome(team, team.agent_opens()) == ("hold", "freeze.not_lifted")


@pytest.mark.parametrize("how", ["delete_label", "rename_label"])
def test_a_hold_outlives_its_label(team, how):
    mr = team.agent_opens()
    team.person.label(mr, "hold")
    if how == "rename_label":
        team.guard(mr, writes=HOLD)
        team.agent.rename_label("hold", "ready")
    else:
        team.agent.delete_label("hold")

    assert outcome(team, mr) == ("hold", "stop.label")


@pytest.mark.parametrize("opener", ["another", "themselves"])
def test_a_freeze_stays_over_when_whoever_closed_it_leaves(team, opener):
    leaver = team.join("leaver", 40)
    leaver.close((team.person if opener == "another" else leaver).open_issue("Release week", labels=[FREEZE]))
    team.project.remove_member(leaver.user)
    assert team.guard(team.agent_opens(), writes=MERGE).only["merged"]


def test_an_outsider_ends_no_freeze_by_closing_their_own_issue(team):
    outsider = team.join("visitor", 10)
    issue = outsider.open_issue("The shop is down")
    team.person.label(issue, FREEZE)
    outsider.close(issue)
    team.project.remove_member(outsider.user)
    assert outcome(team, team.agent_opens()) == ("hold", "freeze.not_lifted")


def test_an_agent_that_is_struck_off_does_not_become_a_person(team):
    rogue = team.join("rogue")
    team.set_policy(agents=[*team.policy["agents"], {"id": rogue.user.id}])
    mr = team.agent_opens()
    rogue.close(team.person.open_issue("Release week", labels=[FREEZE]))
    team.guard(mr, writes=HOLD)
    team.set_policy(agents=team.policy["agents"][:1])
    assert "freeze.not_lifted" in outcome(team, mr)


def test_a_lifted_stop_stays_lifted_when_that_person_leaves(team):
    mr, leaver = team.agent_opens(), team.join("leaver")
    team.person.label(mr, "hold")
    leaver.unlabel(mr, "hold")
    leaver.resolve(team.person.start_thread(mr, "Is this right?"))
    team.project.remove_member(leaver.user)
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_a_maintainer_lifts_the_request_of_a_reviewer_only_once_they_have_left(team):
    mr, reviewer = team.agent_opens(), team.join("reviewer")
    reviewer.request_changes(mr)
    team.join("developer").approve(mr)
    other = team.join("other-maintainer", 40)
    other.approve(mr)
    assert team.guard(mr, writes=VERDICT).outcome == ("hold", "stop.changes_requested")

    other.unapprove(mr)
    team.project.remove_member(reviewer.user)
    team.guard(mr, writes=["judged", "called"])
    assert "a maintainer now replies" in team.notes(mr, "called")[0].body
    team.person.approve(mr)
    assert team.guard(mr, writes=MERGE).only["merged"]


@pytest.mark.parametrize("as_thread", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "@mergeguard keep this open until Monday",
        "mergeguard remove the debug flag first",
        "mergeguard keep left-pad\nBut do not merge before the release.",
        "mergeguard keep left-pad\nmergeguard remove right-pad",
    ],
)
def test_a_note_is_an_answer_only_if_all_of_it_is(team, text, as_thread):
    team.project.only_allow_merge_if_all_discussions_are_resolved = True
    team.person.push("main", {"package.json": '{"dependencies": {}}\n'})
    mr = team.agent_opens({"package.json": '{"dependencies": {"left-pad": "1.3.0"}}\n'})
    team.person.comment(mr, "mergeguard keep left-pad")
    (team.person.start_thread if as_thread else team.person.comment)(mr, text)

    judged = team.guard(mr, writes=["notice", *VERDICT])
    assert judged.outcome == ("hold", "stop.thread" if as_thread else "stop.comment")


@pytest.mark.parametrize("seen_meanwhile", [False, True])
@pytest.mark.parametrize("word", ["approval", "resume"])
def test_a_maintainers_earlier_word_does_not_lift_a_request_when_the_reviewer_leaves(
    team, word, seen_meanwhile
):
    mr, reviewer = team.agent_opens(), team.join("reviewer")
    reviewer.request_changes(mr)
    team.person.approve(mr) if word == "approval" else team.person.comment(mr, "mergeguard resume")
    if seen_meanwhile:
        assert outcome(team, mr) == ("hold", "stop.changes_requested")
    team.project.remove_member(reviewer.user)

    assert outcome(team, mr) == outcome(team, mr) == ("hold", "stop.changes_requested")
    assert any("maintainer" in note.mentions and "no longer a member" in note.body for note in mr.notes)

    team.person.comment(mr, "mergeguard resume")
    assert team.guard(mr, writes=None).only["merged"]
