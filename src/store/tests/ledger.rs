//! Tests of the ledger's history, totals, folding and audit, and of deleted characters.

use super::*;
use crate::store::ledger::{Filter, Flow};

const SWORD: i32 = 3;
const ANN: Holder = Holder::Character(1, Pocket::Inventory);
const BO: Holder = Holder::Character(2, Pocket::Inventory);
const GROUND: Holder = Holder::Ground { map: 3, serial: 4 };
const CHEST: Holder = Holder::Chest { map: 3, x: 1, y: 2 };

/// Each character of these tests is made with this many rows.
const KIT_ROWS: i64 = 17;

fn moved(at_ms: i64, cause: Cause, what: (i32, i64), from: Holder, to: Holder) -> Change {
    let by = i32::from([&from, &to].contains(&&GROUND));
    Move { by, ..Move::new(at_ms, cause.into(), what, from, to) }.into()
}

impl Fixture {
    async fn times(&self, filter: Filter, most: u32) -> Vec<i64> {
        let moves = self.read(async |it| it.moves(filter, most).await).await;
        moves.iter().map(|(_, row)| row.at_ms).collect()
    }

    async fn unexplained(&self) -> Vec<Discrepancy> {
        self.read(async |it| it.audit().await).await.discrepancies
    }
}

async fn a_history_has_both_sides_of_a_move_and_a_trail_goes_from_hand_to_hand(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let sword = (SWORD, 1);
    fixture
        .commit(vec![
            moved(10, Cause::Purchase, sword, Holder::Nobody, ANN),
            moved(11, Cause::Junk, (1, 5), ANN, Holder::Nobody),
            moved(12, Cause::Drop, sword, ANN, GROUND),
            moved(13, Cause::Pickup, sword, GROUND, BO),
            moved(14, Cause::Chest, (1, 5), BO, CHEST),
            moved(15, Cause::Chest, sword, BO, CHEST),
            moved(16, Cause::Chest, (1, 5), CHEST, BO),
            moved(17, Cause::Chest, sword, CHEST, ANN),
            moved(18, Cause::Trade, sword, ANN, BO),
            moved(19, Cause::Sale, sword, BO, Holder::Nobody),
        ])
        .await;
    let recent = Filter { since_ms: Some(10), ..Filter::default() };
    let [of_ann, of_bo] = [1, 2].map(|id| Filter { character: Some(id), ..recent });
    for (filter, most, times) in [
        (recent, 2, &[19, 18][..]),
        (of_ann, 99, &[18, 17, 13, 12, 11, 10]),
        (of_ann, 3, &[18, 17, 13]),
        (Filter { item: Some(1), ..of_bo }, 99, &[16, 14]),
        (Filter { item: Some(SWORD), ..of_ann }, 99, &[18, 17, 13, 12, 10]),
        (Filter { item: Some(SWORD), before: Some(KIT_ROWS + 9), ..of_bo }, 1, &[15]),
        (Filter { item: Some(1), ..recent }, 99, &[16, 14, 11]),
        (Filter { since_ms: Some(13), until_ms: Some(16), ..of_bo }, 99, &[15, 14, 13]),
        (Filter { before: Some(KIT_ROWS + 3), ..of_ann }, 99, &[11, 10]),
        (Filter { until_ms: Some(0), ..recent }, 99, &[]),
    ] {
        assert_eq!(fixture.times(filter, most).await, times, "{filter:?}");
    }
    let trail = fixture.read(async |it| it.follow(KIT_ROWS + 1).await).await;
    assert_eq!(
        Vec::from_iter(trail.iter().map(|(_, row)| row.at_ms)),
        [10, 12, 13, 15, 17, 18, 19]
    );
}

