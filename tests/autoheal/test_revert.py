import pytest

from sandbox import Job
from tests.support.cli import mergeguard
from tests.support.team import HOLD, INCIDENT, MERGE, MERGE_READY, VERDICT, failing, pytest_log

pytestmark = pytest.mark.usefixtures("short_cut")

REVERT = ["branches", "revert", "merge_requests", "reverted"]
BRANCH = "mergeguard/revert-1-for-1"
FEATURE = {
    "vat.py": "def vat(price):\n    return price // 5\n",
    "tests/test_vat.py": "from vat import vat\n\n\ndef test_vat():\n    assert vat(10) == 2\n",
    "tests/test_more.py": "from app import total\n\n\ndef test_more():\n    assert total([1]) == 1\n",
}


def live_check(team, passes):
    return team.project.add_pipeline(
        "main", [Job("test"), Job("e2e_live") if passes else failing("e2e_live")]
    )


def tree(team, ref="main"):
    return team.project.repository.tree_of(team.project.head(ref))


def merge_a_bug(team, revert="merge", more_commits=(), files=FEATURE):
    team.set_policy(live={"revert": revert} if revert else {})
    live_check(team, passes=True)
    team.good_tree = tree(team)
    mr = team.agent_opens(files)
    for each in more_commits:
        team.agent_pushes(mr, each)
    team.guard(mr, writes=MERGE)
    return live_check(team, passes=False)


def open_revert(team, *arguments, **options):
    merge_a_bug(team, *arguments, **options)
    team.heal(writes=[*INCIDENT, *REVERT])
    return team.project.merge_requests[2]


@pytest.fixture
def revert(team):
    return open_revert(team)


def test_by_default_the_revert_is_a_draft_that_the_guard_leaves_to_a_person(team):
    revert = open_revert(team, None)

    assert (revert.draft, tree(team, BRANCH)) == (True, team.good_tree)
    assert team.notes(team.project.issues[1], "reverted")[0].mentions == ["maintainer"]
    team.wait(minutes=10)
    assert team.guard(revert).outcome == ("ignore", "identity.not_agent")
    team.heal()


def test_an_agents_merge_request_from_the_reverts_branch_calls_a_person(team):
    team.person.close(open_revert(team, None))
    mr = team.agent.open_merge_request(BRANCH, "Undo the VAT")

    assert team.guard(mr, writes=HOLD).outcome == ("hold", "revert.unproven")
    assert team.notes(mr, "called")[0].mentions == ["maintainer"]


@pytest.mark.parametrize(
    ("method", "squash", "commits"),
    [("merge", "never", 1), ("merge", "always", 1), ("ff", "always", 1), ("ff", "never", 2)],
)
def test_a_green_revert_passes_the_freeze_though_it_removes_tests(team, method, squash, commits):
    team.project.merge_method, team.project.squash_option = method, squash
    team.set_agent(emails=[team.agent_user.email])
    merge_a_bug(team, more_commits=[{"app.py": "def total(prices):\n    return sum(prices, 0)\n"}])
    team.heal(writes=[*INCIDENT, "branches", *["revert"] * commits, *REVERT[2:]])

    assert team.guard(writes=MERGE_READY).only["merged"]

    assert tree(team) == team.good_tree
    live_check(team, passes=True)
    team.heal(writes=["resolved", "close"])


@pytest.mark.parametrize(
    "doubt", ["two merges", "a person's push", "a person's merge", "never passed", "off"]
)
def test_without_one_guard_merge_as_the_only_suspect_nothing_is_reverted(team, doubt):
    team.set_policy(live={"revert": "off" if doubt == "off" else "merge"})
    if doubt != "never passed":
        live_check(team, passes=True)
    if doubt == "two merges":
        team.guard(team.agent_opens(), writes=MERGE)
    if doubt == "a person's push":
        team.person.push("main", {"notes.txt": "x\n"})
    if doubt == "a person's merge":
        team.person.merge(team.agent_opens(title="Add a feature"))
    else:
        team.guard(team.agent_opens(), writes=MERGE)
    live_check(team, passes=False)
    team.heal(writes=INCIDENT)


def test_a_merge_that_had_passed_the_live_check_is_no_suspect(team):
    live_check(team, passes=True)
    team.guard(team.agent_opens(), writes=MERGE)
    live_check(team, passes=True)
    team.project.add_pipeline("main", [failing("e2e_live")], source="schedule")
    team.heal(writes=INCIDENT)


def test_a_runner_fault_in_the_live_job_reverts_nothing(team):
    live_check(team, passes=True)
    team.guard(team.agent_opens(), writes=MERGE)
    log = "fatal: write error: No space left on device\nERROR: Job failed: exit code 1\n"
    team.project.add_pipeline("main", [Job("test"), failing("e2e_live", log=log)])
    team.wait(hours=1)
    team.heal(writes=["issue", "handed_over"])


