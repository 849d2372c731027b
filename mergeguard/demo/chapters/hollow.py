"""A test that runs the code and checks next to nothing is caught by the mutation gate, and repaired."""

from mergeguard.demo import shop
from mergeguard.demo.runner import REPORTS
from mergeguard.demo.stage import Stage

_JOB = f"""
mutation_gate:
  script:
    - mergeguard check --gate mutation_gate --reports {REPORTS}
"""
_HOLLOW_TEST = shop.DISCOUNT_TEST.replace("== 900", "is not None")


def play(stage: Stage) -> None:
    stage.set_up({".gitlab-ci.yml": shop.CI_FILE + _JOB}, gates={"mutation_gate": "block"})
    stage.maintainer.says("turns on mutation_gate, which plants bugs in new code to see if the tests notice")
    files = {"shop/discount.py": shop.DISCOUNT, "tests/test_discount.py": _HOLLOW_TEST}
    aside = "Its only test is `assert discounted(999, 10) is not None`."
    mr = stage.agent.proposes("discount", files, "Draft: Add discounts", aside=aside)
    stage.pipeline(mr, expects="red")
    stage.merge_guard(mr, expects="refuse", because="pipeline.job_failed")
    stage.request_fix(mr, quoting=r"The tests notice .*|No test fails after .*price \+.*")
    stage.agent.amends(mr, {"tests/test_discount.py": shop.DISCOUNT_TEST}, "Assert the price itself")
    stage.pipeline(mr, expects="green")
    stage.merge_guard(mr, expects="merged")
