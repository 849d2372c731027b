import random

import pytest
from markdown_it import MarkdownIt

from sandbox.markdown import extract_commands, mentions


def obeyed(text):
    return bool(extract_commands(text, {"close"})[1])


@pytest.mark.parametrize(
    "text",
    [
        "/close",
        "text\n/CLOSE  ",
        "/cl\rose",
        "```\nlog\n``\r`\n/close",
        "````\n`````\n/close",
        "- a\n  ```\n/close",
        "</details>\n\n    ```\n/close\n    ```",
    ],
)
def test_a_command_in_a_paragraph_is_obeyed(text):
    assert obeyed(text)


@pytest.mark.parametrize(
    "text",
    [
        "````\n```\n/close\n````",
        "~~~\n/close",
        "`a\n/close\nb`",
        "> /close",
        " /close",
        "<!--\n/close\n-->",
        "/closet",
    ],
)
def test_a_command_elsewhere_stays_text(text):
    assert extract_commands(text, {"close"}) == (text, [])


def test_no_command_that_a_commonmark_parser_would_see_is_missed():
    pieces = [
        "",
        "",
        "text",
        "```",
        "````",
        "~~~",
        "  ```",
        "    ```",
        "> q",
        "> ```",
        ">",
        "- item",
        "- ```",
    ]
    pieces += [
        "2. item",
        "# head",
        "# `",
        "`",
        "a ` b",
        "<details>",
        "</details>",
        "<!--",
        "-->",
        "---",
        "/close",
    ]
    chance, parser, seen = random.Random(3), MarkdownIt(), 0
    for _ in range(3000):
        text = "\n".join([*chance.choices(pieces, k=chance.randint(1, 5)), "/close", chance.choice(pieces)])
        tokens = parser.parse(text)
        paragraphs = [
            tokens[at + 1] for at, t in enumerate(tokens) if t.type == "paragraph_open" and not t.level
        ]
        if any(c.type == "text" and c.content == "/close" for inline in paragraphs for c in inline.children):
            seen += 1
            assert obeyed(text), text
    assert seen > 300


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@a and @b.c. Mail x@y.example", ["a", "b.c"]),
        ("> @a\n\n- @b", ["a", "b"]),
        ("`@a`\n```\n@b\n```\n<!-- @c -->\n<code>@d</code>", []),
        ("<details><summary>`@a`</summary>\n\n`@b`\n\n</details>", ["a"]),
        ("- item\n\n  ```\n  @a\n  ```", []),
        ("a ` b\n- @a ` c", ["a"]),
    ],
)
def test_mentions_count_outside_code(text, names):
    assert mentions(text) == names
