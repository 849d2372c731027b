"""What lands was tested together."""

import pytest

from sandbox import Job
from sandbox.model import Protection
from tests.support.queue import NEW_CALL, NEW_PARAMETER, PREFIX, Night
from tests.support.team import MERGE, VERDICT, failing, pytest_log

pytestmark = pytest.mark.usefixtures("short_cut")


@pytest.fixture
def night(team):
    return Night(team)


def states(mrs):
    return [mr.state for mr in mrs]


def reasons(judged, mr):
    return [each["code"] for each in judged.all[mr.iid]["reasons"]]


@pytest.mark.parametrize("squash", ["never", "always"])
def test_a_batch_lands_as_its_members_and_leaves_nothing(team, night, squash):
    team.project.squash_option = squash
    mrs = night.opens(None, team.edited_line(1, "one"), team.edited_line(30, "two"))
    heads = [mr.sha for mr in mrs]

    judged = team.guard(mrs[1], writes=None)

    batch = night.batch
    assert (night.members, batch.draft, reasons(judged, mrs[0])) == ([1, 2, 3], True, ["queue.testing"])
    assert f"!{batch.iid}" in team.notes(mrs[2], "judged")[0].body
    assert {each.user for each in batch.pipelines} == {team.heal_bot}
    team.guard()

    night.finish()

    tree_of = team.project.repository.tree_of
    assert (states(mrs), [mr.sha for mr in mrs], batch.state) == (["merged"] * 3, heads, "closed")
    assert tree_of(team.project.head("main")) == tree_of(batch.sha)
    assert (night.leftovers, [note for note in batch.notes if note.mentions]) == ([], [])
    team.guard()


@pytest.mark.parametrize(
    "changes",
    [[NEW_PARAMETER, NEW_CALL], [NEW_CALL, None, NEW_PARAMETER], [None, NEW_PARAMETER, NEW_CALL, None]],
)
def test_of_two_that_break_together_one_merges_and_the_other_goes_back(team, night, changes):
    mrs = night.opens(*changes)
    night.sweep()
    night.play()

    [left] = [mr for mr in mrs if mr.state != "merged"]
    assert left is [mr for mr, files in zip(mrs, changes, strict=True) if files][1]
    assert not night.was_ever_red
    [request] = team.notes(left, "requested")
    assert ("assert 3 == 4" in request.body, "Merge `main` into the branch first" in request.body) == (
        True,
        True,
    )

    team.person.push("main", {"other.py": "x = 1\n"})
    assert team.guard().outcome == ("refuse", "queue.failed")


def test_a_blamed_change_merges_once_its_agent_has_mended_it(team, night):
    team.person.push("main", NEW_PARAMETER)
    team.agent.push(
        "late", NEW_CALL, start=f"{team.project.repository.objects.commit(team.project.head()).parents[0]}"
    )
    mr = team.agent_opens(branch="late")
    night.sweep()
    night.play()
    assert len(night.drafts) == 2

    team.agent.merge_into("late", "main", {"cart.py": None})
    team.wait(minutes=3)
    assert team.guard(mr, writes=MERGE).only["merged"]


@pytest.mark.parametrize("files", [{"other.py": "x = 1\n"}, {"ci/jobs.yml": "test:\n  script: pytest -x\n"}])
@pytest.mark.parametrize("while_running", [False, True])
def test_what_a_person_pushed_is_part_of_the_test(team, night, files, while_running):
    mr = team.agent_opens()
    if while_running:
        night.opens()
        night.sweep()
    tip = team.person.push("main", files)
    night.finish() if while_running else night.sweep()

    assert (mr.state, team.project.repository.is_ancestor(tip, night.batch.sha)) == ("opened", True)
    night.play()
    assert mr.state == "merged"


def test_a_head_that_holds_the_tip_merges_at_once_unless_a_batch_is_running(team, night):
    team.guard(team.agent_opens(), writes=MERGE)
    night.opens(None)
    night.sweep()
    late = team.agent_opens()

    assert team.guard(late, writes=VERDICT).outcome == ("wait", "queue.waiting")
    night.finish()
    assert night.members == [late.iid]


