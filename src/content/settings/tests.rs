use std::fs;
use std::path::Path;

use super::*;
use crate::content::starter;

const MANUAL: &str = "docs/hosts/configuration.md";
const BEGIN: &str =
    "<!-- Made from src/content/settings/keys.rs. Edit that, not these tables. -->\n";
const END: &str = "<!-- End of the tables. -->\n";

fn tables() -> String {
    let mut tables = String::new();
    for (key, declare) in KEYS.iter() {
        let Declaration { topic, meaning, shown } = declare(Path::new(""));
        if !topic.is_empty() {
            tables += &format!(
                "\n## {topic}\n\n| key | default | takes | meaning |\n|---|---|---|---|\n"
            );
        }
        let default = shown.unset.map_or(format!("`{}`", shown.value), String::from);
        tables += &format!("| `{key}` | {default} | {} | {} |\n", shown.allowed, meaning.trim());
    }
    tables
}

#[test]
fn the_committed_config_file_and_manual_say_what_the_declarations_do() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |name| fs::read_to_string(root.join(name)).unwrap().replace('\r', "");
    let manual = read(MANUAL);
    let (before, after) = (manual.split_once(BEGIN).unwrap().0, manual.split_once(END).unwrap().1);
    let manual = format!("{before}{BEGIN}{}\n{END}{after}", tables());
    for (name, fresh) in [("config.toml", starter::config()), (MANUAL, manual)] {
        if std::env::var_os("REMAKE_SETTINGS").is_some() {
            fs::write(root.join(name), &fresh).unwrap();
        }
        assert!(
            read(name) == fresh,
            "{name} is stale; run: REMAKE_SETTINGS=1 cargo test --lib settings::"
        );
    }
}

#[test]
fn each_value_that_the_config_file_shows_reads_back_as_the_default() {
    let folder = Path::new("world");
    for (key, declare) in KEYS.iter() {
        let (shown, mut report) = (declare(folder).shown, Report::default());
        let file = config_file(&[(key.to_string(), shown.value.clone())]);
        let mut read =
            Settings::parse(&folder.join("config.toml"), file.as_bytes(), &[], &mut report);
        assert_eq!((report.errors, read.written.get(key)), (Vec::new(), Some(&shown.value)));
        read.written.clear();
        // A setting that is unset by default shows an example, which must change something.
        assert_eq!(read == Settings::new(folder), shown.unset.is_none(), "{key}");
    }
}

#[test]
fn the_keys_that_need_a_restart_are_named_by_section() {
    let mut changed = Settings::new(Path::new(""));
    for assignment in ["world.seed=1", "limits.log_days=2", "rules.sight=3", "server.port=4"] {
        changed.set(assignment, &mut Report::default());
    }
    assert_eq!(
        changed.changes_that_need_a_restart(&Settings::new(Path::new(""))).unwrap(),
        "a change to server.port, limits.log_days, world.seed takes effect at the next start"
    );
}
