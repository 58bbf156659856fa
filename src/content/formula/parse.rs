//! Parses formulas in our syntax and in those of the servers that we import from.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::expression::{Expression, OPERATIONS, Operation};
use super::variables::{VARIABLES, Var};
use crate::content::report::hint;

/// The most tokens in a formula. This bounds its depth, and so the stack needed to evaluate it.
const MAX_TOKENS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Our own syntax, which is also EOSERV's version 2.
    Infix,
    /// EOSERV's version 1: postfix, with the first operand on top of the stack.
    Rpn,
    /// reoserv's syntax is infix, but `^` is a power and whole numbers divide to a whole number.
    Reoserv { whole_variables: bool },
}

pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Expression, String> {
    let tokens =
        if dialect == Dialect::Rpn { text.split_whitespace().collect() } else { tokenize(text) };
    if tokens.len() > MAX_TOKENS {
        return Err(format!(
            "it has {} names, numbers and signs; the limit is {MAX_TOKENS}",
            tokens.len()
        ));
    }
    if dialect == Dialect::Rpn {
        return postfix(&tokens);
    }
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), dialect };
    let term = parser.binary(1)?;
    parser.tokens.next().map_or(Ok(term.expression), |token| Err(format!("unexpected {token:?}")))
}

fn tokenize(text: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_alphanumeric() || "_.:".contains(c);
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if in_word(first) {
            rest.find(|c| !in_word(c)).unwrap_or(rest.len())
        } else if ["<=", ">=", "==", "!=", "&&", "||"].iter().any(|pair| rest.starts_with(pair)) {
            2
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn named(name: &str) -> Option<&'static Operation> {
    let name = match name.strip_prefix("math::").unwrap_or(name) {
        "if" | "?" => "iif",
        "log10" => "log",
        other => other,
    };
    OPERATIONS.iter().find(|operation| operation.name == name)
}

fn with_symbol(symbol: &str, arity: usize) -> Option<&'static Operation> {
    let symbol = if symbol == "=" { "==" } else { symbol };
    OPERATIONS.iter().find(|operation| operation.symbol == symbol && operation.arity == arity)
}

fn value(token: &str) -> Result<Expression, String> {
    let found = match (token, token.strip_prefix("target_")) {
        ("true", _) => Some(Expression::Number(1.0)),
        ("false", _) => Some(Expression::Number(0.0)),
        (_, Some(name)) => Var::named(name).map(Expression::Target),
        _ => Var::named(token).map(Expression::Own),
    };
    let number = token.parse().ok().filter(|number: &f64| number.is_finite());
    found.or(number.map(Expression::Number)).ok_or_else(|| {
        if !token.starts_with(char::is_alphabetic) {
            return format!("unexpected {token:?}");
        }
        let targets: Vec<String> =
            VARIABLES.iter().map(|(name, _)| format!("target_{name}")).collect();
        let names =
            VARIABLES.iter().map(|(name, _)| *name).chain(targets.iter().map(String::as_str));
        format!("unknown name {token:?}{}", hint(token, names))
    })
}

fn postfix(tokens: &[&str]) -> Result<Expression, String> {
    let mut stack = Vec::new();
    for token in tokens {
        let next = match with_symbol(token, 2).or(with_symbol(token, 1)).or(named(token)) {
            Some(operation) => {
                let first = stack.len().checked_sub(operation.arity);
                let first =
                    first.ok_or(format!("{token:?} needs {} values before it", operation.arity))?;
                Expression::Call(operation, stack.drain(first..).rev().collect())
            }
            None => match token.strip_suffix('%').map(value) {
                Some(Ok(Expression::Number(percent))) => Expression::Number(percent / 100.0),
                _ => value(token)?,
            },
        };
        stack.push(next);
    }
    match (stack.pop(), stack.len()) {
        (Some(expression), 0) => Ok(expression),
        (Some(_), spare) => Err(format!("it leaves {spare} unused values")),
        (None, _) => Err("it is empty".into()),
    }
}

