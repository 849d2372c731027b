import pytest

from forge.facts import Member
from ledger.pushes import Whose
from ledger.read.authorship import may_be_agents, read_authorship
from rules.errors import MergeguardError
from tests.support.facts import (
    AGENT,
    DEVELOPER,
    HEALER,
    MAINTAINER,
    OLDER,
    REPORTER,
    REVIEW_BOT,
    TIP,
    at,
    issue,
    job,
    opened,
    pipeline,
    policy,
    push,
    with_marker,
)
from tests.support.memory import Shop

DAY = 24 * 60


@pytest.fixture
def shop():
    return Shop()


@pytest.mark.parametrize(("now", "changed"), [({"mode": "advise"}, True), ({}, False)])
def test_an_edited_policy_file_is_compared_by_its_meaning(now, changed):
    shop = Shop(gates={})
    state = shop.state()
    assert state.policy == policy()
    shop.policy = policy(**now)
    shop.git.commit("edit", TIP, {".mergeguard.yml": "edited"}, branch="main")

    assert state.policy_has_changed is changed


@pytest.mark.parametrize("token", ["merger", "healer"])
def test_an_agent_may_hold_neither_token(shop, token):
    with pytest.raises(MergeguardError, match="coding-agent holds one of the guard's tokens"):
        _ = shop.state(**{token: AGENT}).policy


def test_people_are_active_members_who_are_neither_bots_nor_agents(shop):
    shop.replies[f"members/all/{DEVELOPER.id}"] = Member(id=DEVELOPER.id, access_level=30, state="blocked")
    del shop.replies[f"members/all/{REPORTER.id}"]

    accounts = shop.state().with_people([MAINTAINER, DEVELOPER, REPORTER, REVIEW_BOT, AGENT, None])

    assert accounts.people == {MAINTAINER.id: 40}


@pytest.mark.parametrize(
    ("healer", "may"), [(HEALER, True), (MAINTAINER, False), (REPORTER, False), (None, False)]
)
def test_only_a_developer_retries_and_rebases(shop, healer, may):
    assert shop.state(healer=healer).healer_is_developer is may


@pytest.mark.parametrize(
    ("pushes", "fields", "may"),
    [
        ([push(by=AGENT)], {}, True),
        ([push(by=MAINTAINER)], {"author": AGENT}, False),
        ([push(OLDER, by=MAINTAINER)], {}, False),
        ([push(OLDER, by=MAINTAINER)], {"author": AGENT}, True),
        ([push(OLDER, by=MAINTAINER)], {"head_pipeline": pipeline(user=AGENT)}, True),
        ([push(OLDER, by=MAINTAINER)], {"labels": ("bug", "mergeguard::wait")}, True),
        ([], {"updated_at": at(61 - DAY)}, True),
        ([], {"updated_at": at(60 - DAY), "labels": ("bug",)}, False),
        ([push(by=AGENT)], {"source_project_id": 10}, False),
        ([], {"source_project_id": 10, "author": AGENT}, True),
    ],
)
def test_it_may_be_an_agents_by_its_pushes_or_where_those_are_missing_by_a_hint(shop, pushes, fields, may):
    shop.pushes += pushes

    assert may_be_agents(shop.state(), shop.add(**{"author": MAINTAINER} | fields)) is may


@pytest.mark.parametrize(
    "fields", [{"source_project_id": 10}, {"target_branch": "gone"}, {"source_branch": "without events"}]
)
def test_a_fork_a_missing_target_and_missing_events_prove_nothing(shop, fields):
    shop.agent_opens()

    assert read_authorship(shop.state(), shop.change(**fields)).whose is Whose.UNPROVEN


def test_a_branchs_health_watches_the_required_jobs_and_the_live_check(shop):
    shop.ran(*(job(name, "failed", id) for id, name in enumerate(["test", "lint", "e2e_live"])))
    shop.ran(job("e2e_live", id=9))
    shop.report(9, "e2e_live", {"outcome": "skip"})

    assert [each.failure.name for each in shop.state().health.red] == ["test", "e2e_live"]
    assert shop.state().health_of("other").red == ()


def test_incidents_leave_out_what_the_guard_closed_itself(shop):
    filed = {"author": HEALER, "description": with_marker(opened())}
    closers = enumerate([HEALER, AGENT, None], 1)
    shop.issues += [issue(iid, state="closed", closed_by=closer, **filed) for iid, closer in closers]
    shop.issues += [issue(4, closed_by=HEALER, **filed), issue(5, author=HEALER)]
    shop.file_incident()

    found = {each.issue.iid: each.confirmed for each in shop.state().incidents}

    assert found == {2: False, 3: False, 4: False, 12: True}
