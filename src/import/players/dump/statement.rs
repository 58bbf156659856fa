//! Parses the pieces of a dump with `sqlparser`.
//!
//! It uses that crate's tokens, names and values, and not its whole statements. Those fail on
//! options of keys and tables that real dumps have, and a long expression overflows the stack.

use sqlparser::ast::Value;
use sqlparser::dialect::MySqlDialect;
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use crate::import::players::snapshot::Cell;

/// The first words of statements that change no row and no column's place.
const HARMLESS: &str = "alter analyze begin call change commit create deallocate do drop execute \
    flush grant install lock optimize prepare release revoke savepoint select set start stop unlock";

/// The first words of the parts of a table that are not columns.
const NO_COLUMN: &str = "check constraint foreign fulltext index key period primary spatial unique";

pub(super) struct TableName {
    pub database: Option<String>,
    /// This is in lower case.
    pub table: String,
}

pub(super) enum Statement {
    Use(String),
    /// The columns are in order, each with its default.
    Create(TableName, Vec<(String, Cell)>),
    Drop(Vec<TableName>),
    /// A `TRUNCATE`, or a `DELETE` of every row.
    Empty(TableName),
    /// An `INSERT` up to its rows, with the columns that it names.
    Insert(TableName, Vec<String>),
    Harmless,
}

/// The text is no SQL that a dump has. The parser's message is dropped, since it may quote a
/// password's hash.
pub(super) struct Unreadable;

impl From<ParserError> for Unreadable {
    fn from(_: ParserError) -> Self {
        Self
    }
}

type Result<T> = std::result::Result<T, Unreadable>;

/// Makes each byte a character, so that text in any encoding, and binary data, come out unchanged.
fn parser(code: &[u8]) -> Result<Parser<'static>> {
    let text = String::from_iter(code.iter().copied().map(char::from));
    Ok(Parser::new(&MySqlDialect {}).try_with_sql(&text)?)
}

