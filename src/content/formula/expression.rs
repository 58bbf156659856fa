//! A compiled formula, its value and its text.

use std::fmt;

use super::variables::{Scope, Var};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expression {
    Number(f64),
    Own(Var),
    Target(Var),
    Call(&'static Operation, Vec<Expression>),
}

impl Default for Expression {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

/// A function or an operator.
#[derive(Debug)]
pub(crate) struct Operation {
    pub name: &'static str,
    pub symbol: &'static str,
    /// Of two operators between values, the one with the higher precedence binds first.
    pub precedence: u8,
    pub arity: usize,
    /// Works out the value from the arguments. The third argument of `rand` is a random number.
    apply: fn(f64, f64, f64) -> f64,
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

const fn operator(
    name: &'static str,
    symbol: &'static str,
    precedence: u8,
    apply: fn(f64, f64, f64) -> f64,
) -> Operation {
    Operation { name, symbol, precedence, arity: if precedence == 0 { 1 } else { 2 }, apply }
}

const fn function(name: &'static str, arity: usize, apply: fn(f64, f64, f64) -> f64) -> Operation {
    Operation { name, symbol: "", precedence: 0, arity, apply }
}

fn whole(value: f64) -> i32 {
    (value + 0.5).floor() as i32
}

fn truth(holds: bool) -> f64 {
    f64::from(u8::from(holds))
}

/// The tolerance of comparisons, which allows for rounding so that `0.1 * 3 == 0.3`.
const SLACK: f64 = 1e-9;

// `libm` gives the same bits on every machine, which the standard library does not promise.
// The bit operators rank as they do in EOSERV, not as in C.
pub(super) static OPERATIONS: [Operation; 35] = [
    operator("neg", "-", 0, |a, _, _| -a),
    operator("not", "!", 0, |a, _, _| truth(whole(a) == 0)),
    operator("bitnot", "~", 0, |a, _, _| (!whole(a)).into()),
    operator("mul", "*", 9, |a, b, _| a * b),
    operator("div", "/", 9, |a, b, _| a / b),
    operator("mod", "%", 9, |a, b, _| whole(a).checked_rem(whole(b)).unwrap_or(0).into()),
    operator("add", "+", 8, |a, b, _| a + b),
    operator("sub", "-", 8, |a, b, _| a - b),
    operator("lt", "<", 7, |a, b, _| truth(a < b - SLACK)),
    operator("lte", "<=", 7, |a, b, _| truth(a <= b + SLACK)),
    operator("gt", ">", 7, |a, b, _| truth(a > b + SLACK)),
    operator("gte", ">=", 7, |a, b, _| truth(a >= b - SLACK)),
    operator("eq", "==", 6, |a, b, _| truth((a - b).abs() <= SLACK)),
    operator("ne", "!=", 6, |a, b, _| truth((a - b).abs() > SLACK)),
    operator("bitxor", "^", 5, |a, b, _| (whole(a) ^ whole(b)).into()),
    operator("bitor", "|", 4, |a, b, _| (whole(a) | whole(b)).into()),
    operator("bitand", "&", 3, |a, b, _| (whole(a) & whole(b)).into()),
    operator("and", "&&", 2, |a, b, _| truth(whole(a) != 0 && whole(b) != 0)),
    operator("or", "||", 1, |a, b, _| truth(whole(a) != 0 || whole(b) != 0)),
    function(
        "iif",
        3,
        |condition, then, otherwise| if whole(condition) != 0 { then } else { otherwise },
    ),
    function("min", 2, |a, b, _| a.min(b)),
    function("max", 2, |a, b, _| a.max(b)),
    function("pow", 2, |a, b, _| libm::pow(a, b)),
    function("rand", 2, |low, high, random| low + (high - low) * random),
    function("abs", 1, |a, _, _| a.abs()),
    function("sqrt", 1, |a, _, _| a.sqrt()),
    function("exp", 1, |a, _, _| libm::exp(a)),
    function("ln", 1, |a, _, _| libm::log(a)),
    function("log", 1, |a, _, _| libm::log10(a)),
    function("sin", 1, |a, _, _| libm::sin(a)),
    function("cos", 1, |a, _, _| libm::cos(a)),
    function("tan", 1, |a, _, _| libm::tan(a)),
    function("floor", 1, |a, _, _| a.floor()),
    function("ceil", 1, |a, _, _| a.ceil()),
    function("round", 1, |a, _, _| (a + 0.5).floor()),
];

impl Expression {
    /// Works the formula out. The value may be infinite or not a number, so callers clamp it.
    pub fn value(&self, scope: &mut Scope<'_>) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Own(var) => scope.own.get(*var),
            Self::Target(var) => scope.target.get(*var),
            Self::Call(operation, arguments) => {
                let mut values = arguments.iter().map(|argument| argument.value(scope));
                let [a, b, c] = std::array::from_fn(|_| values.next().unwrap_or(0.0));
                (operation.apply)(a, b, if operation.name == "rand" { (scope.random)() } else { c })
            }
        }
    }

    /// Returns the value rounded down, within `0..=most`.
    pub fn whole(&self, scope: &mut Scope<'_>, most: i32) -> i32 {
        ((self.value(scope) + SLACK).floor() as i32).clamp(0, most)
    }

    fn write_operand(&self, f: &mut fmt::Formatter<'_>, least_precedence: u8) -> fmt::Result {
        match self {
            Self::Call(operation, _) if (1..least_precedence).contains(&operation.precedence) => {
                write!(f, "({self})")
            }
            _ => write!(f, "{self}"),
        }
    }
}

/// Writes infix text that compiles to the same formula.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operation, arguments) = match self {
            Self::Number(number) => return write!(f, "{number}"),
            Self::Own(var) => return f.write_str(var.name()),
            Self::Target(var) => return write!(f, "target_{}", var.name()),
            Self::Call(operation, arguments) => (operation, arguments),
        };
        match (operation.symbol, arguments.as_slice()) {
            (symbol, [operand]) if !symbol.is_empty() => {
                f.write_str(symbol)?;
                operand.write_operand(f, u8::MAX)
            }
            (symbol, [left, right]) if !symbol.is_empty() => {
                left.write_operand(f, operation.precedence)?;
                write!(f, " {symbol} ")?;
                right.write_operand(f, operation.precedence + 1)
            }
            _ => {
                let arguments: Vec<String> = arguments.iter().map(Self::to_string).collect();
                write!(f, "{}({})", operation.name, arguments.join(", "))
            }
        }
    }
}
