//! A connection to either engine, and the statements and rows that cross it.
//!
//! Every value is a `BIGINT` or a `TEXT`, so that one text of SQL serves both.

use std::ops::DerefMut;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::PgRow;
use sqlx::query::Query;
use sqlx::sqlite::SqliteRow;
use sqlx::{ColumnIndex, Decode, Encode, Postgres, Row as _, SqlSafeStr, SqlStr, Sqlite, Type};

/// What the engines do not share.
pub(crate) struct Dialect {
    pub migrations: Migrator,
    /// Gives the name of each table.
    pub tables: &'static str,
    /// Starts a transaction that sees one moment.
    pub begin_reading: &'static str,
    /// Starts one that no other of its kind runs beside.
    pub begin_writing: &'static str,
    /// Whether waiting could cure it.
    pub is_outage: fn(&sqlx::Error) -> bool,
}

pub(crate) trait Link: Send {
    fn dialect(&self) -> &'static Dialect;

    /// Gives the number of rows that it changed.
    fn run(&mut self, statement: Statement) -> BoxFuture<'_, sqlx::Result<u64>>;

    fn all(&mut self, statement: Statement) -> BoxFuture<'_, sqlx::Result<Vec<Row>>>;

    /// For more rows than memory should hold.
    fn stream(&mut self, sql: SqlStr) -> BoxStream<'_, sqlx::Result<Row>>;

    /// Any number of statements, with no values.
    fn script(&mut self, sql: SqlStr) -> BoxFuture<'_, sqlx::Result<()>>;

    fn migrate(&mut self) -> BoxFuture<'_, Result<(), MigrateError>>;

    fn hang_up(self: Box<Self>) -> BoxFuture<'static, sqlx::Result<()>>;
}

/// Whatever holds a connection, such as a pool's transaction.
pub(super) trait Holder: Send {
    fn link(&mut self) -> &mut dyn Link;
}

impl<T: DerefMut<Target: Link + Sized> + Send> Holder for T {
    fn link(&mut self) -> &mut dyn Link {
        &mut **self
    }
}

pub(crate) async fn script(link: &mut dyn Link, sql: &'static str) -> sqlx::Result<()> {
    link.script(SqlStr::from_static(sql)).await
}

pub(crate) enum Value {
    Number(Option<i64>),
    Text(Option<String>),
}

pub(crate) trait Bindable {
    /// PostgreSQL wants a type even for that.
    const NULL: Value;

    fn value(&self) -> Value;
}

macro_rules! bindable {
    ($kind:ident: $($type:ty),*) => {$(
        impl Bindable for $type {
            const NULL: Value = Value::$kind(None);

            fn value(&self) -> Value {
                Value::$kind(Some(self.to_owned().into()))
            }
        }
    )*};
}
bindable!(Number: bool, i32, u32, i64);
bindable!(Text: str, String);

impl<T: Bindable + ?Sized> Bindable for &T {
    const NULL: Value = T::NULL;

    fn value(&self) -> Value {
        (**self).value()
    }
}

impl<T: Bindable> Bindable for Option<T> {
    const NULL: Value = T::NULL;

    fn value(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::value)
    }
}

pub(crate) struct Statement {
    pub sql: SqlStr,
    pub values: Vec<Value>,
}

/// A statement, with the values of `$1` and on.
macro_rules! bound {
    ($sql:expr $(, $value:expr)* $(,)?) => {
        $crate::store::link::Statement::new($sql, vec![$($crate::store::link::Bindable::value(&$value)),*])
    };
}
pub(crate) use bound;

impl Statement {
    pub fn new(sql: impl SqlSafeStr, values: Vec<Value>) -> Self {
        Self { sql: sql.into_sql_str(), values }
    }

    /// `mend` makes a text one that the engine takes.
    pub fn into_query<'q, E>(self, mend: fn(String) -> String) -> Query<'q, E, E::Arguments>
    where
        E: sqlx::Database,
        for<'a> Option<i64>: Encode<'a, E> + Type<E>,
        for<'a> Option<String>: Encode<'a, E> + Type<E>,
    {
        self.values.into_iter().fold(sqlx::query(self.sql), |query, value| match value {
            Value::Number(number) => query.bind(number),
            Value::Text(text) => query.bind(text.map(mend)),
        })
    }

    pub async fn execute(self, link: &mut dyn Link) -> sqlx::Result<u64> {
        link.run(self).await
    }

    pub async fn fetch_all(self, link: &mut dyn Link) -> sqlx::Result<Vec<Row>> {
        link.all(self).await
    }

    pub async fn fetch_optional(self, link: &mut dyn Link) -> sqlx::Result<Option<Row>> {
        Ok(link.all(self).await?.into_iter().next())
    }

    /// The first value of the first row.
    pub async fn fetch_number(self, link: &mut dyn Link) -> sqlx::Result<i64> {
        self.fetch_optional(link).await?.ok_or(sqlx::Error::RowNotFound)?.get(0)
    }
}

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// A name or a position.
pub(crate) trait Column: ColumnIndex<SqliteRow> + ColumnIndex<PgRow> {}

impl<T: ColumnIndex<SqliteRow> + ColumnIndex<PgRow>> Column for T {}

impl Row {
    /// The type is not checked, since SQLite lets a host put anything anywhere, and converts it.
    pub fn get<'r, T>(&'r self, column: impl Column) -> sqlx::Result<T>
    where
        T: Decode<'r, Sqlite> + Decode<'r, Postgres>,
    {
        match self {
            Self::Sqlite(row) => row.try_get_unchecked(column),
            Self::Postgres(row) => row.try_get_unchecked(column),
        }
    }

    pub fn text(&self, column: impl Column) -> sqlx::Result<Option<String>> {
        Ok(self.get::<Option<&[u8]>>(column)?.map(|bytes| String::from_utf8_lossy(bytes).into()))
    }
}

/// The database's own words, without the driver's wrapping.
pub(crate) fn cause(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().into())
}