LEAVING = {
    "pushed to": lambda team, mr: team.agent_pushes(mr, jobs=[Job("test", "running")]),
    "held": lambda team, mr: team.person.label(mr, "hold"),
    "objected to": lambda team, mr: team.person.start_thread(mr, "No."),
    "closed": lambda team, mr: team.person.close(mr),
}


@pytest.mark.parametrize("half_way", [False, True])
@pytest.mark.parametrize("how", LEAVING)
def test_a_member_that_leaves_does_not_merge_and_what_follows_is_tested_again(team, night, how, half_way):
    mrs = night.opens(None, None, None)
    night.sweep()
    if half_way:
        team.gitlab.before("PUT", r"/1/merge$", lambda: LEAVING[how](team, mrs[1]))
    else:
        LEAVING[how](team, mrs[1])

    night.finish()

    assert (mrs[0].merged, night.members) == ((True, [3]) if half_way else (False, [1, 3]))
    night.play()
    assert [mr.merged for mr in mrs] == [True, False, True]


@pytest.mark.parametrize("how", ["a new commit", "the same commit with variables"])
def test_what_an_agent_does_to_a_batchs_branch_proves_nothing(team, night, how):
    [mr] = night.opens(NEW_CALL)
    team.person.push("main", NEW_PARAMETER)
    night.sweep()
    first = night.batch
    if how == "a new commit":
        team.agent.push(first.source_branch, {"cart.py": None})
    else:
        team.project.add_pipeline(first, [Job("test", "running")], variables={"SKIP_TESTS": "1"})

    night.finish(status="success")

    assert (mr.state, first.state, night.batch is not first) == ("opened", "closed", True)


def test_an_agents_merge_request_that_looks_like_a_batch_proves_nothing(team, night):
    [mr] = night.opens(None)
    night.sweep()
    real = night.batch
    team.agent.push(f"{PREFIX}1-forged", start=real.sha)
    forged = team.agent.open_merge_request(f"{PREFIX}1-forged", real.title)
    team.agent.comment(forged, team.notes(real, "batch")[0].body)
    forged.pipelines[-1].job("test").status = "success"
    team.wait(minutes=3)

    night.sweep()

    assert states([mr, forged, real]) == ["opened"] * 3


def test_a_target_that_keeps_moving_ends_in_one_call_and_the_queue_goes_on_when_it_rests(team, night):
    team.set_policy(max_rebases=2)
    mrs = night.opens(None, None)
    for _ in range(7):
        night.sweep()
        night.opens()
        team.wait(minutes=5)

    calls = [note for mr in mrs for note in mr.notes if "maintainer" in note.mentions]
    assert (len(night.drafts), len(calls), night.leftovers) == (3, 1, [])
    assert "up_to_date: overlap" in calls[0].body

    team.wait(minutes=31)
    night.sweep()
    night.play()
    assert states(mrs) == ["merged"] * 2


@pytest.mark.parametrize("members", [1, 2])
@pytest.mark.parametrize(
    "fault",
    [
        {"status": "failed", "failure_reason": "runner_system_failure"},
        {"status": "failed", "log": "Could not resolve host: pypi.example\nERROR: Job failed: exit code 1\n"},
        {"status": "failed", "log": pytest_log("test_sometimes")},
        {"status": "canceled"},
    ],
    ids=["runner", "network", "flake", "cancelled"],
)
def test_bad_luck_blames_nobody(team, night, fault, members):
    mrs = night.opens(*[None] * members)
    night.sweep()
    night.finish(**fault)
    night.play()

    assert states(mrs) == ["merged"] * members
    assert [team.notes(mr, "requested") for mr in mrs] == [[]] * members


@pytest.mark.parametrize("job", ["test", "lint"])
def test_a_failure_that_the_target_shares_blames_nobody(team, night, job):
    [mr] = night.opens(None)
    on_main = team.project.add_pipeline("main", [Job(job, "running")])
    night.extra_jobs = [lambda: failing("lint")] * (job == "lint")
    night.sweep()
    night.finish(status="failed" if job == "test" else "success", log=pytest_log())
    assert "waits to see whether `main` passes" in team.notes(mr, "judged")[0].body

    on_main.job(job).status = "failed"
    night.sweep()
    night.sweep()
    night.extra_jobs = []
    team.person.push("main", {"repair.py": "x = 1\n"}, pipeline=False)
    team.project.add_pipeline("main", [Job("test"), Job("lint")])
    night.sweep()
    night.play()

    assert (mr.state, team.notes(mr, "requested")) == ("merged", [])


