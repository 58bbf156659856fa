//! The page stays true and steady when answers are late or lost, and as lists change.

use fantoccini::key::Key;
use serde_json::{Value, json};
use tilekeep::bot::Gateway;

use super::network::Fault;
use super::{Page, with_page};
use crate::common::engine::Outsider;
use crate::common::{ADMIN, Host, PASSWORD, Served, kill_the_rat};

impl Page {
    /// Returns the middle of an element.
    async fn place_of(&self, selector: &str) -> Value {
        let script = "const { x, y, width, height } = document.querySelector(arguments[0]).getBoundingClientRect();
            return [x + width / 2, y + height / 2]";
        self.script(script, selector).await
    }

    async fn point_at(&self, selector: &str) -> Value {
        let place = self.place_of(selector).await;
        let event = json!({ "type": "mouseMoved", "x": place[0], "y": place[1] });
        self.input("dispatchMouseEvent", event).await;
        place
    }

    async fn announce(&self, text: &str) {
        self.retype("text", text).await;
        self.script("document.querySelector(arguments[0]).click()", "[name=text] + button").await;
    }

    /// Waits for the page to ask a question, and returns it.
    async fn question(&self) -> String {
        for _ in 0..600 {
            match self.0.get_alert_text().await {
                Ok(text) => return text,
                Err(_) => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
            }
        }
        panic!("the page asked nothing");
    }

    async fn see_no_trouble(&self) {
        self.until("return document.querySelector('.trouble').innerText === ''").await;
    }
}

fn times_announced(served: &Served, text: &str) -> usize {
    served.get("admin-log").to_string().matches(&format!("announce {text}")).count()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_late_answer_replaces_no_newer_one_a_lost_one_is_read_again_and_silence_is_shown() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    kill_the_rat(&mut ann).await;
    with_page(&served, async |page| {
        page.click("nav [href='#/overview']").await;
        page.see(".chart.gold figcaption", "1").await;
        page.spoil("hours=720", Fault::LateAnswer).await;
        page.click("[data-hours='720']").await;
        page.see_a_fault().await;
        kill_the_rat(&mut ann).await;
        page.click("[data-hours='1']").await;
        page.see(".chart.gold figcaption", "2").await;
        page.mend_network().await;
        let total = "return document.querySelector(arguments[0]).innerText";
        assert_eq!(page.script(total, ".chart.gold b").await, "2");

        page.spoil("GET api/npcs", Fault::LostAnswer).await;
        page.click("nav [href='#/npcs']").await;
        page.see_a_fault().await;
        page.mend_network().await;
        page.see("tbody", "Rat").await;

        page.spoil("api/status", Fault::LateAnswer).await;
        page.see(".trouble", "The server is not answering").await;
        page.mend_network().await;
        page.see_no_trouble().await;
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_change_is_made_once_whether_its_answer_is_lost_unknown_or_waiting_for_the_database() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.click("nav [href='#/players']").await;
        page.spoil("POST api/announce", Fault::LostAnswer).await;
        page.announce("one").await;
        page.see(".toast.good", "Announced.").await;
        page.mend_network().await;

        // The page cannot tell this from a request that arrived, so the admin decides.
        page.spoil("POST api/announce", Fault::LostRequest).await;
        page.announce("two").await;
        page.see(".toast.bad", "it is not known whether that was done").await;
        assert_eq!((page.value("text").await, times_announced(&served, "two")), (json!("two"), 0));
        page.mend_network().await;
        page.announce("two").await;
        page.see(".toast.good", "Announced.").await;

        let mut database = Outsider::connect(&host.database_url()).await;
        database.lock().await;
        page.announce("three").await;
        page.see(".trouble", "Waiting for the server").await;
        page.see(".trouble", "play is paused").await;
        page.press(Key::Enter).await;
        database.rows("ROLLBACK").await;
        page.see(".list", "announce three").await;
        page.see_no_trouble().await;
        assert_eq!(["one", "two", "three"].map(|text| times_announced(&served, text)), [1; 3]);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn rows_stay_under_the_pointer_a_deletion_stops_no_list_and_a_ban_says_whom_it_covers() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let game = Gateway::tcp(served.address);
    let (cy, _di) = (game.join("cy").await.unwrap(), game.join("di").await.unwrap());
    with_page(&served, async |page| {
        page.script("location.hash = arguments[0]", "#/players/cy").await;
        page.see(".pane", "Inventory").await;
        page.see(".list table", "di").await;
        let row = ".list [href='#/players/di']";
        let place = page.point_at(row).await;
        let _ann = game.join("ann").await.unwrap();
        page.see(".list table", "ann").await;
        drop(cy);
        page.see(".list .gone", "cy").await;
        assert_eq!(page.place_of(row).await, place);
        page.point_at(".top h1").await;
        page.see(".list tbody tr:first-child", "ann").await;

        let mut cy = game.connect().await.unwrap();
        cy.log_in("cybot", PASSWORD).await.unwrap();
        cy.delete_character("cy").await.unwrap();
        drop(cy);
        let place = page.point_at("[name=text] + button").await;
        let _bo = game.join("bo").await.unwrap();
        page.see(".list table", "bo").await;
        assert_eq!(page.place_of("[name=text] + button").await, place);
        page.see(".pane .marks", "deleted").await;

        page.script("location.hash = arguments[0]", "#/players/di").await;
        page.see(".pane h2", "di").await;
        page.click("[name=address]").await;
        let reach = "This also covers 3 other players, 2 of them online now.";
        page.see(".reach", reach).await;
        page.click(".ban button").await;
        assert_eq!(page.question().await, format!("{reach} Ban them all?"));
        assert_eq!(served.get("bans"), json!([]));
        page.0.accept_alert().await.unwrap();
        page.see(".list .entries", "dibot, 127.0.0.1").await;
    })
    .await;
}