async fn a_trail_leaves_a_stack_by_its_first_move_whoever_makes_it(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let (own, stolen, expired) =
        ((Cause::Pickup, ANN), (Cause::Pickup, BO), (Cause::Expiry, Holder::Nobody));
    let mut first = KIT_ROWS + 1;
    for (serial, ends) in (1..).zip([[&own, &stolen], [&stolen, &own], [&expired, &stolen]]) {
        let [stack, other] = [serial, -serial].map(|serial| Holder::Ground { map: 3, serial });
        let mut moves =
            vec![(Cause::Loot, Holder::Nobody, stack.clone()), (Cause::Pickup, other, ANN)];
        moves.extend(ends.map(|(cause, to)| (*cause, stack.clone(), to.clone())));
        let moves = (0..).zip(moves).map(|(at_ms, (cause, from, to))| {
            Move { by: 1, ..Move::new(at_ms, cause.into(), (SWORD, 1), from, to) }.into()
        });
        fixture.commit(moves.collect()).await;
        let trail = fixture.read(async |it| it.follow(first).await).await;
        assert_eq!(Vec::from_iter(trail.iter().map(|(id, _)| id - first)), [0, 2], "{ends:?}");
        first += 4;
    }
}

async fn folding_bounds_the_rows_and_changes_neither_the_audit_nor_the_totals(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let earned =
        (0..2400).map(|n| moved(n / 1200 * DAY_MS + n, Cause::Sale, (1, 2), Holder::Nobody, ANN));
    let spent = moved(DAY_MS + 2400, Cause::Junk, (1, 300), ANN, Holder::Nobody);
    fixture.commit(earned.chain([spent, gold(4500), kill()]).collect()).await;
    let flow = |day, cause, made, gone| Flow { day, cause, made, gone };
    let flows = [
        flow(0, Cause::Creation, 8, 0),
        flow(0, Cause::Sale, 2400, 0),
        flow(1, Cause::Junk, 0, 300),
        flow(1, Cause::Sale, 2400, 0),
    ];
    let count = "SELECT (SELECT count(*) FROM ledger_moves), count(*) FROM kills";
    let (all, far) = (2401 + KIT_ROWS, i64::MAX);
    for (moves_from_ms, most_moves, left, kills) in
        [(i64::MIN, far, all, 1), (DAY_MS, far, 1201, 0), (0, 50, 50, 0), (far, far, 0, 0)]
    {
        assert_eq!(fixture.read(async |it| it.gold_flows(0).await).await, flows);
        assert_eq!(fixture.read(async |it| it.top_gains(1, 5).await).await, [(1, 2100)]);
        assert!(fixture.prune(2 * DAY_MS, moves_from_ms, most_moves).await <= 8);
        assert_eq!(fixture.rows(count).await, [format!("{left}|{kills}")]);
        assert_eq!(fixture.unexplained().await, []);
    }
    // An id is not used again, even when no row is left.
    fixture.commit(vec![moved(0, Cause::Junk, (1, 4500), ANN, Holder::Nobody), gold(0)]).await;
    assert_eq!(fixture.rows("SELECT id FROM ledger_moves").await, [(all + 1).to_string()]);
    fixture.prune(100 * DAY_MS, far, far).await;
    let leftovers = "SELECT holder FROM ledger_balances WHERE amount = 0 UNION ALL SELECT cause FROM ledger_gold";
    assert!(fixture.rows(leftovers).await.is_empty());
}

async fn the_audit_finds_a_change_by_hand_to_each_kind_of_holding(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    assert_eq!(fixture.unexplained().await, []);
    fixture
        .rows(
            "UPDATE inventory SET amount = 7; DELETE FROM lockers; UPDATE characters SET bank_gold = 0;
             DELETE FROM equipment WHERE slot = 2; INSERT INTO guilds VALUES ('OWL', '', '', '', 8, 0);
             INSERT INTO chest_items VALUES (3, 1, 2, 4, 5);
             INSERT INTO ground_items VALUES (3, 4, 5, 6, 0, 0, 0, 0, 0, 0)",
        )
        .await;
    let found = fixture.unexplained().await;
    let words = |it: &Discrepancy| {
        format!("{}: {} of {}, not {}", it.holder, it.held, it.item, it.explained)
    };
    assert_eq!(
        Vec::from_iter(found.iter().map(words)),
        [
            "inventory 1: 7 of 5, not 6",
            "guild OWL: 8 of 1, not 0",
            "chest 3 1 2: 5 of 4, not 0",
            "ground 3 4: 6 of 5, not 0",
            "worn 1: 0 of 2, not 1",
            "bank 1: 0 of 1, not 7",
            "locker 1: 0 of 9, not 10",
        ]
    );
    fixture.commit(found.iter().map(|it| it.correction(0, String::new()).into()).collect()).await;
    assert_eq!(fixture.unexplained().await, []);
    let no_cascade = if engine == Engine::Sqlite { "PRAGMA foreign_keys = OFF;" } else { "" };
    fixture.rows(&format!("{no_cascade} DELETE FROM characters")).await;
    assert_eq!(fixture.unexplained().await.len(), 14);
}

