"""A dependency that the issue never asked for is held, answered and merged."""

import re

from mergeguard.demo import shop
from mergeguard.demo.script import OffScript
from mergeguard.demo.stage import Stage


def play(stage: Stage) -> None:
    issue = stage.maintainer.files_issue(*shop.DISCOUNT_ISSUE)
    files = {
        "shop/discount.py": shop.DISCOUNT,
        "tests/test_discount.py": shop.DISCOUNT_TEST,
        "requirements.txt": "babel==2.17.0\n" + shop.FILES["requirements.txt"],
    }
    aside = "It also adds a dependency, and does not say so."
    mr = stage.agent.proposes("discount", files, "Draft: Add discounts", closes=issue, aside=aside)
    stage.pipeline(mr, expects="green")
    stage.merge_guard(mr, expects="hold", because="extra.dependency")
    offered = re.search(r"mergeguard keep [\w.-]+", "".join(note.body for note in stage.notes(mr, "judged")))
    if not offered:
        raise OffScript("The story expects the verdict note to offer a reply.")
    stage.maintainer.replies(mr, offered[0])
    stage.merge_guard(mr, expects="merged")
