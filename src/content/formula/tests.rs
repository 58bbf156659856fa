use proptest::prelude::*;

use super::*;
use crate::testing::kit::seeded;

fn value(text: &str, dialect: Dialect) -> f64 {
    let own = Figures::NONE.with([(Var::Str, 10), (Var::Level, 25), (Var::Critical, 1)]);
    let target = Figures::NONE.with([(Var::Armor, 4)]);
    parse(text, dialect).unwrap().value(&mut Scope {
        own: &own,
        target: &target,
        random: &mut || 0.25,
    })
}

#[test]
fn infix_follows_precedence_and_knows_both_fighters() {
    for (text, expected) in [
        ("1 + 2 * 3", 7.0),
        ("(1 + 2) * 3", 9.0),
        ("10 - 4 - 3", 3.0),
        ("-str + target_armor", -6.0),
        ("level % 10.4", 5.0),
        ("level % 0", 0.0),
        ("6 ^ 3", 5.0),
        ("log(1000)", 3.0),
        ("iif(str >= 10 && !target_sitting, 2, 3)", 2.0),
        ("rand(4, 8)", 5.0),
        ("round(2.5) + ceil(0.1) + floor(1.9)", 5.0),
        ("max((1 + 2) * 2, 5)", 6.0),
    ] {
        assert_eq!(value(text, Dialect::Infix), expected, "{text}");
    }
}

#[test]
fn in_rpn_the_top_of_the_stack_is_the_first_operand() {
    assert_eq!(parse("80% 0.5 min", Dialect::Rpn).unwrap().to_string(), "min(0.5, 0.8)");
    assert_eq!(parse("3 str /", Dialect::Rpn).unwrap().to_string(), "str / 3");
    assert_eq!(
        parse("1 1.5 critical ?", Dialect::Rpn).unwrap().to_string(),
        "iif(critical, 1.5, 1)"
    );
    assert_eq!(parse("2 1 - 10 -", Dialect::Rpn).unwrap().to_string(), "10 - (1 - 2)");
}

#[test]
fn reoserv_formulas_keep_their_meaning() {
    let dialect = Dialect::Reoserv { whole_variables: true };
    assert_eq!(value("level / 10 * 10", dialect), 20.0);
    assert_eq!(value("level / 10.0 * 10", dialect), 25.0);
    assert_eq!(value("2 * str ^ 2", dialect), 200.0);
    assert_eq!(
        value("if(critical, math::pow((str / (target_armor * 0.5), 2.0)), 0)", dialect),
        25.0
    );
}

#[test]
fn a_bad_formula_says_why() {
    for (text, cause) in [
        ("10 + levle", "unknown name \"levle\"; did you mean \"level\"?"),
        ("flor(1)", "unknown function \"flor\"; did you mean \"floor\"?"),
        ("min(1)", "min takes 2 values, not 1"),
        ("(1 + 2", "a \")\" is missing"),
        ("1 +", "it ends where a value should follow"),
        ("1 2", "unexpected \"2\""),
        ("2,5", "unexpected \",\""),
    ] {
        assert_eq!(parse(text, Dialect::Infix).unwrap_err(), cause);
    }
    assert!(parse(&"(".repeat(100_000), Dialect::Infix).unwrap_err().contains("the limit is 500"));
    assert_eq!(parse("1 +", Dialect::Rpn).unwrap_err(), "\"+\" needs 2 values before it");
}

#[test]
fn the_defaults_compile() {
    for text in DEFAULTS.iter().chain(GROUP_DEFAULTS.as_flattened()) {
        assert_eq!(
            parse(text, Dialect::Infix).map(|formula| formula.to_string()).as_deref(),
            Ok(*text)
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_formula_reads_back_from_its_text(text in "(-|!|\\(|)(str|2|0\\.5|min\\(1, agi\\))( ?(\\+|-|\\*|/|<|==|&&|\\|) ?(-|\\(|)(con|3)\\)?){0,5}") {
        if let Ok(formula) = parse(&text, Dialect::Infix) {
            prop_assert_eq!(parse(&formula.to_string(), Dialect::Infix), Ok(formula));
        }
    }
}
