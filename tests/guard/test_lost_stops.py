"""Stops that an agent, a deleted label, a long history or a refused read must not get rid of."""

import pytest

from sandbox import Job
from tests.support.team import HOLD, MERGE, VERDICT, failing

pytestmark = pytest.mark.usefixtures("short_cut")

FREEZE = "mergeguard-freeze"
UNDRAFT_CALL, MERGE_CALL = ("PUT", r"/merge_requests/\d+$"), ("PUT", r"/merge$")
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


def outcome(team, mr):
    return team.guard(mr, writes=None).outcome


def checkpoints(team):
    return [note for notes in team.project.commit_notes.values() for note in notes]


@pytest.mark.parametrize("title", ["Draft: Add a", "Add a"])
@pytest.mark.parametrize("code", STOPS)
def test_a_stop_that_comes_while_the_gates_run_is_seen(team, code, title):
    mr, run = team.agent_opens(title=title), running_on_main(team)
    team.gitlab.before("POST", r"/notes$", lambda: STOPS[code](team, mr, run))

    assert code in outcome(team, mr)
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
