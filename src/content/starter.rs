//! The starter world, built into the binary.

use bytes::Bytes;
use include_dir::{Dir, include_dir};

use super::files::Files;
use super::settings::config_file;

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

/// Returns the files beside `data/` that every new world has.
pub(crate) fn top_files(config: String) -> Files {
    Files::from([("config.toml".into(), config.into()), (".gitignore".into(), GITIGNORE.into())])
}

/// Returns the starter world's config file. The repository's `config.toml` is a copy of it.
pub(super) fn config() -> String {
    config_file(&[("world.start".into(), "[1, 11, 10]".into())])
}

/// Returns the world's folder, less its scenarios.
pub(crate) fn files() -> Files {
    top_files(config()).into_iter().chain(unpack(&DATA, "data")).collect()
}

/// Returns the scenarios that test the world, in the folder where `tilekeep test` looks first.
pub(crate) fn scenarios() -> Files {
    unpack(&SCENARIOS, "scenarios")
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
