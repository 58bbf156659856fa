//! The starter world, built into the binary.

use bytes::Bytes;
use include_dir::{Dir, include_dir};

use super::files::Files;
use super::settings::config_file;

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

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

/// Returns the world's folder, as `init` writes it.
pub(crate) fn files() -> Files {
    let mut files = top_files(config());
    let mut folders = vec![&DATA];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let name = file.path().to_string_lossy().replace('\\', "/");
            files.insert(format!("data/{name}"), Bytes::from_static(file.contents()));
        }
    }
    files
}
