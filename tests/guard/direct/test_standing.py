import pytest
from msgspec import structs

from guard.decide import decide
from guard.snapshot import Target
from guard.standing import stamped, standing_decision
from ledger.health import Health, Red
from ledger.markers import Requested
from ledger.pipelines import Failure
from ledger.read.pipelines import stamp
from ledger.read.reverts import Revert
from rules.reasons import reason
from rules.words import GateResult, Verdict
from tests.support.facts import (
    AGENT,
    HEAD,
    HEALER,
    MAINTAINER,
    OLDER,
    SECOND_AGENT,
    TIP,
    approver,
    at,
    incident,
    issue,
    job,
    marker_note,
    note,
    pipeline,
    policy,
    run,
    system_note,
)
from tests.support.memory import NO_GATES, Shop
from tests.support.snapshots import finding, landing, snapshot, work
from tests.support.verdicts import recorded_verdict

FAILED = job("test", "failed")
ASKED = marker_note(Requested(commit=HEAD, agent=AGENT.id), HEALER)


def red(*names):
    return Target(
        health=Health(red=tuple(Red(failure=Failure(run(), job(name)), last_good=None) for name in names))
    )


def stamps(seen, *also, **keys):
    record = stamped(decide(seen, policy(**keys), *also), policy(**keys))
    return record.pipeline, record.setting


def judged_shop(*jobs, mode="auto", **fields):
    shop = Shop(mode=mode)
    shop.agent_opens(*jobs, **fields)
    shop.record = recorded_verdict(shop)
    return shop


def standing(shop):
    return standing_decision(shop.state(), shop.mrs[7])


def rewrite(shop, **fields):
    shop.say(marker_note(structs.replace(shop.record, **fields), minute=2000))


@pytest.mark.parametrize(("reasons", "is_stamped"), [(40, True), (41, False)])
def test_a_verdict_on_one_plain_pipeline_is_stamped_if_all_its_reasons_are_recorded(reasons, is_stamped):
    mark, setting = stamps(snapshot(), *(reason("stop.label", str(number)) for number in range(reasons)))

    assert (mark, len(setting)) == ((stamp(pipeline()), 16) if is_stamped else ("", 0))


@pytest.mark.parametrize(
    "seen",
    [
        snapshot(runs=None),
        snapshot(runs=(run(job()), run(source="push"))),
        snapshot(runs=(run(job(), triggers=(job("child", id=2),)),)),
        snapshot(target=Target(repairs=(incident(),))),
        snapshot(revert=Revert()),
        snapshot(runs=(run(job(), job("lint", "running", 2)),)),
        snapshot(runs=(run(job(), source="web"),)),
        snapshot(runs=(run(),)),
        snapshot(runs=(run(job(), failed_before=3),)),
        snapshot(runs=(run(job(), variables=None),)),
    ],
)
def test_what_can_change_while_the_head_pipeline_does_not_is_not_stamped(seen):
    assert stamps(seen) == ("", "")


def test_the_setting_changes_with_all_that_the_rules_about_a_pipeline_read():
    variants = [
        snapshot(),
        snapshot(authorship=work(agent_ids=(SECOND_AGENT.id,))),
        snapshot(mr={"target_branch": "release"}),
        snapshot(system_note("changed target branch from `a` to `main`")),
        snapshot(landing=landing(paths=("docs/a.md",))),
        snapshot(target=red("test")),
        snapshot(target=red("test", "lint")),
        snapshot(ASKED, target=red("test")),
    ]

    assert len({*map(stamps, variants), stamps(snapshot(), max_retries=0)}) == len(variants) + 1
    assert stamps(snapshot(ASKED)) == stamps(snapshot())


def test_a_verdict_on_an_unchanged_pipeline_stands_without_a_look_at_its_jobs_or_the_gates():
    shop = judged_shop(FAILED)
    shop.say(note("Hello."), system_note("added 1 commit", AGENT, 0))

    decision = standing(shop)

    assert (decision.verdict, decision.reasons, decision.record) == (
        Verdict.REFUSE,
        shop.record.reasons,
        shop.record,
    )
    assert (decision.basis[0].mr, decision.basis[1]) == (shop.mrs[7], ())
    assert [call for call in shop.calls if "/7/" in call or "/100/" in call] == [
        "merge_requests/7/discussions"
    ]


@pytest.mark.parametrize("fields", [{"head_pipeline": None}, {"labels": ("bug",)}])
def test_without_a_pipeline_or_a_verdicts_label_it_costs_no_call(fields):
    shop = judged_shop(FAILED)
    shop.change(**fields)

    assert (standing(shop), shop.calls) == (None, [])


