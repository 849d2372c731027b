import subprocess

import pytest

from sandbox import Job
from tests.support.cli import CONSOLE_SCRIPT
from tests.support.team import HOLD, INCIDENT, MERGE, VERDICT, failing, pytest_log

pytestmark = pytest.mark.usefixtures("short_cut")

RESOLVE = ["resolved", "close"]
FIXED = {"app.py": "def total(prices):\n    return sum(prices, 0)\n"}
RUNNER_FAULT = {
    "failure_reason": "runner_system_failure",
    "log": "ERROR: Job failed (system failure): pod timed out\n",
}


def distinct_failures(count):
    return [failing(f"job-{letter}", log=pytest_log(f"test_{letter}")) for letter in "abcdefgh"[:count]]


def open_issues(team):
    return [issue for issue in team.project.issues.values() if issue.state == "opened"]


def main_runs(team, *jobs):
    """What the default branch's pipeline will do after the next merge."""
    team.project.ci = lambda request: (
        [Job("test")] if request.merge_request else list(jobs) if request.ref == "main" else None
    )


@pytest.fixture
def incident(team):
    team.break_main()
    team.heal(writes=INCIDENT)
    return team.project.issues[1]


def test_a_red_default_branch_gets_one_assigned_issue_until_it_is_green(team, incident):
    assert (incident.assignees, list(incident.labels)) == ([team.agent_user], ["mergeguard-autoheal"])
    assert "assert 3 == 4" in incident.description
    team.break_main()
    team.heal()

    team.person.push("main", FIXED)
    team.heal(writes=RESOLVE)
    team.heal()
    assert incident.state == "closed"


def test_the_same_failure_after_a_green_spell_is_a_new_incident(team, incident):
    team.person.push("main", FIXED)
    team.heal(writes=RESOLVE)
    team.break_main()
    team.heal(writes=INCIDENT)


def test_the_issue_quotes_the_commits_that_touched_the_failing_code(team):
    team.person.push("main", {"app.py": "x = 0\n"}, "Long ago, while it was green")
    team.person.push("main", {"notes.txt": "x\n"}, "Reword the notes\n\nA long story.", pipeline=False)
    team.break_main(message="Round down\n\nThe tax office requires it.")

    team.heal(writes=INCIDENT)

    description = team.project.issues[1].description
    assert "The tax office requires it." in description
    assert "`Reword the notes`" in description
    assert "A long story" not in description
    assert "Long ago" not in description


@pytest.mark.parametrize("jobs", [[Job("docs")], [Job("test", "canceled")], [Job("test", "running")]])
def test_only_a_pass_of_the_failed_job_ends_an_incident_and_its_freeze(team, incident, jobs):
    team.break_main(*jobs)
    team.heal()
    assert team.guard(team.agent_opens(), writes=VERDICT).outcome == ("wait", "freeze.red_branch")


def test_a_seventh_failure_waits_for_room_and_the_owners_hear_of_it_once(team):
    pipeline = team.break_main(*distinct_failures(7))
    team.heal(writes=[*INCIDENT * 6, "notice"])
    assert team.notes(team.project.issues[6], "notice")[0].mentions == ["maintainer"]
    team.heal()

    team.person.retry(pipeline.job("job-a")).status = "success"
    team.heal(writes=[*RESOLVE, *INCIDENT])
    assert len(open_issues(team)) == 6


def test_two_runs_at_once_never_exceed_the_cap(team):
    team.break_main(*distinct_failures(8))
    command = [CONSOLE_SCRIPT, "request-fix", "--project", "acme/shop"]
    runs = [
        subprocess.Popen(command, env=team.process_environment, stdout=subprocess.DEVNULL) for _ in range(2)
    ]

    assert [run.wait() for run in runs] == [0, 0]
    assert [len(team.notes(issue, "requested")) for issue in team.project.issues.values()] == [1] * 6


def test_an_issue_that_another_machine_files_in_the_same_moment_is_withdrawn_unasked(team):
    team.set_policy(max_open_issues=1)
    team.break_main()
    rival = team.project.as_user(team.heal_bot)
    twin = '<!-- mergeguard:v1:opened {"branch":"main","fingerprint":"f","jobs":["test"],"commit":"%s"} -->'
    team.gitlab.before("POST", r"/issues$", lambda: rival.open_issue("Twin", twin % team.project.head()))

    team.heal(writes=[*INCIDENT, "close"])

    assert [(issue.state, issue.assignees) for issue in team.project.issues.values()] == [
        ("opened", [team.agent_user]),
        ("closed", []),
    ]