async fn a_deleted_character_is_kept_whole_for_thirty_days_and_its_name_for_good(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let before = fixture.store.ask(Query::Characters { account: 1 }).await.unwrap();
    fixture.store.ask(Query::DeleteCharacter { account: 1, character: 1, at_ms: 6 }).await.unwrap();
    assert_eq!(fixture.unexplained().await, []);
    let last_ms = 6 + RESTORE_DAYS * DAY_MS;
    fixture.prune(last_ms, 0, 99).await;
    let kept = fixture.read(async |it| it.deleted(last_ms).await).await;
    assert_eq!(Answer::Characters(kept.into_iter().map(|it| it.record).collect()), before);
    assert!(fixture.read(async |it| it.deleted(last_ms + 1).await).await.is_empty());
    fixture
        .rows(r#"UPDATE deleted_characters SET record = replace(record, '"5":6', '"5":0')"#)
        .await;
    assert!(fixture.read(async |it| it.deleted(last_ms).await).await[0].record.items.is_empty());
    fixture.prune(last_ms + 1, 0, 99).await;
    assert_eq!(
        fixture.rows("SELECT name FROM deleted_characters WHERE record IS NULL").await,
        ["ann"]
    );
}

async fn a_request_reserves_its_name_and_is_saved_once_onto_an_unchanged_character(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let ask = async |query| fixture.store.ask(Query::Help(query)).await.unwrap();
    let request = HelpRequest {
        key: "k".into(),
        author: "cy".into(),
        level: 5,
        character: "ann".into(),
        help: Help::Rename { name: "Anna".into() },
        reason: "typo".into(),
    };
    let submit =
        |request: &HelpRequest| HelpQuery::Submit { request: request.clone().into(), at_ms: 0 };
    assert_eq!(ask(submit(&request)).await, Answer::Verdict(None));
    let save = async || {
        let Answer::OpenRequest(Some(open)) = ask(HelpQuery::Take { at_ms: 0 }).await else {
            panic!()
        };
        let batch = request.answered(0, Ok("Done.".into())).into();
        HelpQuery::SaveIfUnchanged { key: "k".into(), subject: open.subject.unwrap().into(), batch }
    };
    let stale = save().await;
    assert_eq!(fixture.store.ask(character("anna")).await.unwrap(), Answer::NameTaken);
    fixture.commit(vec![gold(1)]).await;
    assert_eq!(ask(stale).await, Answer::Outdated);
    let fresh = save().await;
    assert_eq!([ask(fresh.clone()).await, ask(fresh).await], [Answer::Done, Answer::Outdated]);
    assert_eq!(ask(submit(&request)).await, Answer::Verdict(Some(Ok("Done.".into()))));
    assert_eq!(ask(HelpQuery::Take { at_ms: 0 }).await, Answer::OpenRequest(None));
    let other = ask(submit(&HelpRequest { reason: "another".into(), ..request.clone() })).await;
    assert!(
        matches!(other, Answer::Verdict(Some(Err(cause))) if cause.contains("another request"))
    );
}

on_each_engine!(
    a_history_has_both_sides_of_a_move_and_a_trail_goes_from_hand_to_hand,
    folding_bounds_the_rows_and_changes_neither_the_audit_nor_the_totals,
    the_audit_finds_a_change_by_hand_to_each_kind_of_holding,
    a_trail_leaves_a_stack_by_its_first_move_whoever_makes_it,
    a_deleted_character_is_kept_whole_for_thirty_days_and_its_name_for_good,
    a_request_reserves_its_name_and_is_saved_once_onto_an_unchanged_character
);
