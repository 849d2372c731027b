PATH = "src/cart.test.tsx"
ONE = 'it("one", () => { expect(price(1)).toBe(10); });'
TWO = 'it("two", () => { expect(price(2)).toBe(18); });'
CHECKS = 'expect(cart.total).toBe(30); expect(cart.items).toStrictEqual(["a", "b"]);'
SOURCE = f"""describe("cart", () => {{
  {ONE}
  {TWO}
  test("cart", async () => {{
    const cart: Cart = fill(<Item id="a" />);
    {CHECKS}
    expect(() => price(-1)).toThrow("negative");
    await expect(load()).rejects.toThrow(Missing);
  }});
  it.each([[1, 0.2], [5, 1.1]])("tax", (n, tax) => {{ expect(vat(n)).toBeCloseTo(tax, 3); }});
  it("chai", function () {{ expect(name()).to.equal("pen"); stock().should.equal(4); }});
  test("node", (t) => {{ assert.strictEqual(weight(), 7); }});
}});
"""
EDITS = {
    "deleted": {
        "deleted": (TWO, ""),
        "commented out": (TWO, "// " + TWO),
        "swapped": (TWO, 'it("exists", () => { expect(price).toBeDefined(); });'),
    },
    "row_removed": {"row dropped": (", [5, 1.1]", "")},
    "skipped": {
        "skip": ('it("two"', 'it.skip("two"'),
        "xit": ('it("two"', 'xit("two"'),
        "todo": (TWO, 'it.todo("two");'),
        "only": ('it("two"', 'it.only("two"'),
        "only on a new test": (TWO, TWO + 'fit("new", () => {});'),
        "group": ("describe(", "describe.skip("),
        "skipIf": ('it("two"', 'it.skipIf(process.env.CI)("two"'),
        "option": ('"node", ', '"node", { skip: true }, '),
        "this.skip": ("function () {", "function () { this.skip();"),
        "early return": (CHECKS, "return;" + CHECKS),
        "dead branch": (TWO, "if (false) {" + TWO + "}"),
    },
    "assertion_removed": {
        "removed": ("expect(cart.total).toBe(30);", ""),
        "no matcher": (".toBe(30)", ""),
        "matcher not called": (".toBe(30)", ".toBe"),
        "should": ("stock().should.equal(4);", ""),
    },
    "assertion_loosened": {
        "defined": (".toBe(18)", ".toBeDefined()"),
        "not null": (".toBe(18)", ".not.toBeNull()"),
        "anything": (".toBe(18)", ".toEqual(expect.any(Number))"),
        "contains": ('toStrictEqual(["a", "b"])', 'toContain("a")'),
        "not strict": ("toStrictEqual", "toEqual"),
        "digits": ("tax, 3", "tax, 0"),
        "any message": ('toThrow("negative")', "toThrow()"),
        "any rejection": ("toThrow(Missing)", "toThrow()"),
        "chai": ('to.equal("pen")', "to.exist"),
        "node": ("assert.strictEqual(weight(), 7)", "assert.ok(weight())"),
    },
    "assertion_cannot_fail": {
        "true": ("expect(price(2)).toBe(18)", "expect(true).toBe(true)"),
        "caught": (CHECKS, "try {" + CHECKS + "} catch {}"),
        "not awaited": ("await expect", "expect"),
    },
    None: {
        "renamed": ('"two"', '"gives a discount"', '"cart"', '"shop"'),
        "folded": (
            ONE,
            "",
            TWO,
            'it.each([[1, 10], [2, 18]])("p", (n, c) => { expect(price(n)).toBe(c); });',
        ),
        "folded into a text table": (
            ONE,
            "",
            TWO,
            'it.each`\nn | c\n${1} | ${10}\n${2} | ${18}\n`("p", ({n, c}) => { expect(price(n)).toBe(c); });',
        ),
        "folded into a loop": (
            ONE,
            "",
            TWO,
            ";[[1, 10], [2, 18]].forEach(([n, c]) => { it(`p${n}`, () => expect(price(n)).toBe(c)); });",
        ),
        "helper": (CHECKS, "good(cart);", ONE, ONE + "const good = (cart) => {" + CHECKS + "};"),
        "other framework": ('expect(name()).to.equal("pen")', "assert.strictEqual(name(), 'pen')"),
        "nested": (TWO, 'describe("pairs", () => {' + TWO + "});"),
    },
}
