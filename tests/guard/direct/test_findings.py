"""What the gates are given, and what becomes of their findings. Scripts stand in for the gates."""

import pytest
from msgspec import structs

from forge.diff import Diff
from gates.change import Change, Request
from gates.static import STATIC_GATES
from guard.findings import read_findings
from guard.snapshot import Target
from ledger.markers import Requested, Split
from ledger.read.reverts import Revert
from rules.words import GateResult, Outcome
from tests.support.facts import (
    AGENT,
    HEAD,
    HEALER,
    MAINTAINER,
    NOW,
    OLDER,
    REVIEW_BOT,
    SECOND_AGENT,
    TIP,
    incident,
    issue,
    job,
    marker_note,
    note,
    policy,
    run,
    system_note,
    with_marker,
)
from tests.support.memory import Shop
from tests.support.snapshots import finding, snapshot, work

GATES = [gate.name for gate in STATIC_GATES]
REPAIR = Target(repairs=(incident(),))


class Bench(Shop):
    def __init__(self):
        super().__init__(gates={})
        self.git.commit(HEAD, TIP, {"app.py": "2\n", "new.py": "1\n"})
        self.scripts, self.given = {}, []

    def run_gate(self, gate, change, rules):
        assert rules.agents == self.policy.agents
        self.given.append((gate.name, change))
        script = self.scripts.get(gate.name, [])
        return GateResult.of(gate.name, script(change) if callable(script) else script)

    def closes(self, *issues):
        self.replies["merge_requests/7/closes_issues"] = issues

    def read(self, *notes, head=HEAD, options=None, **fields):
        self.diff = Diff(self.git, TIP, head)
        return read_findings(self.state(), snapshot(*notes, **fields), self.diff, **options or {})

    def found(self, *notes, **fields):
        return [
            (each.finding.name, each.finding.outcome) for each in self.read(*notes, **fields).observations
        ]


@pytest.fixture
def bench(monkeypatch):
    bench = Bench()
    monkeypatch.setattr("guard.findings.run_gate", bench.run_gate)
    return bench


def unless_asked_for(change):
    return [] if change.issue and change.issue.title else [finding()]


def asked(commit=OLDER, by_job=True):
    return marker_note(Requested(commit=commit, agent=AGENT.id, by_job=by_job), HEALER)


def test_every_gate_is_given_the_change_and_its_setting(bench):
    bench.set_project(ci_config_path="ci/main.yml")

    bench.read(mr={"description": "Why."})

    words = {"title": "Add a feature", "description": "Why.", "branch": "feature"}
    change = Change(
        diff=bench.diff, today=NOW.date(), project_path="acme/shop", ci_config_path="ci/main.yml", **words
    )
    assert bench.given == [(name, change) for name in GATES]


def test_what_gitlab_leaves_out_is_empty_and_a_repair_is_marked(bench):
    bench.read(target=REPAIR)

    change = bench.given[0][1]
    assert (change.description, change.ci_config_path, change.is_repair) == ("", "", True)
    assert change.issue == Request("Fix it", "", "#12")


def test_each_agents_gates_run_and_a_finding_counts_once_at_its_gravest(bench):
    bench.policy = policy(second_agent={"gates": {"itemator": {"level": "off"}}})
    bench.scripts = {
        "task_files": [finding("a"), finding("b", Outcome.FAIL), finding("warning", Outcome.PASS)],
        "itemator": [finding("a", Outcome.FAIL), finding("b"), finding("b", line=2)],
    }

    seen = bench.read(authorship=work(agent_ids=(AGENT.id, SECOND_AGENT.id)))

    assert [name for name, _ in bench.given] == [*GATES, *GATES[:-1]]
    assert [(each.gate, each.finding.name, each.finding.outcome) for each in seen.observations] == [
        ("itemator", "a", Outcome.FAIL),
        ("task_files", "b", Outcome.FAIL),
        ("itemator", "b", Outcome.HOLD),
    ]


