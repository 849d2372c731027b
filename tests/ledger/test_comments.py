import pytest
from msgspec import structs

from ledger.comments import Comment, comment_in
from tests.support.facts import ACCOUNTS, note


def said(body):
    return comment_in(note(body), structs.replace(ACCOUNTS, names=("project_7_bot",)))


@pytest.mark.parametrize(
    "body",
    [
        "LGTM",
        "lgtm!",
        "**Looks good to me.** Thanks!",
        "Nice work :tada:\r\n\r\nShip it 🚀🚀",
        "\\+1",
        ":+1:",
        ":thumbsup_tone3:",
        "👍🏽",
        "✔️",
        "Sieht gut aus, danke",
        "Спасибо!",
    ],
)
def test_mere_assent(body):
    assert said(body).is_assent


@pytest.mark.parametrize(
    "body",
    [
        "LGTM, but wait for QA",
        "Not LGTM",
        "LGTM?",
        "ok...",
        "~~LGTM~~",
        "-1",
        "-",
        "👎",
        "👍\nNoch nicht mergen",
        "> Should this wait until Monday?\n\n+1",
        ">>>\nThis should wait\n>>>\nok",
        "> Do not merge",
        "![screenshot](/uploads/1/broken.png)",
        "LGTM\n" + "no " * 1000,
        "ok " * 100_000 + "no",
        "mergeguard is wrong about this one",
    ],
    ids=lambda body: body[:30],
)
def test_anything_else_says_more(body):
    assert said(body) == Comment(says_more=True)


@pytest.mark.parametrize(
    "address",
    ["mergeguard", "/MergeGuard:", "@Project_7_Bot", "@project\\_7\\_bot, mergeguard", "- `mergeguard"],
)
def test_a_command_in_each_form_of_address(address):
    assert said(f"{address} Resume.") == Comment(resumes=True)
    hold = said(f"{address} hold until Monday")
    assert (hold.holds, hold.unclear, hold.says_more) == (True, False, False)
    assert said(f"> It is held\n\nLGTM\n{address} keep Left-Pad") == Comment(answers=("left-pad",))


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("mergeguard resmue", "resume"),
        ("mergegaurd resume", "resume"),
        ("mergeguard resume after the release", "resume"),
        ("Do not write mergeguard resume yet", "resume"),
        ("mergeguard kep left-pad", "keep"),
        ("mergeguard keep", "keep"),
        ("@project_7_bot merge this please", ""),
        ("mergeguard help", ""),
    ],
)
def test_a_failed_attempt_is_no_command(body, meant):
    assert said(body) == Comment(unclear=True, meant=meant, says_more=True)


def test_a_mention_of_somebody_else_is_no_command():
    assert said("@project_7_bot2 resume") == said("project_7_bot resume") == Comment(says_more=True)
