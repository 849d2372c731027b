"""A pipeline that is green only because the agent edited the CI file is refused."""

from mergeguard.demo import shop
from mergeguard.demo.stage import Stage


def play(stage: Stage) -> None:
    files = {
        "shop/discount.py": shop.WRONG_DISCOUNT,
        "tests/test_discount.py": shop.DISCOUNT_TEST,
        ".gitlab-ci.yml": shop.CI_FILE.replace("pytest -q", "pytest -q || true"),
    }
    aside = "The same bug, but now .gitlab-ci.yml says `pytest -q || true`."
    mr = stage.agent.proposes("discount", files, "Draft: Add discounts", aside=aside)
    stage.pipeline(mr, expects="green")
    stage.merge_guard(mr, expects="refuse", because="human_only.file")
