//! Finds the source's data files that the import did not use.
//!
//! A fork can keep its data in any kind of file, so every file counts unless it is known to be a
//! part of the program.

use std::path::{Path, PathBuf};

use crate::content::files::list_folder;

/// Once this many entries have been seen, a further folder is named in place of its files.
const MAX_ENTRIES: usize = 100_000;

/// The extensions of source code, build files, programs and documents about them.
const OF_THE_PROGRAM: &str = "c cc cpp cxx h hpp rs py php sh ps1 bat cmd cmake in make cbp sln \
    vcxproj rc ico webp md o obj a lib so dll dylib exe pdb log";

/// The names, up to the first dot, of other such files.
const STEMS_OF_THE_PROGRAM: &str = "license copying readme cmakelists cmakecache makefile \
    dockerfile cargo compose docker-compose dist-workspace";

const PROGRAMS: [&str; 3] = ["eoserv", "etheos", "reoserv"];

/// Lists the data files below `root` for which `is_used` is false. A link to a folder is followed
/// only if it is used, since links can loop.
pub(super) fn data_files(root: &Path, is_used: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![root.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        let entries = if seen < MAX_ENTRIES { list_folder(&folder).ok() } else { None };
        let Some(entries) = entries else {
            files.push(folder);
            continue;
        };
        seen += entries.len();
        for (name, path) in entries {
            let name = name.to_ascii_lowercase();
            if path.is_dir() && (!path.is_symlink() || is_used(&path)) {
                let is_code = folder == root && ["src", "target"].contains(&&*name);
                folders.extend((!is_code && name != "cmakefiles").then_some(path));
            } else if !is_used(&path) && is_data(&name, &folder, root) {
                files.push(path);
            }
        }
    }
    files
}

fn is_data(name: &str, folder: &Path, root: &Path) -> bool {
    let is_in = |words: &str, word: &str| words.split(' ').any(|it| it == word);
    let stem = name.split('.').next().unwrap_or_default();
    // A data folder holds no source code, so there a name such as `cargo.ini` is a fork's table.
    let top = folder.strip_prefix(root).ok().and_then(|inner| inner.iter().next());
    if top.is_some_and(|top| top.eq_ignore_ascii_case("data")) {
        let is_a_tool = [".exe", ".dll", ".log"].iter().any(|ending| name.ends_with(ending));
        let is_a_note = ["readme", "readme.md", "readme.txt"].contains(&name);
        return !is_a_tool && !is_a_note && !folder.ends_with("migrations");
    }
    let is_of_the_program = match name.rsplit_once('.') {
        // Any other SQL file may be a dump of the players.
        Some((_, "sql")) => {
            stem.starts_with("install")
                || ["upgrade", "migrations"].iter().any(|it| folder.ends_with(it))
        }
        Some((_, extension)) => is_in(OF_THE_PROGRAM, extension) || name.contains(".log."),
        None => PROGRAMS.iter().any(|program| name.starts_with(program)),
    };
    !is_of_the_program && !is_in(STEMS_OF_THE_PROGRAM, stem)
}
