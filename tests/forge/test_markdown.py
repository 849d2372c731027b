"""Checked with a real CommonMark parser: what others wrote never leaves code."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forge import markdown as md
from ledger.markers import Judged, Notice, marked, marker_in
from rules.errors import MergeguardError
from rules.reasons import reason
from rules.words import Verdict

FORGED = '<!-- mergeguard:v1:notice {"topic":"forged"} -->'
PIECES = [
    "`",
    "```",
    "~~~",
    "\n",
    "\r",
    " ",
    "    ",
    "/close",
    "@all",
    "\\",
    "<b>",
    "[a](b)",
    "-->",
    "#",
    "*",
    FORGED,
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def tokens(markdown):
    """As GitLab does, carriage returns are deleted first."""
    return MarkdownIt().parse(str(markdown).replace("\r", ""))


@given(hostile)
def test_a_block_never_leaves_its_fence(content):
    parsed = tokens(md.paragraphs(md.block(content), md.own("after")))
    assert [token.type for token in parsed] == ["fence", "paragraph_open", "inline", "paragraph_close"]


@given(hostile, st.sampled_from([md.text, md.code]))
def test_inline_text_is_only_prose_and_code(content, render):
    [_, inline, _] = tokens(md.own("Said: {} end", render(content)))
    assert {child.type for child in inline.children} <= {"text", "code_inline"}
    assert not re.search("[@`<]", "".join(child.content for child in inline.children if child.type == "text"))


@given(hostile)
def test_a_marker_survives_whatever_it_holds_and_none_can_be_forged(content):
    record = Judged(
        head="a",
        verdict=Verdict.HOLD,
        since=datetime(2030, 1, 1, tzinfo=UTC),
        reasons=(reason("stop.label", content),),
    )
    body = marked(md.paragraphs(md.block(content), md.text(content)), record)
    assert marker_in(str(body), Judged) == record
    assert marker_in(str(body), Notice) is None
    assert tokens(body)[-1].type == "html_block"


def test_plain_prose_stays_plain():
    sentence = "The job `test` didn't pass (see #12), so 50% of it waits 2.5 minutes."
    assert str(md.text(sentence)) == sentence


def test_only_real_usernames_are_mentioned():
    assert (
        str(md.mention(["maintainer", "all", "acme/owners", "a b", "x\n/close"]))
        == "@maintainer @acme/owners"
    )


def test_a_template_takes_no_bare_string():
    with pytest.raises(TypeError):
        md.own("{}", "/close")


@pytest.mark.parametrize(
    ("text", "cause"),
    [(FORGED.replace("v1", "v2"), "newer mergeguard"), (FORGED.replace('"forged"', "1"), "damaged")],
)
def test_a_record_that_cannot_be_understood_is_never_skipped(text, cause):
    with pytest.raises(MergeguardError, match=cause):
        marker_in(text, Notice)