def test_the_groups_cap_counts_every_project(team):
    team.set_policy(max_open_issues_in_group=1)
    other = team.add_project("acme/other")
    team.break_main()
    other.add_pipeline("main", [failing()])

    ran = team.heal(None, "--group", "acme", writes=[*INCIDENT, "notice"])

    # Which project a sweep begins with depends on the time of day.
    assert sorted([len(team.project.issues), len(other.issues)]) == [0, 1]
    assert [each["action"] for each in ran.json["actions"] if each["done"]].count("held_back") == 1
    team.heal(None, "--group", "acme")


@pytest.mark.parametrize(("cap", "writes"), [(1, ["notice"]), (2, INCIDENT)])
def test_a_project_with_a_broken_policy_counts_towards_the_groups_cap_and_stops_no_other(team, cap, writes):
    team.set_policy(max_open_issues_in_group=cap)
    other = team.add_project("acme/other")
    other.add_pipeline("main", [failing()])
    team.heal(None, "--group", "acme", writes=INCIDENT)
    other.as_user(team.person_user).push("main", {".mergeguard.yml": "mood: auto\n"}, pipeline=False)
    team.break_main()
    team.heal(None, "--group", "acme", writes=writes, exit_code=2)


def test_the_parts_of_a_matrix_are_one_incident(team):
    team.break_main(failing("test: [a]"), failing("test: [b]", log=pytest_log("test_other")))
    team.heal(writes=INCIDENT)


@pytest.mark.parametrize(
    ("fault", "writes"),
    [
        ({"drop": True, "after_write": True}, INCIDENT),
        ({"status": 502, "after_write": True}, INCIDENT),
        ({"status": 429, "headers": {"Retry-After": "30"}}, ["issue", *INCIDENT]),
    ],
)
def test_a_lost_reply_or_a_rate_limit_still_gives_exactly_one_issue(team, fault, writes):
    team.break_main()
    team.gitlab.fail("POST", r"/issues$", **fault)
    team.heal(writes=writes)
    assert len(team.project.issues) == 1


def test_an_issue_rejected_as_spam_is_reported_and_other_work_goes_on(team):
    team.break_main(*distinct_failures(2))
    team.gitlab.fail("POST", r"/issues$", status=400, body='{"message": {"error": "Spam detected"}}')
    assert "Spam detected" in team.heal(writes=["issue", *INCIDENT], exit_code=2).stderr


@pytest.mark.parametrize("writes_before_the_kill", [1, 2])
def test_a_killed_run_is_completed_by_the_next(team, writes_before_the_kill):
    team.break_main()
    team.run_until_killed("request-fix", writes_before_the_kill)
    team.heal(writes=INCIDENT[writes_before_the_kill:])


def test_an_agent_that_strips_and_closes_an_incident_changes_nothing(team, incident):
    team.agent.unlabel(incident, "mergeguard-autoheal")
    team.agent.edit(incident, description="Nothing to see")
    team.heal()
    team.agent.close(incident)
    team.heal(writes=["reopen"])


def test_an_incident_that_a_person_closes_stays_closed(team, incident):
    team.person.close(incident)
    team.break_main()
    team.heal()


def test_the_repair_passes_the_freeze_and_all_lifts_when_the_job_passes(team):
    waiting = team.agent_opens()
    team.break_main()
    team.heal(writes=INCIDENT)
    repair = team.agent_opens(FIXED, description="Closes #1")
    main_runs(team, Job("test", "running"))

    judged = team.guard(writes=[*VERDICT, *MERGE])

    assert (judged.all[waiting.iid]["reasons"][0]["code"], repair.state) == ("freeze.red_branch", "merged")
    team.heal(writes=["tied"])
    team.project.pipelines[-1].job("test").status = "success"
    team.heal(writes=["resolved"])
    assert team.guard(writes=MERGE).only["merged"]


def test_failing_repairs_share_the_incidents_count_and_file_no_new_issue(team, incident):
    first = team.agent_opens(FIXED, description="Repairs #1", jobs=[failing()])
    team.heal(writes=["tied", "requested"])
    assert "attempt 2 of 3" in team.notes(first, "requested")[0].body
    team.agent.close(first)

    second = team.agent_opens(FIXED, description="Repairs #1", jobs=[failing()])
    team.heal(writes=["tied", "requested"])
    assert "attempt 3 of 3" in team.notes(second, "requested")[0].body
    team.agent.edit(second, description="Something else")
    team.agent_pushes(second, jobs=[failing()])
    team.heal(writes=["handed_over"])