struct Term {
    expression: Expression,
    /// Whether reoserv would treat the value as an integer.
    is_whole: bool,
}

struct Parser<'a> {
    tokens: Peekable<IntoIter<&'a str>>,
    dialect: Dialect,
}

impl Parser<'_> {
    fn binary(&mut self, least_precedence: u8) -> Result<Term, String> {
        let mut left = self.unary()?;
        while let Some(operation) = self.tokens.peek().and_then(|token| with_symbol(token, 2))
            && operation.precedence >= least_precedence
        {
            self.tokens.next();
            let right = self.binary(operation.precedence + 1)?;
            left = self.call(operation, vec![left, right]);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term, String> {
        let token = self.tokens.next().ok_or("it ends where a value should follow")?;
        if let Some(operation) = with_symbol(token, 1) {
            let operand = self.unary()?;
            return Ok(self.call(operation, vec![operand]));
        }
        let base = self.primary(token)?;
        if let Dialect::Reoserv { .. } = self.dialect
            && let Some(pow) = self.tokens.next_if_eq(&"^").and(named("pow"))
        {
            let exponent = self.unary()?;
            return Ok(self.call(pow, vec![base, exponent]));
        }
        Ok(base)
    }

    fn primary(&mut self, token: &str) -> Result<Term, String> {
        if token == "(" {
            let inner = self.binary(1)?;
            return self.close().map(|()| inner);
        }
        if self.tokens.next_if_eq(&"(").is_none() {
            let is_reoserv = matches!(self.dialect, Dialect::Reoserv { .. });
            let expression =
                value(if is_reoserv && token == "exp" { "experience" } else { token })?;
            let is_whole = match expression {
                Expression::Number(_) => !token.contains('.'),
                _ => self.dialect == Dialect::Reoserv { whole_variables: true },
            };
            return Ok(Term { expression, is_whole });
        }
        let functions = OPERATIONS.iter().map(|operation| operation.name);
        let unknown = || format!("unknown function {token:?}{}", hint(token, functions));
        let operation = named(token).ok_or_else(unknown)?;
        let arguments = self.arguments()?;
        match arguments.len() {
            given if given == operation.arity => Ok(self.call(operation, arguments)),
            given => Err(format!("{token} takes {} values, not {given}", operation.arity)),
        }
    }

    fn arguments(&mut self) -> Result<Vec<Term>, String> {
        // reoserv's own damage formula wraps its arguments twice: `math::pow((a, b))`.
        let doubled = self.wraps_a_list();
        if doubled {
            self.tokens.next();
        }
        let mut arguments = vec![self.binary(1)?];
        while self.tokens.next_if_eq(&",").is_some() {
            arguments.push(self.binary(1)?);
        }
        if doubled {
            self.close()?;
        }
        self.close().map(|()| arguments)
    }

    /// Whether the next token opens a bracket that directly contains a comma.
    fn wraps_a_list(&self) -> bool {
        let mut depth = 0;
        for token in self.tokens.clone() {
            depth += i32::from(token == "(") - i32::from(token == ")");
            if depth <= 0 || (depth, token) == (1, ",") {
                return depth == 1;
            }
        }
        false
    }

    fn close(&mut self) -> Result<(), String> {
        match self.tokens.next() {
            Some(")") => Ok(()),
            Some(token) => Err(format!("unexpected {token:?} where \")\" should be")),
            None => Err("a \")\" is missing".into()),
        }
    }

    fn call(&self, operation: &'static Operation, arguments: Vec<Term>) -> Term {
        let keeps_whole =
            !operation.symbol.is_empty() || ["min", "max", "abs"].contains(&operation.name);
        let is_whole = keeps_whole && arguments.iter().all(|term| term.is_whole);
        let mut expression = Expression::Call(
            operation,
            arguments.into_iter().map(|term| term.expression).collect(),
        );
        if let (Dialect::Reoserv { .. }, "div", true, Some(floor)) =
            (self.dialect, operation.name, is_whole, named("floor"))
        {
            expression = Expression::Call(floor, vec![expression]);
        }
        Term { expression, is_whole }
    }
}
