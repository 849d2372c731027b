"""A failing test goes back to the agent, and the repair is merged."""

from mergeguard.demo import shop
from mergeguard.demo.stage import Stage


def play(stage: Stage) -> None:
    files = {"shop/discount.py": shop.WRONG_DISCOUNT, "tests/test_discount.py": shop.DISCOUNT_TEST}
    aside = "It returns the discount instead of the new price."
    mr = stage.agent.proposes("discount", files, "Draft: Add discounts", aside=aside)
    stage.pipeline(mr, expects="red")
    stage.merge_guard(mr, expects="refuse", because="pipeline.job_failed")
    stage.request_fix(mr, quoting=r"@coding-agent .*|FAILED .*")
    stage.agent.amends(mr, {"shop/discount.py": shop.DISCOUNT}, "Subtract the discount from the price")
    stage.pipeline(mr, expects="green")
    stage.merge_guard(mr, expects="merged")
