#[path = "../../../tests/common/engine.rs"]
mod engine;
mod ledger;
mod opening;
mod postgresql;
mod saves;
mod society;
mod totals;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::task::JoinHandle;

use self::engine::{Engine, Outsider, Scratch, on_each_engine, rows};
use super::{Store, Transaction};
use crate::content::settings::Database;
use crate::protocol::geometry::at;
use crate::records::*;

const STACK: GroundRecord = GroundRecord {
    serial: 4,
    item: 1,
    amount: 9,
    tile: at(2, 3),
    owner: 1,
    protected_until_ms: 50,
    dropped_at_ms: 20,
    npc: 7,
};

/// Returns a record whose fields all have new values, so that one with no column fails a test.
fn filled<T: Default + Serialize + DeserializeOwned>() -> T {
    fn fill(value: &mut Value, last: &mut i32) {
        match value {
            Value::Array(values) => values.iter_mut().for_each(|value| fill(value, last)),
            Value::Object(values) => values.values_mut().for_each(|value| fill(value, last)),
            Value::Bool(flag) => *flag = true,
            Value::String(text) if text.is_empty() => {
                *last += 1;
                *text = format!("text {last}");
            }
            Value::Number(_) => {
                *last += 1;
                *value = (*last).into();
            }
            _ => {}
        }
    }
    let mut value = serde_json::json!(T::default());
    fill(&mut value, &mut 0);
    serde_json::from_value(value).unwrap()
}

fn account(name: &str) -> Query {
    Query::CreateAccount(AccountRecord {
        name: name.into(),
        password_hash: "hash".into(),
        email: "'; DROP TABLE accounts; --".into(),
        ..Default::default()
    })
}

fn character(name: &str) -> Query {
    Query::CreateCharacter {
        account: 1,
        at_ms: 5,
        character: CharacterRecord {
            name: name.into(),
            class: 1,
            looks: Looks { gender: 1, ..filled() },
            items: [(5, 6)].into(),
            belongings: Belongings {
                worn: std::array::from_fn(|slot| slot as i32),
                drop_misses: [("item 2 npc 7".into(), 3)].into(),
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
        drops: vec![(STACK, credit(2, "bo"))],
    })
}

/// Selects the number of logged kills, and ann's gold.
const KILLS_AND_GOLD: &str =
    "SELECT (SELECT count(*) FROM kills), amount FROM inventory WHERE item_id = 1";

/// Making the account and the character of a [`Fixture`] takes a number each.
const FIRST_BATCHES: BatchNumber = 2;

fn database(url: &str) -> Database {
    Database::parse(url, Path::new("")).unwrap()
}

async fn refusal(url: &str) -> String {
    Store::open(&database(url)).await.err().unwrap()
}

/// A store on a database with the character ann.
struct Fixture {
    store: Store,
    writer: JoinHandle<Result<(), String>>,
    scratch: Scratch,
}

impl Fixture {
    async fn new(engine: Engine) -> Self {
        let scratch = Scratch::new(engine);
        Self::connecting_to(&scratch.url.clone(), scratch).await
    }

    async fn connecting_to(url: &str, scratch: Scratch) -> Self {
        let (store, writer) = Store::open(&database(url)).await.unwrap();
        let writer = tokio::spawn(writer.run());
        for query in [account("annie"), character("ann")] {
            store.ask(query).await.unwrap();
        }
        Self { store, writer, scratch }
    }

    async fn commit(&self, batch: Batch) {
        let number = self.store.save(batch);
        self.store.committed().wait_for(|committed| *committed >= number).await.unwrap();
    }

    async fn read<T>(&self, work: impl AsyncFnOnce(&mut Transaction) -> Result<T, String>) -> T {
        self.store.reader().read(work).await.unwrap()
    }

    /// Prunes until nothing is due, and returns the number of steps.
    async fn prune(&self, now_ms: i64, moves_from_ms: i64, most_moves: i64) -> usize {
        let retention =
            Retention { now_ms, logs_from_ms: moves_from_ms, moves_from_ms, most_moves };
        let mut steps = 1;
        while self.store.ask(Query::Prune(retention)).await.unwrap() == Answer::Unfinished {
            steps += 1;
        }
        steps
    }

    async fn until(&self, health: Health) {
        self.store.0.health.subscribe().wait_for(|now| *now == health).await.unwrap();
    }

    async fn rows(&self, sql: &str) -> Vec<String> {
        rows(&self.scratch.url, sql).await
    }

    async fn close(&mut self) {
        self.store.close();
        (&mut self.writer).await.unwrap().unwrap();
    }

    /// Returns why the writer stopped, and how many of the test's batches it had confirmed.
    async fn end(&mut self) -> (String, BatchNumber) {
        let cause = (&mut self.writer).await.unwrap().unwrap_err();
        (cause, *self.store.committed().borrow() - FIRST_BATCHES)
    }
}
