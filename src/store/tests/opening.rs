//! Tests of opening, refusing and upgrading databases.

use std::time::Duration;

use eolib::protocol::Direction;
use sqlx::{Connection, SqliteConnection};

use super::*;
use crate::store::open::open;
use crate::store::statement::sql;

#[tokio::test]
async fn sqlite_runs_in_wal_mode_with_full_sync_and_numbers_go_on_after_a_restart() {
    let mut fixture = Fixture::new(Engine::Sqlite).await;
    fixture.store.save(vec![gold(5)]);
    fixture.close().await;
    let mut opened = open(&database(&fixture.scratch.url)).await.unwrap();
    let modes = sql!(
        "SELECT synchronous FROM pragma_journal_mode, pragma_synchronous WHERE journal_mode = 'wal'"
    );
    assert_eq!((opened.db.number(modes).await.unwrap(), opened.last_batch), (2, FIRST_BATCHES + 1));
    assert_eq!(opened.db.number(sql!("PRAGMA fullfsync")).await.unwrap(), 1);
}

#[tokio::test]
async fn a_save_soon_reaches_the_file_itself_and_a_stop_leaves_no_journal() {
    let mut fixture = Fixture::new(Engine::Sqlite).await;
    let Database::File(path) = database(&fixture.scratch.url) else { panic!() };
    // The new tables are still in the journal, which is far too short for the writer to copy.
    let size_before = path.metadata().unwrap().len();
    fixture.store.save(vec![gold(5)]);
    let grows = async {
        while path.metadata().unwrap().len() == size_before {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), grows).await.unwrap();
    fixture.close().await;
    assert!(!crate::store::side_file(&path, "-wal").exists());
}

#[tokio::test]
async fn numbers_edited_by_hand_are_brought_into_range() {
    let fixture = Fixture::new(Engine::Sqlite).await;
    fixture.rows("UPDATE characters SET level = 9999, hp = -4, direction = 17, x = 'left', experience = 1e12").await;
    let Answer::Characters(characters) =
        fixture.store.ask(Query::Characters { account: 1 }).await.unwrap()
    else {
        panic!()
    };
    let CharacterRecord { progress, standing, .. } = characters[0];
    assert_eq!(
        (
            progress.level,
            progress.experience,
            standing.hp,
            standing.direction,
            standing.spot.tile.x
        ),
        (252, i32::MAX, 0, Direction::Right, 0)
    );
}

async fn a_database_that_is_in_use_newer_or_foreign_is_refused_with_the_cause_and_untouched(
    engine: Engine,
) {
    let mut fixture = Fixture::new(engine).await;
    let url = &fixture.scratch.url.clone();
    let in_use = format!("cannot use the database {}: another tilekeep is using it", database(url));
    assert_eq!(refusal(url).await, in_use);
    // The refusal did the first store no harm.
    fixture.commit(vec![gold(5)]).await;
    fixture.close().await;

    // Opening it would move the counter of characters past ann, and count a start.
    let counters = "SELECT * FROM counters ORDER BY name";
    fixture.rows("UPDATE counters SET value = 0 WHERE name = 'character'").await;
    let before = fixture.rows(counters).await;
    fixture.rows("INSERT INTO _sqlx_migrations SELECT 99, '', installed_on, TRUE, checksum, 0 FROM _sqlx_migrations WHERE version = 1").await;
    assert!(
        refusal(url).await.ends_with("a newer release made it (migration 99); upgrade tilekeep")
    );
    fixture.rows("DROP TABLE _sqlx_migrations").await;
    assert!(refusal(url).await.ends_with("it holds another program's tables; name a new one"));
    assert_eq!(fixture.rows(counters).await, before);
}

#[tokio::test]
async fn a_foreign_file_keeps_every_byte() {
    let scratch = Scratch::new(Engine::Sqlite);
    rows(&scratch.url, "CREATE TABLE accounts (username TEXT)").await;
    let bytes = || std::fs::read(database(&scratch.url).to_string()).unwrap();
    let before = bytes();
    refusal(&scratch.url).await;
    assert_eq!(bytes(), before);
}

async fn new_ids_go_on_past_rows_that_a_host_has_added(engine: Engine) {
    let mut fixture = Fixture::new(engine).await;
    fixture.close().await;
    fixture.rows("INSERT INTO accounts (id, name, password_hash, full_name, location, email, created_at_ms) VALUES (2, 'added', '', '', '', '', 0)").await;
    fixture.rows("INSERT INTO characters (id, account_id, name, class, gender, hair_style, hair_color, skin) VALUES (2, 2, 'added', 1, 0, 1, 0, 0)").await;
    let (store, writer) = Store::open(&database(&fixture.scratch.url)).await.unwrap();
    tokio::spawn(writer.run());
    assert_eq!(store.ask(account("third")).await, Ok(Answer::Done));
    assert!(
        matches!(store.ask(character("third")).await, Ok(Answer::Characters(both)) if both[1].id == 3)
    );
}