def test_a_revert_answers_only_to_the_gates_for_guarded_files_and_security(bench):
    bench.scripts = {name: [finding(name)] for name in GATES}

    assert [name for name, _ in bench.found(revert=Revert())] == ["human_only_files", "security_gate"]


def test_the_request_is_the_first_five_of_this_projects_issues_without_those_split_off(bench):
    split = with_marker(Split(merge_request=5, name="left-pad"))
    texts = {1: "One.", 2: split, 3: "Three.", 4: None, 5: "Five.", 6: "Six."}
    bench.closes(
        issue(9, project_id=10), *(issue(n, title=f"T{n}", description=text) for n, text in texts.items())
    )

    bench.read()

    text = "One.\n\nT3\n\nThree.\n\nT4\n\n\n\nT5\n\nFive."
    assert [change.issue for _, change in bench.given] == [Request("T1", text, "#1, #3, #4, #5")] * len(GATES)


@pytest.mark.parametrize(
    ("author", "notes", "trusted"),
    [
        (MAINTAINER, [system_note("changed the description"), note("changed the description", AGENT)], True),
        (HEALER, [system_note("mentioned in !7", AGENT)], True),
        (AGENT, [], False),
        (REVIEW_BOT, [], False),
        (MAINTAINER, [system_note("changed the description", AGENT)], False),
        *(
            (MAINTAINER, [system_note(f"{tag}changed title from a to b", AGENT)], False)
            for tag in ("", "<p>", "<div>")
        ),
    ],
)
def test_only_an_issue_by_a_person_or_the_guard_that_no_agent_edited_asks_for_anything(
    bench, author, notes, trusted
):
    bench.scripts["itemator"] = unless_asked_for
    bench.closes(issue(author=author))
    bench.replies["issues/12/notes"] = notes

    assert bench.found(options={"trust_issues": True}) == []
    assert bench.found() == ([] if trusted else [("left-pad", Outcome.HOLD)])


def test_of_two_issues_the_trusted_one_remains(bench):
    bench.closes(issue(11, author=AGENT), issue(12))

    bench.read()

    assert bench.given[-1][1].issue.reference == "#12"


@pytest.mark.parametrize("gate", GATES)
def test_who_wrote_the_issue_is_asked_only_if_a_gate_that_reads_it_has_a_finding(bench, gate):
    bench.closes(issue())
    for script in (unless_asked_for, lambda change: [finding()] if change.issue else []):
        bench.scripts[gate], bench.calls = script, []

        bench.read()

        assert ("issues/12/notes" in bench.calls) is (gate in ("task_files", "itemator"))


def test_what_a_person_wants_out_is_found_whatever_now_asks_for_it(bench):
    bench.closes(issue())
    bench.scripts["itemator"] = lambda change: [] if change.title else [finding("Left-Pad"), finding("other")]

    assert bench.found(note("mergeguard remove left-pad"), mr={"description": "Why."}) == [
        ("Left-Pad", Outcome.HOLD)
    ]
    assert bench.given[-1] == (
        "itemator",
        Change(diff=bench.diff, today=NOW.date(), issue=Request(""), project_path="acme/shop"),
    )


def test_closing_a_trials_issue_is_noted(bench):
    bench.closes(issue(11), issue(12, labels=("mergeguard-trial",)))
    assert bench.read().closes_trial_issue is True

    bench.closes(issue(11))
    assert bench.read().closes_trial_issue is False


def test_a_repair_fails_for_weakening_the_targets_test_and_holds_for_weakening_its_own(bench):
    def weakened(change):
        if change.diff.base.id == TIP:
            return [finding("targets", Outcome.FAIL, path="app.py")] if change.is_repair else []
        assert (change.diff.paths, change.is_repair) == (("app.py", "dropped.py", "new.py"), True)
        paths = {"targets": "app.py", "own": "app.py", "dropped": "dropped.py", "restored": ".mergeguard.yml"}
        return [
            *(finding(name, Outcome.FAIL, path=path) for name, path in paths.items()),
            finding("warning", Outcome.PASS),
        ]

    bench.git.commit(OLDER, TIP, {"dropped.py": "1\n"})
    bench.scripts["test_integrity"] = weakened

    seen = bench.read(asked(), marker_note(Requested(commit=HEAD, agent=1, by_job=True), HEALER, 11))

    assert {each.gate for each in seen.observations} == {"test_integrity"}
    assert [(each.finding.name, each.finding.outcome) for each in seen.observations] == [
        ("targets", Outcome.FAIL),
        ("own", Outcome.HOLD),
        ("dropped", Outcome.HOLD),
    ]


