//! Tests of batches and queries, and of what becomes of them when the database fails.

use eolib::protocol::Direction;

use super::*;

async fn the_database_and_the_memory_store_give_the_same_answers(engine: Engine) {
    let (fixture, mut memory) = (Fixture::new(engine).await, MemoryStore::default());
    [account("annie"), character("ann")].into_iter().for_each(|query| drop(memory.answer(query)));
    let standing = Standing { direction: Direction::Up, ..filled() };
    let timer = ChestTimer { item: 3, taken_at_ms: 7 };
    let batch = vec![
        gold(10),
        gold(7),
        Change::Holding { character: 1, item: 5, amount: 0 },
        Change::Progress { character: 1, progress: filled() },
        Change::Standing { character: 1, standing },
        Change::Worn { character: 1, slot: 14, item: 0 },
        Change::Worn { character: 1, slot: 2, item: 9 },
        Change::Locker { character: 1, item: 9, amount: 0 },
        Change::Locker { character: 1, item: 2, amount: 3 },
        Change::Bank { character: 1, gold: 2_000_000_000, locker_upgrades: 1 },
        Change::Spell { character: 1, spell: 11, level: None },
        Change::Spell { character: 1, spell: 2, level: Some(3) },
        Change::DropMisses { character: 1, key: "item 2 npc 7".into(), kills: 0 },
        Change::DropMisses { character: 1, key: "item 2 table it's".into(), kills: 1 },
        Change::DropMisses { character: 1, key: "item 2 table it's".into(), kills: 2 },
        Change::Looks {
            character: 1,
            looks: Looks { gender: 0, hair_style: 5, skin: 7, ..filled() },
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
        Query::DeleteCharacter { account: 2, character: 1, at_ms: 6 },
        Query::DeleteCharacter { account: 1, character: 2, at_ms: 6 },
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

async fn a_kill_and_its_drop_are_logged_and_outlive_the_character(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    fixture.commit(vec![gold(1), kill()]).await;
    fixture.store.ask(Query::DeleteCharacter { account: 1, character: 1, at_ms: 6 }).await.unwrap();
    let all = "SELECT at_ms, map_id, npc_id, character_id, character_name, experience FROM kills;
               SELECT at_ms, map_id, npc_id, character_id, character_name, item_id, amount FROM drops;
               SELECT * FROM inventory";
    assert_eq!(fixture.rows(all).await, ["20|3|7|1|ann|5", "20|3|7|2|bo|1|9"]);
}

async fn each_drop_of_a_kill_joins_that_kill(engine: Engine) {
    let (fixture, Change::Kill(mut kill)) = (Fixture::new(engine).await, kill()) else { panic!() };
    kill.drops.push((GroundRecord { item: 2, ..STACK }, kill.killer.clone()));
    fixture.commit(vec![Change::Kill(kill)]).await;
    let joined = "SELECT stack, item_id, drops.character_name, experience
                  FROM drops JOIN kills USING (batch, entry) ORDER BY stack";
    assert_eq!(fixture.rows(joined).await, ["0|1|bo|5", "1|2|ann|5"]);
}

async fn a_retried_commit_applies_nothing_twice(engine: Engine) {
    let mut fixture = Fixture::new(engine).await;
    fixture.close().await;
    let mut opened = crate::store::open::open(&database(&fixture.scratch.url)).await.unwrap();
    let jobs = [crate::store::Job::Batch(FIRST_BATCHES + 1, vec![gold(1), kill()])];
    for _ in 0..2 {
        // The writer has not heard that the first commit went through.
        opened.last_batch = FIRST_BATCHES;
        crate::store::commit::commit(&mut opened, &jobs).await.unwrap();
    }
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|1"]);
}

async fn a_batch_that_cannot_commit_stops_the_writer_and_leaves_no_half(engine: Engine) {
    let mut fixture = Fixture::new(engine).await;
    fixture.commit(vec![gold(5)]).await;
    fixture.store.save(vec![
        gold(6),
        kill(),
        Change::Holding { character: 99, item: 1, amount: 1 },
    ]);
    let (cause, confirmed) = fixture.end().await;
    assert!(cause.starts_with("a save can never be committed: "), "{cause}");
    assert!(cause.to_lowercase().contains("foreign key constraint"), "{cause}");
    assert_eq!((confirmed, fixture.rows(KILLS_AND_GOLD).await), (1, vec!["0|5".into()]));
}

async fn a_database_that_is_put_back_under_a_running_server_stops_it(engine: Engine) {
    let mut fixture = Fixture::new(engine).await;
    fixture.commit(vec![gold(5)]).await;
    fixture.rows("UPDATE counters SET value = 2 WHERE name = 'batch'").await;
    fixture.store.save(vec![gold(6)]);
    let (cause, confirmed) = fixture.end().await;
    assert!(
        cause.starts_with("the database is at save 2, but this server has confirmed 3"),
        "{cause}"
    );
    assert_eq!((confirmed, fixture.rows(KILLS_AND_GOLD).await), (1, vec!["0|5".into()]));
}

async fn a_locked_database_is_waited_out_and_then_gets_every_change(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let mut outsider = Outsider::connect(&fixture.scratch.url).await;
    outsider.lock().await;
    fixture.store.save(vec![gold(5)]);
    fixture.until(Health::Behind).await;
    fixture.store.save(vec![kill()]);
    assert_eq!(*fixture.store.committed().borrow(), FIRST_BATCHES);
    outsider.rows("ROLLBACK").await;
    fixture.commit(Vec::new()).await;
    assert_eq!(fixture.store.health(), Health::Keeping);
    assert_eq!(fixture.rows(KILLS_AND_GOLD).await, ["1|5"]);
}

async fn history_keeps_the_last_200_edits(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let files = vec![FileEdit { name: "a".into(), before: None, after: Some("'; --".into()) }];
    let edit = EditRecord {
        at_ms: 1,
        origin: "x".into(),
        changes: vec!["y".into()],
        can_undo: true,
        files,
    };
    fixture.commit(vec![Change::Edit(Box::new(edit.clone())); 201]).await;
    let reader = fixture.store.reader();
    assert_eq!((reader.edit(1).await, reader.edit(2).await), (Ok(None), Ok(Some(edit))));
}

on_each_engine!(
    the_database_and_the_memory_store_give_the_same_answers,
    a_kill_and_its_drop_are_logged_and_outlive_the_character,
    each_drop_of_a_kill_joins_that_kill,
    a_retried_commit_applies_nothing_twice,
    a_batch_that_cannot_commit_stops_the_writer_and_leaves_no_half,
    a_database_that_is_put_back_under_a_running_server_stops_it,
    a_locked_database_is_waited_out_and_then_gets_every_change,
    history_keeps_the_last_200_edits
);