@pytest.mark.parametrize("done", range(1, len(REVERT)))
def test_a_killed_run_is_completed_by_the_next(team, done):
    merge_a_bug(team)
    team.run_until_killed("request-fix", len(INCIDENT) + done)
    team.guard()
    team.heal(writes=REVERT[done:])
    assert tree(team, BRANCH) == team.good_tree


@pytest.mark.parametrize("call", ["/branches$", "/revert$", "/merge_requests$"])
def test_a_lost_reply_repeats_no_step(team, call):
    team.gitlab.fail("POST", call, drop=True, after_write=True)
    open_revert(team)


def test_a_revert_that_somebody_closed_is_not_opened_again(team, revert):
    team.person.close(revert)
    team.person.delete_branch(BRANCH)
    team.heal()


@pytest.mark.parametrize("ending", ["recovery", "dismissal"])
def test_the_revert_never_merges_and_is_closed_once_the_incident_ends_otherwise(team, revert, ending):
    if ending == "recovery":
        live_check(team, passes=True)
        assert team.guard(revert, writes=VERDICT).outcome == ("wait", "revert.not_needed")
    else:
        team.person.close(team.project.issues[1])
        assert team.guard(revert).outcome[0] == "ignore"

    team.heal(writes=[*(["resolved", "close"] if ending == "recovery" else []), "notice", "close"])

    assert revert.state == "closed"
    team.person.reopen(revert)
    team.heal()
    assert team.guard(revert).outcome[0] == "ignore"


def test_the_revert_waits_for_the_result_of_a_later_change_and_then_keeps_that_change(team, revert):
    team.person.push("main", {"notes.txt": "A later change\n"})
    assert team.guard(revert, writes=VERDICT).outcome == ("wait", "revert.not_needed")

    live_check(team, passes=False)
    team.guard(revert, writes=MERGE_READY)

    assert (team.project.read("main", "notes.txt"), team.project.read("main", "vat.py")) == (
        "A later change\n",
        None,
    )


def test_a_revert_that_the_guard_rebases_is_still_proven(team):
    team.project.merge_method = "ff"
    revert = open_revert(team)
    team.person.push("main", {"notes.txt": "A later change\n"})
    live_check(team, passes=False)
    team.guard(revert, writes=["rebase", *VERDICT])
    assert team.guard(revert, writes=MERGE_READY).only["merged"]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda team, mr: team.agent.push(BRANCH, {"extra.py": "x = 1\n"}), "`coding-agent` pushed"),
        (lambda team, mr: team.agent.push(BRANCH, {}), "`coding-agent` pushed"),
        (
            lambda team, mr: team.agent.push(BRANCH, {"a.py": "x\n"}, start="main", force=True),
            "`coding-agent` pushed",
        ),
        (
            lambda team, mr: team.project.as_user(team.heal_bot).push(BRANCH, {"a.py": "x\n"}),
            "not give exactly",
        ),
        (lambda team, mr: team.person.push("main", {"vat.py": "x = 1\n"}), "conflict"),
    ],
    ids=[
        "an agent adds",
        "an agent adds nothing",
        "an agent replaces",
        "the heal account adds",
        "a conflict",
    ],
)
def test_anything_but_the_exact_revert_goes_to_a_person(team, revert, spoil, said):
    spoil(team, revert)
    live_check(team, passes=False)
    judged = team.guard(revert, writes=HOLD)
    assert (judged.outcome, said in judged.messages) == (("hold", "revert.unproven"), True)


def test_a_revert_pointed_at_another_branch_does_not_merge(team, revert):
    team.set_policy(target_branches=["*"])
    team.agent.push("release", start="main")
    team.agent.edit(revert, target_branch="release")
    assert team.guard(revert, writes=HOLD).outcome == ("hold", "revert.unproven")


def test_late_push_events_make_the_revert_wait(team, revert):
    team.gitlab.events_delayed = True
    team.agent.push(BRANCH, {})
    assert team.guard(revert, writes=VERDICT).outcome == ("wait", "identity.unproven")


def test_only_the_merge_request_that_the_record_names_is_the_revert(team, revert):
    team.agent.close(revert)
    other = team.agent.open_merge_request(BRANCH, "Revert it")
    team.agent.comment(team.project.issues[1], '<!-- mergeguard:v1:reverted {"suspect":1,"by":3} -->')
    assert team.guard(other, writes=HOLD).outcome == ("hold", "revert.unproven")


def test_an_agent_cannot_use_a_reverts_branch_name(team):
    assert team.guard(team.agent_opens(branch=BRANCH), writes=HOLD).outcome == ("hold", "revert.unproven")


def test_whoever_resumes_a_false_revert_is_told_what_would_work(team):
    mr = team.agent_opens(branch=BRANCH)
    team.guard(mr, writes=HOLD)
    team.person.comment(mr, "mergeguard resume")

    assert team.guard(mr, writes=["notice"]).outcome == ("hold", "revert.unproven")
    assert "merge it by hand" in team.notes(mr, "notice")[0].body
    team.guard(mr)


