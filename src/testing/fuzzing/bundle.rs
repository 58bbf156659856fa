//! Several files in one input. Each starts with a line `@@ NAME`.

use std::fs;

use bytes::Bytes;
use tempfile::TempDir;

use super::pieces;
use crate::content::files::Files;

pub(super) const MARK: &[u8] = b"\n@@ ";

/// Returns the files of a bundle. A name that could lead out of a folder is left out.
pub(super) fn unpack(input: &[u8]) -> Files {
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let file = |piece: &[u8]| {
        let (name, rest) = piece.split_at(piece.iter().position(|byte| *byte == b'\n')?);
        let name = str::from_utf8(name).ok().filter(|name| name.split('/').all(is_plain))?;
        Some((name.to_owned(), Bytes::copy_from_slice(rest.get(1..)?)))
    };
    pieces(input, MARK).skip(1).filter_map(file).collect()
}

/// Writes the files to a new folder. It skips a file that cannot be written, as when another file
/// has the name of its folder.
pub(super) fn on_disk(files: &Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes));
    }
    folder
}
