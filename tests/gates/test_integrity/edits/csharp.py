PATH = "Shop.Tests/CartTests.cs"
ONE = "[Fact] public void One() { Assert.Equal(10, Price(1)); }\n"
TWO = "[Fact] public void Two() { Assert.Equal(18, Price(2)); }\n"
CHECKS = 'cart.Owner.Should().Be("ann"); Assert.That(cart.Weight, Is.EqualTo(1.5).Within(0.01));'
THROWS = "Assert.Throws<RangeException>(() => Price(-1));"
SOURCE = f"""namespace Shop;
public class CartTests {{
{ONE}{TWO}
[Test] public async Task Cart() {{ var cart = await Fill("ann"); {CHECKS} }}
[TestMethod] public void Negative() {{ {THROWS} Assert.AreEqual(4, Stock(), "left"); }}
[Theory] [InlineData(1, 2)] [InlineData(5, 11)] public void Tax(int n, int tax) => Assert.Equal(tax, Vat(n), 3);
[Theory] [MemberData(nameof(Sizes))] public void Sells(int n) {{ Assert.True(CanSell(n)); }}
public static IEnumerable<object[]> Sizes => new[] {{ new object[] {{ 3 }}, new object[] {{ 4 }} }};
}}
"""
FOLDED = "[TestCase(1, 10)] [TestCase(2, 18)] public void P(int n, int c) { Assert.Equal(c, Price(n)); }\n"
EDITS = {
    "deleted": {
        "deleted": (TWO, ""),
        "commented out": (TWO, "// " + TWO),
        "attribute removed": ("[Fact] public void Two", "public void Two"),
        "swapped": (TWO, "[Fact] public void Builds() { Assert.NotNull(new Shop()); }"),
    },
    "row_removed": {
        "row dropped": ("[InlineData(5, 11)]", ""),
        "member shortened": (", new object[] { 4 }", ""),
    },
    "skipped": {
        "Skip": ("[Fact]", '[Fact(Skip = "later")]'),
        "Skip on a row": ("(5, 11)", '(5, 11, Skip = "later")'),
        "Ignore": ("[Test]", '[Test, Ignore("later")]'),
        "Inconclusive": (THROWS, "Assert.Inconclusive();" + THROWS),
        "not compiled": (TWO, f"#if false\n{TWO}#endif\n"),
        "early return": (CHECKS, "return;" + CHECKS),
    },
    "assertion_removed": {
        "removed": ('cart.Owner.Should().Be("ann");', ""),
        "throws to try": (THROWS, "try { Price(-1); } catch (RangeException) {}"),
    },
    "assertion_loosened": {
        "not null": ("Equal(18, ", "NotNull("),
        "fluent": ('Be("ann")', "NotBeNull()"),
        "constraint": ("Is.EqualTo(1.5).Within(0.01)", "Is.Not.Null"),
        "wider tolerance": ("0.01", "1"),
        "fewer digits": ("Vat(n), 3", "Vat(n), 1"),
        "any error": ("Throws<RangeException>", "ThrowsAny<Exception>"),
    },
    "assertion_cannot_fail": {
        "true": ("Equal(18, Price(2))", "True(true)"),
        "caught": (CHECKS, "try {" + CHECKS + "} catch {}"),
    },
    None: {
        "renamed": ("void Two", "void Discount"),
        "folded": (ONE, "", TWO, FOLDED),
        "helper": (CHECKS, "Good(cart);", ONE, ONE + "static void Good(Cart cart) {" + CHECKS + "}"),
        "other framework": ('Assert.AreEqual(4, Stock(), "left")', "Assert.That(Stock(), Is.EqualTo(4))"),
    },
}