fn is_among(word: &[u8], list: &str) -> bool {
    list.split_whitespace().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

fn at_the_end<T>(parser: &Parser<'_>, parsed: T) -> Result<T> {
    (parser.peek_token_ref().token == Token::EOF).then_some(parsed).ok_or(Unreadable)
}

pub(super) fn parse(code: &[u8]) -> Result<Statement> {
    let mut words = code.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let object = words.find(|word| !is_among(word, "or replace")).unwrap_or_default();
    let is_of_a_table = is_among(first, "create drop") && is_among(object, "table");
    // The bodies of triggers and procedures are never parsed.
    if code.is_empty() || is_among(first, HARMLESS) && !is_of_a_table {
        return Ok(Statement::Harmless);
    }
    let parser = &mut parser(code)?;
    let verbs = [K::USE, K::CREATE, K::DROP, K::TRUNCATE, K::DELETE, K::INSERT, K::REPLACE];
    let verb = parser.expect_one_of_keywords(&verbs)?;
    let fillers = [
        K::OR,
        K::REPLACE,
        K::TABLE,
        K::IF,
        K::NOT,
        K::EXISTS,
        K::FROM,
        K::DELAYED,
        K::IGNORE,
        K::INTO,
    ];
    while parser.parse_one_of_keywords(&fillers).is_some() {}
    let statement = match verb {
        K::USE => Statement::Use(parser.parse_identifier()?.value),
        // The options that follow the columns do not matter.
        K::CREATE => return Ok(Statement::Create(table_name(parser)?, columns(parser)?)),
        K::DROP => Statement::Drop(parser.parse_comma_separated(table_name)?),
        K::TRUNCATE | K::DELETE => Statement::Empty(table_name(parser)?),
        _ => {
            let (name, mut columns) = (table_name(parser)?, Vec::new());
            if parser.consume_token(&Token::LParen) {
                columns = parser.parse_comma_separated(|it| Ok(it.parse_identifier()?.value))?;
                parser.expect_token(&Token::RParen)?;
            }
            parser.expect_keyword_is(K::VALUES)?;
            Statement::Insert(name, columns)
        }
    };
    at_the_end(parser, statement)
}

fn table_name(parser: &mut Parser<'_>) -> std::result::Result<TableName, ParserError> {
    let (mut database, mut table) = (None, parser.parse_identifier()?.value);
    if parser.consume_token(&Token::Period) {
        (database, table) = (Some(table), parser.parse_identifier()?.value);
    }
    Ok(TableName { database, table: table.to_ascii_lowercase() })
}

fn columns(parser: &mut Parser<'_>) -> Result<Vec<(String, Cell)>> {
    parser.expect_token(&Token::LParen)?;
    let mut columns = Vec::new();
    loop {
        let (name, mut default, mut depth) = (parser.parse_identifier()?, None, 0_usize);
        let end = loop {
            match parser.next_token().token {
                Token::EOF => return Err(Unreadable),
                end @ (Token::Comma | Token::RParen) if depth == 0 => break end,
                Token::LParen => depth += 1,
                Token::RParen => depth -= 1,
                // A default that is an expression counts as none.
                Token::Word(word) if word.keyword == K::DEFAULT && depth == 0 => {
                    default = parser.maybe_parse(literal)?.and_then(|it| it.bytes());
                }
                _ => {}
            }
        };
        if name.quote_style.is_some() || !is_among(name.value.as_bytes(), NO_COLUMN) {
            columns.push((name.value, default));
        }
        if end == Token::RParen {
            return Ok(columns);
        }
    }
}

pub(super) enum Literal {
    Null,
    /// A number, or a text in the character set of the dump.
    Text(Vec<u8>),
    /// A column's own bytes.
    Binary(Vec<u8>),
}

impl Literal {
    pub fn bytes(self) -> Cell {
        match self {
            Self::Null => None,
            Self::Text(bytes) | Self::Binary(bytes) => Some(bytes),
        }
    }
}

fn literal(parser: &mut Parser<'_>) -> std::result::Result<Literal, ParserError> {
    let is_negative = parser.consume_token(&Token::Minus);
    // A word such as `_binary` gives the character set of what follows.
    let is_introduced =
        matches!(&parser.peek_token_ref().token, Token::Word(it) if it.value.starts_with('_'));
    if is_introduced {
        parser.advance_token();
    }
    let bytes = |text: String| Vec::from_iter(text.chars().map(|c| c as u8));
    let literal = match parser.parse_value()?.value {
        Value::Number(number, _) if is_negative => Some(Literal::Text(format!("-{number}").into())),
        _ if is_negative => None,
        Value::Number(number, _) => Some(Literal::Text(number.into())),
        Value::Null => Some(Literal::Null),
        Value::Boolean(is_true) => Some(Literal::Text(vec![b'0' + u8::from(is_true)])),
        Value::HexStringLiteral(digits) => hex::decode(digits).ok().map(Literal::Binary),
        Value::SingleQuotedByteStringLiteral(bits) => {
            u64::from_str_radix(&bits, 2).ok().map(|it| Literal::Text(it.to_string().into()))
        }
        other if is_introduced => other.into_string().map(bytes).map(Literal::Binary),
        other => other.into_string().map(bytes).map(Literal::Text),
    };
    literal.ok_or_else(|| ParserError::ParserError("a literal is expected".into()))
}

/// Parses a row such as `(1, 'ann', NULL)`.
pub(super) fn parse_row(code: &[u8]) -> Result<Vec<Literal>> {
    let parser = &mut parser(code)?;
    parser.expect_token(&Token::LParen)?;
    let mut row = vec![literal(parser)?];
    while parser.consume_token(&Token::Comma) {
        row.push(literal(parser)?);
    }
    parser.expect_token(&Token::RParen)?;
    at_the_end(parser, row)
}
