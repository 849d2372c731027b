"""Checked with a real CommonMark parser: what others wrote never leaves code."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forge import markdown as md
from ledger.markers import Judged, Notice, marked, marker_in
from rules.errors import MergeguardError
from rules.reasons import reason
from rules.words import Verdict
from sandbox.markdown import extract_commands, mentions

FORGED = '<!-- mergeguard:v1:notice {"topic":"forged"} -->'
PIECES = [
    *("`", "``", "```", "````", "~~~", "~~", "\n", "\n\n", "\r", "\u2028", "\x0b", "\0", " ", "    ", "\t", "\\"),
    *("/close", "@all", "@maintainer", "<b>", "</details>", "<!--", "-->", "&#64;all", "#", "*", "_", "|", "$"),
    *("[a](b)", "![a](b)", "[a]: b", "]", "1. ", "- ", "> ", ">>>", "---", "a", FORGED),
]  # fmt: skip
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)
PARSER = MarkdownIt().enable(["table", "strikethrough"])


def tokens(markdown):
    """As GitLab does, carriage returns are deleted first."""
    return PARSER.parse(str(markdown).replace("\r", ""))


def note_with(content):
    """Others' text in every kind of place where a note has it."""
    said, name = md.text(f"Said {content} end"), md.code(content)
    return md.paragraphs(
        md.line(md.own("**Hold**"), said, name),
        md.bullets([said, md.link(name, f"https://gitlab.example/{content}"), md.line(name, name)]),
        md.folded("Evidence", md.paragraphs(md.block(content), md.block(content))),
        md.own("The end."),
    )


def layout(markdown):
    """All but the prose and the code."""
    parts = (part for token in tokens(markdown) for part in (token, *(token.children or ())))
    return [part.type for part in parts if part.type not in ("text", "code_inline")]


def assert_all_is_in_the_fence(content):
    fence, *rest = tokens(md.paragraphs(md.block(f"first{content}last"), md.own("after")))
    assert (fence.type, fence.info) == ("fence", "text")
    assert fence.content.startswith("first")
    assert fence.content.endswith(("last\n", "…\n"))
    assert [token.content for token in rest] == ["", "after", ""]


@given(hostile)
@example("\n``\r`\n/close")
@example("\n" + "`" * 30_000 + "\n")
@example("a" * 19_990 + "\n```\n" * 5)
def test_a_block_never_leaves_its_fence(content):
    assert_all_is_in_the_fence(content)


def test_that_check_notices_a_fence_that_is_too_short(monkeypatch):
    monkeypatch.setattr(md, "block", lambda content: md.Markdown(f"```text\n{content}\n```"))
    with pytest.raises(AssertionError):
        assert_all_is_in_the_fence("\n```\n")


@given(hostile)
@example("a]: b")
@example("a" * 1_990 + " `@all /close` " * 5)
def test_others_text_changes_no_notes_layout_and_mentions_or_commands_nothing(content):
    note = note_with(content)
    assert layout(note) == layout(note_with("plain"))
    prose = (child for token in tokens(note) for child in token.children or () if child.type == "text")
    assert not re.search("[@`<]", "".join(child.content for child in prose))
    assert mentions(str(note)) == []
    assert extract_commands(str(note), {"close"})[1] == []


@given(hostile)
@example("1. a")
@example("1)")
def test_text_at_the_start_of_a_line_stays_a_paragraph(content):
    assert layout(md.line(md.text(content), md.own("end"))) == ["paragraph_open", "inline", "paragraph_close"]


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
