//! Finds and applies the migrations that a database lacks.

use sqlx::migrate::{MigrateError, Migration, Migrator};

use super::connection::Connection;
use super::error::{Error, Result};
use super::statement::sql;

/// The migrations that both engines share.
static SHARED: Migrator = sqlx::migrate!("./migrations");

/// This table lists the migrations that have been applied.
pub(super) const TABLE: &str = "_sqlx_migrations";

pub(super) fn all(db: &Connection) -> Vec<&'static Migration> {
    let mut all = Vec::from_iter(db.dialect().own_migrations.iter().chain(SHARED.iter()));
    all.sort_by_key(|migration| migration.version);
    all
}

pub(super) async fn tables(db: &mut Connection) -> Result<Vec<String>> {
    db.list(sql!(db.dialect().tables), |row| row.text(0)).await
}

/// Returns the migrations that the database lacks, and changes nothing. It refuses the database of
/// a newer release or of another program, since a host may name their old server's database by
/// mistake.
pub(super) async fn due(db: &mut Connection) -> Result<Vec<&'static Migration>, String> {
    let (mut ours, tables) = (all(db), tables(db).await?);
    let mut applied = Vec::new();
    if tables.iter().any(|table| table == TABLE) {
        let select = sql!(db.dialect().applied_migrations);
        applied = db.list(select, |row| Ok((row.long(0)?, row.text(1)?))).await?;
    }
    // Other programs keep their migrations in a table of that name too.
    let are_ours = applied.iter().zip(&ours).all(|((version, checksum), ours)| {
        *version == ours.version && *checksum == hex::encode(&ours.checksum)
    });
    let is_blank = tables.iter().all(|table| table == TABLE);
    if applied.is_empty() && !is_blank || !are_ours {
        return Err("it holds another program's tables; name a new one".into());
    }
    if let Some((version, _)) = applied.get(ours.len()) {
        return Err(format!("a newer release made it (migration {version}); upgrade tilekeep"));
    }
    if !applied.is_empty() {
        let unfinished = sql!("SELECT version FROM _sqlx_migrations WHERE NOT success");
        if let Some(version) = db.list(unfinished, |row| row.long(0)).await?.first() {
            return Err(format!("migration {version} is partially applied; restore a backup"));
        }
    }
    Ok(ours.split_off(applied.len()))
}

/// Applies each of the migrations that are `due` in a transaction of its own.
pub(super) async fn apply(db: &mut Connection, due: Vec<&Migration>) -> Result<(), String> {
    let migrator = Migrator::with_migrations(all(db).into_iter().cloned().collect());
    let Connection::Postgres(connection) = db else {
        return Ok(apply_to_sqlite(db, due).await?);
    };
    // The future of `run` cannot be sent between threads.
    migrator.run_direct(None, connection, false).await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => {
            Error::from(error).into()
        }
        other => other.to_string(),
    })
}

/// Applies migrations to SQLite. It records them as sqlx does, since sqlx migrated the files of
/// earlier releases.
async fn apply_to_sqlite(db: &mut Connection, due: Vec<&Migration>) -> Result<()> {
    let create_list = "CREATE TABLE IF NOT EXISTS _sqlx_migrations (
        version BIGINT PRIMARY KEY, description TEXT NOT NULL,
        installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
        success BOOLEAN NOT NULL, checksum BLOB NOT NULL, execution_time BIGINT NOT NULL)";
    for Migration { version, description, sql, checksum, .. } in due {
        db.script(format!("BEGIN IMMEDIATE; {create_list}; {}", sql.as_str())).await?;
        let add_to_list = sql!(
            "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
             VALUES ($1, $2, TRUE, unhex($3), -1)",
            version,
            description.to_string(),
            hex::encode(checksum),
        );
        db.run(vec![add_to_list, sql!("COMMIT")]).await?;
    }
    Ok(())
}
