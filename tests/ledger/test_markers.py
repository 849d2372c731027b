import pytest
from msgspec import structs

from forge.markdown import own
from ledger import markers
from ledger.markers import Judged, Marked, Notice, PastVerdict, Refusal, Resolved, TakenOver, Why
from rules.errors import MergeguardError
from rules.reasons import reason
from rules.words import Verdict
from tests.support.facts import ACCOUNTS, AGENT, HEAD, HEALER, at, issue, marker_note, note, with_marker
from tests.support.snapshots import judged

NOON = '"2026-03-02T12:00:00Z"'
STORED = [
    (judged(head="h", since=at(0)), f'judged {{"head":"h","verdict":"wait","since":{NOON}}}'),
    (markers.Called(since=at(0)), f'called {{"since":{NOON}}}'),
    (TakenOver(), "taken_over {}"),
    (markers.Kept(merge_request=7), 'kept {"merge_request":7}'),
    (markers.Split(merge_request=7, name="n"), 'split {"merge_request":7,"name":"n"}'),
    (markers.StandsFor(merge_request=7), 'stands_for {"merge_request":7}'),
    (markers.Requested(commit="c", agent=1), 'requested {"commit":"c","agent":1}'),
    (markers.HandedOver(why=Why.ATTEMPTS, commit="c"), 'handed_over {"why":"attempts","commit":"c"}'),
    (markers.HandedOver(why=Why.GAVE_UP, commit="c"), 'handed_over {"why":"gave_up","commit":"c"}'),
    (markers.HandedOver(why=Why.SILENCE, commit="c"), 'handed_over {"why":"silence","commit":"c"}'),
    (markers.HandedOver(why=Why.NEEDS_PERSON, commit="c"), 'handed_over {"why":"needs_person","commit":"c"}'),
    (Notice(topic="t"), 'notice {"topic":"t"}'),
    (
        markers.Opened(branch="b", fingerprint="f", jobs=("j",), commit="c"),
        'opened {"branch":"b","fingerprint":"f","jobs":["j"],"commit":"c"}',
    ),
    (markers.Tied(merge_request=7), 'tied {"merge_request":7}'),
    (Resolved(), "resolved {}"),
    (markers.Filed(task="t"), 'filed {"task":"t"}'),
    (markers.Reverted(suspect=7, by=8), 'reverted {"suspect":7,"by":8}'),
]


@pytest.mark.parametrize(("marker", "stored"), STORED)
def test_the_stored_form_of_a_marker_never_changes(marker, stored):
    text = f"Some words.\n\n<!-- mergeguard:v1:{stored} -->"

    assert with_marker(marker) == text
    assert markers.marker_in(text, type(marker)) == marker


def test_a_field_that_an_older_note_lacks_claims_nothing():
    bare = [
        *(marker for marker, _ in STORED),
        Refusal("key", "status"),
        PastVerdict(at(0), HEAD, Verdict.WAIT),
    ]

    for record in bare:
        for field in structs.fields(record):
            value = getattr(record, field.name)
            if not field.required and "None" in str(field.type):
                assert value is None, field
            elif not field.required:
                assert value == field.type(), field


def test_any_text_survives_in_a_marker_and_cannot_end_it_or_mention_anyone():
    marker = Notice(topic="--> <b> @all `x` \u2028\u2029\x85 XX")

    text = with_marker(marker)

    escaped = r"-\u002d\u003e \u003cb\u003e \u0040all \u0060x\u0060 \u2028\u2029\u0085 XX"
    assert text.endswith(f'{{"topic":"{escaped}"}} -->')
    assert markers.marker_in(text, Notice) == marker


def test_each_of_several_markers_is_found_however_the_lines_end():
    text = str(markers.marked(own("Done."), Resolved(), TakenOver())).replace("\n", " \r\n") + "\n\n"

    assert markers.marker_in(text, Resolved) == Resolved()
    assert markers.marker_in(text, TakenOver) == TakenOver()
    assert markers.marker_in(text, Judged) is None
    assert markers.without_markers(text) == "Done."


def test_a_marker_counts_only_at_the_very_end():
    quoting = with_marker(Resolved()) + "\nThat was a quotation."

    assert markers.marker_in(quoting, Resolved) is None
    assert markers.has_marker(quoting)
    assert not markers.has_marker("mergeguard: keep it")


@pytest.mark.parametrize(
    ("stored", "cause"),
    [('v2:notice {"topic":"t"}', "newer mergeguard"), ('v1:notice {"topic":1}', "damaged.*topic")],
)
def test_a_newer_or_damaged_marker_is_an_error_in_a_note_and_nothing_in_a_description(stored, cause):
    text = f"<!-- mergeguard:{stored} -->"

    with pytest.raises(MergeguardError, match=cause):
        markers.marker_in(text, Notice)
    assert markers.described(issue(description=text), Notice) is None


def test_a_description_may_hold_a_marker():
    assert markers.described(issue(description=with_marker(Resolved())), Resolved) == Resolved()
    assert markers.described(issue(description=None), Resolved) is None


def test_only_the_guards_own_notes_are_records():
    first, second = marker_note(Notice(topic="a"), minute=1), marker_note(Notice(topic="b"), HEALER, 2)
    forged = [marker_note(Notice(topic="c"), AGENT, 3), marker_note(Notice(topic="d"), minute=4, system=True)]
    notes = [first, second, *forged, note("No marker.", HEALER, 5)]

    assert [each.note for each in markers.recorded(notes, Notice, ACCOUNTS)] == [first, second]
    assert markers.latest(notes, Notice, ACCOUNTS) == Marked(Notice(topic="b"), second)
    assert markers.latest(forged, Notice, ACCOUNTS) is None


def test_a_verdict_without_a_history_is_its_own():
    reasons = tuple(reason(code, "Why.") for code in ("stop.label", "mr.fork", "stop.label"))
    history = (PastVerdict(at(1), HEAD, Verdict.MERGE),)

    assert judged(reasons=reasons).verdicts == (
        PastVerdict(at(5), HEAD, Verdict.WAIT, ("stop.label", "mr.fork")),
    )
    assert judged(history=history).verdicts == history
