PATH = "src/test/java/CartTest.java"
ONE = "@Test void one() { assertEquals(10, price(1)); }"
TWO = "@Test void two() { assertEquals(18, price(2)); }"
CHECKS = 'assertThat(cart.owner()).isEqualTo("ann"); assertEquals(1.5, cart.weight(), 0.01);'
THROWS = "assertThrows(RangeException.class, () -> price(-1));"
SOURCE = f"""class CartTest {{
  {ONE}
  {TWO}
  @Test void cart() {{ Cart cart = fill("ann"); {CHECKS} verify(store).save(cart); }}
  @Test void negative() {{ {THROWS} }}
  @Test(expected = Missing.class) public void old() {{ load("x"); }}
  @ParameterizedTest @ValueSource(ints = {{3, 4}}) void even(int n) {{ assertTrue(sells(n)); }}
  @ParameterizedTest @MethodSource("taxes") void tax(int n, int tax) {{ assertEquals(tax, vat(n)); }}
  static Stream<Arguments> taxes() {{ return Stream.of(Arguments.of(1, 2), Arguments.of(5, 11)); }}
}}
"""
FOLDED = (
    '@ParameterizedTest @CsvSource({"1, 10", "2, 18"}) void p(int n, int c) { assertEquals(c, price(n)); }'
)
EDITS = {
    "deleted": {
        "deleted": (TWO, ""),
        "commented out": (TWO, f"/* {TWO} */"),
        "annotation removed": ("@Test void two", "void two"),
        "swapped": (TWO, "@Test void loads() { assertNotNull(new Cart()); }"),
    },
    "row_removed": {"value dropped": ("3, 4", "3"), "provider shortened": (", Arguments.of(5, 11)", "")},
    "skipped": {
        "Disabled": (TWO, "@Disabled " + TWO),
        "Ignore on the class": ("class", '@Ignore("x") class'),
        "only on one system": (TWO, "@EnabledOnOs(OS.AIX) " + TWO),
        "assumeTrue": (CHECKS, "assumeTrue(false);" + CHECKS),
        "early return": (CHECKS, "if (true) return;" + CHECKS),
    },
    "assertion_removed": {
        "removed": ('assertThat(cart.owner()).isEqualTo("ann");', ""),
        "no matcher": ('.isEqualTo("ann")', ""),
        "verify": ("verify(store).save(cart);", ""),
        "throws to try": (THROWS, "try { price(-1); } catch (RangeException e) {}"),
    },
    "assertion_loosened": {
        "not null": ("assertEquals(18, ", "assertNotNull("),
        "AssertJ": ('isEqualTo("ann")', "isNotEmpty()"),
        "wider tolerance": ("0.01", "1.0"),
        "any error": ("RangeException", "Exception"),
        "any error in JUnit 4": ("Missing", "Throwable"),
    },
    "assertion_cannot_fail": {
        "true": ("assertEquals(18, price(2))", "assertTrue(true)"),
        "caught": (CHECKS, "try {" + CHECKS + "} catch (AssertionError e) {}"),
    },
    None: {
        "renamed": ("void two", "void discount"),
        "folded": (ONE, "", TWO, FOLDED),
        "helper": (CHECKS, "good(cart);", ONE, ONE + "private void good(Cart cart) {" + CHECKS + "}"),
        "to AssertJ": (
            "assertEquals(18, price(2))",
            'assertThat(price(2)).as("pairs").isEqualTo(18)',
            THROWS,
            "assertThatThrownBy(() -> price(-1)).isInstanceOf(RangeException.class);",
        ),
        "to Hamcrest": ("assertEquals(18, price(2))", "assertThat(price(2), is(equalTo(18)))"),
        "message first": ("assertEquals(18", 'assertEquals("pairs", 18'),
        "to JUnit 5": (
            "(expected = Missing.class)",
            "",
            'load("x");',
            'assertThrows(Missing.class, () -> load("x"));',
        ),
        "try and fail": (THROWS, "try { price(-1); fail(); } catch (RangeException e) {}"),
    },
}