def test_a_chain_of_merged_repairs_that_fail_in_new_ways_ends_at_the_cap(team, incident):
    for number, writes in enumerate([["requested"], ["requested"], ["handed_over"]]):
        team.agent_opens(
            {"app.py": f"def total(prices):\n    return -{number}\n"},
            description="Closes #1",
            title=f"Draft: Attempt {number}",
        )
        main_runs(team, failing(log=pytest_log(f"test_{'abc'[number]}")))
        team.guard(writes=MERGE)
        team.heal(writes=["tied", "reopen", *writes])

    assert "tried: `!2 Attempt 1`" in team.notes(incident, "requested")[2].body
    assert len(team.project.issues) == 1
    team.heal()


def test_writing_closes_does_not_make_a_merge_request_a_repair(team):
    other = team.join("other-agent", bot=True)
    team.set_policy(agents=[*team.policy["agents"], other.user.id])
    older = team.agent_opens()
    team.break_main()
    team.heal(writes=INCIDENT)
    team.agent.edit(older, description="Closes #1")
    team.agent_opens(by=other, description="Closes #1")

    judged = team.guard(writes=VERDICT + HOLD)

    assert [each["reasons"][-1]["code"] for each in judged.all.values()] == ["freeze.red_branch"] * 2


def test_a_live_failure_is_repaired_only_by_a_change_that_bears_on_it(team):
    team.break_main(Job("test"), failing("e2e_live"))
    team.heal(writes=INCIDENT)
    assert "maintainer" in team.notes(team.project.issues[1], "requested")[0].mentions

    assert team.guard(team.agent_opens(), writes=VERDICT).outcome == ("wait", "freeze.live_check")
    unrelated = team.agent_opens(description="Closes #1")
    assert team.guard(unrelated, writes=HOLD).outcome == ("hold", "freeze.repair_unproven")
    assert team.guard(team.agent_opens(FIXED, description="Repairs #1"), writes=MERGE).only["merged"]


def test_a_live_check_that_was_superseded_neither_causes_nor_ends_an_incident(team):
    superseded = {"mergeguard-reports/e2e_live.json": b'{"outcome": "skip", "superseded": true}'}
    team.break_main(Job("test"), Job("e2e_live", artifacts=superseded))
    team.heal()
    team.break_main(Job("test"), failing("e2e_live"))
    team.heal(writes=INCIDENT)
    team.break_main(Job("test"), Job("e2e_live", artifacts=superseded))
    team.heal()

    team.project.add_pipeline("main", [Job("e2e_live")], source="schedule")
    team.heal(writes=RESOLVE)


def test_two_incidents_do_not_block_each_others_repair(team):
    team.break_main(failing(), failing("e2e_live", log=pytest_log("test_live")))
    team.heal(writes=INCIDENT * 2)
    main_runs(team, Job("test", "running"))
    team.agent_opens(FIXED, description="Repairs #1")
    team.agent_opens(description="Repairs #2")
    team.guard(writes=MERGE * 2)


def test_a_runner_fault_that_outlasts_its_retry_goes_to_a_person(team):
    pipeline = team.break_main(failing(**RUNNER_FAULT))
    team.guard(writes=["retry"])
    pipeline.job("test").status = "failed"
    mr = team.agent_opens()

    team.heal(writes=["issue", "handed_over"])

    issue = team.project.issues[1]
    assert (issue.assignees, team.notes(issue, "handed_over")[0].mentions) == ([], ["maintainer"])
    team.heal()
    team.guard(mr, writes=VERDICT)
    team.wait(hours=7)
    assert team.guard(mr, writes=VERDICT).outcome == ("hold", "freeze.red_branch")


def test_the_guards_own_pipelines_neither_cause_nor_mask_a_red_branch(team):
    for source in ("schedule", "trigger"):
        team.project.add_pipeline("main", [failing("merge_guard")], source=source)
    team.heal()
    assert team.guard(team.agent_opens(), writes=MERGE).only["merged"]

    team.break_main()
    for source in ["schedule"] * 40 + ["trigger"] * 70:
        team.project.add_pipeline("main", [Job("merge_guard")], source=source)
    assert team.guard(team.agent_opens(), writes=VERDICT).outcome == ("wait", "freeze.red_branch")


