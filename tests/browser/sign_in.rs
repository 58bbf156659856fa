//! Signing in and out, what each level is shown, and writing out the built-in world.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::{Page, with_page};
use crate::common::{ADMIN, Host, PASSWORD};

impl Page {
    async fn sign_in(&self, account: &str, password: &str) {
        self.retype("account", account).await;
        self.retype("password", &format!("{password}{}", Key::Enter)).await;
    }

    async fn words(&self) -> String {
        self.script("return document.body.innerText", "").await.as_str().unwrap().into()
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_is_shown_what_their_level_allows_and_a_demotion_loses_no_edit() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 1).await;
    let _bo = host.admin(&served, "bo", 0).await;
    with_page(&served, async |page| {
        page.click(".top .quiet").await;
        page.sign_in("annbot", "guessed").await;
        page.see(".sign-in [role=alert]", "The account or the password is wrong").await;
        page.sign_in("AnnBot", PASSWORD).await;
        page.see(".you", "ann admin 1").await;
        page.click("tbody a").await;
        page.see(".editor", "this needs admin level 5").await;
        page.script("location.hash = arguments[0]", "#/players/bo").await;
        page.see(".pane", "Inventory").await;
        let powers =
            ["History", "Reload files", "Announce", "Admin log", "Kick", "Ban the", "127.0.0.1"];
        let words = page.words().await;
        assert_eq!(powers.map(|power| words.contains(power)), [false; 7], "{words}");

        host.ok(&["account", "admin", "ann", "5"]);
        page.see(".pane", "Ban the account").await;
        let words = page.words().await;
        assert_eq!(powers.map(|power| words.contains(power)), [true; 7], "{words}");
        page.script("location.hash = arguments[0]", "#/npcs/1").await;
        page.retype("hp", "7").await;
        host.ok(&["account", "admin", "ann", "4"]);
        page.see(".sign-in", "You have been signed out").await;
        host.ok(&["account", "admin", "ann", "5"]);
        page.sign_in("annbot", PASSWORD).await;
        assert_eq!(page.value("hp").await, "7");
        page.click(".editor button.primary").await;
        page.see(".toast", "hp 1 -> 7").await;
        page.click("nav [href='#/history']").await;
        page.see(".edit", "by ann (the admin page)").await;

        // A link with a used code or an old token changes nothing.
        for link in [served.link().split_once('#').unwrap().1, "token=old"] {
            page.script("location.hash = arguments[0]", link).await;
            page.until("return location.hash === '#/history'").await;
        }
        let (first, second) =
            (page.0.window().await.unwrap(), page.0.new_window(true).await.unwrap());
        page.0.switch_to_window(second.handle).await.unwrap();
        page.0.goto(&format!("http://{}/#token=old", served.admin_address())).await.unwrap();
        page.see(".you", "ann admin 5").await;
        let token =
            page.script("return localStorage.getItem(arguments[0])", "tilekeep-token").await;
        page.click(".top .quiet").await;
        page.see(".sign-in", "Account").await;
        assert_eq!(served.api_as(token.as_str().unwrap(), "GET", "status", Value::Null).0, 401);
        page.0.switch_to_window(first).await.unwrap();
        page.see(".sign-in", "You have been signed out").await;
        assert!(!page.words().await.contains("Rat"));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn the_page_writes_out_the_built_in_world_which_can_then_be_edited() {
    let host = Host::new();
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.click("nav [href='#/tables']").await;
        page.see("main", "Multiply every chance").await;
        page.click(".offer button").await;
        page.see(".top", "Reload files").await;
        page.retype("multiplier", &format!("3{}", Key::Enter)).await;
        page.see(".toast", "Saved, and live").await;
        assert_eq!(
            page.script("return document.querySelector(arguments[0])", ".offer").await,
            json!(null)
        );
        assert!(host.read("config.toml").contains("\ndrop_multiplier = 3"));
    })
    .await;
}
