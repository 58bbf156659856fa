//! The starter world, built into the binary.

use bytes::Bytes;
use include_dir::{Dir, include_dir};

use super::files::Files;

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

pub(super) const CONFIG: &str = include_str!("../../config.toml");

/// `config.toml` and `data/`, as `init` writes them.
pub(crate) fn files() -> Files {
    let mut files = Files::from([("config.toml".into(), Bytes::from_static(CONFIG.as_bytes()))]);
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
