//! Copies a database from a running MySQL or MariaDB server, which it only reads.
//!
//! EOSERV names no character set, so its client library's default applies. With Latin-1, which
//! MySQL takes as Windows-1252, the server stores the letters that players typed, in a column of any
//! character set. With UTF-8 it refuses or replaces their accents. reoserv sends UTF-8. So the text
//! that the server gives in UTF-8 is always the text that players saw.

use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::mysql::{MySqlConnectOptions, MySqlDatabaseError};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, MySqlConnection, Row};
use tokio::time::timeout;
use url::Url;

use super::audit::Audit;
use super::other_ways;
use super::snapshot::{Cell, Insertion, Snapshot, is_read};
use super::table::MAX_CELL_BYTES;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);

/// How long the server may take over each row.
const ROW_LIMIT: Duration = Duration::from_secs(60);

/// Reads a URL. `password` counts if the URL has none. The error quotes no part of the URL, since
/// any part of a mistyped one may be the password.
pub(super) fn read_url(
    text: &str,
    password: Option<String>,
) -> Result<MySqlConnectOptions, String> {
    let read = || {
        let url = Url::parse(text).ok().filter(|it| ["mysql", "mariadb"].contains(&it.scheme()))?;
        // An @ after the host shows that a /, ? or # in the password has ended the host early.
        let rest = [Some(url.path()), url.query(), url.fragment()];
        let is_misread = rest.into_iter().flatten().any(|part| part.contains('@'));
        let server = MySqlConnectOptions::from_url(&url).ok()?.charset("utf8mb4");
        let is_whole = url.has_host() && server.get_database().is_some() && !is_misread;
        is_whole.then(|| match password.filter(|it| url.password().is_none() && !it.is_empty()) {
            Some(password) => server.password(&password),
            None => server,
        })
    };
    read().ok_or_else(|| {
        "this is no file, and no URL of the form mysql://USER@HOST:PORT/NAME; give the password in \
         MYSQL_PWD, where it needs no escapes"
            .into()
    })
}

pub(super) async fn copy(
    server: &MySqlConnectOptions,
    audit: &mut Audit,
) -> Result<Snapshot, String> {
    let connected = timeout(CONNECT_LIMIT, server.connect()).await.map_err(|_| {
        format!(
            "no MySQL server has answered in {} seconds; check the host and the port",
            CONNECT_LIMIT.as_secs()
        )
    });
    let connected = connected.and_then(|connected| connected.map_err(|error| refusal(&error)));
    let mut server = Server(connected.map_err(|cause| format!("{cause}, or {}", other_ways()))?);
    server.first_cells("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ").await?;
    // The comment is SQL to MySQL 5.6.5 and later, and to MariaDB 10.
    server
        .first_cells("START TRANSACTION WITH CONSISTENT SNAPSHOT /*!50605 , READ ONLY */")
        .await?;
    let others = "SELECT id FROM information_schema.processlist
                  WHERE db = DATABASE() AND id <> CONNECTION_ID()";
    if server.first_cells(others).await.is_ok_and(|others| !others.is_empty()) {
        audit.warn_of_use("another program is connected to its database");
    }
    let mut snapshot = Snapshot::empty()?;
    for table in server.first_cells("SHOW FULL TABLES WHERE Table_type <> 'VIEW'").await? {
        let copied = server.copy_table(&table, &mut snapshot).await;
        copied.map_err(|cause| format!("table {table}: {cause}"))?;
    }
    // Everything has been read, so a failure to say goodbye costs nothing.
    let _ = timeout(CONNECT_LIMIT, server.0.close()).await;
    Ok(snapshot)
}

/// Says why a connection could not be made, and what to do about it.
fn refusal(error: &sqlx::Error) -> String {
    let server_error = error.as_database_error().and_then(|it| it.try_downcast_ref());
    let (what, advice) = match (error, server_error.map(MySqlDatabaseError::number)) {
        (_, Some(1045 | 1698)) => ("the server refuses the user or the password", "correct them"),
        (_, Some(1049)) => ("the server has no such database", "correct its name"),
        (_, Some(1044)) => (
            "the server has no such database, or none that this user may read",
            "correct its name or grant SELECT on it",
        ),
        (_, Some(_)) => ("the server refuses the connection", "mend that"),
        (sqlx::Error::Tls(_), _) => {
            ("the connection cannot be encrypted", "end the URL with ?ssl-mode=disabled")
        }
        _ => ("no MySQL server can be reached there", "start it or correct the host and the port"),
    };
    format!("{what} ({}); {advice}", cause(error))
}

