//! Pieces of the TOML that an import writes.

use std::collections::BTreeMap;

use crate::content::Spot;

/// Lines of TOML to add to the entries of a pub, by id.
pub(super) type ExtraKeys = BTreeMap<i32, String>;

pub(super) fn spot(Spot { map, tile }: Spot) -> String {
    format!("[{map}, {}, {}]", tile.x, tile.y)
}

/// Writes a TOML list whose rows are `lines`, or nothing if there are no lines.
pub(super) fn list(key: &str, lines: impl IntoIterator<Item = String>) -> String {
    let lines = String::from_iter(lines.into_iter().map(|line| format!("  {line}")));
    if lines.is_empty() { lines } else { format!("{key} = [\n{lines}]\n") }
}

/// Ends a line, adding a comment with `names`, the names of the things that the line gives by id.
pub(super) fn noted(line: &str, names: &[&str]) -> String {
    match names.join(", ") {
        names if names.is_empty() => format!("{line}\n"),
        names => format!("{line} # {names}\n"),
    }
}
