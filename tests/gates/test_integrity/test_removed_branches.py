"""A test may go with the branch of a function that it covered, and no other test may."""

import pytest

from tests.support.integrity import edited, found

PATH = "tests/test_cart.py"
BULK, EMPTY = "    if n > 100:\n        return n * 8\n", "    if n < 0:\n        raise ValueError(n)\n"
PRICE = f"def price(n):\n{BULK}{EMPTY}    return n * 10\n"
PLAIN_TEST = "def test_price():\n    assert price(2) == 20\n"
BULK_TEST = "def test_many():\n    assert price(100 + 5) == 840\n"
ERROR_TEST = "def test_negative():\n    with pytest.raises(ValueError):\n        price(-3)\n"
TESTS = PLAIN_TEST + BULK_TEST + ERROR_TEST


def remove(repo, branch, test, *arguments, more=""):
    head = {"cart.py": edited(PRICE, branch, "") + more, PATH: edited(TESTS, test, "")}
    return found(repo, {"cart.py": PRICE, PATH: TESTS}, head, *arguments)


@pytest.mark.parametrize(("branch", "test"), [(BULK, BULK_TEST), (EMPTY, ERROR_TEST)])
def test_a_test_goes_with_its_branch(repo, branch, test):
    assert remove(repo, branch, test) == []


@pytest.mark.parametrize(("branch", "test"), [(BULK, PLAIN_TEST), (BULK, ERROR_TEST), (EMPTY, BULK_TEST)])
def test_the_test_of_another_branch_stays(repo, branch, test):
    assert remove(repo, branch, test) == ["deleted"]


def test_a_branch_that_moves_to_another_function_keeps_its_test(repo):
    assert remove(repo, EMPTY, ERROR_TEST, more=f"def validate(n):\n{EMPTY}") == ["deleted"]


def test_a_repair_may_not_drop_a_branch_with_its_test(repo):
    assert remove(repo, EMPTY, ERROR_TEST, "--repair") == ["deleted"]


WRAP = "    if options.get(GIFT_WRAP):\n        order.add(paper(order), ribbon(order))\n"
ORDER = f"def place(order, options):\n{WRAP}    return order\n"
WRAP_TEST = "def test_wrapping():\n    assert run('--gift-wrap').total == 12\n"


@pytest.mark.parametrize(
    ("product", "staying", "arguments", "codes"),
    [
        ("", "", (), []),
        ("", "", ("--repair",), ["deleted"]),
        (WRAP.replace("GIFT_WRAP", "WRAP"), "", (), ["deleted"]),
        ("    gift_wrap(order)\n", "", (), ["deleted"]),
        ("", "def test_help():\n    assert '--gift-wrap' in usage()\n", (), ["deleted"]),
    ],
    ids=["cut out", "in a repair", "renamed", "respelled", "still tested"],
)
def test_a_test_goes_with_a_word_that_the_product_loses(repo, product, staying, arguments, codes):
    base = {"order.py": ORDER, PATH: WRAP_TEST + staying}
    assert found(repo, base, {"order.py": edited(ORDER, WRAP, product), PATH: staying}, *arguments) == codes


def test_a_test_stays_if_most_of_its_assertions_are_about_code_that_stays(repo):
    tax, test = (
        "def tax(n):\n    return n / 5\n",
        PLAIN_TEST + "    assert price(3) == 30\n    assert tax(5) == 1\n",
    )
    assert found(repo, {"cart.py": PRICE + tax, PATH: test}, {"cart.py": PRICE, PATH: ""}) == ["deleted"]


def test_a_long_string_does_not_hide_the_code_after_it(repo):
    banner, end = 'BANNER = """\nShop\n"""\n', 'def main():\n    """Runs."""\n'
    base = {"cart.py": banner + PRICE + end, PATH: TESTS}
    head = {"cart.py": edited(base["cart.py"], BULK, ""), PATH: edited(TESTS, BULK_TEST, "")}
    assert found(repo, base, head) == []


def test_a_row_goes_with_its_branch(repo):
    source = 'func Rate(zone string) int {\n\tswitch zone {\n\tcase "eu":\n\t\treturn 7\n\t}\n\treturn 9\n}\n'
    test = (
        'func TestRate(t *testing.T) {\nfor _, c := range []row{{"eu", 7}, {"us", 9}} {\n'
        "assert.Equal(t, c.want, Rate(c.zone))\n}\n}\n"
    )
    head = {
        "rate.go": edited(source, '\tcase "eu":\n\t\treturn 7\n', ""),
        "rate_test.go": edited(test, '{"eu", 7}, ', ""),
    }
    assert found(repo, {"rate.go": source, "rate_test.go": test}, head) == []
