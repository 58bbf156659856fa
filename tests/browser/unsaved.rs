//! Nothing that is typed on the page is lost, and no save replaces another's edit unasked.

use fantoccini::key::Key;
use serde_json::{Value, json};
use tilekeep::bot::Gateway;

use super::{Page, with_page};
use crate::common::{ADMIN, Host, RAT, Served, TOKEN};

pub(super) fn drops(served: &Served) -> Vec<String> {
    let rat = served.get("npcs/1");
    let rows = rat["fields"]["drops"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", row["item"], row["chance"]).replace('"', "")).collect()
}

impl Page {
    pub(super) async fn open_the_rat(&self) {
        self.click("tbody a").await;
        self.see(".state", "Live").await;
    }

    pub(super) async fn save(&self) {
        self.press(Key::Control + "s").await;
    }

    pub(super) async fn add_a_drop(&self, item: &str, chance: &str) {
        self.click(".pair .add").await;
        self.press(format!("{item}{0}{0}{chance}", Key::Tab)).await;
    }

    /// Closes the editor, visits another screen, and opens the rat again.
    async fn leave_and_return(&self) {
        self.click(".editor .close").await;
        self.click("nav [href='#/history']").await;
        self.click("nav [href='#/npcs']").await;
        self.click("tbody a").await;
    }

    async fn asks_before_leaving(&self) -> bool {
        let script = "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))";
        self.script(script, "").await == true
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_clash_stays_and_stops_the_save_until_it_is_answered() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.open_the_rat().await;
        page.retype("hp", "7").await;
        page.retype("drops.0.chance", "70").await;
        let theirs = RAT.replace("hp = 1", "hp = 3").replace("100%", "30%");
        host.write("data/npcs.toml", &theirs);
        served.wait_for_log("hp 1 -> 3");
        page.save().await;
        page.see(".general", "Someone else changed hp too, to 3.").await;

        page.leave_and_return().await;
        page.see(".state", "choose whose edit of drops, hp to keep").await;
        page.hold().await;
        page.click("button.primary").await;
        assert_eq!(page.release().await, json!([]));
        page.click("[aria-label='Take their drops']").await;
        assert_eq!(page.value("drops.0.chance").await, "30%");
        page.retype("level", "2").await;
        page.click("[aria-label='Keep my hp']").await;
        page.save().await;
        page.see(".toast", "Saved, and live").await;
        let hp = served.get("npcs/1")["fields"]["hp"].clone();
        assert_eq!((hp, drops(&served)), (json!(7), vec!["Gold 30%".into()]));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_save_in_the_middle_of_typing_leaves_the_text_and_the_caret() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.open_the_rat().await;
        for (field, before, after, whole) in [
            ("hp", "20", "5", "205"),
            ("drops.0.chance", "2", "5", "25"),
            ("talk", "Hi\n", "Bye", "Hi\nBye"),
        ] {
            page.retype(field, before).await;
            page.save().await;
            page.see(".state", "Live").await;
            page.input("insertText", json!({ "text": after })).await;
            assert_eq!(page.value(field).await, whole);
        }

        // A save that is refused for another field does not take the keyboard there.
        page.retype("hp", "many").await;
        page.retype("level", "1").await;
        page.hold().await;
        page.save().await;
        page.release().await;
        page.see(".state", "1 error to fix").await;
        page.input("insertText", json!({ "text": "2" })).await;
        assert_eq!(page.value("level").await, "12");

        // An edit from elsewhere, for which the form is drawn again, does not move the keyboard
        // either.
        page.retype("hp", "9").await;
        page.retype("drops.0.chance", &format!("15{}", Key::Left)).await;
        page.input("dispatchKeyEvent", json!({ "type": "keyDown", "key": "s", "modifiers": 2 }))
            .await;
        page.see(".state", "Live").await;
        host.write("data/npcs.toml", &host.read("data/npcs.toml").replace("\"Rat\"", "'Vole'"));
        page.see("h2", "Vole").await;
        page.input("insertText", json!({ "text": "." })).await;
        assert_eq!(page.value("drops.0.chance").await, "1.5");
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn edits_outlast_a_slow_save_a_closed_editor_and_changes_to_other_entries() {
    let host = Host::with_a_rat();
    let cat = "[[npc]]\nid = 2\nname = 'Cat'\n";
    host.write("data/npcs.toml", &format!("{RAT}brain = 'tactical'\n{cat}"));
    let served = host.serve(&ADMIN);
    let choose = async |page: &Page, brain: &str| {
        let select = page.0.find(fantoccini::Locator::Css("[name=brain]")).await.unwrap();
        select.select_by_label(brain).await.unwrap();
    };
    with_page(&served, async |page| {
        page.open_the_rat().await;
        page.retype("hp", "2").await;
        host.write("data/npcs.toml", &host.read("data/npcs.toml").replace("Cat", "Lynx"));
        page.see("tbody", "Lynx").await;
        page.hold().await;
        page.save().await;
        page.retype("panic", "5").await;
        choose(page, "classic").await;
        page.press(Key::Escape).await;
        page.release().await;
        page.see(".toast", "hp 1 -> 2").await;

        page.click("tbody a").await;
        page.see(".state", "Not saved yet").await;
        choose(page, "tactical").await;
        assert_eq!([page.value("hp").await, page.value("panic").await], ["2", "5%"]);
        assert!(host.read("data/npcs.toml").contains("Lynx"));

        // A save that is refused after its editor has closed says so.
        page.retype("hp", "many").await;
        page.hold().await;
        page.save().await;
        page.press(Key::Escape).await;
        page.see("tbody .unsaved", "Rat").await;
        page.release().await;
        page.see(".toast.bad", "hp must be").await;
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn edits_outlast_a_cancelled_sign_out_and_signing_in_again() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.open_the_rat().await;
        assert!(!page.asks_before_leaving().await);
        page.retype("hp", "7").await;
        assert!(page.asks_before_leaving().await);
        page.click(".top .quiet").await;
        assert_eq!(page.0.get_alert_text().await.unwrap(), "Sign out, and lose your edits of Rat?");
        page.0.dismiss_alert().await.unwrap();
        page.click("button.primary").await;
        page.see(".toast", "hp 1 -> 7").await;

        // A token that is gone from the browser signs the page out.
        page.retype("hp", "8").await;
        page.script("localStorage.clear()", "").await;
        page.see(".sign-in", "You have been signed out").await;
        page.press(format!("{TOKEN}{}", Key::Enter)).await;
        assert_eq!(page.value("hp").await, "8");
        page.script("location.hash = arguments[0]", &format!("#token={TOKEN}")).await;
        page.until("return location.hash === '#/npcs/1'").await;
        assert_eq!(page.value("hp").await, "8");

        page.click(".top .quiet").await;
        page.0.accept_alert().await.unwrap();
        page.see(".sign-in", "Admin token").await;
        assert_eq!(page.script("return localStorage.key(0)", "").await, Value::Null);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn the_small_forms_keep_their_text_through_a_reload_another_screen_and_a_slow_answer() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    Gateway::tcp(served.address).join("ann").await.unwrap();
    let forms = [("#/tables", "multiplier"), ("#/players", "text"), ("#/players/ann", "reason")];
    with_page(&served, async |page| {
        page.see("tbody", "Rat").await;
        for (screen, field) in forms {
            page.script("location.hash = arguments[0]", screen).await;
            page.retype(field, "3").await;
        }
        assert!(page.asks_before_leaving().await);
        page.script("location.hash = arguments[0]", "#/tables").await;
        host.write("data/more.toml", "drop_table = [{ name = 'Spoils', global = true }]");
        page.see(".list table", "Spoils").await;
        for (screen, field) in forms {
            page.script("location.hash = arguments[0]", screen).await;
            assert_eq!(page.value(field).await, "3");
        }

        page.hold().await;
        page.retype("text", &format!("First{}", Key::Enter)).await;
        page.retype("text", "Second").await;
        page.release().await;
        page.see(".list .entries", "announce First").await;
        assert_eq!(page.value("text").await, "Second");
    })
    .await;
}
