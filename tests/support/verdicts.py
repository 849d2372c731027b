"""A verdict that an earlier run left in a project in memory."""

from guard.decide import decide
from guard.publish import Publisher
from guard.read import read_snapshot


def recorded_verdict(shop):
    """That run wrote the note and the label, and no more."""
    seen = read_snapshot(shop.state(), shop.mrs[7])
    publisher, decision = Publisher(seen, shop.policy, shop.merge_writer), decide(seen, shop.policy)
    publisher.write_verdict(decision)
    publisher.update(decision)
    shop.writes, shop.calls = [], []
    return publisher.snapshot.record
