use std::path::PathBuf;
use std::time::Duration;

use eolib::protocol::Direction;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, SqliteConnection};
use tempfile::TempDir;
use tokio::task::JoinHandle;

use super::*;
use crate::content::Spot;
use crate::harness::store::MemoryStore;
use crate::packet::geometry::at;
use crate::sim::save::*;

const STACK: GroundRecord = GroundRecord {
    serial: 4,
    item: 1,
    amount: 9,
    tile: at(2, 3),
    owner: 1,
    protected_until_ms: 50,
    dropped_at_ms: 20,
};

pub(super) fn account(name: &str) -> Query {
    Query::CreateAccount(AccountRecord {
        name: name.into(),
        password_hash: "hash".into(),
        email: "'; DROP TABLE accounts; --".into(),
        ..Default::default()
    })
}

pub(super) fn character(name: &str) -> Query {
    let looks = Looks { gender: 1, hair_style: 2, hair_color: 3, skin: 4 };
    Query::CreateCharacter {
        account: 1,
        character: CharacterRecord {
            name: name.into(),
            class: 1,
            looks,
            items: [(5, 6)].into(),
            belongings: Belongings {
                worn: std::array::from_fn(|slot| slot as i32),
                bank_gold: 7,
                locker_upgrades: 8,
                locker: [(9, 10)].into(),
                spells: [(11, 0)].into(),
                quests: [(
                    12,
                    QuestProgress {
                        state: "wait".into(),
                        is_finished: true,
                        tallies: [(Tally::NpcsKilled(1).key(), 2)].into(),
                        done_today: 3,
                        done_at_ms: 4,
                    },
                )]
                .into(),
            },
            ..Default::default()
        }
        .into(),
    }
}

fn gold(amount: i32) -> Change {
    Change::Holding { character: 1, item: 1, amount }
}

fn kill() -> Change {
    let credit = |character, name: &str| Credit { character, name: name.into() };
    Change::Kill(Kill {
        at_ms: 20,
        map: 3,
        npc: 7,
        killer: credit(1, "ann"),
        experience: 5,
        drop: Some((STACK, credit(2, "bo"))),
    })
}

/// A database with the character ann, and a second connection to look at it with.
pub(super) struct Fixture {
    pub store: Store,
    writer: JoinHandle<Result<(), String>>,
    outsider: SqliteConnection,
    pub path: PathBuf,
    _folder: TempDir,
}

impl Fixture {
    pub(super) async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("world.db");
        let (store, writer) = Store::open(Some(&path)).await.unwrap();
        let writer = tokio::spawn(writer.run());
        for query in [account("annie"), character("ann")] {
            store.ask(query).await.unwrap();
        }
        Self {
            store,
            writer,
            outsider: SqliteConnectOptions::new().filename(&path).connect().await.unwrap(),
            path,
            _folder: folder,
        }
    }

    pub(super) async fn commit(&self, batch: Batch) {
        let number = self.store.save(batch);
        self.store.committed().wait_for(|committed| *committed >= number).await.unwrap();
    }

    pub(super) async fn text(&mut self, sql: &'static str) -> String {
        sqlx::query_scalar(sql).fetch_one(&mut self.outsider).await.unwrap()
    }

    pub(super) async fn run(&mut self, sql: &'static str) {
        sqlx::query(sql).execute(&mut self.outsider).await.unwrap();
    }

    async fn close(&mut self) {
        self.store.close();
        (&mut self.writer).await.unwrap().unwrap();
    }

    async fn refusal(&self) -> String {
        Store::open(Some(&self.path)).await.err().unwrap()
    }
}

