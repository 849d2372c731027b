"""What undoing a merge gives, worked out without a checkout."""

from forge.mirror import Merged, Mirror

_AUTHOR = ("-c", "user.name=mergeguard", "-c", "user.email=mergeguard@example.invalid")


def undone(mirror: Mirror, tip: str, before: str, landed: str) -> Merged | None:
    """`tip` without what changed from `before` to `landed`. The scratch commit never leaves the mirror."""
    scratch = mirror.text(*_AUTHOR, "commit-tree", "-p", landed, "-m", "Undo", mirror.tree_of(before))
    return mirror.merged(tip, scratch)
