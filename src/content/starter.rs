//! The starter world, built into the binary.

use std::io::Write;
use std::path::Path;
use std::{fs, io};

use bytes::Bytes;
use include_dir::{Dir, include_dir};

use super::files::{Files, write_new};
use super::settings::{ADMIN_PORT, config_file};

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

static SCENARIOS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tests/scenarios");

const GITIGNORE: &str = "\
# These hold password hashes, the admin's secret and what players did, so they stay out of git.
*.db
*.db-*
*.db.*
*.sqlite*
*.bak
*.dump
backups/
admin-token
recordings/
*.replay
";

/// Returns the config file of a new world, which has these settings and the admin page on.
fn new_config(settings: &[(String, String)]) -> String {
    config_file(&[settings, &[("admin.port".into(), ADMIN_PORT.to_string())]].concat())
}

/// Returns the files beside `data/` that every new world has.
pub(crate) fn top_files(settings: &[(String, String)]) -> Files {
    let config = new_config(settings);
    Files::from([("config.toml".into(), config.into()), (".gitignore".into(), GITIGNORE.into())])
}

fn settings() -> [(String, String); 1] {
    [("world.start".into(), "[1, 11, 10]".into())]
}

/// Returns the starter world's config file. The repository's `config.toml` is a copy of it.
pub(crate) fn config() -> String {
    new_config(&settings())
}

/// Returns the world's folder, less its scenarios.
pub(crate) fn files() -> Files {
    top_files(&settings()).into_iter().chain(unpack(&DATA, "data")).collect()
}

/// Returns the scenarios that test the world, in the folder where `tilekeep test` looks first.
pub(crate) fn scenarios() -> Files {
    unpack(&SCENARIOS, "scenarios")
}

/// Writes the world and its scenarios to a folder, beside whatever else is there.
pub(crate) fn write(folder: &Path) -> Result<(), String> {
    let is_there = |name: &&str| folder.join(name).symlink_metadata().is_ok();
    // Other files in `data` would become part of the world.
    if let Some(name) = ["config.toml", "data", "scenarios"].into_iter().find(is_there) {
        return Err(format!("{} already has {name}, and nothing is overwritten", folder.display()));
    }
    let mut files = Files::from_iter(files().into_iter().chain(scenarios()));
    if is_there(&".gitignore") {
        let path = folder.join(".gitignore");
        files.remove(".gitignore");
        complete_gitignore(&path)
            .map_err(|error| format!("cannot add to {}: {error}", path.display()))?;
    }
    write_new(folder, &files, &[])
}

/// Adds the lines that a `.gitignore` lacks.
fn complete_gitignore(path: &Path) -> io::Result<()> {
    let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let is_missing = |line: &&str| !text.lines().any(|it| it.trim_end() == *line);
    let missing = Vec::from_iter(GITIGNORE.lines().filter(is_missing));
    if missing.iter().all(|line| line.starts_with('#')) {
        return Ok(());
    }
    let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    writeln!(fs::File::options().append(true).open(path)?, "{line_end}{}", missing.join("\n"))
}

fn unpack(root: &'static Dir<'_>, prefix: &str) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![root]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let name = file.path().to_string_lossy().replace('\\', "/");
            files.insert(format!("{prefix}/{name}"), Bytes::from_static(file.contents()));
        }
    }
    files
}
