"""go.mod."""

import re
from collections.abc import Iterator

from gates.static.itemator.manifests.model import LOCAL, Dependency, Manifest, Unreadable
from rules.text import quoted

_OTHER_DIRECTIVES = ("exclude", "retract", "godebug", "tool", "ignore")


def go_mod(text: str) -> Manifest:
    manifest = Manifest()
    for directive, words, comment in _statements(text):
        if directive == "require" and len(words) == 2:
            indirect = comment.strip().startswith("indirect")
            manifest.dependencies.append(Dependency(words[0], words[1], indirect=indirect))
        elif directive == "replace" and "=>" in words[1:-1]:
            target, *version = words[words.index("=>") + 1 :]
            source = "" if target == words[0] else target if version else LOCAL + target
            manifest.dependencies.append(Dependency(words[0], "".join(version), source, "replaced"))
        elif directive in ("go", "toolchain") and len(words) == 1:
            # `go get` raises these by itself when a new version of a module needs it.
            manifest.dependencies.append(Dependency("go", words[0].removeprefix("go"), indirect=True))
        elif directive == "module" and len(words) == 1:
            manifest.name = words[0]
            manifest.rest.add(words[0])
        elif directive in _OTHER_DIRECTIVES:
            manifest.configure(directive, " ".join(words))
        else:
            raise Unreadable(f"{quoted(' '.join([directive, *words]))} is not a directive")
    return manifest


def _statements(text: str) -> Iterator[tuple[str, list[str], str]]:
    block = ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = re.findall(r'[()]|=>|[^\s()"`]+', code)
        if words[1:] == ["("] and not block:
            block = words[0]
        elif words == [")"] and block:
            block = ""
        elif words and words[1:] != ["(", ")"]:
            yield (block, words, comment) if block else (words[0], words[1:], comment)
    if block:
        raise Unreadable(f"the {quoted(block)} block is never closed")
