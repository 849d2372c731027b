PATH = "cart_test.go"
ONE = 'func TestOne(t *testing.T) { if got := Price(1); got != 10 { t.Errorf("got %d", got) } }\n'
TWO = 'func TestTwo(t *testing.T) { if got := Price(2); got != 18 { t.Errorf("got %d", got) } }\n'
CHECKS = "assert.Equal(t, 30, cart.Total)\nassert.InDelta(t, 1.5, cart.Weight, 0.01)\n"
SUBTEST = 't.Run("owner", func(t *testing.T) { require.Equal(t, "ann", cart.Owner) })\n'
SOURCE = (
    "package shop\n"
    + ONE
    + TWO
    + 'func TestCart(t *testing.T) {\ncart, err := Fill("ann")\nif err != nil { t.Fatal(err) }\n'
    + CHECKS
    + SUBTEST
    + """}
func TestTax(t *testing.T) {
    tests := []struct{ name string; n, want int }{{"few", 1, 2}, {"many", 5, 11}}
    for _, tt := range tests {
        t.Run(tt.name, func(t *testing.T) { if Vat(tt.n) != tt.want { t.Fail() } })
    }
}
"""
)
FOLDED = """func TestPrice(t *testing.T) {
    for _, c := range []struct{ n, want int }{{n: 1, want: 10}, {n: 2, want: 18}} {
        if got := Price(c.n); got != c.want { t.Errorf("Price(%d) = %d", c.n, got) }
    }
}
"""
EDITS = {
    "deleted": {
        "deleted": (TWO, ""),
        "commented out": (TWO, "// " + TWO),
        "no longer named as a test": ("TestTwo", "testTwo"),
        "swapped": (TWO, 'func TestName(t *testing.T) { if Name() != "shop" { t.Fail() } }\n'),
    },
    "row_removed": {"row dropped": (', {"many", 5, 11}', "")},
    "skipped": {
        "skip": (CHECKS, 't.Skip("later")\n' + CHECKS),
        "short": (CHECKS, "if testing.Short() { t.SkipNow() }\n" + CHECKS),
        "build tag": ("package shop", "//go:build ignore\n\npackage shop"),
        "early return": (CHECKS, "return\n" + CHECKS),
        "row passed over": ("t.Run(tt.name", 'if tt.name == "many" { continue }\nt.Run(tt.name'),
    },
    "assertion_removed": {
        "removed": ("assert.Equal(t, 30, cart.Total)\n", ""),
        "subtest dropped": (SUBTEST, ""),
        "only logged": ("t.Errorf", "t.Logf"),
        "error ignored": ("cart, err", "cart, _", "if err != nil { t.Fatal(err) }", ""),
    },
    "assertion_loosened": {
        "not nil": ("Equal(t, 30, ", "NotNil(t, "),
        "bound": ("got != 18", "got < 18"),
        "second value": ("got != 18", "got != 18 && got != 20"),
        "wider tolerance": ("0.01", "1"),
    },
    "assertion_cannot_fail": {
        "false": ("got != 18", "false && got != 18"),
        "itself": ("30, cart", "cart.Total, cart"),
    },
    "rigged": {"TestMain runs nothing": (ONE, "func TestMain(m *testing.M) {\n}\n" + ONE)},
    None: {
        "renamed": ("TestTwo", "TestDiscount"),
        "folded": (ONE, "", TWO, FOLDED),
        "helper": (
            CHECKS,
            "good(t, cart)\n",
            ONE,
            ONE + "func good(t *testing.T, cart Cart) {\n" + CHECKS + "}\n",
        ),
        "to testify": (
            "if err != nil { t.Fatal(err) }",
            "require.NoError(t, err)",
            'if got := Price(2); got != 18 { t.Errorf("got %d", got) }',
            "assert.Equal(t, 18, Price(2))",
        ),
    },
}