@pytest.mark.parametrize(
    "change",
    [
        lambda shop: shop.change(head_pipeline=pipeline(updated_at=at(30))),
        lambda shop: shop.change(labels=("mergeguard::refuse", "hold")),
        lambda shop: shop.git.commit(HEAD, "", {"feature.py": "1\n"}),
        lambda shop: shop.ran(job("lint", "failed")),
        lambda shop: rewrite(shop, head=OLDER),
        lambda shop: rewrite(shop, draft_title="Draft: Add"),
        lambda shop: rewrite(shop, queued=True),
        lambda shop: rewrite(shop, waiting_since={"pipeline.job_failed": at(-300)}),
        lambda shop: rewrite(shop, kept={"left-pad": "maintainer"}),
    ],
    ids=[
        "pipeline",
        "stop",
        "unrelated",
        "setting",
        "head",
        "undrafted",
        "queued",
        "overdue",
        "answers",
    ],
)
def test_any_other_change_takes_a_full_reading(change):
    shop = judged_shop(FAILED)
    change(shop)

    assert standing(shop) is None


def test_so_does_becoming_a_repair():
    shop = Shop()
    shop.agent_opens(FAILED, title="Fix #12")
    shop.ran(job("lint", "failed"))
    recorded_verdict(shop)
    assert standing(shop)

    shop.file_incident()
    assert standing(shop) is None


@pytest.mark.parametrize(
    "prepare",
    [
        lambda shop: shop.change(detailed_merge_status="checking"),
        lambda shop: (shop.set_project(merge_trains_enabled=True), shop.put_on_train()),
        lambda shop: (shop.set_project(merge_method="ff"), shop.git.commit("moved", TIP, branch="main")),
        lambda shop: None,
    ],
    ids=["checking", "on the train", "moved", "merge"],
)
def test_where_the_guard_is_next_to_act_nothing_stands(prepare):
    shop = Shop()
    shop.agent_opens()
    prepare(shop)
    recorded_verdict(shop)

    assert standing(shop) is None
    assert "pipelines" not in shop.calls


def test_nothing_stands_on_work_that_is_no_longer_proven():
    shop = judged_shop(FAILED)
    shop.pushes.clear()

    assert standing(shop) is None
    assert "pipelines" not in shop.calls


def test_an_approval_is_looked_for_once_a_person_has_done_anything():
    shop = Shop(approval={"always": True})
    shop.agent_opens()
    recorded_verdict(shop)
    shop.say(system_note("mentioned in #1"))
    assert standing(shop)

    shop.approve(approver())
    assert standing(shop) is None


@pytest.mark.parametrize(
    ("fields", "stands"),
    [
        ({"updated_at": at(60).replace(second=5)}, True),
        ({"updated_at": at(60).replace(second=6)}, False),
        ({"draft": True, "detailed_merge_status": "draft_status"}, True),
        ({"detailed_merge_status": "draft_status"}, False),
    ],
)
def test_the_advice_to_merge_stands_only_without_any_trace_of_a_change(fields, stands):
    shop = judged_shop(mode="advise")
    shop.change(**fields)

    assert bool(standing(shop)) is stands


def test_nor_does_it_stand_in_a_project_that_uses_freezes():
    shop = judged_shop(mode="advise")
    shop.has_label("mergeguard-freeze")

    assert standing(shop) is None


@pytest.fixture
def itemator(monkeypatch):
    """A project in advise mode, and the findings of its one gate."""
    shop, findings = Shop(mode="advise", gates=NO_GATES | {"itemator": {}}), []
    shop.agent_opens()
    monkeypatch.setattr("guard.findings.run_gate", lambda gate, *_: GateResult.of(gate.name, findings))
    return shop, findings


def test_the_gates_run_again_under_the_advice_to_merge(itemator):
    shop, findings = itemator
    recorded_verdict(shop)
    findings.append(finding())

    assert standing(shop) is None


def test_a_held_finding_stands_until_it_is_answered_without_a_look_at_who_wrote_the_issue(itemator):
    shop, findings = itemator
    findings.append(finding())
    shop.replies["merge_requests/7/closes_issues"] = [issue()]
    recorded_verdict(shop)
    assert standing(shop).codes == {"extra.dependency"}
    assert "issues/12/notes" not in shop.calls

    shop.say(note("mergeguard keep left-pad", MAINTAINER, 2000))
    assert standing(shop) is None


def test_the_setting_ignores_the_targets_tip_and_the_order_of_the_policys_keys():
    one, other = ({"headers": dict.fromkeys(names, "1")} for names in ("ab", "ba"))

    assert stamps(snapshot(), live=one) == stamps(snapshot(landing=landing(target_tip=OLDER)), live=other)


def test_a_running_pipeline_is_stamped_since_its_end_will_show():
    running = run(job("test", "running"), status="running")

    assert stamps(snapshot(runs=(running,)))[0] == stamp(running.pipeline)


def test_a_later_pipeline_on_the_branch_ends_the_advice_to_merge():
    shop = judged_shop(mode="advise")
    shop.replies["merge_requests/7/pipelines"].append(pipeline("failed", 101, source="push"))

    assert standing(shop) is None


def test_the_gates_run_again_once_a_person_wants_something_out(itemator):
    shop, findings = itemator
    shop.change(labels=("hold",))
    recorded_verdict(shop)
    findings.append(finding())
    assert standing(shop)

    shop.say(note("mergeguard remove left-pad", minute=2000))
    assert standing(shop) is None
