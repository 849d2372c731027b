import pytest

from ledger.health import Health, Red, conclusion, names_that_failed, passed_without
from ledger.pipelines import Failure
from tests.support.facts import job, run


def red(name):
    return Red(failure=Failure(run(), job(name, "failed") if name else None), last_good=None)


def test_a_branch_of_which_nothing_is_known_is_not_red():
    assert Health() == Health(red=(), last_green=None, oldest_seen=None)
    assert (red("test").since, red("test").retrying) == (None, False)


def test_a_watched_job_fails_with_any_of_its_parts_or_with_a_pipeline_that_ran_nothing():
    health = Health(red=(red("test 1/2"), red("lint"), red(None)))

    assert health.failing(["test"]) == [red("test 1/2"), red(None)]


def test_a_job_fails_on_the_branch_too_whichever_part_it_is():
    health = Health(red=(red("test 1/2"),))

    assert health.fails_too("test 2/2")
    assert not health.fails_too("lint")


@pytest.mark.parametrize("status", ["success", "failed"])
def test_the_latest_attempt_that_passed_or_failed_concludes(status):
    latest = job("test", status, 3)
    top = run(job("test", "failed", 1), job("test", "failed", 2), latest, job("test", "canceled", 4))

    assert conclusion(top, "test") == (top, latest)


def test_a_trigger_job_or_a_childs_job_concludes_too():
    child = run(job("test"), id=101)
    top = run(triggers=(job("deploy", "failed"),), children=(child,))

    assert conclusion(top, "deploy") == (top, job("deploy", "failed"))
    assert conclusion(top, "test") == (child, job("test"))


def test_a_part_that_is_gone_is_superseded_when_the_remaining_ones_pass():
    top = run(job("lint", "failed"), job("test: [3.12]", id=2), job("test: [3.13]", id=3))

    assert conclusion(top, "test 3/3") == (top, job("test: [3.12]", id=2))


def test_a_missing_matrix_entry_has_no_result_since_its_rules_may_have_left_it_out():
    top = run(job("test: [web]"))

    assert conclusion(top, "test: [api]") is None
    assert passed_without(top, "test: [api]") == Failure(top, job("test: [web]"))
    assert passed_without(top, "test: [web]") is None


@pytest.mark.parametrize(
    "top",
    [
        run(job("lint")),
        run(job("test 1/2", "running")),
        run(job("test 1/3"), job("test 2/3", "failed", 2)),
    ],
)
def test_nothing_else_concludes(top):
    assert conclusion(top, "test 1/2") is None


def test_failed_names_include_retried_and_watched_jobs_but_no_advisory_ones():
    top = run(
        job("test", "failed", 1),
        job("test", "failed", 2),
        job("test", "running", 3),
        job("advice", "failed", 4, allow_failure=True),
        job("e2e_live", "failed", 5, allow_failure=True),
        job("lint", id=6),
        triggers=(job("deploy", "failed", 7),),
        children=(run(job("docs", "failed", 8)),),
    )

    assert names_that_failed(top, iter(["e2e_live"])) == ["test", "e2e_live", "deploy", "docs"]


@pytest.mark.parametrize(
    "name", ["merge_guard", "request_fix", "orchestrator", "mergeguard_ring", "mergeguard_agent"]
)
def test_the_guards_own_jobs_turn_no_branch_red(name):
    assert names_that_failed(run(job(name, "failed")), [name]) == []
