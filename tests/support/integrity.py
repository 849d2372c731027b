"""Runs test_integrity on one edit of a small project."""


def found(repo, base, head, *arguments, **options):
    """The findings' codes, without the gate's name."""
    checked = repo.change(base, head).check(*arguments, gate="test_integrity", **options)
    return sorted({code.removeprefix("test_integrity.") for code in checked.codes})


def edited(text, *steps):
    """`steps` alternate between a piece of the text and what replaces it."""
    for old, new in zip(steps[::2], steps[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text
