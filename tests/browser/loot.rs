//! Extra drops, conditions and events on the page.

use super::*;
use crate::common::EVENTS;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_adds_an_extra_drop_with_conditions_and_sees_every_roll_and_event() {
    let host = Host::with_a_rat();
    host.write("data/events.toml", EVENTS);
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    with_page(&served, async |page| {
        page.click("tbody a").await;
        page.see(".odds", "Feast is on until").await;
        page.see(".odds h4", "Table: Giftsfor each player").await;
        page.click("[data-problems=extra_drops] + .add").await;
        page.press("Gem").await;
        page.retype("extra_drops.0.chance", "1 in 2.500").await;
        page.see("[data-problems='extra_drops.0']", "chance must be").await;
        page.retype("extra_drops.0.chance", "1 in 40").await;
        page.see(".odds section:nth-child(2):has(+ section .tag) b", "5%").await;

        page.click("[name='extra_drops.0.chance'] + button").await;
        page.retype("extra_drops.0.event", "Fest").await;
        page.see("[data-problems='extra_drops.0.event']", r#"did you mean "Feast"?"#).await;
        for (key, text) in [("event", "Feast"), ("class", "Peasant"), ("sure_by", "20")] {
            page.retype(&format!("extra_drops.0.{key}"), text).await;
        }
        let terms = "Only for class Peasant, during Feast. Rolled at 5%, and sure by kill 20.";
        page.see(".odds", terms).await;
        page.click("button.primary").await;
        page.see(".toast", "Saved, and live").await;
        let row = r#"{ item = "Gem", chance = "1 in 40", class = "Peasant", event = "Feast", sure_by = 20 }"#;
        let saved = format!("{RAT}extra_drops = [\n  {row},\n]\n");
        assert_eq!(host.read("data/npcs.toml"), saved);

        // An edit of a row whose conditions are folded away keeps them.
        kill_the_rat(&mut ann).await;
        page.0.refresh().await.unwrap();
        page.see(".folded summary", "Class: Peasant · Event: Feast · Sure by kill: 20").await;
        page.see(".observed", "Depends on how many players fought.").await;
        page.retype("extra_drops.0.chance", "10").await;
        page.click("button.primary").await;
        page.see(".toast", "Saved, and live").await;
        assert_eq!(host.read("data/npcs.toml"), saved.replace("1 in 40", "10%"));

        page.click("nav [href='#/tables']").await;
        page.click("[href='#/tables/Gifts']").await;
        page.retype("min_level", "3").await;
        page.click(".field:has([data-problems=each_player]) input").await;
        page.see(".odds", "Only at level 3 or more, during Feast.").await;
        page.click("button.primary").await;
        page.see(".toast", "min_level unset -> 3").await;
        let table = EVENTS.replace("each_player = true\n", "") + "min_level = 3\n";
        assert_eq!(host.read("data/events.toml"), table);

        page.click("nav [href='#/overview']").await;
        for (row, words) in [(1, "On until"), (2, "Starts"), (3, "Over")] {
            page.see(&format!(".events tbody tr:nth-child({row})"), words).await;
        }
    })
    .await;
}
