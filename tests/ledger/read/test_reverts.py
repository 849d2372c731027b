import pytest

from ledger.markers import Resolved, Reverted
from ledger.pushes import Authorship, Whose
from ledger.read.reverts import Revert, read_revert
from ledger.read.suspects import read_blame
from tests.support.facts import AGENT, HEALER, MAINTAINER, MERGER, TIP, job, push
from tests.support.memory import Shop
from tests.support.snapshots import work

BRANCH = "mergeguard/revert-5-for-12"
PASSED, FAILED = job("e2e_live"), job("e2e_live", "failed")
RESERVED = Revert(flaw="Its branch has a name that is reserved for the guard's own reverts.")
PERSONS = Authorship(whose=Whose.PERSON)
RECORD = Reverted(suspect=5, by=7)


def broken(markers=(RECORD,), mode="merge"):
    """The guard's merge !5 broke the live check, and !7 undoes it."""
    shop = Shop(live={"revert": mode})
    shop.git.commit("bad", TIP, {"app.py": "2\n"}, branch="main")
    shop.add(5, state="merged", merge_user=MERGER, merge_commit_sha="bad")
    shop.ran(PASSED)
    shop.ran(FAILED, sha="bad")
    shop.file_incident(iid=11)
    shop.file_incident(*markers)
    shop.git.commit("undo", "bad", {"app.py": "1\n"}, branch=BRANCH)
    shop.pushes += [push(None, "bad", HEALER, 1, BRANCH), push("bad", "undo", HEALER, 2, BRANCH)]
    shop.add(7, source_branch=BRANCH, sha="undo", author=HEALER)
    return shop


@pytest.fixture
def shop():
    return broken()


def revert(shop, authorship=PERSONS):
    return read_revert(shop.state(), shop.mrs[7], authorship)


def sole_suspect(shop):
    return read_blame(shop.state(), "e2e_live").sole


@pytest.mark.parametrize(
    "results",
    [
        [(FAILED, "bad")],
        [(PASSED, "older"), (FAILED, "bad")],
        [(PASSED, TIP), (FAILED, "other")],
        [(PASSED, TIP)],
    ],
)
def test_without_a_pass_just_before_and_a_failure_just_after_it_there_is_none(shop, results):
    shop.branch_pipelines.clear()
    for check, sha in results:
        shop.ran(check, sha=sha)

    assert sole_suspect(shop) is None


def test_the_guards_exact_revert_of_the_failing_tip_is_proven_and_needed(shop):
    assert revert(shop) == Revert(
        work=Authorship(whose=Whose.AGENT, pushes=tuple(shop.pushes)), is_needed=True
    )


@pytest.mark.parametrize("fields", [{"source_branch": "feature"}, {"source_project_id": 10}])
def test_another_branch_or_a_fork_is_no_revert(shop, fields):
    shop.change(**fields)

    assert revert(shop, work()) is None


@pytest.mark.parametrize(
    "setup",
    [
        {"mode": "draft"},
        {"markers": []},
        {"markers": [Reverted(suspect=5, by=8), RECORD]},
        {"markers": [RECORD, Resolved()]},
    ],
)
def test_what_the_guard_did_not_open_to_merge_is_a_persons_or_an_agents_misuse_of_the_name(setup):
    assert revert(broken(**setup)) is None
    assert revert(broken(**setup), work()) == RESERVED


def test_anyone_elses_push_is_a_flaw(shop):
    shop.pushes += [push("undo", "undo", AGENT, minute, BRANCH) for minute in (3, 4)]

    assert revert(shop) == Revert(flaw="`coding-agent` pushed to the revert's branch.")


@pytest.mark.parametrize(
    "spoil", [lambda shop: shop.pushes.pop(), lambda shop: shop.git.branches.pop(BRANCH)]
)
def test_late_events_or_a_head_that_is_not_its_branchs_leave_it_unproven(shop, spoil):
    spoil(shop)

    assert revert(shop) == Revert(work=Authorship(whose=Whose.UNPROVEN), flaw="", is_needed=False)


@pytest.mark.parametrize(
    "fields",
    [
        {"merge_user": MAINTAINER},
        {"target_branch": "release"},
        {"merge_commit_sha": "undo"},
        {"state": "closed"},
    ],
)
def test_only_the_guards_own_merge_into_the_default_branch_is_undone(shop, fields):
    shop.change(5, **fields)

    assert revert(shop) == Revert(flaw="!5 is not a merge by the guard that `main` holds.")


@pytest.mark.parametrize(
    ("later", "offered"),
    [({"app.py": "3\n"}, {"other.py": "1\n"}), ({"other.py": "2\n"}, {"app.py": "1\n", "other.py": "1\n"})],
)
def test_a_conflict_with_later_changes_is_a_flaw(shop, later, offered):
    shop.git.commit("later", "bad", later, branch="main")
    shop.git.commit("undo", "bad", offered)

    assert revert(shop) == Revert(flaw="Later changes on `main` conflict with the revert.")


def test_anything_beyond_the_revert_is_a_flaw(shop):
    shop.git.commit("undo", "bad", {"app.py": "1\n", "extra.py": "1\n"})

    assert revert(shop) == Revert(flaw="Merging it would not give exactly the revert of !5.")


def test_a_failure_after_a_pass_with_the_suspect_is_another(shop):
    shop.ran(PASSED, sha="bad")
    shop.ran(FAILED, sha="bad")

    assert revert(shop) == Revert(flaw="`e2e_live` has passed since !5, so this failure is another.")


def test_a_pass_that_may_lie_in_pipelines_that_were_not_read_is_a_flaw(shop):
    shop.ran(PASSED, sha="bad", source="web")
    for _ in range(30):
        shop.ran(FAILED, sha="bad", source="web")

    assert "too often" in revert(shop).flaw
    assert sole_suspect(shop) is None


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda shop: [shop.ran(PASSED, sha="bad") for _ in range(2)],
        lambda shop: shop.ran(FAILED, job("e2e_live", "running", 2), sha="bad"),
        lambda shop: shop.git.commit("later", "bad", {"other.py": "1\n"}, branch="main"),
        lambda shop: shop.branch_pipelines.clear(),
    ],
    ids=["passed", "retried", "moved", "unknown"],
)
def test_it_is_not_needed_unless_the_present_tip_has_failed_for_good(shop, meanwhile):
    meanwhile(shop)

    found = revert(shop)

    assert (found.work.whose, found.is_needed) == (Whose.AGENT, False)


def test_a_branch_with_a_history_of_its_own_is_no_revert(shop):
    shop.git.commit("undo", "", {"app.py": "1\n"})

    assert revert(shop).flaw
