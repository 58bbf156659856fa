//! Runs the `tilekeep` binary as a host would.

// The tests and the fault trials each use their own part of this.
#![allow(dead_code)]

pub mod engine;
pub mod enrolment;
pub mod scenario;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, SqliteConnection};
use tempfile::TempDir;
use tilekeep::bot::{Bot, Gateway};
use tilekeep::eolib::protocol::net::server::{
    InitInitServerPacket, InitInitServerPacketReplyCodeData as InitData,
    InitInitServerPacketReplyCodeDataBannedBanTypeData as BanData,
};

use self::engine::{Engine, Scratch};

pub const TOKEN: &str = "sesame";

/// What [`Host::serve`] needs for [`Served::api`] to work.
pub const ADMIN: [&str; 4] = ["--set", "admin.port=0", "--set", "admin.token=sesame"];

/// The password of every account that [`Gateway::join`] makes.
pub const PASSWORD: &str = "simulated";

/// Returns the binary under test: the absolute path in `TILEKEEP`, or else the one that Cargo built.
pub fn binary() -> PathBuf {
    std::env::var_os("TILEKEEP").unwrap_or(env!("CARGO_BIN_EXE_tilekeep").into()).into()
}

/// Waits until a condition holds. Returns false if it does not within a minute.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| {
        let held = holds();
        std::thread::sleep(Duration::from_millis(if held { 0 } else { 10 }));
        held
    })
}

/// An empty folder to run commands in.
pub struct Host {
    folder: TempDir,
    postgres: Option<Scratch>,
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Returns every file below a folder, by relative path.
pub fn files_in(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(path.strip_prefix(root).unwrap().into(), fs::read(path).unwrap());
            }
        }
    }
    files
}

impl Host {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), postgres: None }
    }

    /// Moves the host to a database engine, and changes nothing but `database.url`.
    pub fn on(mut self, engine: Engine) -> Self {
        if engine == Engine::Postgres {
            let url = &self.postgres.insert(Scratch::new(engine)).url.clone();
            self.write(
                "config.toml",
                &format!("{}[database]\nurl = {url:?}\n", self.read("config.toml")),
            );
        }
        self
    }

    pub fn database_url(&self) -> String {
        let file = format!("sqlite://{}", self.path("tilekeep.db").display());
        self.postgres.as_ref().map_or(file, |scratch| scratch.url.clone())
    }

    pub fn postgres(&self) -> &Scratch {
        self.postgres.as_ref().unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes a world whose rat dies at one blow, is back at once, and always drops gold.
    pub fn with_a_rat() -> Self {
        let host = Self::new();
        fs::create_dir(host.path("data")).unwrap();
        host.write("config.toml", "[world]\nstart = [1, 0, 0]\n");
        host.write("data/npcs.toml", RAT);
        host.write("data/world.toml", DEN);
        host
    }

    /// Makes the rat's world larger, with a sword, a second map and a quest, and protects no stack.
    pub fn market() -> Self {
        let host = Self::with_a_rat();
        let rules = "[rules]\nplayer_drop_protection_seconds = 0\ninventory_stack = 1000\n";
        host.write("config.toml", &(host.read("config.toml") + rules));
        host.write("data/world.toml", &DEN.replace("\"..#\"", "\"..#\\n...\""));
        let more = "item = [{ id = 3, name = 'Sword', type = 'weapon' }]
                    map = [{ id = 2, name = 'Yard', grid = '..#' }]";
        host.write("data/more.toml", more);
        fs::create_dir(host.path("data/quests")).unwrap();
        let script = "Main { questname \"Errand\" version 1 }\nState Begin { }\n\
                      State Reward { action GiveItem(2, 4) }\n";
        host.write("data/quests/00007.eqf", script);
        host
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(self.folder.path()).env_remove("RUST_LOG");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Returns the standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments:?}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Returns the standard error of a command that must fail without a panic.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {}", text(&output.stderr));
        text(&output.stderr)
    }

    /// Serves on a free port of loopback, and returns once it is listening.
    pub fn serve(&self, arguments: &[&str]) -> Served {
        let arguments =
            [arguments, &["--set", "server.port=0", "--set", "server.max_connections_per_ip=0"]]
                .concat();
        let log = self.path("log");
        let mut child = self
            .command(&arguments)
            .stdout(Stdio::piped())
            .stderr(fs::File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.split(' ').find_map(|word| word.trim_end_matches(':').parse().ok());
        let mut served = Served { address: ([127, 0, 0, 1], 0).into(), line, child, log };
        served.address = address.unwrap_or_else(|| panic!("it did not start: {}", served.log()));
        served
    }

    /// Makes a character of this admin level, on the account `NAMEbot`, and leaves it in the game.
    pub async fn admin(&self, served: &Served, name: &str, level: i32) -> Bot {
        let bot = Gateway::tcp(served.address).join(name).await.unwrap();
        self.ok(&["account", "admin", name, &level.to_string()]);
        bot
    }

    /// Runs statements on the database, as a host would, and returns any rows.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        engine::rows(&self.database_url(), sql).await
    }

    pub async fn database(&self, name: &str) -> SqliteConnection {
        SqliteConnectOptions::new().filename(self.path(name)).connect().await.unwrap()
    }
}

