//! A double click, or a key that is pressed twice, acts once.

use std::time::SystemTime;

use fantoccini::Locator;
use serde_json::{Value, json};
use tilekeep::bot::Gateway;

use super::{Page, with_page};
use crate::common::{ADMIN, Host, RAT};

/// Returns the time in seconds, for a press that has not been sent yet.
fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}

impl Page {
    /// Clicks twice in one place, and lets the first take effect in between. The second click has
    /// this `count`: 2 from a mouse, and 1 from a touch screen that does not count taps.
    async fn double_click(&self, selector: &str, count: u8, effect: impl Future<Output = ()>) {
        self.0.wait().for_element(Locator::Css(selector)).await.unwrap();
        let middle = "const it = document.querySelector(arguments[0]);
            it.scrollIntoView({ block: 'nearest' });
            const { x, y, width, height } = it.getBoundingClientRect();
            return [x + width / 2, y + height / 2]";
        let (middle, start) = (self.script(middle, selector).await, now());
        let click = async |count: u8, at: f64| {
            for kind in ["mousePressed", "mouseReleased"] {
                let event = json!({
                    "type": kind, "x": middle[0], "y": middle[1],
                    "button": "left", "clickCount": count, "timestamp": at,
                });
                self.input("dispatchMouseEvent", event).await;
            }
        };
        click(1, start).await;
        effect.await;
        click(count, start + 0.2).await;
    }

    async fn enter(&self, at: f64, is_held: bool) {
        let event = json!({
            "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13,
            "autoRepeat": is_held, "timestamp": at,
        });
        self.input("dispatchKeyEvent", event).await;
    }

    /// Returns the requests that `act` makes, of those that change something.
    async fn requests(&self, act: impl Future<Output = ()>) -> Value {
        self.hold().await;
        self.release().await;
        act.await;
        self.release().await
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_double_click_or_a_second_enter_adds_one_ban_and_lifts_one() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    Gateway::tcp(served.address).join("ann").await.unwrap();
    with_page(&served, async |page| {
        page.click("nav [href='#/players']").await;
        page.script("location.hash = arguments[0]", "#/players/ann").await;
        let ban = json!(["api/players/ann/ban"]);
        for (id, count) in [(1, 2), (2, 1)] {
            page.retype("reason", "rude").await;
            let listed = format!("ban {id},");
            let clicks = page.double_click(".ban button", count, page.see(".list", &listed));
            assert_eq!(page.requests(clicks).await, ban);
        }
        page.retype("reason", "rude").await;
        let presses = async {
            let start = now();
            page.enter(start, false).await;
            page.see(".list", "ban 3,").await;
            page.enter(start + 0.2, false).await;
            page.enter(start + 0.9, true).await;
        };
        assert_eq!(page.requests(presses).await, ban);

        for (id, count) in [(3, 2), (2, 1)] {
            page.retype("character", "ann").await;
            let (lift, row) = (format!(".list [aria-label='Lift ban {id}']"), format!("ban {id},"));
            let lifted = page.see(".list .gone", &row);
            let sent = page.requests(page.double_click(&lift, count, lifted)).await;
            assert_eq!(sent, json!([format!("api/bans/{id}/lift")]));
        }
        assert_eq!(served.get("bans").as_array().unwrap().len(), 1);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_double_click_undoes_one_edit_and_removes_one_row() {
    let host = Host::with_a_rat();
    let gem = "  { item = 'Gem', chance = '0%' },\n";
    host.write("data/npcs.toml", &RAT.replace("[\n", &format!("[\n{gem}{gem}")));
    let served = host.serve(&ADMIN);
    served.api("PUT", "drop-multiplier", json!({ "value": 2 }));
    with_page(&served, async |page| {
        page.click("nav [href='#/history']").await;
        let listed = page.see(".edit:first-child h3", "Edit 2");
        let sent = page.requests(page.double_click("[aria-label='Undo edit 1']", 2, listed)).await;
        assert_eq!(sent, json!(["api/history/1/undo"]));

        page.click("nav [href='#/npcs']").await;
        page.click("tbody a").await;
        let removed = page.see(".state", "Not saved yet");
        page.double_click("[aria-label='Remove row 1']", 2, removed).await;
        assert_eq!(page.value("drops.0.item").await, "Gem");
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_button_does_nothing_more_while_the_server_has_not_answered() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let _ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    served.api("PUT", "drop-multiplier", json!({ "value": 2 }));
    with_page(&served, async |page| {
        page.see("tbody", "Rat").await;
        for (screen, field, button, path, said) in [
            ("history", None, ".edit button", "history/1/undo", "Undone"),
            ("tables", Some("multiplier"), ".list form button", "drop-multiplier", "unset -> 7"),
            ("npcs/1", Some("hp"), "button.primary", "npcs/1", "hp 1 -> 7"),
            ("npcs", None, ".top > button", "reload", "Nothing has changed"),
            ("players", Some("text"), "[name=text] + button", "announce", "Announced"),
            ("players/ann", None, ".pane header button", "players/ann/kick", "ann"),
        ] {
            page.script("location.hash = arguments[0]", &format!("#/{screen}")).await;
            if let Some(field) = field {
                page.retype(field, "7").await;
            }
            page.0.wait().for_element(Locator::Css(button)).await.unwrap();
            page.hold().await;
            // A script's clicks pass for ones that are seconds apart.
            let twice = "const it = document.querySelector(arguments[0]); it.click(); it.click()";
            page.script(twice, button).await;
            page.release().await;
            page.see(".toast.good", said).await;
            assert_eq!(page.release().await, json!([format!("api/{path}")]));
        }
    })
    .await;
}