def test_a_branch_that_an_agent_made_first_is_not_offered_as_the_revert(team):
    merge_a_bug(team)
    team.agent.push(BRANCH, start="main")
    team.heal(writes=[*INCIDENT, "notice"])
    team.heal()


@pytest.mark.parametrize(
    ("spoil", "writes", "outcome"),
    [
        (lambda team, mr: team.project.add_pipeline(mr, [failing()]), HOLD, ("hold", "pipeline.job_failed")),
        (
            lambda team, mr: team.project.add_pipeline(mr, [Job("docs")]),
            HOLD,
            ("hold", "pipeline.job_missing"),
        ),
        (lambda team, mr: team.person.label(mr, "hold"), HOLD, ("hold", "stop.label")),
        (
            lambda team, mr: team.person.open_issue("No", labels=["mergeguard-freeze"]),
            VERDICT,
            ("wait", "freeze.issue"),
        ),
    ],
    ids=["red", "untested", "held", "frozen"],
)
def test_the_other_rules_still_apply(team, revert, spoil, writes, outcome):
    spoil(team, revert)
    assert team.guard(revert, writes=writes).outcome == outcome
    team.heal()


def test_the_daily_cap_on_merges_applies(team):
    team.set_policy(max_merges_per_day=1)
    assert team.guard(open_revert(team), writes=VERDICT).outcome == ("wait", "caps.merges_today")


def test_a_revert_that_would_bring_unsafe_code_back_goes_to_a_person(team):
    team.person.push("main", {"run.py": "import os\n\n\ndef run(name):\n    os.system('ls ' + name)\n"})
    revert = open_revert(team, files={"run.py": "import os\n\n\ndef run(name):\n    os.listdir(name)\n"})
    verdict, code = team.guard(revert, writes=HOLD).outcome
    assert (verdict, code.startswith("security.")) == ("hold", True)


@pytest.mark.parametrize(("branch", "skips"), [(BRANCH, True), ("revert-1", False)])
def test_the_running_gates_skip_in_the_reverts_pipeline(repo, branch, skips):
    job = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": branch}
    repo.commit({"app.py": "x = 1\n"})
    ran = mergeguard(
        "check", "--base", "HEAD", "--gate", "red_check", "--format", "json", cwd=repo.path, env=job
    )
    assert ("the guard's revert" in ran.stdout) == skips


def test_a_merge_that_has_passed_since_is_not_reverted_for_a_later_failure(team, revert):
    team.person.push("main", {"notes.txt": "The repair\n"})
    live_check(team, passes=True)
    team.person.push("main", {"notes.txt": "Another bug\n"})
    live_check(team, passes=False)
    judged = team.guard(revert, writes=HOLD)
    assert (judged.outcome, "has passed" in judged.messages) == (("hold", "revert.unproven"), True)


def test_a_rejected_revert_does_not_come_back_with_the_next_incident(team, revert):
    team.person.close(revert)
    team.person.close(team.project.issues[1])
    log = pytest_log("test_login", "assert 500 == 200")
    team.project.add_pipeline("main", [failing("e2e_live", log=log)], source="schedule")
    team.heal(writes=INCIDENT)


def test_the_reverts_rebase_does_not_wait_for_work_that_the_freeze_stops(team):
    team.project.merge_method = "ff"
    team.set_policy(live={"revert": "merge"})
    live_check(team, passes=True)
    bug, other = team.agent_opens(FEATURE), team.agent_opens()
    team.guard(bug, writes=MERGE)
    live_check(team, passes=False)
    team.person.push("main", {"notes.txt": "A later change\n"})
    team.project.as_user(team.heal_bot).rebase(other)
    live_check(team, passes=False)
    assert "freeze.live_check" in team.guard(other, writes=VERDICT).outcome
    team.heal(writes=[*INCIDENT, *REVERT])
    team.guard(team.project.merge_requests[3], writes=["rebase", *VERDICT])


def assert_the_owners_are_told_once(team, why):
    [notice] = team.notes(team.project.issues[1], "notice")
    assert (notice.mentions, why in notice.body) == (["maintainer"], True)
    team.heal()


def test_the_owners_are_told_when_a_fast_forward_is_too_long_to_revert(team, monkeypatch):
    monkeypatch.setattr("autoheal.branch.revert._MOST_COMMITS", 1)
    team.project.merge_method, team.project.squash_option = "ff", "never"
    merge_a_bug(team, more_commits=[{"more.py": "x = 1\n"}])
    team.heal(writes=[*INCIDENT, "notice"])
    assert_the_owners_are_told_once(team, "cannot be reverted one by one")


@pytest.mark.parametrize(("step", "status"), [(0, 400), (1, 400), (2, 403)])
def test_the_owners_are_told_when_gitlab_refuses_a_step(team, step, status):
    merge_a_bug(team)
    team.gitlab.fail("POST", f"/{REVERT[step]}$", status, {"message": "A push rule forbids it"}, times=None)
    team.heal(writes=[*INCIDENT, *REVERT[: step + 1], "notice"])
    assert_the_owners_are_told_once(team, "A push rule forbids it")
