//! An admin with the page open, on a database that `history::fill` has filled.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{Served, TOKEN};
use crate::history::{HOARDER, VETERAN};

/// The time between two things that the admin does.
const PAUSE: Duration = Duration::from_millis(250);

/// Uses every route that touches the database or the players, until `stop` is set. Returns the times
/// of each kind of request. A round takes about 20 s, and only the first edits the world.
pub fn browse(served: &Served, stop: &AtomicBool) -> BTreeMap<String, Vec<Duration>> {
    let mut page = Page { served, stop, times: BTreeMap::new(), polls: Vec::new() };
    page.open();
    let parts = [read_reports, read_the_ledger, look_at_players, moderate, help];
    let first = parts.into_iter().chain([edit as fn(&mut Page)]);
    for part in first.chain(parts.into_iter().cycle()) {
        if stop.load(Ordering::Relaxed) {
            break;
        }
        part(&mut page);
    }
    page.times
}

/// A request that the page repeats by itself.
struct Poll {
    kind: &'static str,
    route: String,
    period: Duration,
    due: Instant,
}

struct Page<'a> {
    served: &'a Served,
    stop: &'a AtomicBool,
    times: BTreeMap<String, Vec<Duration>>,
    polls: Vec<Poll>,
}

impl Page<'_> {
    /// Starts the polls of every screen, though a real page shows one screen at a time.
    fn open(&mut self) {
        let (map, npc) = (self.get("world", "world")["start_map"].take(), self.busiest_npc());
        let polls = [
            ("status", "status".into(), 1000),
            ("live map", format!("maps/{map}/live"), 200),
            ("players", "players".into(), 5000),
            ("observed odds", format!("npcs/{npc}/observed"), 5000),
            ("economy of a day", "economy?hours=24".into(), 30_000),
            ("gold of a week", "gold?days=7".into(), 30_000),
        ];
        self.polls.extend(polls.map(|(kind, route, ms)| Poll {
            kind,
            route,
            period: Duration::from_millis(ms),
            due: Instant::now(),
        }));
    }

    /// Returns the first NPC that spawns and drops an item, which the history kills most.
    fn busiest_npc(&mut self) -> Value {
        let npcs = self.get("NPCs", "npcs");
        let drops_an_item = |npc: &Value| rows(&npc["items"]).iter().any(|item| item != "Gold");
        rows(&npcs).iter().find(|npc| npc["spawned"] != 0 && drops_an_item(npc)).unwrap()["id"]
            .clone()
    }

    fn time(&mut self, kind: &str, method: &str, path: &str, body: &Value) -> (u16, String) {
        let (bearer, started) = (format!("Bearer {TOKEN}"), Instant::now());
        let reply =
            self.served.http(method, path, &[("Authorization", &bearer)], &body.to_string());
        self.times.entry(kind.into()).or_default().push(started.elapsed());
        reply
    }

    /// Polls through a pause. Once stopped it does not wait, so that changes are soon put back.
    fn pause(&mut self) {
        let end = Instant::now() + PAUSE;
        while Instant::now() < end && !self.stop.load(Ordering::Relaxed) {
            let next = self.polls.iter_mut().min_by_key(|poll| poll.due);
            let Some(poll) = next.filter(|poll| poll.due < end) else {
                return sleep(end.saturating_duration_since(Instant::now()));
            };
            sleep(poll.due.saturating_duration_since(Instant::now()));
            poll.due = Instant::now() + poll.period;
            let (kind, path) = (poll.kind, format!("/api/{}", poll.route));
            let (status, body) = self.time(kind, "GET", &path, &Value::Null);
            assert_eq!(status, 200, "{path}: {body}");
        }
    }

    fn send(&mut self, kind: &str, method: &str, route: &str, body: Value, wanted: u16) -> Value {
        self.pause();
        let (status, reply) = self.time(kind, method, &format!("/api/{route}"), &body);
        assert_eq!(status, wanted, "{method} {route}: {reply}");
        serde_json::from_str(&reply).unwrap()
    }

    fn get(&mut self, kind: &str, route: &str) -> Value {
        self.send(kind, "GET", route, Value::Null, 200)
    }

    fn post(&mut self, kind: &str, route: &str, body: Value) -> Value {
        self.send(kind, "POST", route, body, 200)
    }

    fn help(&mut self, kind: &str, name: &str, mut body: Value) {
        body["reason"] = "a benchmark".into();
        self.post(kind, &format!("players/{name}/{kind}"), body);
    }
}

fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn read_reports(page: &mut Page) {
    for hours in [2, 72, 336, 2160] {
        page.get(&format!("economy of {hours} hours"), &format!("economy?hours={hours}"));
    }
    page.get("gold of 90 days", "gold?days=90");
    let edits = page.get("edits", "history");
    page.get("an edit", &format!("history/{}", rows(&edits).last().unwrap()["id"]));
    for path in ["/metrics", "/healthz"] {
        assert_eq!(page.time(path, "GET", path, &Value::Null).0, 200, "{path}");
    }
}

fn read_the_ledger(page: &mut Page) {
    let mut list = |kind: &str, query: &str| {
        page.get(&format!("ledger: {kind}"), &format!("ledger?last=1000&{query}"))
    };
    let newest = list("everybody", "");
    list("a later page", &format!("before={}", rows(&newest).last().unwrap()["id"]));
    list("gold", "item=1");
    list("a day long ago", "since=301d&until=300d");
    list("an item that nobody had", "item=64000");
    list("the busiest character", &format!("character={HOARDER}"));
    list("an item that they never had", &format!("character={HOARDER}&item=64000"));
    let items = list("a veteran, long ago", &format!("character={VETERAN}&until=300d"));
    let rare = &rows(&items).iter().max_by_key(|row| row["item"].as_i64()).unwrap()["item"];
    list("their rarest item", &format!("character={VETERAN}&item={rare}"));
    for (kind, name) in [("never spent", HOARDER), ("spent", VETERAN)] {
        let gold = list("their gold, long ago", &format!("character={name}&item=1&until=355d"));
        let pickup = rows(&gold).iter().find(|row| row["why"] == "pickup").unwrap();
        list(&format!("following gold that is {kind}"), &format!("follow={}", pickup["id"]));
    }
    page.send("ledger: no such character", "GET", "ledger?character=aaaaolld", Value::Null, 400);
}

fn look_at_players(page: &mut Page) {
    if let Some(player) = rows(&page.get("players", "players")).last() {
        page.get("an online player", &format!("players/{}", player["name"].as_str().unwrap()));
        page.get("a map", &format!("maps/{}", player["map"]));
    }
    page.get("an offline player", &format!("players/{HOARDER}"));
    page.send("no such player", "GET", "players/aaaaolld", Value::Null, 404);
    let stranger = json!({ "account": VETERAN, "password": "not the password" });
    // An address may send only so many wrong passwords in an hour.
    if !page.times.contains_key("a refused sign-in") {
        page.send("a refused sign-in", "POST", "sign-in", stranger, 401);
    }
}

fn moderate(page: &mut Page) {
    let player = format!("players/{VETERAN}");
    page.get("a ban's reach", &format!("{player}/ban-reach?address=true&machine=true"));
    page.post("ban", &format!("{player}/ban"), json!({ "address": true, "machine": true }));
    let bans = page.get("bans", "bans");
    let ban = rows(&bans).iter().find(|ban| ban["account"] == HOARDER).unwrap();
    page.post("lifting a ban", &format!("bans/{}/lift", ban["id"]), json!({}));
    page.send("kicking nobody", "POST", &format!("{player}/kick"), json!({}), 409);
    page.post("announce", "announce", json!({ "text": "The harvest fair opens at dusk." }));
    page.get("admin log", "admin-log?last=1000");
}

fn help(page: &mut Page) {
    let before = page.get("an offline player", &format!("players/{VETERAN}"));
    page.help("give", VETERAN, json!({ "item": 1, "amount": 500 }));
    page.help("take", VETERAN, json!({ "item": 1, "amount": 500 }));
    let start = page.get("world", "world")["start_map"].take();
    page.help("move", VETERAN, json!({ "map": start }));
    page.help("rename", VETERAN, json!({ "name": "renamedold" }));
    page.help("rename", "renamedold", json!({ "name": VETERAN }));
    if let Some(quest) = rows(&before["quests"]).first() {
        page.help("quest", VETERAN, json!({ "quest": quest["id"], "state": quest["state"] }));
    }
    // No route deletes a character, so this one stays restored.
    if let Some(deleted) = rows(&page.get("deleted characters", "deleted")).first() {
        let route = format!("deleted/{}/restore", deleted["id"]);
        page.post("restore", &route, json!({ "reason": "a benchmark" }));
    }
}

/// Adds an item, whose id must be one that nobody holds, and takes that back.
fn edit(page: &mut Page) {
    page.post("adding an item", "items", json!({ "fields": { "name": "Harvest Token" } }));
    let is_ours = |edit: &&Value| edit["changes"].to_string().contains("Harvest Token");
    let edits = page.get("edits", "history");
    let undo = format!("history/{}/undo", rows(&edits).iter().find(is_ours).unwrap()["id"]);
    page.post("undo", &undo, json!({}));
}
