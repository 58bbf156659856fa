//! Either database engine, for tests that run on both.

// The store's tests, the integration tests and the fault trials each use their own part of this.
#![allow(dead_code, unused_macros, unused_imports)]

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use sqlx::{AssertSqlSafe, Connection, PgConnection, Row, SqliteConnection, raw_sql};
use tempfile::TempDir;

pub const POSTGRES_PASSWORD: &str = "elephants-remember";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

/// Makes two tests of each `async fn(Engine)`.
macro_rules! on_each_engine {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            fn run(engine: super::Engine) -> impl std::process::Termination {
                tokio::runtime::Runtime::new().unwrap().block_on(super::$name(engine))
            }

            #[test]
            fn sqlite() -> impl std::process::Termination {
                run(super::Engine::Sqlite)
            }

            #[test]
            #[ignore = "needs PostgreSQL"]
            fn postgres() -> impl std::process::Termination {
                run(super::Engine::Postgres)
            }
        }
    )*};
}
pub(crate) use on_each_engine;

/// An empty database, which lasts as long as this does.
pub struct Scratch {
    pub url: String,
    folder: TempDir,
    is_postgres: bool,
}

impl Scratch {
    /// Makes a database. For PostgreSQL it starts a server of its own, on a free port of loopback.
    pub fn new(engine: Engine) -> Self {
        let folder = TempDir::new().unwrap();
        if engine == Engine::Sqlite {
            let url = format!("sqlite://{}", folder.path().join("world.db").display());
            return Self { url, folder, is_postgres: false };
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("postgres://keeper:{POSTGRES_PASSWORD}@127.0.0.1:{port}/postgres");
        let scratch = Self { url, folder, is_postgres: true };
        fs::write(scratch.folder.path().join("password"), POSTGRES_PASSWORD).unwrap();
        scratch.run(
            "initdb",
            "-U keeper --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync",
        );
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
        );
        fs::write(scratch.folder.path().join("data/postgresql.auto.conf"), settings).unwrap();
        scratch.start_postgres();
        scratch
    }

    pub fn start_postgres(&self) {
        self.run("pg_ctl", "start --wait --log log");
    }

    /// `mode` is "fast", or "immediate" for a crash.
    pub fn stop_postgres(&self, mode: &str) {
        self.run("pg_ctl", &format!("stop --wait --mode {mode}"));
    }

    fn run(&self, program: &str, arguments: &str) {
        let output = self.command(program, arguments).output();
        let output =
            output.unwrap_or_else(|error| panic!("install PostgreSQL; {program}: {error}"));
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        assert!(output.status.success(), "{}{log}", String::from_utf8_lossy(&output.stderr));
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let (mut command, folder) = (Command::new(installed(program)), self.folder.path());
        command.args(arguments.split(' ')).current_dir(folder).env("PGDATA", folder.join("data"));
        // PostgreSQL will not run as root.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            use std::os::unix::process::CommandExt;
            const NOBODY: u32 = 65_534;
            if [0, NOBODY].contains(&folder.metadata().unwrap().uid()) {
                chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
                command.uid(NOBODY).gid(NOBODY);
            }
        }
        command
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.is_postgres {
            let _ = self.command("pg_ctl", "stop --wait --mode immediate").output();
        }
    }
}

/// Debian keeps the server's programs off the `PATH`.
fn installed(program: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let found = versions.map(|version| version.path().join("bin").join(program));
    found.filter(|path| path.exists()).max().unwrap_or(program.into())
}

/// A connection such as a host's own tools would make.
pub enum Outsider {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Outsider {
    pub async fn connect(url: &str) -> Self {
        match url.starts_with("sqlite:") {
            true => {
                Self::Sqlite(SqliteConnection::connect(&format!("{url}?mode=rwc")).await.unwrap())
            }
            false => Self::Postgres(PgConnection::connect(url).await.unwrap()),
        }
    }

    /// Runs any number of statements, and returns each row's values as text with `|` between them.
    pub async fn rows(&mut self, sql: &str) -> Vec<String> {
        macro_rules! fetch {
            ($connection:expr) => {{
                let rows = raw_sql(AssertSqlSafe(sql)).fetch_all($connection).await;
                Vec::from_iter(rows.unwrap_or_else(|error| panic!("{sql}: {error}")).iter().map(
                    |row| {
                        let cell =
                            |index| row.try_get_unchecked::<Option<String>, _>(index).unwrap();
                        Vec::from_iter(
                            (0..row.len()).map(|index| cell(index).unwrap_or("NULL".into())),
                        )
                        .join("|")
                    },
                ))
            }};
        }
        match self {
            Self::Sqlite(connection) => fetch!(connection),
            Self::Postgres(connection) => fetch!(connection),
        }
    }

    /// Holds up every save until a `ROLLBACK`.
    pub async fn lock(&mut self) {
        self.rows(match self {
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            Self::Postgres(_) => "BEGIN; LOCK TABLE counters",
        })
        .await;
    }
}

/// Runs [`Outsider::rows`] on a connection of its own.
pub async fn rows(url: &str, sql: &str) -> Vec<String> {
    let mut outsider = Outsider::connect(url).await;
    let rows = outsider.rows(sql).await;
    // A connection that is only dropped may leave its journal files behind.
    if let Outsider::Sqlite(connection) = outsider {
        connection.close().await.unwrap();
    }
    rows
}