@pytest.mark.parametrize("gate", ["mergeguard_gates", "mutation_gate", "security_gate"])
def test_a_gates_job_under_older_templates_does_not_fail_a_batch(team, night, gate):
    night.extra_jobs = [lambda: failing(gate)]
    mrs = night.opens(None, None)
    night.sweep()
    night.finish()
    assert states(mrs) == ["merged"] * 2


def test_a_batch_needs_the_required_jobs_for_all_its_paths(team, night):
    team.set_policy(required_jobs=["test", {"name": "docs", "changes": ["docs/**"]}])
    plain = team.agent_opens()
    team.agent_opens({"docs/a.md": "Text\n"}, jobs=[Job("test"), Job("docs")])
    night.opens()
    night.sweep()

    night.finish()

    assert "`docs` is not in the pipeline" in team.notes(plain, "notice")[0].body
    assert plain.state == "opened"


@pytest.mark.parametrize("obstacle", ["no pipeline", "refused push"])
def test_where_no_batch_can_run_changes_are_rebased_in_turn_after_one_notice(team, night, obstacle):
    mrs = night.opens(None, None)
    if obstacle == "refused push":
        team.project.protected_branches[f"{PREFIX}*"] = Protection()
    else:
        usual = team.project.ci
        team.project.ci = lambda it: None if it.merge_request and it.merge_request not in mrs else usual(it)

    for _ in range(6):
        night.sweep()
        team.wait(minutes=31)

    told = [note for mr in mrs for note in mr.notes if "maintainer" in note.mentions]
    assert (states(mrs), len(told), night.leftovers) == (["merged"] * 2, 1, [])


def test_with_a_linear_history_the_ring_that_merges_one_rebases_the_next(team, night):
    team.project.merge_method = "ff"
    mrs = night.opens(None, None, None)
    heads = [mr.sha for mr in mrs]
    night.sweep()
    team.wait(minutes=10)

    judged = team.guard(mrs[0], writes=None)

    assert (mrs[0].merged, list(judged.all), night.drafts) == (True, [1, 2], [])
    assert [mr.sha == head for mr, head in zip(mrs, heads, strict=True)] == [False, False, True]


@pytest.mark.parametrize(
    ("phase", "writes"), [*(("start", n) for n in (4, 5, 6)), *(("land", n) for n in range(1, 10))]
)
def test_the_next_run_finishes_what_a_killed_one_began(team, night, phase, writes):
    mrs = night.opens(None, None)
    if phase == "land":
        night.sweep()
        night.end_pipeline()
    team.run_until_killed("merge-guard", writes)

    night.sweep()
    night.play()

    assert (states(mrs), night.leftovers, len(night.drafts) <= 1 + (phase == "start")) == (
        ["merged"] * 2,
        [],
        True,
    )
    team.guard()


def test_a_branch_whose_draft_was_never_opened_is_removed(team, night):
    mrs = night.opens(None, None)
    team.gitlab.fail("POST", r"/merge_requests$", status=500)
    team.guard(writes=None, exit_code=2)
    team.wait(minutes=1)

    night.sweep()
    night.play()

    assert (states(mrs), night.leftovers) == (["merged"] * 2, [])


@pytest.mark.parametrize("squash", ["never", "always"])
@pytest.mark.parametrize("on", ["the default branch", "its parent's branch", "a branch that is then removed"])
def test_a_stack_merges_in_order_with_no_person(team, night, on, squash):
    team.project.squash_option = squash
    parent = team.agent_opens(jobs=[Job("test", "running")], remove_source_branch="removed" in on)
    team.agent.push("child", {"child.py": "x = 1\n"}, start=parent.sha)
    child = team.agent_opens(branch="child", target="main" if "default" in on else parent.source_branch)
    assert team.guard(child, writes=VERDICT).outcome == ("wait", "stack.waiting")

    parent.pipelines[-1].job("test").status = "success"
    for _ in range(3):
        night.sweep()
        night.play()

    assert (states([parent, child]), child.target_branch) == (["merged"] * 2, "main")
    assert team.project.read("main", "child.py")
    assert {each.user for each in child.pipelines} <= {team.agent_user, team.heal_bot}
    assert not [note for mr in (parent, child) for note in mr.notes if note.mentions]


