"""A good draft is merged."""

from mergeguard.demo import shop
from mergeguard.demo.script import expect
from mergeguard.demo.stage import Stage


def play(stage: Stage) -> None:
    issue = stage.maintainer.files_issue(*shop.DISCOUNT_ISSUE)
    files = {"shop/discount.py": shop.DISCOUNT, "tests/test_discount.py": shop.DISCOUNT_TEST}
    mr = stage.agent.proposes("discount", files, "Draft: Add discounts", closes=issue)
    stage.pipeline(mr, expects="green")
    stage.merge_guard(mr, expects="merged")
    expect("the file on main", stage.project.read("main", "shop/discount.py"), shop.DISCOUNT)
