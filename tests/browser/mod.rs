//! The admin page in a real headless browser. It needs `chromedriver` on the path.

mod entries;
mod ledger;
mod loot;
mod maps;
mod merging;
mod network;
mod pictures;
mod quests;
mod repeats;
mod sign_in;
mod trials;
mod unsaved;
mod watching;

use std::io::{BufRead, BufReader};
use std::panic::AssertUnwindSafe;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use futures_util::FutureExt;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tilekeep::bot::Gateway;

use crate::common::{ADMIN, Host, PASSWORD, RAT, Served, kill_the_rat};

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The browser, and the address of its driver.
struct Page(Client, String);

/// Follows the server's sign-in link, runs a test, and closes the browser whatever comes of it.
async fn with_page(served: &Served, test: impl AsyncFnOnce(&Page)) {
    let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
    let mut driver = Driver(driver.unwrap());
    let mut lines = BufReader::new(driver.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let started = lines.find(|line| line.contains("started successfully")).unwrap();
    let port = started.trim_end_matches('.').rsplit(' ').next().unwrap();

    let mut arguments = vec![
        "--headless",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--window-size=1400,900",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
    ];
    // Chromium will not start as root with its sandbox.
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    arguments.extend(is_root.then_some("--no-sandbox"));
    let capabilities = json!({ "goog:chromeOptions": { "args": arguments } });
    let mut builder = ClientBuilder::new(HttpConnector::new());
    builder.capabilities(capabilities.as_object().unwrap().clone());
    let address = format!("http://127.0.0.1:{port}");
    let page = Page(builder.connect(&address).await.unwrap(), address);

    page.0.goto(served.link()).await.unwrap();
    let outcome = AssertUnwindSafe(test(&page)).catch_unwind().await;
    page.0.close().await.unwrap();
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

impl Page {
    async fn script(&self, script: &str, argument: &str) -> Value {
        self.0.execute(script, vec![argument.into()]).await.unwrap()
    }

    /// Waits until an element shows these words.
    async fn see(&self, selector: &str, words: &str) {
        let script =
            "return [...document.querySelectorAll(arguments[0])].map((it) => it.innerText).join()";
        for _ in 0..600 {
            if self.script(script, selector).await.as_str().unwrap().contains(words) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("no {words:?} in {selector}: {}", self.script(script, "body").await);
    }

    /// The page redraws as it hears from the server, so what was found may be gone by the click.
    async fn click(&self, selector: &str) {
        for _ in 0..20 {
            match self.0.wait().for_element(Locator::Css(selector)).await.unwrap().click().await {
                Err(error) if error.is_stale_element_reference() => {}
                clicked => return clicked.unwrap(),
            }
        }
        panic!("{selector} is redrawn too often to be clicked");
    }

    /// Sends keys to whatever has the focus.
    async fn press(&self, keys: impl ToString) {
        self.0.active_element().await.unwrap().send_keys(&keys.to_string()).await.unwrap();
    }

    async fn retype(&self, field: &str, text: &str) {
        self.click(&format!("[name='{field}']")).await;
        self.press(Key::Control + "a").await;
        self.press(text).await;
    }

    async fn value(&self, field: &str) -> Value {
        let selector = format!("[name='{field}']");
        self.0.wait().for_element(Locator::Css(&selector)).await.unwrap();
        self.script("return document.querySelector(arguments[0]).value", &selector).await
    }

    /// Sends input as the system would, with its own count of clicks and its own time.
    async fn input(&self, command: &str, params: Value) {
        self.devtools(&format!("Input.{command}"), params).await;
    }

    async fn devtools(&self, command: &str, params: Value) {
        let session = self.0.session_id().await.unwrap().unwrap();
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let request = agent.post(format!("{}/session/{session}/goog/cdp/execute", self.1));
        request.send_json(json!({ "cmd": command, "params": params })).unwrap();
    }

    /// Notes the page's requests that change something, and holds them back until `release`.
    async fn hold(&self) {
        let script = "
            const held = new Promise((resolve) => { window.release = resolve; });
            window.plainFetch ??= window.fetch.bind(window);
            window.sent = [];
            window.fetch = async (path, options) => {
              if (options.method !== 'GET' && !path.endsWith('/preview')) {
                window.sent.push(path);
                await held;
              }
              return window.plainFetch(path, options);
            };";
        self.script(script, "").await;
    }

    /// Returns the paths of the requests that have been noted since `hold`.
    async fn release(&self) -> Value {
        self.script("window.release(); return window.sent", "").await
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_changes_a_drop_on_a_live_world_is_stopped_from_a_bad_edit_and_undoes_the_good_one()
 {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    assert_eq!(kill_the_rat(&mut ann).await, "Gold");
    with_page(&served, async |page| {
        page.click("tbody a").await;
        page.see(".observed", "1 kill at these odds since").await;
        page.retype("drops.0.item", "Gem").await;
        page.see(".odds", "Gem").await;
        page.click("button.primary").await;
        page.see(".toast", "Saved, and live").await;
        assert_eq!(kill_the_rat(&mut ann).await, "Gem");

        let good = host.read("data/npcs.toml");
        page.retype("drops.0.chance", "150").await;
        page.see("[data-problems='drops.0']", r#"chance must be from "0%" to "100%""#).await;
        page.click("button.primary").await;
        page.see(".state", "1 error to fix").await;
        assert_eq!(
            (kill_the_rat(&mut ann).await.as_str(), host.read("data/npcs.toml")),
            ("Gem", good)
        );

        page.click("nav [href='#/history']").await;
        page.click("summary").await;
        page.see(".diff .added", "Gem").await;
        page.click("[aria-label='Undo edit 1']").await;
        page.see(".toast", "Undone, and live").await;
        assert_eq!(
            (kill_the_rat(&mut ann).await.as_str(), host.read("data/npcs.toml").as_str()),
            ("Gold", RAT)
        );

        page.click("nav [href='#/overview']").await;
        page.see("main table", "ann").await;
        page.see(".chart.gold figcaption", "2").await;
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn the_keyboard_finds_and_edits_one_of_a_thousand_npcs_and_a_clash_loses_neither_edit() {
    let host = Host::with_a_rat();
    let herd = (2..=1000).map(|id| format!("[[npc]]\nid = {id}\nname = 'Cow {id}'\nhp = {id}\n"));
    host.write("data/herd.toml", &String::from_iter(herd));
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.see(".toolbar", "1,000 NPCs").await;
        page.until("return document.querySelectorAll('tbody tr').length < 100").await;
        page.click("[data-key=hp] button").await;
        page.press(Key::Enter).await;
        page.see("tbody tr:first-child", "Cow 1000").await;
        page.press("/").await;
        page.press("cow 77").await;
        page.see(".toolbar", "19 of 1,000").await;
        for key in [Key::Down, Key::Down, Key::Enter] {
            page.press(key).await;
        }
        page.see("h2", "Cow 877").await;
        // Copy, Delete and Close come before the name.
        page.press(format!("{0}{0}{0}{0}Daisy", Key::Tab)).await;
        page.see(".state", "Not saved yet").await;

        host.write("data/herd.toml", &host.read("data/herd.toml").replace("hp = 877", "hp = 5"));
        served.wait_for_log("hp 877 -> 5");
        page.press(Key::Control + "s").await;
        page.see(".toast", "Saved, and live").await;
        assert!(host.read("data/herd.toml").contains("id = 877\nname = \"Daisy\"\nhp = 5\n"));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn names_and_speech_stay_text_on_every_screen_and_the_map_explains_an_npc() {
    const MARKUP: &str = "<blink>x</blink>";
    let host = Host::with_a_rat();
    let rat = RAT.replace("Rat", MARKUP).replace("Gold", MARKUP);
    host.write(
        "data/npcs.toml",
        &format!("{rat}talk = ['{MARKUP}']\n[[drop_table]]\nname = '{MARKUP}'\nglobal = true"),
    );
    host.write(
        "data/world.toml",
        &host.read("data/world.toml").replace("Gold", MARKUP).replace("Den", MARKUP),
    );
    let served = host.serve(&ADMIN);
    let _ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    with_page(&served, async |page| {
        let is_text = async |selector| {
            page.see(selector, MARKUP).await;
            assert_eq!(page.script("return document.querySelector(arguments[0])", "blink").await, Value::Null);
        };
        page.click("tbody a").await;
        is_text(".odds").await;
        page.retype("hp", "2").await;
        page.click("button.primary").await;
        is_text(".toast").await;
        for screen in ["items", "tables", "history", "overview", "map"] {
            page.click(&format!("nav [href='#/{screen}']")).await;
            page.see(&format!("nav [aria-current][href='#/{screen}']"), &screen[1..]).await;
            is_text("main").await;
        }
        // The NPC is on the middle one of three tiles.
        page.click("canvas").await;
        page.see(".chosen-npc", "has not acted yet").await;
        is_text(".chosen-npc").await;
        let elsewhere = "return performance.getEntriesByType('resource').filter((it) => !it.name.startsWith(location.origin))";
        assert_eq!(page.script(elsewhere, "").await, json!([]));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_looks_a_player_up_kicks_and_bans_them_and_lifts_the_ban() {
    const MARKUP: &str = "<blink>x</blink>";
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    kill_the_rat(&mut ann).await;
    ann.pick_up("Gold").await.unwrap();
    host.sql(&format!("UPDATE characters SET title = '{MARKUP}'")).await;
    with_page(&served, async |page| {
        page.click("nav [href='#/players']").await;
        page.retype("text", &format!("Hello{}", Key::Enter)).await;
        page.see(".toast", "Announced.").await;
        page.click("main [href='#/players/ann']").await;
        page.see(".pane table", "Gold").await;
        page.see(".pane dl", MARKUP).await;
        page.click(".pane header button").await;
        ann.expect("to be kicked", |view| !view.is_connected()).await.unwrap();
        page.see(".pane .marks", "offline").await;

        page.retype("character", &format!("anm{}", Key::Enter)).await;
        page.see(".toast", r#"did you mean "ann"?"#).await;
        page.retype("character", &format!("Ann{}", Key::Enter)).await;
        page.retype("reason", &format!("address {MARKUP}{}", Key::Enter)).await;
        page.see(".list .entries", &format!("annbot: address {MARKUP}")).await;
        page.see(".list .entries", "ban ann 1d").await;
        page.see(".marks", "banned").await;
        assert!(
            page.script("return document.querySelector(arguments[0])", "blink").await.is_null()
        );
        assert_eq!(served.try_login("annbot", PASSWORD).await, "banned for 255 minutes");

        page.click(".list [aria-label='Lift ban 1']").await;
        page.see(".list", "Nobody is banned.").await;
        assert_eq!(served.try_login("annbot", PASSWORD).await, "welcome");
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn the_link_for_bots_opens_the_live_map_which_follows_the_crowd() {
    let host = Host::with_a_rat();
    let den = host.read("data/world.toml").replace("\"..#\"", r#""..\n..""#);
    let yard =
        "warps = [{ at = [0, 1], to = [2, 0, 0] }]\n[[map]]\nid = 2\nname = 'Yard'\ngrid = '.'";
    host.write("data/world.toml", &format!("{den}{yard}"));
    let served = host.serve(&["--bots", "1", "--set", "admin.port=0"]);
    with_page(&served, async |page| {
        page.see("select option:checked", "Den (1) · 1 online").await;
        page.see(".live .toolbar", "1 player").await;
        let address = page.0.current_url().await.unwrap();
        assert_eq!(address.as_str(), format!("http://{}/#/map", served.admin_address()));

        let mut crowd = Vec::new();
        for name in ["ann", "bo", "cy"] {
            let mut player = Gateway::tcp(served.address).join(name).await.unwrap();
            player.walk_to(0, 1).await.unwrap();
            crowd.push(player);
        }
        page.see("select option:checked", "Yard (2) · 3 online").await;
        page.see(".live .toolbar", "3 players, 0 NPCs").await;
    })
    .await;
}