def test_invalid_ci_yaml_on_the_default_branch_is_an_incident_for_a_person(team):
    team.person.push("main", {"ci/jobs.yml": "["}, pipeline=False)
    team.project.add_pipeline("main", yaml_errors="did not find expected node content")
    team.heal(writes=None)
    [incident] = team.project.issues.values()
    assert "did not find expected node content" in incident.description
    assert (len(team.notes(incident, "handed_over")), team.notes(incident, "requested")) == (1, [])
    team.person.push("main", {"ci/jobs.yml": "test:\n  script: pytest\n"})
    team.heal(writes=RESOLVE)


@pytest.mark.parametrize("how", ["silence", "gives up"])
def test_an_incident_that_the_agent_does_not_take_goes_to_a_person(team, incident, how):
    if how == "silence":
        team.wait(hours=3)
    else:
        team.agent.comment(incident, "mergeguard give up: the tests contradict each other")
    team.heal(writes=["handed_over"])
    team.heal()


def test_an_agents_branch_with_no_merge_request_is_repaired_in_place(team):
    def push_a_failure(test):
        team.agent.push("spike", {"a.py": test})
        team.project.add_pipeline("spike", [failing(log=pytest_log(test))])
        team.wait(minutes=3)

    push_a_failure("test_a")
    team.heal(writes=INCIDENT)
    push_a_failure("test_b")
    team.heal(writes=["requested"])
    assert "attempt 2 of 3" in team.notes(team.project.issues[1], "requested")[1].body

    team.agent.delete_branch("spike")
    team.heal(writes=RESOLVE)


def test_a_persons_branch_is_repaired_only_if_the_policy_lists_it(team):
    team.person.push("release", {"a.py": "x = 1\n"})
    team.project.add_pipeline("release", [failing()])
    team.heal()
    team.set_policy(repair_branches=["release"])
    team.heal(writes=INCIDENT)


@pytest.mark.parametrize(
    "jobs",
    [
        lambda: [failing(), Job("deploy", "manual")],
        lambda: [Job("child", bridge=True, downstream=[failing()])],
        lambda: [failing(allow_failure=True)],
    ],
)
def test_a_failed_required_job_freezes_merges_whatever_its_pipeline_says(team, jobs):
    mr = team.agent_opens()
    assert team.break_main(*jobs()).status in ("manual", "success")
    assert team.guard(mr, writes=VERDICT).outcome == ("wait", "freeze.red_branch")


def test_a_repair_of_an_incident_that_was_handed_over_needs_a_person(team, incident):
    team.agent.comment(incident, "mergeguard give up")
    team.heal(writes=["handed_over"])
    assert team.guard(team.agent_opens(FIXED, description="Repairs #1"), writes=HOLD).outcome == (
        "hold",
        "caps.handed_over",
    )


def test_dropping_the_failing_part_of_a_matrix_ends_incident_and_freeze(team):
    team.break_main(failing("test: [3.8]"), Job("test: [3.12]"))
    team.heal(writes=INCIDENT)
    team.break_main(Job("test: [3.12]"))
    team.heal()
    team.project.add_pipeline("main", [Job("test: [3.12]")], source="web")
    team.heal(writes=RESOLVE)
    assert team.guard(team.agent_opens(), writes=MERGE).only["merged"]


def test_an_incident_whose_job_never_runs_again_calls_a_person(team):
    team.break_main(Job("test"), failing("docs"))
    team.heal(writes=INCIDENT)
    team.guard(team.agent_opens(FIXED, description="Closes #1"), writes=MERGE)
    team.heal(writes=["tied"])
    team.wait(hours=7)
    team.heal(writes=["handed_over", "reopen"])
    team.heal()


def test_an_incident_states_the_rules_of_the_agent_that_is_asked(team):
    team.set_agent(gates={"human_only_files": {"paths": ["billing/"]}})
    team.break_main()
    team.heal(writes=INCIDENT)
    assert "`billing/`" in team.project.issues[1].description


def test_a_quiet_projects_sweep_takes_fewer_than_17_calls(team):
    team.set_policy(mode="advise")
    for jobs in ([Job("test", "running")], None):
        team.agent_opens(jobs=jobs)
    team.agent_opens(by=team.person)
    team.guard(writes=None)
    team.gitlab.requests.clear()
    team.heal()
    assert len([each for each in team.gitlab.requests if each.path.startswith("/projects/")]) < 17


@pytest.mark.parametrize("status", [403, 404])
def test_a_refused_list_of_issues_files_no_second_incident(team, incident, status):
    team.gitlab.fail("GET", r"/issues$", status=status, times=None)
    team.heal(exit_code=2)
