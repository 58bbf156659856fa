//! Holds the running totals against plain counts of the logs.

use super::*;

/// Kills of two NPCs on three maps, seven minutes apart. Two in three drop something.
fn kills(numbers: std::ops::Range<i32>) -> impl Iterator<Item = Batch> {
    numbers.map(|n| {
        let Change::Kill(mut kill) = kill() else { panic!() };
        (kill.at_ms, kill.npc, kill.map) = (i64::from(n) * 420_000, n % 2, n % 3);
        (kill.drops[0].0.item, kill.drops[0].0.amount) = (1 + n % 5, n + 1);
        kill.drops.retain(|_| n % 3 > 0);
        vec![Change::Kill(kill)]
    })
}

async fn assert_reports_match_the_logs(fixture: &Fixture) {
    let pairs = |rows: &[(i32, i64)]| Vec::from_iter(rows.iter().map(|(a, b)| format!("{a}|{b}")));
    for since_ms in [0, 1, DAY_MS, 30 * HOUR_MS + 1, 5 * DAY_MS + 9, 99 * DAY_MS] {
        let observed = fixture.read(async |it| it.observed(1, since_ms).await).await;
        for (found, key, log) in
            [(observed.kills, "map_id", "kills"), (observed.drops, "item_id", "drops")]
        {
            let plain = format!(
                "SELECT {key}, count(*) FROM {log} WHERE npc_id = 1 AND at_ms >= {since_ms} GROUP BY 1 ORDER BY 1"
            );
            assert_eq!(pairs(&found), fixture.rows(&plain).await, "{log} since {since_ms}");
        }
    }
    for (step_ms, first, steps) in
        [(60_000, 7150, 120), (HOUR_MS, 100, 72), (6 * HOUR_MS, 3, 9), (DAY_MS, 1, 90)]
    {
        let from_ms = first * step_ms;
        let dropped = fixture.read(async |it| it.dropped(from_ms, step_ms, steps).await).await;
        let rows = format!(
            "FROM drops WHERE at_ms >= {from_ms} AND at_ms < {}",
            from_ms + steps * step_ms
        );
        let by_item = format!("SELECT item_id, sum(amount) {rows} GROUP BY 1 ORDER BY 1");
        assert!(!dropped.items.is_empty());
        assert_eq!(pairs(&dropped.items), fixture.rows(&by_item).await, "steps of {step_ms}");
        let gold =
            dropped.steps.iter().filter(|(_, gold, _)| *gold > 0).map(|it| (it.0 as i32, it.1));
        let by_step = format!(
            "SELECT (at_ms - {from_ms}) / {step_ms}, sum(amount) {rows} AND item_id = 1 GROUP BY 1 ORDER BY 1"
        );
        assert_eq!(
            pairs(&Vec::from_iter(gold)),
            fixture.rows(&by_step).await,
            "steps of {step_ms}"
        );
    }
}

async fn reports_are_the_same_with_none_some_or_all_of_the_rows_in_the_totals(engine: Engine) {
    let mut fixture = Fixture::new(engine).await;
    for numbers in [0..1030, 1030..1300] {
        kills(numbers).for_each(|batch| _ = fixture.store.save(batch));
        fixture.commit(Vec::new()).await;
        assert_reports_match_the_logs(&fixture).await;
        fixture.prune(7 * DAY_MS, 0, 99).await;
        assert_reports_match_the_logs(&fixture).await;
    }
    fixture.commit(kills(1300..1400).flatten().collect()).await;
    fixture.close().await;
    let _started_again = Store::open(&database(&fixture.scratch.url)).await.unwrap();
    assert_eq!(fixture.rows("SELECT sum(kills) FROM kill_totals").await, ["1400"]);
}

on_each_engine!(reports_are_the_same_with_none_some_or_all_of_the_rows_in_the_totals);