#[tokio::test]
async fn a_database_of_the_first_migration_opens_whole() {
    let scratch = Scratch::new(Engine::Sqlite);
    let mut old = SqliteConnection::connect(&format!("{}?mode=rwc", scratch.url)).await.unwrap();
    sqlx::migrate!("migrations/sqlite").run_to(1, &mut old).await.unwrap();
    old.close().await.unwrap();
    rows(&scratch.url, "INSERT INTO kills VALUES (9, 0, 5, 1, 7, 1, 'ann', 10)").await;
    rows(&scratch.url, "INSERT INTO drops VALUES (9, 0, 5, 1, 7, 1, 'ann', 2, 3)").await;
    rows(&scratch.url, "CREATE VIEW hosts_own AS SELECT item_id, amount FROM drops").await;

    let (store, _writer) = Store::open(&database(&scratch.url)).await.unwrap();
    assert_eq!(
        store.reports().read(async |it| it.observed(7, 0).await).await.unwrap().kills,
        [(1, 1)]
    );
    assert_eq!(rows(&scratch.url, "SELECT * FROM hosts_own").await, ["2|3"]);
    assert_eq!(store.save(Vec::new()), 10);
}

on_each_engine!(
    a_database_that_is_in_use_newer_or_foreign_is_refused_with_the_cause_and_untouched,
    new_ids_go_on_past_rows_that_a_host_has_added
);

#[tokio::test]
async fn a_cell_of_the_wrong_type_is_read_as_sqlite_would_convert_it() {
    let mut opened = open(&Database::Memory).await.unwrap();
    for cell in ["'12 rats'", "' -7.9'", "'+3'", "'left'", "''", "2.9", "-1e30", "x'3432'", "NULL"]
    {
        let select = sql!(format!("SELECT {cell}, CAST({cell} AS INTEGER)"));
        let row = opened.db.one_row(select).await.unwrap();
        assert_eq!(row.optional_long(0).unwrap(), row.optional_long(1).unwrap(), "{cell}");
    }
}

#[tokio::test]
async fn sqlx_accepts_the_list_of_migrations_in_a_new_file() {
    let mut fixture = Fixture::new(Engine::Sqlite).await;
    fixture.close().await;
    let mut file = SqliteConnection::connect(&fixture.scratch.url).await.unwrap();
    let mut released = sqlx::migrate!("migrations/sqlite");
    released.set_ignore_missing(true).run(&mut file).await.unwrap();
    let first = "SELECT description, success FROM _sqlx_migrations WHERE version = 1";
    assert_eq!(fixture.rows(first).await, ["world|1"]);
}

#[tokio::test]
async fn the_reader_shares_a_database_in_memory_and_outlasts_a_cancelled_read() {
    let (store, writer) = Store::open(&Database::Memory).await.unwrap();
    tokio::spawn(writer.run());
    for _ in 0..3 {
        let (begun, has_begun) = tokio::sync::oneshot::channel();
        let endless = store.reader().read::<()>(async |it| {
            begun.send(it.admins(1).await?.len()).unwrap();
            std::future::pending().await
        });
        tokio::select! {
            outcome = endless => panic!("{outcome:?}"),
            admins = has_begun => assert_eq!(admins, Ok(0)),
        }
    }
    let number = store.save(vec![kill()]);
    store.committed().wait_for(|committed| *committed >= number).await.unwrap();
    assert_eq!(
        store.reports().read(async |it| it.observed(7, 0).await).await.unwrap().kills,
        [(3, 1)]
    );
    let write = store.reader().read(async |it| it.apply(Change::Unban { id: 1 }).await).await;
    assert!(write.unwrap_err().contains("readonly"));
}

#[tokio::test]
async fn a_migration_that_is_marked_as_failed_is_refused() {
    let mut fixture = Fixture::new(Engine::Sqlite).await;
    fixture.close().await;
    fixture.rows("UPDATE _sqlx_migrations SET success = 0 WHERE version = 4").await;
    assert!(refusal(&fixture.scratch.url).await.contains("migration 4 is partially applied"));
}

#[tokio::test]
async fn a_stop_waits_for_a_cancelled_read_and_leaves_every_save_in_the_one_file() {
    let mut fixture = Fixture::new(Engine::Sqlite).await;
    fixture.commit(vec![gold(5)]).await;
    let slow = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000000)
                SELECT count(*) FROM n, counters";
    let (begun, has_begun) = tokio::sync::oneshot::channel();
    let read = fixture.store.reader().read(async |it| {
        begun.send(()).unwrap();
        Ok(it.db.number(sql!(slow)).await?)
    });
    tokio::select! {
        _ = read => panic!("the read was not cancelled"),
        _ = has_begun => {}
    }
    fixture.close().await;
    let Database::File(path) = database(&fixture.scratch.url) else { panic!() };
    assert!(!Path::new(&format!("{}-wal", path.display())).exists());
}
