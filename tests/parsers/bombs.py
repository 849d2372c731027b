"""Inputs that are made to exhaust a reader, and each stated limit with an input on either side of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tests.parsers.readers import DOCUMENTS, FILES, READERS

KIB, MIB = 1 << 10, 1 << 20
DEEP = 100_000
_TASK = FILES["tasks/T-2.yml"]


@dataclass(frozen=True)
class Limit:
    reader: str
    most: int
    of_size: Callable[[int], str]
    says: str

    def check_at(self):
        refusal = READERS[self.reader].refusal(self.of_size(self.most).encode())
        assert self.says not in refusal
        return refusal

    def check_past(self):
        return Bomb(self.reader, lambda: self.of_size(self.most + 1), self.says).check()


@dataclass(frozen=True)
class Bomb:
    reader: str
    text: Callable[[], str]
    says: str = ""
    """Part of the refusal, where it has to be refused."""

    def check(self):
        refusal = READERS[self.reader].refusal(self.text().encode())
        assert self.says in refusal, refusal[:300]
        return refusal[:300]


def padded(reader, filler=" "):
    def of_size(size):
        sample = READERS[reader].sample
        return sample + filler[0] + filler[-1] * (size - len(sample.encode()) - 1)

    return of_size


def nested(opening, middle, closing, depth=DEEP):
    return opening * depth + middle + closing * depth


def numbered(template, count):
    return "".join(template.replace("№", str(number)) for number in range(1, count + 1))


def _size(reader, most, filler=" "):
    return Limit(reader, most, padded(reader, filler), f" {most // MIB} MiB")


LIMITS = {
    "policy, size": Limit("policy", MIB, padded("policy"), "1024 KiB"),
    "policy, nesting": Limit("policy", 50, lambda n: nested("[", "a", "]", n), "50 levels"),
    "policy, values": Limit(
        "policy", 200_000, lambda n: f"hold_labels: [{'a,' * (n - 3)}]", "200,000 values"
    ),
    "policy, text behind aliases": Limit(
        "policy",
        4 * MIB,
        lambda n: f"[&a {'a' * KIB}, {'*a,' * (n // KIB - 1)} '{'a' * (n % KIB)}']",
        "4 MiB",
    ),
    "task, size": Limit("tasks/T-2.yml", MIB, padded("tasks/T-2.yml"), "1024 KiB"),
    "file with protected keys, size": Limit("tsconfig.json", MIB, padded("tsconfig.json"), "1024 KiB"),
    "manifest, size": _size("composer.json", MIB),
    "manifest, nesting": Limit("composer.json", 50, lambda n: nested('{"a":', "1", "}", n), "50 levels"),
    "lock file, size": _size("composer.lock", 16 * MIB),
    "lock file, nesting": Limit("pnpm-lock.yaml", 50, lambda n: nested("[", "a", "]", n), "50 levels"),
    "any changed file, size": _size(".env", 16 * MIB),
    "Python, size": Limit("src/cart.py", 2 * MIB, padded("src/cart.py", "#a"), "2 MiB of Python"),
    "test file, size": _size("cart_test.go", MIB),
    "test file, nesting": Limit("tests/test_cart.py", 120, lambda n: "a" + ".a" * (n - 3), "120 levels"),
    "scanner's report, size": _size("SARIF", 64 * MIB),
    "mutation shard, size": _size("mutation shard", 64 * MIB),
    "XML, size": _size("JUnit", 128 * MIB),
    "XML, nesting": Limit("JUnit", 100, lambda n: nested("<testsuite>", "", "</testsuite>", n), "100 levels"),
    "XML, elements": Limit(
        "JUnit", 3_000_000, lambda n: f"<testsuite>{'<a/>' * (n - 1)}</testsuite>", "3,000,000"
    ),
    "file named on the command line, size": _size("trial record", 16 * MIB),
}

_LAUGHS = "a0: &a0 [a, a]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
_MERGES = "a0: &a0 {a: a}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
_BY_SYNTAX = {
    "yaml": {
        "deep lists": lambda: nested("[", "", "]"),
        "deep blocks": lambda: "- " * DEEP,
        "aliases of aliases": lambda: _LAUGHS,
        "merges of merges": lambda: _MERGES,
    },
    "json": {"deep lists": lambda: nested("[", "", "]"), "deep mappings": lambda: nested('{"a":', "1", "}")},
    "toml": {
        "deep lists": lambda: "a = " + nested("[", "", "]"),
        "a key of many parts": lambda: "a." * DEEP + "a = 1",
    },
    "xml": {"deep elements": lambda: nested("<a>", "", "</a>")},
}
_DEEP_CODE = {
    "src/cart.py": "x = {}",
    "setup.py": "setup(install_requires={})",
    "tests/test_cart.py": "def test_a():\n    assert {}",
    "src/cart.ts": "export const a = {};",
    "src/cart.test.tsx": "test('a', () => expect({}));",
    "cart_test.go": "package a\nfunc TestA(t *testing.T) {{ a := {} }}",
    "src/test/java/CartTest.java": "class A {{ @Test void a() {{ assertTrue({}); }} }}",
    "spec/cart_spec.rb": "it('a') {{ expect({}) }}",
    "src/cart.rs": "#[test]\nfn a() {{ assert!({}); }}",
    "Shop.Tests/CartTests.cs": "class A {{ [Fact] void A() {{ Assert.True({}); }} }}",
    "Gemfile": "gem {}",
    "build.gradle": "dependencies {{ api {} }}",
    "requirements.txt": "oldlib; {}",
}
_DEEP_SCOPES = {
    "src/cart.ts": "export namespace a {",
    "src/main/java/Cart.java": "public class A {",
    "Shop/Cart.cs": "namespace a {",
    "src/cart.rs": "pub mod a {",
    "build.gradle": "a {",
}
_STARS = "*a" * 12 + "*b"
_LAUGHING_POM = "".join(f"<a{n}>{f'${{a{n + 1}}}' * 9}</a{n}>" for n in range(30))

BOMBS = {
    **{
        f"{name}: {kind}": Bomb(name, text)
        for name, reader in READERS.items()
        for kind, text in _BY_SYNTAX.get(reader.syntax, {}).items()
    },
    **{
        f"{name}: deep brackets": Bomb(name, lambda code=code: code.format(nested("(", "1", ")", 5000)))
        for name, code in _DEEP_CODE.items()
    },
    **{
        f"{name}: deep scopes": Bomb(name, lambda opening=opening: nested(opening, "", "}", 2000))
        for name, opening in _DEEP_SCOPES.items()
    },
    "policy: aliases of a long text": Bomb(
        "policy", lambda: f"hold_labels: [&a {'a' * 500_000}, {'*a,' * 100_000}]", "4 MiB"
    ),
    "policy: many unknown keys": Bomb("policy", lambda: numbered("k№: 1\n", 40_000), "unknown key"),
    "policy: many agents": Bomb("policy", lambda: f"agents: [{numbered('№,', 60_000)} 1]", "twice"),
    "policy: bare names after a long list": Bomb(
        "policy", lambda: f"hold_labels: [{'a,' * 190_000}]\nowners: [{'@a, ' * 30}]", "bare `@`"
    ),
    "policy: many directives": Bomb("policy", lambda: numbered("%TAG !№! a\n", 69_000) + "---"),
    "policy: a pattern of very many stars": Bomb(
        "policy", lambda: f"approval: {{paths: ['{'*a' * 20_000}']}}"
    ),
    "task: many scopes": Bomb(
        "tasks/T-2.yml", lambda: _TASK.replace("src/**/*.py", numbered("a№/*,", 20_000)), "1,000"
    ),
    "CI file: an include of many stars": Bomb(".gitlab-ci.yml", lambda: f"include: 'ci/{_STARS}.yml'"),
    "CI file: an include of open inputs": Bomb(".gitlab-ci.yml", lambda: f"include: '{'$[[' * 300_000}'"),
    "issue: a scope of many stars": Bomb("issue", lambda: "Scope: `docs/*a*a*a*a*a*b`"),
    "issue: a broken pattern": Bomb("issue", lambda: "Scope: `[z-a]/*.py`"),
    "issue: a path of many parts": Bomb("issue", lambda: "## Scope\n" + "/.." * 100_000),
    "uv.lock: a long source": Bomb("uv.lock", lambda: f"[[package]]\nsource = '{'a' * 500_000}'"),
    "package.json: a long version": Bomb(
        "package.json", lambda: FILES["package.json"].replace("^1", "1" * 500_000 + "-")
    ),
    "src/cart.rs: many empty lines": Bomb("src/cart.rs", lambda: "\n" * 500_000 + FILES["src/cart.rs"]),
    "group policy: many locks": Bomb("group policy", lambda: f"locked: [{'mode,' * 20_000}]"),
    "policy: a freeze until further notice": Bomb(
        "policy", lambda: "freeze: {windows: [{from: 2030-01-01, to: 9999-12-31}]}"
    ),
    "policy: a broken pattern": Bomb(
        "policy", lambda: "approval: {paths: ['[z-a]']}", "not a valid path pattern"
    ),
    "SARIF: half a character": Bomb("SARIF", lambda: '{"runs": [{"\\ud800": 1}]}', "malformed"),
    "marker: a time without a zone": Bomb(
        "marker", lambda: DOCUMENTS["marker"].replace('Z"', '"'), "damaged"
    ),
    "trial record: a time without a zone": Bomb(
        "trial record", lambda: DOCUMENTS["trial record"].replace('Z"', '"'), "no zone"
    ),
    "saved snapshot: the last year": Bomb(
        "saved snapshot",
        lambda: re.sub(r'"\d{4}-', '"9999-', READERS["saved snapshot"].sample),
        "out of range",
    ),
    "go.sum: a name of many parts": Bomb("go.sum", lambda: f"a.example{'/a' * 100_000} v1.0.0 h1:ab="),
    "cart.go: a long receiver": Bomb(
        "cart.go", lambda: FILES["cart.go"].replace("(c ", f"({'c' * 200_000} ")
    ),
    "jest.config.js: a long number": Bomb(
        "jest.config.js", lambda: FILES["jest.config.js"].replace("80", "8" * 200_000)
    ),
    "pom.xml: properties of properties": Bomb(
        "pom.xml",
        lambda: f"<project><version>${{a0}}</version><properties>{_LAUGHING_POM}</properties></project>",
        "longer than",
    ),
    "src/cart.py: a row of parameter marks": Bomb(
        "src/cart.py", lambda: 'q = "SELECT * FROM a WHERE b IN (%s)" % ",".join(' + "'?'" * 100_000 + "\n)"
    ),
    "SARIF: a path of many parts": Bomb(
        "SARIF", lambda: DOCUMENTS["SARIF"].replace("/builds/", "/a" * 200_000 + "/")
    ),
    "Stryker: a path of many parts": Bomb(
        "Stryker", lambda: DOCUMENTS["Stryker"].replace("src/", "/a" * 200_000 + "/src/")
    ),
    "Stryker: a span without end": Bomb(
        "Stryker", lambda: DOCUMENTS["Stryker"].replace('2, "column": 10', f'{"9" * 19}, "column": 10')
    ),
}

COSTLY = re.compile(
    r"^(XML, (size|elements)|mutation shard, size|scanner's report, size|lock file, size|policy, values)"
    r"|^policy: (many|bare|a pattern)|^task: many|parameter marks|empty lines|issue: a path|a long (version|number)"
    r"|deep scopes|^(?!tests/).*deep brackets"
    r"|^(?!policy|SARIF|package\.json|pyproject|JUnit|marker).*: (deep [lme]|deep blocks|\w+ of (aliases|merges))"
)
"""Left to the benchmark: the slow ones, and most repeats of one document for another reader."""
