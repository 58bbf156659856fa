use super::*;
use crate::store::open::{Opened, open};
use crate::store::{Job, express};

async fn opened() -> (Fixture, Opened) {
    let mut fixture = Fixture::new(Engine::Sqlite).await;
    fixture.close().await;
    let opened = open(&database(&fixture.scratch.url)).await.unwrap();
    (fixture, opened)
}

fn next(batch: Batch) -> [Job; 1] {
    [Job::Batch(FIRST_BATCHES + 1, batch)]
}

#[tokio::test]
async fn it_commits_plain_batches_with_full_sync_and_records_their_number() {
    let (fixture, mut opened) = opened().await;
    let bank = Change::Bank { character: 1, gold: 30, locker_upgrades: 4 };
    express::commit(&mut opened, &next(vec![gold(5), kill(), bank])).await.unwrap();
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|5"]);
    let rest = "SELECT bank_gold, locker_upgrades, value FROM characters, counters WHERE counters.name = 'batch'";
    assert_eq!((fixture.rows(rest).await, opened.last_batch), (vec!["30|4|3".into()], 3));
    let sync = opened.express.unwrap().0.pragma_query_value(None, "synchronous", |row| row.get(0));
    assert_eq!(sync, Ok(2));
}

#[tokio::test]
async fn what_it_declines_leaves_no_trace_and_it_goes_on_working() {
    let (fixture, mut opened) = opened().await;
    let nobodys = Change::Holding { character: 99, item: 1, amount: 1 };
    let must_read = Change::Edit(Box::new(EditRecord {
        at_ms: 0,
        origin: String::new(),
        changes: Vec::new(),
        can_undo: false,
        files: Vec::new(),
    }));
    for last in [gold(-1), nobodys, must_read] {
        assert_eq!(express::commit(&mut opened, &next(vec![kill(), last])).await, None);
    }
    for counter in ["batch", "start"] {
        let shift =
            |by| format!("UPDATE counters SET value = value + {by} WHERE name = '{counter}'");
        fixture.rows(&shift(1)).await;
        assert_eq!(express::commit(&mut opened, &next(vec![kill()])).await, None);
        fixture.rows(&shift(-1)).await;
    }
    express::commit(&mut opened, &next(vec![gold(5)])).await.unwrap();
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["0|5"]);
}
