"""Whatever GitLab or a proxy answers, a run ends with a result or a clear error."""

import re

import pytest
from hypothesis import given, settings

from tests.parsers.bombs import nested
from tests.parsers.replies import served_replies

pytestmark = pytest.mark.xdist_group("replies")


@pytest.fixture(scope="module")
def replies():
    with served_replies() as served:
        yield served


def call_to(replies, ending):
    return next(call for call in replies.calls if call.path.endswith(ending))


def test_a_spoiled_reply_is_no_bug(replies):
    @settings(derandomize=True, max_examples=5, database=None)
    @given(replies.spoilings())
    def run(spoiling):
        replies.run(*spoiling)

    run()


def test_an_unusable_body_is_a_clear_error(replies):
    listing, events = call_to(replies, "/merge_requests"), call_to(replies, "/events")
    deep = nested('{"a":', "1", "}").encode()
    cases = {
        "deep": (listing, 200, {}, b"[%s]" % deep),
        "deep refusal": (listing, 400, {}, deep),
        "half an issue": (call_to(replies, "/closes_issues"), 200, {}, b'[{"project_id": 1}]'),
        "times without a zone": (events, 200, {}, re.sub(r'(\d)Z"', r'\1"', events.reply).encode()),
    }
    assert {name: replies.run(*case) for name, case in cases.items()} == dict.fromkeys(cases, 2)


def test_an_unusable_header_does_no_harm(replies):
    user = call_to(replies, "/user")
    for date in ("Fri, 31 Dec 9999 23:59:59 -2359", f"Tue, 01 Jan 2030 {'9' * 30}:00:00 GMT"):
        assert replies.run(user, 200, {"Date": date}, user.reply.encode()) == 0
    assert replies.run(call_to(replies, "/merge_requests"), 200, {"Link": '<//[>; rel="next"'}, b"[]") == 0