fn cause(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(error) => error.message().into(),
        sqlx::Error::Io(error) => error.to_string(),
        other => other.to_string(),
    }
}

fn backquoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

struct Server(MySqlConnection);

impl Server {
    /// Runs a statement and passes on each row as it arrives. The server sends every value as text.
    async fn each_row(
        &mut self,
        sql: &str,
        mut take: impl FnMut(Vec<Cell>) -> Result<(), String>,
    ) -> Result<(), String> {
        let failed = |error| format!("cannot be read: {}", cause(&error));
        let mut rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch(&mut self.0);
        loop {
            let row = timeout(ROW_LIMIT, rows.try_next()).await.map_err(|_| {
                format!("the server has sent nothing for {} seconds", ROW_LIMIT.as_secs())
            })?;
            let Some(row) = row.map_err(failed)? else { return Ok(()) };
            let cells = (0..row.len()).map(|index| row.try_get_unchecked(index));
            take(cells.collect::<Result<_, _>>().map_err(failed)?)?;
        }
    }

    async fn first_cells(&mut self, sql: &str) -> Result<Vec<String>, String> {
        let mut cells = Vec::new();
        let take = |row: Vec<Cell>| {
            let cell = row.into_iter().next().flatten().unwrap_or_default();
            cells.push(String::from_utf8_lossy(&cell).into());
            Ok(())
        };
        self.each_row(sql, take).await?;
        Ok(cells)
    }

    async fn copy_table(&mut self, table: &str, snapshot: &mut Snapshot) -> Result<(), String> {
        let (name, table) = (table.to_ascii_lowercase(), backquoted(table));
        if !is_read(&name) {
            // A table that the user may not read is named too.
            let rows = self.first_cells(&format!("SELECT 1 FROM {table} LIMIT 1")).await;
            if !rows.is_ok_and(|rows| rows.is_empty()) {
                snapshot.uncopied.insert(name);
            }
            return Ok(());
        }
        let columns = self.first_cells(&format!("SHOW COLUMNS FROM {table}")).await?;
        snapshot
            .create_table(&name, &Vec::from_iter(columns.iter().map(|it| (it.clone(), None))))?;
        // A cell that is too long is cut just past the limit, so that its reader refuses it.
        let cut = |column: &String| format!("LEFT({}, {})", backquoted(column), MAX_CELL_BYTES + 1);
        let cells = Vec::from_iter(columns.iter().map(cut)).join(", ");
        let insertion = Insertion::new(&name, &columns);
        self.each_row(&format!("SELECT {cells} FROM {table}"), |row| {
            snapshot.insert(&insertion, &row)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::world::Database;

    fn read(url: &str, password: Option<&str>) -> Result<MySqlConnectOptions, String> {
        read_url(url, password.map(String::from))
    }

    #[test]
    fn a_urls_own_password_comes_before_that_of_the_environment() {
        for (url, password) in
            [("mysql://ann:p%40ss@db/eo", "p%40ss"), ("mariadb://ann@db/eo", "env")]
        {
            let server = read(url, Some("env")).unwrap();
            assert_eq!(server.to_url_lossy().password(), Some(password));
            assert_eq!(Database::MySql(server.into()).to_string(), "mysql://ann@db:3306/eo");
        }
    }

    #[test]
    fn a_server_on_a_socket_is_named_by_that_and_no_port() {
        let server = read("mysql://ann:sesame@localhost/eo?socket=/run/db", None).unwrap();
        let name = Database::MySql(server.into()).to_string();
        assert_eq!(name, "mysql://ann@localhost/eo?socket=/run/db");
    }

    #[test]
    fn a_mistyped_url_is_refused_and_not_quoted() {
        for url in [
            "mysql://ann:sesame@db",
            "mysql://ann:sesame/eo",
            "mysql://ann:12/sesame@db/eo",
            "mysql://ann:12/x?sesame@db/eo",
            "mysql://ann:12/x#sesame@db/eo",
            "mysql:/ann:sesame@db/eo",
            "ann:sesame@db/eo",
            "postgres://ann:sesame@db/eo",
            "mysql://ann@db/eo?ssl-mode=sesame",
        ] {
            let fault = read(url, None).err().unwrap_or_else(|| panic!("{url} is taken"));
            assert!(fault.contains("MYSQL_PWD") && !fault.contains("sesame"), "{fault}");
        }
    }
}