def test_a_merge_request_on_a_persons_branch_is_no_stack(team, night):
    theirs = team.agent_opens(by=team.person)
    team.agent.push("child", {"child.py": "x = 1\n"}, start=theirs.sha)
    child = team.agent_opens(branch="child", target=theirs.source_branch)
    assert team.guard(child, writes=None).outcome == ("hold", "mr.target_not_allowed")


@pytest.mark.parametrize("is_behind", [False, True])
def test_a_repair_goes_first_and_alone(team, night, is_behind):
    others = night.opens(None, None)
    night.sweep()
    team.project.add_pipeline("main", [failing()])
    team.heal(writes=None)
    [incident] = team.project.issues.values()
    repair = team.agent_opens(description=f"Closes {incident.reference}")
    if is_behind:
        team.person.push("main", {"other.py": "x = 1\n"}, pipeline=False)

    team.guard(repair, writes=None)
    if is_behind:
        assert night.members == [repair.iid]
        night.finish()

    assert states([repair, *others]) == ["merged", "opened", "opened"]
    night.sweep()
    night.play()
    assert states(others) == ["merged"] * 2


def test_batches_are_small_take_the_oldest_and_let_priority_pass(team, night):
    team.set_policy(queue={"size": 2})
    mrs = night.opens(None, None, None, None)
    team.person.label(mrs[3], "Mergeguard-Priority")
    night.sweep()
    assert night.members == [4, 1]
    night.finish()
    assert night.members == [2, 3]


def test_what_conflicts_with_an_earlier_member_is_left_out_and_then_sent_back(team, night):
    mrs = night.opens(team.edited_line(1, "one"), team.edited_line(1, "two"), None)
    night.sweep()
    assert night.members == [1, 3]
    assert reasons(night.finish(), mrs[1]) == ["mr.conflict"]


def test_a_batch_is_one_step_towards_the_cap_since_green(team, night):
    team.set_policy(max_merges_since_green=2, queue={"size": 3})
    mrs = night.opens(*[None] * 7)
    usual = team.project.ci
    team.project.ci = lambda it: [Job("test", "running")] if it.ref == "main" else usual(it)
    night.sweep()
    night.finish()

    assert reasons(night.finish(), mrs[6]) == ["caps.merges_since_green"]
    assert states(mrs) == ["merged"] * 6 + ["opened"]


def test_a_batch_is_no_larger_than_the_days_cap_allows(team, night):
    team.set_policy(max_merges_per_day=2)
    night.opens(None, None, None)
    night.sweep()
    assert night.members == [1, 2]


def test_a_dependency_bots_branch_is_never_touched(team, night):
    team.person.push("main", {"requirements.txt": "requests==2.32.3\n"})
    team.set_agent(profile="dependency-bot")
    [mr] = night.opens({"requirements.txt": "requests==2.32.4\n"})
    head = mr.sha
    night.sweep()
    night.play()
    assert (mr.state, mr.sha) == ("merged", head)


def test_advice_says_that_it_would_be_queued(team, night):
    team.set_policy(mode="advise")
    [mr] = night.opens(None)
    assert team.guard(writes=VERDICT).outcome == ("merge",)
    assert "would be queued" in team.notes(mr, "judged")[0].body


def test_a_dry_run_starts_no_batch(team, night):
    night.opens(None)
    assert team.guard(None, "--dry-run").outcome == ("wait", "queue.waiting")
    assert night.leftovers == []


def test_turning_the_queue_off_clears_its_batch_away(team, night):
    mrs = night.opens(None, None)
    night.sweep()
    team.set_policy(up_to_date="overlap")
    night.sweep()
    night.sweep()
    assert (states(mrs), night.leftovers) == (["merged"] * 2, [])
