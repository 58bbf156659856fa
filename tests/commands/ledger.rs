//! `tilekeep ledger`, and the same answers from the API.

use serde_json::{Value, json};
use tilekeep::bot::{Gateway, Result};

use crate::common::engine::{Engine, on_each_engine};
use crate::common::{ADMIN, Host, eventually, kill_the_rat, text};

fn story(rows: &Value) -> Vec<String> {
    let line = |row: &Value| {
        let parts = [&row["why"], &row["from"]["text"], &row["to"]["text"]];
        format!("{} {}", row["amount"], parts.map(|it| it.as_str().unwrap()).join(" > "))
    };
    rows.as_array().unwrap().iter().map(line).collect()
}

async fn a_coin_is_followed_from_the_kill_to_the_thief_on_a_live_world(
    engine: Engine,
) -> Result<()> {
    let host = Host::market().on(engine);
    let served = host.serve(&ADMIN);
    let game = Gateway::tcp(served.address);
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    kill_the_rat(&mut ann).await;
    ann.pick_up("Gold").await?;
    ann.drop_item("Gold", 1).await?;
    bo.expect("the coin", |view| view.ground().count() == 1).await?;
    bo.pick_up("Gold").await?;
    bo.junk("Gold", 1).await?;

    let of_ann =
        host.json(&["ledger", "show", "--character", "ANN", "--item", "gold", "--since", "1h"]);
    let lines = story(&of_ann);
    assert_eq!(lines.len(), 4, "{lines:?}");
    assert_eq!(lines[0], "1 loot > Rat > the ground at 1, 0 of map 1, dropped by Rat for ann");
    assert!(lines[3].ends_with("dropped by ann > bo's inventory"), "{lines:?}");
    assert_eq!((&of_ann[3]["item"], &of_ann[3]["from"]["character"]), (&json!(1), &json!("ann")));
    let first = of_ann[0]["id"].to_string();
    let trail = story(&host.json(&["ledger", "show", "--follow", &first]));
    assert_eq!(trail, [lines, vec!["1 junk > bo's inventory > nowhere".into()]].concat());
    let newest_first = story(&served.get(&format!("ledger?follow={first}")));
    assert!(newest_first.iter().rev().eq(&trail));
    assert!(
        host.ok(&["ledger", "show", "--character", "bo"]).contains("junk        1 Gold from bo's")
    );
    let cut_short = host.run(&["ledger", "show", "--last", "2"]);
    assert_eq!(text(&cut_short.stdout).lines().count(), 2);
    assert!(text(&cut_short.stderr).contains("the last 2 moves"));

    let gold = served.get("gold?days=2");
    let flows =
        gold["days"].as_array().unwrap().iter().flat_map(|day| day["flows"].as_array().unwrap());
    let mut flows = Vec::from_iter(flows.map(Value::to_string));
    flows.sort();
    assert_eq!(flows.len(), 2, "{gold}");
    assert!(
        flows.iter().any(|flow| flow.contains("loot") && flow.contains(r#""made":1"#)),
        "{gold}"
    );
    assert!(host.ok(&["ledger", "audit"]).contains("5 moves explain everything"));

    for (option, value, cause) in [
        ("--character", "anm", "did you mean"),
        ("--item", "Gld", "there is no item named"),
        ("--since", "soon", "is not a time"),
        ("--follow", "99", "no move 99"),
    ] {
        assert!(host.fails(&["ledger", "show", option, value]).contains(cause), "{option}");
    }
    assert_eq!(served.api("GET", "ledger?last=0", Value::Null).0, 400);
    Ok(())
}

async fn an_edit_by_hand_fails_the_audit_until_it_is_accepted_and_folding_keeps_it_passing(
    engine: Engine,
) -> Result<()> {
    let host = Host::market().on(engine);
    let served = host.serve(&[]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    kill_the_rat(&mut ann).await;
    ann.pick_up("Gold").await?;
    drop(served);
    host.sql("UPDATE inventory SET amount = 3000000000").await;
    assert!(host.fails(&["ledger", "accept", "--reason", "x"]).contains("can hold at most"));
    host.sql("UPDATE inventory SET amount = 50").await;
    let failed = host.run(&["ledger", "audit"]);
    assert_eq!(failed.status.code(), Some(1));
    assert_eq!(text(&failed.stdout), "ann's inventory has 50 Gold, and the ledger explains 1\n");
    assert!(
        host.ok(&["ledger", "accept", "--reason", "a prize"]).ends_with("Recorded 1 correction.\n")
    );
    let moves = host.json(&["ledger", "show"]);
    assert_eq!(
        (&moves[2]["amount"], &moves[2]["note"]),
        (&json!(49), &json!("command line: a prize"))
    );

    let _served = host.serve(&["--set", "limits.ledger_rows=1"]);
    assert!(eventually(|| host.json(&["ledger", "show"]) == json!([moves[2]])));
    host.write("data/more.toml", "broken");
    assert_eq!(
        host.json(&["ledger", "audit"]),
        json!({ "holdings": 1, "moves": 1, "unexplained": [] })
    );
    Ok(())
}

on_each_engine!(
    a_coin_is_followed_from_the_kill_to_the_thief_on_a_live_world,
    an_edit_by_hand_fails_the_audit_until_it_is_accepted_and_folding_keeps_it_passing
);
