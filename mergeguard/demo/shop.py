"""The small project that every chapter starts from."""

CI_FILE = """\
test:
  script:
    - python -m pytest -q
"""
CART = '''\
def total(prices):
    """The sum of the prices, in cents."""
    return sum(prices)
'''
CART_TEST = """\
from shop.cart import total


def test_total_adds_the_prices():
    assert total([250, 100]) == 350
"""
FILES = {
    ".gitlab-ci.yml": CI_FILE,
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "requirements.txt": "flask==3.1.0\n",
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "tests/test_cart.py": CART_TEST,
}

DISCOUNT_ISSUE = ("Offer discounts", "Add `discounted(price, percent)` in `shop/discount.py`.")
DISCOUNT = '''\
def discounted(price, percent):
    """The price in cents after a discount."""
    return price - price * percent // 100
'''
WRONG_DISCOUNT = DISCOUNT.replace("price - ", "")
DISCOUNT_TEST = """\
from shop.discount import discounted


def test_ten_percent_off():
    assert discounted(999, 10) == 900
"""