/// A server process. Dropping it is `kill -9`.
pub struct Served {
    pub address: SocketAddr,
    /// The start-up line.
    pub line: String,
    child: Child,
    log: PathBuf,
}

impl Served {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Returns the sign-in link in the start-up line.
    pub fn link(&self) -> &str {
        self.line.split_once("; admin page ").unwrap().1.trim_end()
    }

    pub fn admin_address(&self) -> SocketAddr {
        self.link().split('/').nth(2).unwrap().parse().unwrap()
    }

    /// Calls the API of a server whose token is [`TOKEN`], and returns the status and the body.
    pub fn api(&self, method: &str, route: &str, body: Value) -> (u16, Value) {
        self.api_as(TOKEN, method, route, body)
    }

    /// Calls the API with any token, such as that of a sign-in.
    pub fn api_as(&self, token: &str, method: &str, route: &str, body: Value) -> (u16, Value) {
        let bearer = format!("Bearer {token}");
        let (status, body) = self.http(
            method,
            &format!("/api/{route}"),
            &[("Authorization", &bearer)],
            &body.to_string(),
        );
        (status, serde_json::from_str(&body).unwrap())
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        let (status, body) = self.api("GET", route, Value::Null);
        assert_eq!(status, 200, "{route}: {body}");
        body
    }

    pub fn http(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> (u16, String) {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.admin_address()));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = match method {
            "GET" => config.new_agent().run(request.body(()).unwrap()),
            _ => config
                .new_agent()
                .run(request.header("Content-Type", "application/json").body(body).unwrap()),
        }
        .unwrap();
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    /// Returns a metric's value. `name` is without its prefix, and with any labels.
    pub fn metric(&self, name: &str) -> f64 {
        let (_, text) = self.http("GET", "/metrics", &[], "");
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("tilekeep_{name} ")));
        value.unwrap_or_else(|| panic!("no {name} in {text}")).parse().unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str) {
        assert!(eventually(|| self.log().contains(words)), "no {words:?} in:\n{}", self.log());
    }

    /// Returns what a login is told: "welcome", "banned for good", "banned for N minutes" or its
    /// reply code.
    pub async fn try_login(&self, account: &str, password: &str) -> String {
        for _ in 0..600 {
            let mut bot = Gateway::tcp(self.address).connect().await.unwrap();
            let Err(refusal) = bot.log_in(account, password).await else { return "welcome".into() };
            match refusal.to_string().split_once("was refused: ") {
                // The account's last connection is still being saved.
                Some((_, "LoggedIn")) => tokio::time::sleep(Duration::from_millis(50)).await,
                Some((_, code)) => return code.into(),
                None => {
                    let packet: InitInitServerPacket = bot.expect_packet().await.unwrap();
                    let Some(InitData::Banned(ban)) = packet.reply_code_data else { break };
                    let Some(BanData::Temporary(ban)) = ban.ban_type_data else {
                        return "banned for good".into();
                    };
                    return format!("banned for {} minutes", ban.minutes_remaining);
                }
            }
        }
        panic!("{account} got no answer: {}", self.log());
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub const RAT: &str = r#"# Vermin.
[[npc]]
id = 1
name = "Rat"
type = "passive"
hp = 1 # One blow.
drops = [
  { item = "Gold", chance = "100%" }, # Always.
]
"#;

/// An event that is over, one that is on with a table of its own, and one that is to come.
pub const EVENTS: &str = r#"event = [
  { name = "Opening", from = 2001-01-01T00:00:00Z, until = 2001-01-02T00:00:00Z },
  { name = "Feast", from = 2002-01-01T00:00:00Z, until = 2999-01-01T00:00:00Z, drop_multiplier = 2 },
  { name = "Jubilee", from = 3000-01-01T00:00:00Z, until = 3000-01-02T00:00:00Z },
]

[[drop_table]]
name = "Gifts"
global = true
each_player = true
event = "Feast"
drops = [{ item = "Gem", chance = "2.5%" }]
"#;

const DEN: &str = r#"
item = [{ id = 1, name = "Gold" }, { id = 2, name = "Gem" }]
formulas.hit_rate = "1"

[[map]]
id = 1
name = "Den"
grid = "..#"
spawns = [{ npc = 1, at = [1, 0], speed = 7, respawn_seconds = 0 }]
"#;

/// Kills the rat, and returns the name of what it dropped.
pub async fn kill_the_rat(bot: &mut Bot) -> String {
    let before = bot.view().loot().len();
    bot.attack("Rat").await.unwrap();
    bot.view().loot()[before].name.clone()
}
