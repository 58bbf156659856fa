//! Two editors of one entry, and answers to a save that are slow, late or lost.

use super::network::Fault;
use super::unsaved::drops;
use super::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn the_edits_of_two_tabs_merge_and_one_of_a_deleted_entry_can_be_added_again() {
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", &RAT.replace("100%", "40%"));
    host.write("data/orb.toml", "item = [{ id = 3, name = 'Orb' }, { id = 4, name = 'Cup' }]");
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.open_the_rat().await;
        page.type_in(&["level=3", "drops.0.amount=5"]).await;
        page.add_a_drop("Orb", "2").await;

        let (first, address) =
            (page.0.window().await.unwrap(), page.0.current_url().await.unwrap());
        page.0.switch_to_window(page.0.new_window(true).await.unwrap().handle).await.unwrap();
        page.0.goto(address.as_str()).await.unwrap();
        page.retype("drops.0.chance", "30").await;
        page.add_a_drop("Gem", "1").await;
        page.save().await;
        page.see(".toast", "Saved, and live").await;

        page.0.switch_to_window(first).await.unwrap();
        page.save().await;
        page.see(".state", "Live").await;
        assert_eq!(drops(&served), ["Gold 30%", "Gem 1%", "Orb 2%"]);
        assert!(host.read("data/npcs.toml").contains(r#""30%", amount = 5 }, # Always."#));

        // The caret has moved down with its row, and the odds follow the world under an edit.
        page.until("return document.activeElement.name === 'drops.2.chance'").await;
        page.press("1").await;
        assert_eq!(page.value("drops.2.chance").await, "21");
        served.api("PUT", "drop-multiplier", json!({ "value": 1.5 }));
        page.see(".odds", "31.5%").await;

        page.visit("items/4").await;
        page.see("h2", "Cup").await;
        page.type_in(&["weight=7"]).await;
        let version = served.get("items/4")["version"].to_string().replace('"', "");
        served.api("DELETE", &format!("items/4?version={version}"), Value::Null);
        page.save().await;
        page.click(".general button").await;
        page.see("h2", "New item").await;
        page.save().await;
        page.see(".toast", "Cup (item 5) is new").await;
        assert_eq!(served.get("items/5")["fields"]["weight"], 7);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_slow_a_late_and_a_lost_answer_lose_nothing_and_save_nothing_twice() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let hp = || served.get("npcs/1")["fields"]["hp"].clone();
    with_page(&served, async |page| {
        // What is typed while a save is slow stays as an edit.
        page.open_the_rat().await;
        page.type_in(&["hp=2"]).await;
        page.hold().await;
        page.save().await;
        page.see(".state", "Saving").await;
        page.press("5").await;
        page.release().await;
        page.see(".toast", "hp 1 -> 2").await;
        assert_eq!((hp(), page.value("hp").await), (json!(2), json!("25")));

        // An answer that comes when another entry is open leaves that one be.
        page.spoil("PATCH", Fault::LateAnswer).await;
        page.save().await;
        page.see_a_fault().await;
        page.visit("items/2").await;
        page.see("h2", "Gem").await;
        page.type_in(&["weight=4"]).await;
        page.mend_network().await;
        page.see(".state", "Not saved yet").await;
        assert_eq!((hp(), page.value("weight").await), (json!(25), json!("4")));

        page.spoil("PATCH", Fault::LostAnswer).await;
        page.save().await;
        page.see(".state", "Live").await;
        page.click(".new").await;
        page.see("h2", "New item").await;
        page.spoil("POST api/items", Fault::LostAnswer).await;
        page.type_in(&["name=Orb"]).await;
        page.save().await;
        page.save().await;
        page.see(".editor header", "item 3").await;
        page.see(".state", "Live").await;
        let counts = ["items", "history"].map(|list| served.get(list).as_array().unwrap().len());
        assert_eq!(counts, [3, 4]);

        // Someone else's edit does not put another Undo under the pointer.
        page.visit("history").await;
        page.click(".edit summary").await;
        served.api("PUT", "drop-multiplier", json!({ "value": 2 }));
        page.see(".edit", "Edit 5").await;
        page.see(".edit:first-child", "Edit 4").await;
        page.click("[aria-label='Undo edit 4']").await;
        page.see(".edit:first-child", "Edit 6").await;
    })
    .await;
}
