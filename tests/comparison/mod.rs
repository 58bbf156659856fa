//! An imported world plays as its old server did. `docs/hosts/comparison.md` says how the old
//! servers were measured, and `servers` holds their settings and figures.

mod figures;
mod stage;
mod trials;

use std::fs;
use std::path::Path;

use tilekeep::World;

use self::figures::Figures;
use crate::common::{Host, files_in};

const FOLDER: &str = "tests/comparison";

/// Imports the test world with the settings in these folders of `servers`, each over the last.
fn import(layers: &[&str]) -> World {
    let (host, folder) = (Host::new(), Path::new(FOLDER));
    let copy = |from: &Path, to: &str| {
        fs::create_dir_all(host.path(to).parent().unwrap()).unwrap();
        fs::copy(from, host.path(to)).unwrap();
    };
    copy(&folder.join("world/world.toml"), "made/data/world.toml");
    host.write("made/config.toml", "world.start = [1, 2, 1]");
    host.ok(&["export", "--config", "made", "--to", "old/data"]);
    for layer in layers {
        let layer = folder.join("servers").join(layer);
        for file in files_in(&layer).into_keys().filter(|file| !file.ends_with("figures.toml")) {
            copy(&layer.join(&file), &format!("old/{}", file.display()));
        }
    }
    if host.path("old/config.ini").exists() {
        for table in ["drops.ini", "home.ini"] {
            copy(&folder.join("world").join(table), &format!("old/data/{table}"));
        }
    }
    host.ok(&["import", "old", "--into", "new", "--no-players"]);
    // On the old servers, clients took a step now and then to keep under this limit.
    let overrides = ["world.seed=1", "rules.max_swings_in_place=0"];
    World::load(host.path("new/config.toml"), &overrides).unwrap()
}

/// Replaces the figures that the manual lists as different with what it says of tilekeep.
fn put_in_known_differences(theirs: &mut Figures) {
    // A character with no HP is dead here, so one who would come home with none has 1.
    for (_, hp) in theirs.exact.iter_mut().filter(|(name, _)| name.ends_with("after a death")) {
        hp[0] = hp[0].max(1);
    }
    // EOSERV's draw for a drop can pass over a later attacker. Ours goes by damage: 40 to 30.
    let draws_lots = theirs.counts["kill by strangers: drop"].len() > 1;
    if draws_lots {
        let by_damage = [(1, 4000), (2, 3000)].into();
        theirs.counts.insert("kill by the stranger who began: drop".into(), by_damage);
    }
}

#[track_caller]
fn assert_plays_like(layers: &[&str]) {
    let file = format!("{FOLDER}/servers/{}/figures.toml", layers.last().unwrap());
    let mut theirs: Figures = toml::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
    let ours = trials::play(&import(layers), &theirs);
    put_in_known_differences(&mut theirs);
    let differences = ours.differences_from(&theirs);
    assert!(differences.is_empty(), "{file}:\n{}", differences.join("\n"));
}

#[test]
fn a_stock_eoserv_is_the_same_game() {
    assert_plays_like(&["eoserv"]);
}

#[test]
fn an_eoserv_with_changed_settings_is_the_same_game() {
    assert_plays_like(&["eoserv", "eoserv-changed"]);
}

#[test]
fn a_stock_eoserv_of_2016_is_the_same_game() {
    assert_plays_like(&["eoserv-0.7.0"]);
}

#[test]
fn a_stock_etheos_is_the_same_game() {
    assert_plays_like(&["etheos"]);
}

#[test]
fn an_etheos_with_changed_settings_is_the_same_game() {
    assert_plays_like(&["etheos", "etheos-changed"]);
}

#[test]
fn a_stock_reoserv_is_the_same_game() {
    assert_plays_like(&["reoserv"]);
}