#[tokio::test]
async fn the_database_and_the_harnesss_store_give_the_same_answers() {
    let (fixture, mut memory) = (Fixture::new().await, MemoryStore::default());
    [account("annie"), character("ann")].into_iter().for_each(|query| drop(memory.answer(query)));
    let standing = Standing {
        spot: Spot { map: 3, tile: at(4, 5) },
        direction: Direction::Up,
        sitting: true,
        hp: 6,
        tp: 7,
    };
    let timer = ChestTimer { item: 3, taken_at_ms: 7 };
    let batch = vec![
        gold(10),
        gold(7),
        Change::Holding { character: 1, item: 5, amount: 0 },
        Change::Progress {
            character: 1,
            progress: Progress {
                level: 1,
                experience: 2,
                stat_points: 3,
                skill_points: 4,
                base: [5, 6, 7, 8, 9, 10],
            },
        },
        Change::Standing { character: 1, standing },
        Change::Worn { character: 1, slot: 14, item: 0 },
        Change::Worn { character: 1, slot: 2, item: 9 },
        Change::Locker { character: 1, item: 9, amount: 0 },
        Change::Locker { character: 1, item: 2, amount: 3 },
        Change::Bank { character: 1, gold: 2_000_000_000, locker_upgrades: 1 },
        Change::Spell { character: 1, spell: 11, level: None },
        Change::Spell { character: 1, spell: 2, level: Some(3) },
        Change::Looks {
            character: 1,
            looks: Looks { gender: 0, hair_style: 5, hair_color: 6, skin: 7 },
        },
        Change::ChestItem { map: 3, tile: at(1, 2), item: 3, amount: 4 },
        Change::ChestItem { map: 3, tile: at(2, 2), item: 3, amount: 4 },
        Change::ChestItem { map: 3, tile: at(2, 2), item: 3, amount: 0 },
        Change::ChestTimer { map: 3, tile: at(1, 2), slot: 5, minutes: 6, timer },
        Change::GroundPut { map: 3, item: STACK },
        Change::GroundPut { map: 3, item: GroundRecord { serial: 5, ..STACK } },
        Change::GroundAmount { map: 3, serial: 4, amount: 2 },
        Change::GroundAmount { map: 3, serial: 5, amount: 0 },
        Change::Respawn { map: 3, respawn: Respawn { slot: 2, npc: 7, at_ms: 1 } },
        Change::Respawn { map: 3, respawn: Respawn { slot: 2, npc: 7, at_ms: 99 } },
    ];
    batch.iter().for_each(|change| memory.apply(change.clone()).unwrap());
    fixture.commit(batch).await;
    let expected = MapRecord {
        last_serial: 5,
        ground: vec![GroundRecord { amount: 2, ..STACK }],
        respawns: vec![Respawn { slot: 2, npc: 7, at_ms: 99 }],
        chests: [(
            (1, 2),
            ChestRecord { items: [(3, 4)].into(), timers: [((5, 6), timer)].into() },
        )]
        .into(),
    };
    assert_eq!(memory.answer(Query::Map { id: 3 }), Answer::Map(expected));
    for query in [
        Query::Map { id: 3 },
        Query::Map { id: 4 },
        Query::Characters { account: 1 },
        character("bo"),
        Query::DeleteCharacter { account: 2, character: 1 },
        Query::DeleteCharacter { account: 1, character: 2 },
        character("bo"),
        character("ann"),
        account("annie"),
        Query::SetPassword { account: 1, hash: "new".into() },
        Query::RenewPassword { account: 1, old: "new".into(), hash: "newer".into() },
        Query::RenewPassword { account: 1, old: "new".into(), hash: "stolen".into() },
        Query::Account { name: "annie".into() },
        Query::Account { name: "nobody".into() },
    ] {
        assert_eq!(
            fixture.store.ask(query.clone()).await.unwrap(),
            memory.answer(query.clone()),
            "{query:?}"
        );
    }
}

#[tokio::test]
async fn d9_a_kill_and_its_drop_are_logged_and_outlive_the_character() {
    let mut fixture = Fixture::new().await;
    fixture.commit(vec![gold(1), kill()]).await;
    fixture.store.ask(Query::DeleteCharacter { account: 1, character: 1 }).await.unwrap();
    assert_eq!(fixture.text("SELECT concat_ws(' ', at_ms, map_id, npc_id, character_id, character_name, experience) FROM kills").await, "20 3 7 1 ann 5");
    assert_eq!(fixture.text("SELECT concat_ws(' ', at_ms, map_id, npc_id, character_id, character_name, item_id, amount) FROM drops").await, "20 3 7 2 bo 1 9");
    assert_eq!(fixture.text("SELECT count(*) || '' FROM inventory").await, "0");
}

#[tokio::test]
async fn p2_a_retried_commit_applies_nothing_twice_and_nothing_old_over_new() {
    let mut fixture = Fixture::new().await;
    let jobs = [Job::Batch(1, vec![gold(1), kill()]), Job::Batch(2, vec![gold(2)])];
    for attempt in [&jobs[..1], &jobs[..], &jobs[..1]] {
        writer::commit(&mut fixture.outsider, attempt).await.unwrap();
    }
    assert_eq!(fixture.text("SELECT (SELECT count(*) FROM kills) || ' ' || amount FROM inventory WHERE item_id = 1").await, "1 2");
}

#[tokio::test]
async fn p2_a_batch_that_cannot_commit_stops_the_writer_and_leaves_no_half() {
    let mut fixture = Fixture::new().await;
    fixture.commit(vec![gold(5)]).await;
    fixture.store.save(vec![
        gold(6),
        kill(),
        Change::Holding { character: 99, item: 1, amount: 1 },
    ]);
    assert_eq!(
        (&mut fixture.writer).await.unwrap().unwrap_err(),
        "a save can never be committed: FOREIGN KEY constraint failed"
    );
    assert_eq!(*fixture.store.committed().borrow(), 1);
    assert_eq!(fixture.text("SELECT (SELECT count(*) FROM kills) || ' ' || amount FROM inventory WHERE item_id = 1").await, "0 5");
}

