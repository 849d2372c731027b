PATH = "src/cart.rs"
ONE = "#[test] fn one() { assert_eq!(price(1), 10); }\n"
TWO = "#[test] fn two() { assert_eq!(price(2), 18); }\n"
CHECKS = 'assert_eq!(cart.owner, "ann"); assert!((cart.weight - 1.5).abs() < 0.01);'
SOURCE = f"""pub fn price(n: i32) -> i32 {{ assert!(n >= 0); n * 10 }}
#[cfg(test)]
mod tests {{
{ONE}{TWO}
#[tokio::test] async fn cart() {{ let cart = fill("ann").await; {CHECKS} }}
#[test] #[should_panic(expected = "negative")] fn negative() {{ price(-1); }}
#[rstest] #[case(1, 2)] #[case::many(5, 11)] fn tax(#[case] n: i32, #[case] tax: i32) {{ assert_eq!(vat(n), tax); }}
parses!(empty, "", 0);
}}
"""
FOLDED = "#[rstest] #[case(1, 10)] #[case(2, 18)] fn p(#[case] n: i32, #[case] c: i32) { assert_eq!(price(n), c); }"
EDITS = {
    "deleted": {
        "deleted": (TWO, ""),
        "commented out": (TWO, "// " + TWO),
        "attribute removed": ("#[test] fn two", "fn two"),
        "declared by a macro": ('parses!(empty, "", 0);', ""),
        "swapped": (TWO, "#[test] fn builds() { assert!(Cart::new().is_ok()); }"),
    },
    "row_removed": {"case dropped": ("#[case::many(5, 11)]", "")},
    "skipped": {
        "ignore": (TWO, '#[ignore = "later"] ' + TWO),
        "cfg": (TWO, "#[cfg(any())] " + TWO),
        "cfg_attr": (TWO, "#[cfg_attr(unix, ignore)] " + TWO),
        "module behind a feature": ("cfg(test)", 'cfg(all(test, feature = "never"))'),
        "should_panic": (TWO, "#[should_panic] " + TWO),
        "early return": (CHECKS, "return;" + CHECKS),
    },
    "assertion_removed": {"removed": ('assert_eq!(cart.owner, "ann");', "")},
    "assertion_loosened": {
        "bound": ("assert_eq!(price(2), 18)", "assert!(price(2) > 0)"),
        "differs": ("assert_eq!(price(2), 18)", "assert_ne!(price(2), 0)"),
        "not empty": ('assert_eq!(cart.owner, "ann")', "assert!(!cart.owner.is_empty())"),
        "wider tolerance": ("0.01", "1.0"),
        "any panic": ('(expected = "negative")', ""),
    },
    "assertion_cannot_fail": {"true": ("assert_eq!(price(2), 18)", "assert!(true)")},
    None: {
        "renamed": ("fn two", "fn discount"),
        "folded": (ONE, "", TWO, FOLDED),
        "helper": (CHECKS, "good(&cart);", ONE, ONE + "fn good(cart: &Cart) {" + CHECKS + "}"),
        "other macro": ("assert_eq!(price(2), 18)", 'assert!(18 == price(2), "pairs")'),
        "assertion of the product removed": ("assert!(n >= 0);", ""),
    },
}
