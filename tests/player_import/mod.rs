//! Moving a live server over: small databases in the old servers' shapes are imported and played.

mod dumps;
mod eoserv;
mod etheos;
mod faults;
mod mysql;
mod reoserv;
mod source;

use std::fs;

use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqliteConnection};
use tilekeep::bot::{Bot, Gateway, Result};

use crate::common::{Host, Served, files_in, text};

const IMPORT: [&str; 4] = ["import", "old", "--into", "new"];

const WORLD: &str = r#"
class = [{ id = 1, name = "Peasant" }, { id = 2, name = "Priest" }]
item = [
  { id = 1, name = "Gold", type = "currency" },
  { id = 2, name = "Fang" },
  { id = 3, name = "Sword", type = "weapon" },
  { id = 4, name = "Ring", type = "ring" },
]
spell = [{ id = 1, name = "Mend", type = "heal" }]
npc = [{ id = 1, name = "Banker", type = "bank" }]

[[map]]
id = 1
name = "Town"
grid = '''
..L..
.....
.....
'''
legend = { L = { tile = "bank_vault" } }
chests = [{ at = [4, 0], refills = [{ item = "Fang", amount = 3, minutes = 60 }] }]
spawns = [{ npc = "Banker", at = [0, 0], speed = 7 }]
"#;

/// Makes a host whose folder `old` has an old server's pubs and maps, and no settings yet.
fn old_server() -> Host {
    let host = Host::new();
    fs::create_dir_all(host.path("made/data")).unwrap();
    host.write("made/config.toml", "world.start = [1, 0, 1]");
    host.write("made/data/world.toml", WORLD);
    host.ok(&["export", "--config", "made", "--to", "old/data"]);
    host
}

impl Host {
    async fn open_old(&self, name: &str) -> SqliteConnection {
        let options = SqliteConnectOptions::new().filename(self.path(name));
        options.create_if_missing(true).connect().await.unwrap()
    }

    async fn alter(&self, name: &str, sql: &str) {
        let mut database = self.open_old(name).await;
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut database).await.unwrap();
        database.close().await.unwrap();
    }

    /// Returns rows of the new database, each with `|` between its cells.
    async fn rows(&self, columns: &str, from: &str) -> Vec<String> {
        let sql = format!("SELECT '' || {} FROM {from}", columns.replace(',', " || '|' ||"));
        let mut database = self.database("new/tilekeep.db").await;
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut database).await.unwrap()
    }

    /// Returns the standard error of an import that must fail and write nothing.
    #[track_caller]
    fn refuses(&self, more: &[&str]) -> String {
        let errors = self.fails(&[&IMPORT, more].concat());
        assert!(!self.path("new").exists());
        errors
    }

    async fn hash_of(&self, account: &str) -> String {
        self.rows("password_hash", &format!("accounts WHERE name = '{account}'")).await.remove(0)
    }

    /// Logs in with a wrong password, then twice with the right one, the second time after a
    /// crash and on the hash that has replaced the old. The bot is left at the character menu.
    async fn log_in_twice(&self, account: &str, password: &str) -> Result<(Served, Bot)> {
        let stored = account.to_lowercase();
        let old = self.hash_of(&stored).await;
        let server = self.serve(&["--config", "new"]);
        let mut bot = Gateway::tcp(server.address).connect().await?;
        assert!(bot.log_in(account, &password.to_uppercase()).await.is_err());
        assert_eq!(self.hash_of(&stored).await, old);
        bot.log_in(account, password).await?;
        drop(server);
        let new = self.hash_of(&stored).await;
        assert!(new.starts_with("$argon2id$") && !old.starts_with("$argon2id$"), "{old} {new}");

        let server = self.serve(&["--config", "new"]);
        let mut bot = Gateway::tcp(server.address).connect().await?;
        assert!(bot.log_in(account, &format!("{stored}{password}")).await.is_err());
        bot.log_in(account, password).await?;
        assert_eq!(self.hash_of(&stored).await, new);
        Ok((server, bot))
    }
}

/// Checks the character Ann, whom both old databases have.
async fn assert_is_ann(bot: &mut Bot) -> Result<()> {
    bot.enter("ann").await?;
    let view = bot.view();
    assert_eq!((view.map(), view.tile(), view.hp(), view.tp()), (1, (3, 2), 9, 8));
    assert_eq!((view.level(), view.experience()), (3, 4000));
    assert_eq!((view.stat_points(), view.skill_points()), (7, 11));
    let stats = view.stats();
    let stats = [stats.str, stats.intl, stats.wis, stats.agi, stats.con, stats.cha];
    assert_eq!(stats, [1, 2, 3, 4, 5, 6]);
    assert_eq!(view.inventory(), &[(1, 500), (2, 12)].into());
    assert!(view.wears("Sword") && view.wears("Ring") && view.knows("Mend") == Some(4));
    assert_eq!(bot.balance("Banker").await?, 70_000);
    assert_eq!(bot.open_locker().await?, [("Fang".into(), 150)].into());
    Ok(())
}

/// Checks what a client is not shown of Ann, or not at once.
async fn assert_anns_rows(host: &Host, leader: i32) {
    let audit = host.json(&["ledger", "audit", "--config", "new"]);
    assert!(audit["holdings"].as_i64().unwrap() > 3, "{audit}");
    let columns = "class, gender, skin, hair_style, hair_color, direction, admin, karma, title, \
                   played_minutes, locker_upgrades";
    let ann = host.rows(columns, "characters WHERE name = 'ann'").await;
    assert_eq!(ann, ["2|1|3|7|5|1|4|1200|Café|90|2"]);
    assert_eq!(host.rows("slot, item_id", "equipment").await, ["8|3", "10|4"]);
    assert_eq!(
        host.rows("name, fiance, partner", "marriages JOIN characters ON id = character_id").await,
        ["ann||bob", "bob||ann"]
    );
    assert_eq!(
        host.rows("tag, name, description, ranks, bank, created_at_ms", "guilds").await,
        ["TEA|tea party|at six|Host\nUsher\n\n\n\n\n\n\nGuest|7000|1700000000000"]
    );
    let members = "guild_members JOIN characters ON id = character_id ORDER BY name";
    assert_eq!(
        host.rows("name, tag, rank", members).await,
        [&*format!("ann|TEA|{leader}"), "bob|TEA|9"]
    );
}

#[track_caller]
fn assert_total(report: &Value, key: &str, [source, left_out, imported]: [i64; 3]) {
    let total = json!({ "source": source, "left_out": left_out, "imported": imported });
    assert_eq!(report["players"][key], total, "{key}");
}

#[track_caller]
fn assert_says(output: &impl ToString, phrases: &[&str]) {
    let output = output.to_string().replace("\\\"", "\"");
    for phrase in phrases {
        assert!(output.contains(phrase), "no {phrase:?} in:\n{output}");
    }
}
