//! A row from either engine.
//!
//! Hosts do edit their databases, and SQLite lets them put anything anywhere. So a cell of the
//! wrong type is converted as SQLite would convert it, and a number is brought into range.

use std::fmt::Display;

use super::error::{Error, Result};
use super::statement::Value;
use crate::protocol::text;

/// Each column's name and value.
pub(super) struct Row(pub Vec<(String, Value)>);

/// A column's name or position.
pub(super) trait Column: Display + Copy {
    fn position(self, row: &Row) -> Option<usize>;
}

impl Column for usize {
    fn position(self, _: &Row) -> Option<usize> {
        Some(self)
    }
}

impl Column for &str {
    fn position(self, row: &Row) -> Option<usize> {
        row.0.iter().position(|(name, _)| name == self)
    }
}

impl Row {
    fn value(&self, column: impl Column) -> Result<&Value> {
        let cell = column.position(self).and_then(|position| self.0.get(position));
        cell.map(|(_, value)| value).ok_or_else(|| Error::NoColumn(column.to_string()))
    }

    pub fn optional_long(&self, column: impl Column) -> Result<Option<i64>> {
        Ok(match self.value(column)? {
            Value::Number(number) => *number,
            Value::Text(text) => text.as_deref().map(leading_number),
        })
    }

    pub fn optional_text(&self, column: impl Column) -> Result<Option<String>> {
        Ok(match self.value(column)? {
            Value::Number(number) => number.map(|number| number.to_string()),
            Value::Text(text) => text.clone(),
        })
    }

    pub fn long(&self, column: impl Column) -> Result<i64> {
        Ok(self.optional_long(column)?.unwrap_or(0))
    }

    /// Reads a number from 0 to `most`.
    pub fn up_to(&self, column: impl Column, most: i32) -> Result<i32> {
        Ok(self.long(column)?.clamp(0, most.into()) as i32)
    }

    /// Reads a number that is not negative.
    pub fn int(&self, column: impl Column) -> Result<i32> {
        self.up_to(column, i32::MAX)
    }

    pub fn is_positive(&self, column: impl Column) -> Result<bool> {
        Ok(self.long(column)? > 0)
    }

    pub fn is_not_zero(&self, column: impl Column) -> Result<bool> {
        Ok(self.long(column)? != 0)
    }

    pub fn text(&self, column: impl Column) -> Result<String> {
        Ok(self.optional_text(column)?.unwrap_or_default())
    }

    /// Reads a text as it can be sent to clients.
    pub fn game_text(&self, column: impl Column, most_chars: usize) -> Result<String> {
        Ok(text::clean(&self.text(column)?, most_chars))
    }
}

/// Returns the whole number with which a text begins, or else 0.
fn leading_number(text: &str) -> i64 {
    let text = text.trim_start();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    text.strip_suffix(rest).and_then(|number| number.parse().ok()).unwrap_or(0)
}