def test_if_the_failed_commit_no_longer_merges_the_whole_change_is_the_repair(bench):
    bench.git.commit(OLDER, "", {"app.py": "3\n"})
    bench.scripts["test_integrity"] = lambda change: (
        [finding("own", Outcome.FAIL)] if change.is_repair else []
    )

    assert bench.found(asked()) == [("own", Outcome.FAIL)]


def test_where_the_commit_that_failed_is_gone_the_whole_change_is_judged_as_a_repair(bench):
    bench.scripts["test_integrity"] = lambda change: (
        [finding("own", Outcome.FAIL)] if change.is_repair else []
    )

    assert bench.found(asked("lost")) == [("own", Outcome.FAIL)]


@pytest.mark.parametrize(
    ("request_note", "level"),
    [(asked(by_job=False), "block"), (asked(HEAD), "block"), (asked(), "off")],
)
def test_there_is_no_repair_to_compare_without_an_earlier_commit_whose_job_failed(bench, request_note, level):
    bench.git.commit(OLDER, TIP)
    bench.policy = policy(gates={"test_integrity": {"level": level}})

    bench.read(request_note)

    assert not any(change.is_repair for _, change in bench.given)


@pytest.mark.parametrize(
    ("gate", "notes", "target", "outcome"),
    [
        ("red_check", [asked(by_job=False)], Target(), Outcome.HOLD),
        ("red_check", [asked()], Target(), Outcome.FAIL),
        ("mutation_gate", [], REPAIR, Outcome.FAIL),
        ("security_gate", [], REPAIR, Outcome.HOLD),
    ],
)
def test_a_jobs_hold_is_a_finding_and_a_running_gates_fails_a_repair(bench, gate, notes, target, outcome):
    bench.report(2, gate, GateResult.of(gate, [finding()]))

    seen = bench.read(*notes, target=target, runs=(run(job(), job(gate, "failed", 2, allow_failure=True)),))

    assert seen.holding_jobs == (gate,)
    assert [each.finding for each in seen.observations] == [finding(outcome=outcome)]


@pytest.mark.parametrize(
    ("about", "edit", "changes"),
    [
        ({"path": "app.py"}, {"app.py": "3\n"}, True),
        ({"path": "app.py"}, {"app.py": None}, True),
        ({"path": "app.py"}, {"new.py": "2\n"}, False),
        ({"path": "app.py", "paths": ("new.py",)}, {"new.py": "2\n"}, True),
        ({"paths": ("new.py",)}, {"app.py": "3\n"}, False),
        ({}, {"new.py": "2\n"}, True),
    ],
)
def test_a_findings_key_changes_with_the_files_that_it_is_about_or_else_with_any(bench, about, edit, changes):
    bench.git.commit("edited", HEAD, edit)
    bench.scripts["itemator"] = [finding(**about)]

    before, after = (bench.read(head=head).observations[0].content_key for head in (HEAD, "edited"))

    assert (before != after) is changes


def test_findings_about_one_file_have_short_keys_of_their_own(bench):
    one = finding(path="app.py")
    bench.scripts["itemator"] = [one, structs.replace(one, name="other"), structs.replace(one, code="other")]

    keys = {each.content_key for each in bench.read().observations}

    assert [len(key) for key in keys] == [20] * 3


def test_a_finding_that_only_a_persons_word_brought_back_is_still_the_itemators(bench):
    bench.scripts["itemator"] = lambda change: [] if change.title else [finding()]

    assert [each.gate for each in bench.read(note("mergeguard split left-pad")).observations] == ["itemator"]
