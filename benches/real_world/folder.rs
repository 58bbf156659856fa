//! The prepared folder: a world, the swarm's characters, and a year of history.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, value};

use crate::common::{ADMIN, Host};
use crate::survey::Survey;
use crate::{history, players};

/// The file that says what a prepared folder holds. It is written last.
const LABEL: &str = "prepared.json";

/// What a folder is prepared from.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub world: Option<PathBuf>,
    pub players: u16,
    pub scale: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Label {
    pub recipe: Recipe,
    /// The errands that this world gives no chance of.
    pub not_offered: Vec<String>,
}

pub struct Prepared {
    pub label: Label,
    folder: PathBuf,
    /// It owns the folder, if that is not to be kept.
    _scratch: Option<Host>,
}

impl Prepared {
    /// Prepares a folder, unless `keep` has one already.
    pub async fn get(recipe: Recipe, keep: Option<PathBuf>) -> Self {
        let Some(folder) = keep else {
            let (host, label) = prepare(recipe).await;
            return Self { label, folder: host.path(""), _scratch: Some(host) };
        };
        if let Ok(text) = fs::read_to_string(folder.join(LABEL)) {
            let label: Label = serde_json::from_str(&text).unwrap();
            assert_eq!(label.recipe, recipe, "{folder:?} was prepared with other arguments");
            return Self { label, folder, _scratch: None };
        }
        fs::create_dir_all(&folder).unwrap();
        assert!(fs::read_dir(&folder).unwrap().next().is_none(), "{folder:?} is not empty");
        let (host, label) = prepare(recipe).await;
        copy(&host.path(""), &folder);
        fs::write(folder.join(LABEL), serde_json::to_string(&label).unwrap()).unwrap();
        Self { label, folder, _scratch: None }
    }

    pub fn fresh_copy(&self) -> Host {
        let host = Host::new();
        copy(&self.folder, &host.path(""));
        host
    }
}

/// Copies a folder, and syncs each file so that the disk is not still writing it during a run.
fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to);
        } else {
            fs::copy(from, &to).unwrap();
            File::open(to).unwrap().sync_all().unwrap();
        }
    }
}

async fn prepare(recipe: Recipe) -> (Host, Label) {
    let (host, started) = (Host::new(), Instant::now());
    match &recipe.world {
        Some(old) => host.ok(&["import", old.to_str().unwrap(), "--into", ".", "--no-players"]),
        None => host.ok(&["init", "."]),
    };
    configure(&host, &recipe);
    let survey = Survey::of(&host.serve(&ADMIN));
    players::enrol(&host, &survey, recipe.players.into()).await;
    history::fill(&host, recipe.scale).await;
    println!("Prepared the folder in {:.0?}.", started.elapsed());
    (host, Label { recipe, not_offered: survey.errands_not_offered() })
}

/// Keeps the server on this machine whatever the old one's settings were, and lets all players in.
fn configure(host: &Host, recipe: &Recipe) {
    let mut config: DocumentMut = host.read("config.toml").parse().unwrap();
    config["server"]["host"] = value("127.0.0.1");
    config["admin"]["host"] = value("127.0.0.1");
    config["server_list"]["announce"] = value(false);
    config["database"]["url"] = value("sqlite://tilekeep.db");
    config["server"].as_table_mut().unwrap().remove("websocket_port");
    config["server"]["max_players"] = value(i64::from(recipe.players.max(1000)));
    if let Some(start) = recipe.world.as_deref().and_then(owners_start) {
        config["world"]["start"] = value(start);
    }
    host.write("config.toml", &config.to_string());
}

/// Returns the start that a folder's `expected.json` gives, if it has one.
fn owners_start(world: &Path) -> Option<Array> {
    let text = fs::read_to_string(world.join("expected.json")).ok()?;
    let expected: Value = serde_json::from_str(&text).unwrap();
    expected["owner_settings"]["start"].as_array()?.iter().map(Value::as_i64).collect()
}
