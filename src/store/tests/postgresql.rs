//! Tests of the failures that only a database server has, and of copying a world to one.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use super::*;
use crate::store::copy::copy;
use crate::store::open::open;
use crate::store::schema::TABLES;
use crate::store::statement::sql;

/// The network between a store and its database.
#[derive(Default)]
struct Proxy {
    /// The next `COMMIT` arrives, and then the store's end breaks. The database never learns.
    breaks_at_commit: AtomicBool,
    refuses_connections: AtomicBool,
    /// The next kill's row is held up until a connection has been refused.
    stalls_at_a_kill: AtomicBool,
    refused: Notify,
}

impl Proxy {
    async fn fixture() -> (Fixture, Arc<Self>) {
        let (scratch, proxy) = (Scratch::new(Engine::Postgres), Arc::<Self>::default());
        let mut url = url::Url::parse(&scratch.url).unwrap();
        let (near, far) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), url.port().unwrap());
        url.set_port(Some(near.local_addr().unwrap().port())).unwrap();
        let relay = proxy.clone();
        tokio::spawn(async move {
            while let Ok((store, _)) = near.accept().await {
                if relay.refuses_connections.load(SeqCst) {
                    relay.refused.notify_waiters();
                } else {
                    tokio::spawn(relay.clone().forward(store, far));
                }
            }
        });
        (Fixture::connecting_to(url.as_str(), scratch).await, proxy)
    }

    async fn forward(self: Arc<Self>, mut store: TcpStream, port: u16) -> std::io::Result<()> {
        let mut database = TcpStream::connect(("127.0.0.1", port)).await?;
        loop {
            let (mut up, mut down) = (Vec::with_capacity(4096), Vec::with_capacity(4096));
            let read = tokio::select! { read = store.read_buf(&mut up) => read, read = database.read_buf(&mut down) => read };
            if read? == 0 {
                return Ok(());
            }
            if String::from_utf8_lossy(&up).contains("INTO kills")
                && self.stalls_at_a_kill.swap(false, SeqCst)
            {
                self.refused.notified().await;
            }
            store.write_all(&down).await?;
            database.write_all(&up).await?;
            if up.ends_with(b"COMMIT\0") && self.breaks_at_commit.swap(false, SeqCst) {
                database.read_u8().await?;
                drop(store);
                return std::future::pending().await;
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_whose_answer_is_lost_counts_once_and_keeps_its_answers() {
    let (fixture, proxy) = Proxy::fixture().await;
    proxy.breaks_at_commit.store(true, SeqCst);
    fixture.commit(vec![gold(5), kill(), Change::Played { character: 1, minutes: 3 }]).await;
    assert!(!proxy.breaks_at_commit.swap(true, SeqCst));
    assert_eq!(fixture.store.ask(account("bobby")).await, Ok(Answer::Done));
    assert!(!proxy.breaks_at_commit.load(SeqCst));
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|5"]);
    assert_eq!(fixture.rows("SELECT played_minutes FROM characters").await, ["3"]);
    assert!(refusal(&fixture.scratch.url).await.ends_with("another tilekeep is using it"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_connection_that_was_given_up_in_mid_transaction_is_not_used_when_it_comes_back() {
    let (fixture, proxy) = Proxy::fixture().await;
    proxy.refuses_connections.store(true, SeqCst);
    proxy.stalls_at_a_kill.store(true, SeqCst);
    let let_it_reconnect = async {
        proxy.refused.notified().await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        proxy.refuses_connections.store(false, SeqCst);
    };
    let batch = vec![Change::Played { character: 1, minutes: 3 }, kill()];
    tokio::join!(let_it_reconnect, fixture.commit(batch));
    assert_eq!(fixture.rows("SELECT played_minutes FROM characters").await, ["3"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_save_that_no_synchronous_standby_has_is_not_confirmed_by_its_retry() {
    let fixture = Fixture::new(Engine::Postgres).await;
    let wait_for = async |standby| {
        fixture.rows(&format!("ALTER SYSTEM SET synchronous_standby_names = '{standby}'")).await;
        fixture.rows("SELECT pg_reload_conf(), pg_sleep(2)").await;
    };
    wait_for("absent").await;
    tokio::select! {
        () = fixture.commit(vec![gold(5), kill()]) => panic!("it was confirmed"),
        () = fixture.until(Health::Lost) => {}
    }
    wait_for("").await;
    fixture.commit(Vec::new()).await;
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|5"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_read_only_connection_is_replaced_and_so_is_one_whose_tables_have_grown() {
    let fixture = Fixture::new(Engine::Postgres).await;
    let mut host = Outsider::connect(&fixture.scratch.url).await;
    host.rows("ALTER ROLE keeper SET default_transaction_read_only = on").await;
    host.rows("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'tilekeep'").await;
    fixture.store.save(vec![gold(5)]);
    fixture.until(Health::Behind).await;
    host.rows("ALTER ROLE keeper RESET default_transaction_read_only").await;

    let annie = || fixture.store.ask(Query::Account { name: "annie".into() });
    let before = annie().await.unwrap();
    host.rows("ALTER TABLE accounts ADD note TEXT").await;
    assert_eq!(annie().await, Ok(before));
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["0|5"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_store_stays_behind_after_a_commit_while_an_old_batch_is_still_unsaved() {
    let fixture = Fixture::new(Engine::Postgres).await;
    let url = &fixture.scratch.url;
    let (mut first, mut second) = (Outsider::connect(url).await, Outsider::connect(url).await);
    first.rows("BEGIN; LOCK TABLE inventory").await;
    second.rows("BEGIN; LOCK TABLE kills").await;
    let number = fixture.store.save(vec![gold(5)]);
    let until_lag = async |least_ms| loop {
        let lag_ms = fixture.store.0.queue().lag.counted_ms();
        if lag_ms >= least_ms {
            return lag_ms;
        }
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    };
    // Once the first has aged, its commit is under way.
    let head_start_ms = until_lag(1).await;
    fixture.store.save(vec![kill()]);
    until_lag(head_start_ms + 2000).await;

    first.rows("ROLLBACK").await;
    fixture.store.committed().wait_for(|committed| *committed == number).await.unwrap();
    assert_eq!(fixture.store.health(), Health::Behind);
    second.rows("ROLLBACK").await;
    fixture.until(Health::Keeping).await;
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|5"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_idle_server_notices_that_the_database_is_gone_and_can_still_stop() {
    let mut fixture = Fixture::new(Engine::Postgres).await;
    fixture.scratch.stop_postgres("fast");
    fixture.until(Health::Behind).await;
    fixture.close().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_crash_of_the_database_is_waited_out_and_the_lock_is_taken_again() {
    let fixture = Fixture::new(Engine::Postgres).await;
    fixture.commit(vec![kill()]).await;
    fixture.scratch.stop_postgres("immediate");
    fixture.store.save(vec![gold(5)]);
    fixture.until(Health::Behind).await;
    fixture.scratch.start_postgres();
    fixture.commit(Vec::new()).await;
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|5"]);
    assert!(refusal(&fixture.scratch.url).await.ends_with("another tilekeep is using it"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_server_that_was_cut_off_stops_if_another_has_been_there_even_with_nothing_to_save() {
    for has_a_save in [true, false] {
        let (mut fixture, proxy) = Proxy::fixture().await;
        fixture.commit(vec![gold(5)]).await;
        proxy.refuses_connections.store(true, SeqCst);
        fixture.scratch.stop_postgres("fast");
        fixture.scratch.start_postgres();
        let _other = open(&database(&fixture.scratch.url)).await.unwrap();
        has_a_save.then(|| fixture.store.save(vec![gold(6)]));
        proxy.refuses_connections.store(false, SeqCst);
        let (cause, confirmed) = fixture.end().await;
        assert!(cause.starts_with("another tilekeep has used the database"), "{cause}");
        assert_eq!((confirmed, fixture.rows(KILLS_AND_GOLD).await), (1, vec!["0|5".into()]));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn no_text_and_no_setting_of_the_database_can_cost_a_save() {
    let fixture = Fixture::new(Engine::Postgres).await;
    let entry = AdminLogEntry {
        at_ms: 1,
        author: "a\0b".into(),
        command: "€".into(),
        refusal: String::new(),
    };
    fixture.commit(vec![Change::AdminLog(entry)]).await;
    assert_eq!(fixture.rows("SELECT author, command FROM admin_log").await, ["a\u{FFFD}b|€"]);
    assert_eq!(
        fixture.store.ask(Query::Account { name: "annie\0".into() }).await,
        Ok(Answer::Account(None))
    );

    fixture.rows("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0").await;
    let latin = fixture.scratch.url.strip_suffix("postgres").unwrap().to_owned() + "latin";
    assert!(
        refusal(&latin).await.ends_with("its encoding is LATIN1; create it with ENCODING 'UTF8'")
    );

    // A second world can have another schema of the same database.
    let beside = format!("{}?options=-c%20search_path=beside", fixture.scratch.url);
    assert!(refusal(&beside).await.contains("search_path names no schema"));
    fixture.rows("CREATE SCHEMA beside; ALTER ROLE keeper SET synchronous_commit = off").await;
    let mut opened = open(&database(&beside)).await.unwrap();
    let waits = sql!("SELECT (current_setting('synchronous_commit') = 'on')::int::bigint");
    assert_eq!((opened.db.number(waits).await.unwrap(), opened.last_batch), (1, 0));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn both_engines_have_the_same_columns_and_a_copy_takes_every_table_whole_or_nothing() {
    let (mut from, to) = (Fixture::new(Engine::Sqlite).await, Scratch::new(Engine::Postgres));
    // These take more than one statement to copy.
    from.commit(vec![kill(); 10_000]).await;
    from.prune(0, 0, 99).await;
    from.close().await;
    from.rows(
        "INSERT INTO guilds VALUES ('OWL', '\"é\\', '', '', 5, 0); INSERT INTO guild_members VALUES (1, 'OWL', 1);
         INSERT INTO marriages VALUES (1, '', 'bo'); INSERT INTO posts VALUES (1, 1, 'ann', '', 'a\nb', 0);
         INSERT INTO bans VALUES (1, 'x', '', '', '', '', 0, NULL); INSERT INTO admin_log VALUES (1, 0, '', '', '');
         INSERT INTO ground_serials VALUES (1, 1); INSERT INTO ground_items VALUES (1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
         INSERT INTO chest_items VALUES (1, 1, 1, 1, 1); INSERT INTO chest_timers VALUES (1, 1, 1, 1, 1, 1, 1);
         INSERT INTO respawns VALUES (1, 1, 1, 1); INSERT INTO odds VALUES (1, -9223372036854775807, 1);
         INSERT INTO edits VALUES (1, 1, '', '', 1); INSERT INTO edit_files VALUES (1, 'a', NULL, '');
         INSERT INTO ledger_balances VALUES ('bank 1', 1, 1);
         INSERT INTO deleted_characters VALUES (2, 1, 'bo', 1, NULL);
         INSERT INTO help_requests (request_key, at_ms, request) VALUES ('k', 1, '{}');
         PRAGMA foreign_keys = OFF; INSERT INTO spells VALUES (99, 1, 1)",
    )
    .await;
    let (source, target) = (database(&from.scratch.url), database(&to.url));
    let orphan = copy(&source, &target).await.err().unwrap();
    assert!(orphan.contains("\"spells\"") && orphan.contains("foreign_key_check"), "{orphan}");
    assert_eq!(rows(&to.url, "SELECT * FROM accounts").await, [""; 0]);
    from.rows("DELETE FROM spells WHERE character_id = 99").await;
    copy(&source, &target).await.unwrap();

    let columns = from.rows(
        "SELECT t.name, c.name, replace(c.type, 'INTEGER', 'BIGINT'), c.\"notnull\" FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name != '_sqlx_migrations' ORDER BY t.name, c.cid",
    ).await;
    let theirs = "SELECT table_name, column_name, upper(data_type), (is_nullable = 'NO')::int FROM information_schema.columns
                  WHERE table_schema = 'public' AND table_name NOT IN ('_sqlx_migrations', 'ledger_holdings') ORDER BY table_name, ordinal_position";
    assert_eq!(rows(&to.url, theirs).await, columns);
    assert!(columns.iter().all(|column| TABLES.contains(&column.split('|').next().unwrap())));
    for table in TABLES {
        let all = format!("SELECT * FROM {table}");
        let (mut before, mut after) = (from.rows(&all).await, rows(&to.url, &all).await);
        before.sort();
        after.sort();
        assert!(!before.is_empty() && before == after, "{table}");
    }
}
