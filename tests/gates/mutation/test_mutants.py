"""Which mutants are made. Nothing is run here."""

import ast
import sys
from pathlib import Path
from textwrap import dedent

import libcst
import pytest

import gates.running.mutation_gate as gate
from forge.local import open_repository
from gates.running.mutation_gate.generate import mutants_of
from gates.running.mutation_gate.mutants import UNREACHED, in_sampling_order
from gates.running.mutation_gate.operators import mutations
from gates.running.mutation_gate.sources import Source, changed_sources
from rules.settings.mutation_gate import MutationGate


def made(text, lines=None, path="app.py"):
    source = Source(path, dedent(text).lstrip("\n"), "utf-8")
    return mutants_of(source, lines or range(1, len(source.lines) + 1)).mutants


def texts(text, lines=None):
    return ["".join(mutant.after).strip() for mutant in made(text, lines) if mutant.operator != UNREACHED]


def in_function(body):
    return texts("def f(a):\n" + "".join(f"    {line}\n" for line in body.split("\n")))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("1", [("number", "2")]),
        ("'a'", [("string.wrap", "'XXaXX'"), ("string.upper", "'A'")]),
        ("True", [("name", "False")]),
        ("a + b", [("operator", "a - b")]),
        ("not a", [("operator.unary", "a")]),
        ("a.lower()", [("string.method.swap", "a.upper()")]),
        ("f(a)", [("argument.removal", "f(None)")]),
        ("lambda: a", [("lambda", "lambda: None")]),
    ],
)
def test_the_pinned_mutmut_still_gives_named_operators(code, expected):
    found = mutations(libcst.parse_expression(code))
    assert [(name, libcst.Module([]).code_for_node(node)) for name, node in found] == expected


@pytest.mark.parametrize(
    "body",
    [
        "logger.info('got %s', a + 1)",
        "self._log.debug(f'{a}', extra={'b': 1})",
        "logging.getLogger('x').warning('odd')",
        "warnings.warn('old', DeprecationWarning, stacklevel=2)",
        "print('failed', file=sys.stderr)",
        "raise ValueError('bad %r' % a)",
        "raise errors.Refused(f'bad {a + 1}', detail='why') from None",
        "msg = 'bad ' + str(a)\nmsg += '!'\nraise ValueError(msg)",
        "assert a, 'must hold'",
        "'A docstring'\nreturn cast('int', a)",
        "b: Literal['x']\nreturn len(a)",
        "if TYPE_CHECKING:\n    b = 1",
    ],
)
def test_logs_messages_and_types_are_left_out(body):
    assert in_function(body) == []


@pytest.mark.parametrize(
    ("body", "mutant"),
    [
        ("raise HttpError(404, 'gone')", "raise HttpError(405, 'gone')"),
        ("math.log(a + 1)", "math.log(a - 1)"),
        ("print('total')", "print('XXtotalXX')"),
        ("msg = 'hi'\nlog.info(msg)\nreturn msg", "msg = 'XXhiXX'"),
        ("return len(a[1:])", "return len(a[2:])"),
        ("if TYPE_CHECKING:\n    pass\nelse:\n    return 1", "return 2"),
    ],
)
def test_what_only_looks_like_a_message_is_mutated(body, mutant):
    assert mutant in in_function(body)


def test_declarations_and_stubs_are_left_out():
    text = """
        __all__ = ["f"]
        T = TypeVar("T")
        Pair = tuple[int, int]
        log = logging.getLogger("app")
        @overload
        def f(a: int = 1) -> int: ...
        def g(a=1):
            raise NotImplementedError("later")
        if __name__ == "__main__":
            f(1)
    """
    assert made(text) == []


def test_only_the_changed_line_of_a_long_statement_is_mutated():
    text = "def f(a):\n\tif a:\n\t\treturn g(\n\t\t\ta + b,\n\t\t\ta * b,\n\t\t)\n"
    mutants = made(text, lines=[4])

    assert {(mutant.line, mutant.statement) for mutant in mutants} == {(4, range(3, 7))}
    assert ("\t\t\ta - b,\n",) in [mutant.after for mutant in mutants]


def test_syntax_newer_than_our_python_is_read():
    assert texts("type A = int\ndef f[T](a: T):\n    return -a\n") == ["return +a"]


def test_every_mutant_of_our_own_code_is_one_valid_edit():
    source = Source("left_out.py", Path(gate.__file__).with_name("left_out.py").read_text(), "utf-8")
    mutants = mutants_of(source, range(30, 75)).mutants
    trees = {ast.dump(ast.parse(mutant.applied_to(source))) for mutant in mutants[::3]}

    assert len(trees) > 15 and ast.dump(ast.parse(source.text)) not in trees


def test_twin_definitions_keep_their_own_mutants():
    assert len({m.id for m in made("if a:\n  def f(): return -a\nelse:\n  def f(): return -a\n")}) == 2


def test_a_sample_is_the_same_each_time_and_reaches_every_file():
    mutants = [*made("x = [" + "1, " * 50 + "]\n", path="large.py"), *made("x = 1\n", path="small.py")]
    order = in_sampling_order(mutants)

    assert order == in_sampling_order(mutants[::-1])
    assert {mutant.path for mutant in order[:2]} == {"large.py", "small.py"}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("# A", "# coding: latin-1").rstrip().encode("latin-1"),
    ],
    ids=["BOM and CRLF", "carriage returns", "latin-1 without a last line feed"],
)
def test_a_file_means_the_same_however_it_is_saved(repo, save):
    text = "# A\nx = 'é'\ndef f(a):\n    return {}\n"
    repo.change({"app.py": save(text.format("a"))}, {"app.py": save(text.format("-a"))})
    with open_repository(repo.path) as repository:
        [source] = changed_sources(repository.diff("main", "HEAD"), MutationGate())
    [mutant] = mutants_of(source, source.changed).mutants

    assert mutant.line == 4
    assert ast.dump(ast.parse(mutant.applied_to(source))) == ast.dump(ast.parse(text.format("+a")))


def test_what_runs_in_the_projects_interpreter_needs_only_python_3_9_pytest_and_coverage():
    for file in Path(gate.__file__).with_name("inside").glob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text(), feature_version=(3, 9))))
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        assert {name.partition(".")[0] for name in names} <= {"pytest", "coverage", *sys.stdlib_module_names}