#[tokio::test]
async fn p13_a_locked_database_is_waited_out_and_then_gets_every_change() {
    let mut fixture = Fixture::new().await;
    fixture.run("BEGIN IMMEDIATE").await;
    fixture.store.save(vec![gold(5)]);
    fixture.store.0.health.subscribe().wait_for(|health| *health == Health::Behind).await.unwrap();
    fixture.store.save(vec![kill()]);
    assert_eq!(*fixture.store.committed().borrow(), 0);
    fixture.run("ROLLBACK").await;
    tokio::time::timeout(Duration::from_secs(60), fixture.commit(Vec::new())).await.unwrap();
    assert_eq!(fixture.store.health(), Health::Keeping);
    assert_eq!(fixture.text("SELECT (SELECT count(*) FROM kills) || ' ' || amount FROM inventory WHERE item_id = 1").await, "1 5");
}

#[tokio::test]
async fn it_runs_in_wal_mode_with_full_sync_and_numbers_go_on_after_a_restart() {
    let mut fixture = Fixture::new().await;
    fixture.store.save(vec![gold(5)]);
    fixture.close().await;
    let mut database = open::open(Some(&fixture.path)).await.unwrap();
    let modes = sqlx::query_as("SELECT * FROM pragma_journal_mode, pragma_synchronous");
    let modes: (String, i32) = modes.fetch_one(&mut database.connection).await.unwrap();
    assert_eq!((modes, database.last_batch), (("wal".into(), 2), 1));
}

#[tokio::test]
async fn numbers_edited_by_hand_are_brought_into_range() {
    let mut fixture = Fixture::new().await;
    fixture.run("UPDATE characters SET level = 9999, hp = -4, direction = 17, x = 'left', experience = 1e12").await;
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

#[tokio::test]
async fn a_database_that_is_in_use_newer_or_foreign_is_refused_with_the_cause() {
    let mut fixture = Fixture::new().await;
    assert!(fixture.refusal().await.ends_with("world.db: another tilekeep is using it"));
    fixture.close().await;
    fixture.run("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (99, '', 1, x'00', 0)").await;
    assert!(
        fixture
            .refusal()
            .await
            .ends_with("a newer release made it (migration 99); upgrade tilekeep")
    );
    fixture.run("DROP TABLE _sqlx_migrations").await;
    assert!(
        fixture.refusal().await.ends_with("it holds another program's tables; name a new file")
    );
}

#[tokio::test]
async fn a_foreign_database_is_left_as_it_was() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("theirs.sdb");
    let mut theirs = SqliteConnectOptions::new()
        .filename(&path)
        .create_if_missing(true)
        .connect()
        .await
        .unwrap();
    sqlx::query("CREATE TABLE accounts (username TEXT)").execute(&mut theirs).await.unwrap();
    let before = std::fs::read(&path).unwrap();
    assert!(Store::open(Some(&path)).await.is_err());
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[tokio::test]
async fn new_ids_go_on_past_rows_that_a_host_has_added() {
    let mut fixture = Fixture::new().await;
    fixture.close().await;
    fixture.run("INSERT INTO accounts (id, name, password_hash, full_name, location, email, created_at_ms) VALUES (2, 'added', '', '', '', '', 0)").await;
    fixture.run("INSERT INTO characters (id, account_id, name, class, gender, hair_style, hair_color, skin) VALUES (2, 2, 'added', 1, 0, 1, 0, 0)").await;
    let (store, writer) = Store::open(Some(&fixture.path)).await.unwrap();
    tokio::spawn(writer.run());
    assert_eq!(store.ask(account("third")).await, Ok(Answer::Done));
    assert!(
        matches!(store.ask(character("third")).await, Ok(Answer::Characters(both)) if both[1].id == 3)
    );
}

#[tokio::test]
async fn a_database_of_the_first_migration_opens_whole_and_its_history_keeps_the_last_200_edits() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("old.db");
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(&path).create_if_missing(true);
    let mut old = sqlx::ConnectOptions::connect(&options).await.unwrap();
    sqlx::migrate!("migrations/sqlite").run_to(1, &mut old).await.unwrap();
    let kill = "INSERT INTO kills VALUES (9, 0, 5, 1, 7, 1, 'ann', 10)";
    sqlx::query(kill).execute(&mut old).await.unwrap();
    sqlx::Connection::close(old).await.unwrap();

    let (store, writer) = Store::open(Some(&path)).await.unwrap();
    tokio::spawn(writer.run());
    let files = vec![FileEdit { name: "a".into(), before: None, after: Some("'; --".into()) }];
    let edit = EditRecord {
        at_ms: 1,
        origin: "x".into(),
        changes: vec!["y".into()],
        can_undo: true,
        files,
    };
    store.save(vec![Change::Edit(Box::new(edit.clone())); 201]);
    store.ask(Query::Map { id: 1 }).await.unwrap();
    let reader = store.reader();
    assert_eq!(reader.observed(7, 0).await.unwrap().kills, [(1, 1)]);
    assert_eq!((reader.edit(1).await, reader.edit(2).await), (Ok(None), Ok(Some(edit))));
}
