PATH = "spec/cart_spec.rb"
ONE = 'it("one") { expect(price(1)).to eq(10) }\n'
TWO = 'it "two" do\n expect(price(2)).to eq 18\n end\n'
CHECKS = 'expect(cart.owner).to eq("ann")\nexpect(cart.weight).to be_within(0.01).of(1.5)\n'
SOURCE = f"""RSpec.describe Cart do
{ONE}{TWO}
it "fills" do
cart = fill("ann")
{CHECKS}expect {{ price(-1) }}.to raise_error(RangeError)
expect(store).to have_received(:save).with(cart)
end
[3, 4].each do |n|
  it("sells #{{n}}") {{ expect(sells?(n)).to be true }}
end
end
class StockTest < Minitest::Test
  def test_left
    assert_equal 4, stock("pen")
    _(weight("pen")).must_equal 7
    assert_raises(Missing) {{ stock("x") }}
  end
end
"""
EDITS = {
    "deleted": {
        "deleted": (TWO, ""),
        "commented out": (ONE, "# " + ONE),
        "no longer named as a test": ("def test_left", "def left"),
        "swapped": (TWO, 'it("loads") { expect(Cart).not_to be_nil }\n'),
    },
    "row_removed": {"row dropped": ("3, 4", "3")},
    "skipped": {
        "xit": ('it "two"', 'xit "two"'),
        "tag": ('it "two"', 'it "two", :skip'),
        "option": ('it "two"', 'it "two", skip: "later"'),
        "pending": (CHECKS, 'pending "later"\n' + CHECKS),
        "minitest": ("assert_equal", "skip\nassert_equal"),
        "hook": (ONE, "before { skip }\n" + ONE),
        "focus": ('it "two"', 'fit "two"'),
        "early return": ("assert_equal", "return unless ready\nassert_equal"),
    },
    "assertion_removed": {
        "removed": ('expect(cart.owner).to eq("ann")\n', ""),
        "minitest": ('assert_equal 4, stock("pen")', ""),
        "arguments of a call": (".with(cart)", ""),
        "expectation": ('_(weight("pen")).must_equal 7', ""),
        "raises to rescue": (
            'assert_raises(Missing) { stock("x") }',
            'begin; stock("x"); rescue Missing; end',
        ),
    },
    "assertion_loosened": {
        "truthy": ("to eq 18", "to be_truthy"),
        "not nil": ("to eq 18", "not_to be_nil"),
        "bound": ("to eq 18", "to be > 0"),
        "wider tolerance": ("0.01", "1"),
        "type": ("to eq 18", "to be_a(Integer)"),
        "alternative": ("to eq 18", "to eq(18).or eq(20)"),
        "any error": ("raise_error(RangeError)", "raise_error"),
        "minitest": ("assert_equal 4,", "refute_nil"),
    },
    "assertion_cannot_fail": {"true": ('assert_equal 4, stock("pen")', "assert true")},
    None: {
        "renamed": ('"two"', '"gives a discount"'),
        "folded": (
            ONE,
            "",
            TWO,
            '{1 => 10, 2 => 18}.each do |n, c|\nit("p") { expect(price(n)).to eq(c) }\nend\n',
        ),
        "helper": (CHECKS, "good(cart)\n", ONE, ONE + "def good(cart)\n" + CHECKS + "end\n"),
        "other framework": ('assert_equal 4, stock("pen")', 'expect(stock("pen")).to eq(4)'),
    },
}
