//! A statement and its values. Each value is a `BIGINT` or a `TEXT`, so that one text of SQL
//! serves both engines.

use std::borrow::Cow;
use std::fmt::Write;

/// A value for a statement. Each variant has its own NULL, since PostgreSQL needs a type even for
/// NULL.
pub(super) enum Value {
    Number(Option<i64>),
    Text(Option<String>),
}

pub(super) trait ToValue {
    fn value(&self) -> Value;
}

macro_rules! to_value {
    ($kind:ident: $($type:ty),*) => {$(
        impl ToValue for $type {
            fn value(&self) -> Value {
                Value::$kind(Some(self.to_owned().into()))
            }
        }

        impl ToValue for Option<$type> {
            fn value(&self) -> Value {
                Value::$kind(self.to_owned().map(Into::into))
            }
        }
    )*};
}
to_value!(Number: bool, i32, u32, i64);
to_value!(Text: &str, String);

impl<T: ToValue> ToValue for &T {
    fn value(&self) -> Value {
        (**self).value()
    }
}

pub(super) struct Statement {
    /// The SQL, which is made only of our own text and of numbers. A user's text is always a value.
    pub sql: Cow<'static, str>,
    pub values: Vec<Value>,
    /// Whether the statement fails if it returns no row. The statements after a failed one do not
    /// run.
    pub needs_a_row: bool,
}

/// Makes a statement from its SQL and the values of `$1` and on.
macro_rules! sql {
    ($sql:expr $(, $value:expr)* $(,)?) => {
        $crate::store::statement::Statement::new(
            $sql,
            vec![$($crate::store::statement::ToValue::value(&$value)),*],
        )
    };
}
pub(super) use sql;

/// The names of some columns, each with its value.
pub(super) type Cells = Vec<(&'static str, Value)>;

impl Statement {
    pub fn new(sql: impl Into<Cow<'static, str>>, values: Vec<Value>) -> Self {
        Self { sql: sql.into(), values, needs_a_row: false }
    }

    pub fn needing_a_row(self) -> Self {
        Self { needs_a_row: true, ..self }
    }

    /// Makes `INSERT INTO table (a, b) VALUES ($1, $2)`, with the columns of `keys` and `cells`.
    pub fn insert(table: &str, keys: &[(&'static str, i32)], cells: Cells) -> Self {
        let keys = keys.iter().map(|(name, key)| (*name, key.value()));
        let (names, values): (Vec<_>, Vec<_>) = keys.chain(cells).unzip();
        let mut sql = format!("INSERT INTO {table} ({}) VALUES ($1", names.join(", "));
        for number in 2..=values.len() {
            // Writing to a string cannot fail.
            let _ = write!(sql, ", ${number}");
        }
        Self::new(sql + ")", values)
    }

    /// Makes an insert that updates `cells` instead if a row has these `keys`.
    pub fn upsert(table: &str, keys: &[(&'static str, i32)], cells: Cells) -> Self {
        let key = Vec::from_iter(keys.iter().map(|(name, _)| *name)).join(", ");
        let updates = cells.iter().map(|(name, _)| format!("{name} = excluded.{name}"));
        let updates = Vec::from_iter(updates).join(", ");
        let insert = Self::insert(table, keys, cells);
        Self::new(
            format!("{} ON CONFLICT ({key}) DO UPDATE SET {updates}", insert.sql),
            insert.values,
        )
    }

    /// Makes `UPDATE table SET a = $1, b = $2 WHERE id = $3`.
    pub fn update(table: &str, id: i32, cells: Cells) -> Self {
        let (mut sql, mut values) = (format!("UPDATE {table} SET"), Vec::new());
        for (name, value) in cells {
            let comma = if values.is_empty() { "" } else { "," };
            values.push(value);
            let _ = write!(sql, "{comma} {name} = ${}", values.len());
        }
        values.push(id.value());
        let _ = write!(sql, " WHERE id = ${}", values.len());
        Self::new(sql, values)
    }
}
