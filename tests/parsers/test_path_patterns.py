from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from rules.paths import PathPatterns

_names = st.lists(st.sampled_from(["a", "b", "ab", "*", "*", "?", "[ab]"]), min_size=1, max_size=5).map(
    "".join
)
_bodies = st.lists(st.sampled_from(["**", "a", "*"]) | _names, min_size=1, max_size=6).map("/".join)
_patterns = st.tuples(st.sampled_from(["", "", "/", "!"]), _bodies, st.sampled_from(["", "", "/"])).map(
    "".join
)


def _path_like(pattern, random):
    """Most random paths would match nothing."""
    fillings = {"*": ["", "a", "b", "ab", "/a/", "/b/a/"], "?": "ab", "!": [""]}
    text = "".join(
        random.choice(fillings.get(char, char)) for char in pattern.replace("[ab]", "?")
    ) + random.choice(["", "/a", "b"])
    return "/".join(filter(None, text.split("/"))) or "a"


@settings(derandomize=True, max_examples=40)
@given(st.lists(_patterns, min_size=1, max_size=3), st.randoms(use_true_random=True))
def test_patterns_that_cannot_backtrack_match_what_the_librarys_own_match(patterns, random):
    ours, theirs = PathPatterns(patterns), GitIgnoreSpec.from_lines(patterns)
    for path in (_path_like(random.choice(patterns), random) for _ in range(30)):
        assert ours.matches(path) == theirs.match_file(path), path


def test_a_broken_pattern_matches_only_its_own_spelling():
    patterns = PathPatterns(["[z-a].py", "!", "docs/"])
    assert [patterns.matches(path) for path in ("[z-a].py", "z.py", "docs/a")] == [True, False, True]
