//! A world's files in memory, whether from a folder, the binary or an import.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;

use super::report::{Place, Report};
use crate::packet::text;

pub(crate) const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;
const MAX_FOLDER_DEPTH: usize = 4;

/// Contents by relative path, with `/` between folders on every system.
pub(crate) type Files = BTreeMap<String, Bytes>;

pub(crate) fn read_file(path: &Path) -> Result<Bytes, String> {
    let read = || {
        // Opening a named pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        match bytes.len() as u64 > MAX_FILE_BYTES {
            true => Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20))),
            false => Ok(bytes.into()),
        }
    };
    read().map_err(|error: io::Error| format!("cannot be read: {error}"))
}

/// Text as editors save it: UTF-8 or UTF-16 with or without a mark, or else Windows-1252.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let text = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => str::from_utf8(bytes).map_or_else(|_| text::from_bytes(bytes), str::to_owned),
    };
    // Some systems save "é" as two characters, of which Windows-1252 has only the first.
    text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect()
}

/// The entries of a folder in name order, without hidden ones such as `.git`.
pub(crate) fn list_folder(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            entries.push((name, entry.path()));
        }
    }
    entries.sort();
    Ok(entries)
}

pub(crate) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// Reads the files below `root` that a world can be made of.
pub(crate) fn read_folder(root: &Path, report: &mut Report) -> Files {
    let mut files = Files::new();
    let mut folders = vec![(root.to_owned(), String::new(), 0)];
    while let Some((folder, prefix, depth)) = folders.pop() {
        let listing = list_folder(&folder).map_err(|error| format!("cannot be read: {error}"));
        for (name, path) in
            report.ok(&Place::file(folder.display().to_string()), listing).unwrap_or_default()
        {
            let place = Place::file(path.display().to_string());
            if path.is_dir() && depth == MAX_FOLDER_DEPTH {
                report.error(place, format!("is more than {MAX_FOLDER_DEPTH} folders deep"));
            } else if path.is_dir() {
                folders.push((path, format!("{prefix}{name}/"), depth + 1));
            } else if ["toml", "emf", "eif", "enf", "esf", "ecf"]
                .iter()
                .any(|e| has_extension(&name, e))
            {
                files.extend(
                    report
                        .ok(&place, read_file(&path))
                        .map(|bytes| (format!("{prefix}{name}"), bytes)),
                );
            }
        }
    }
    files
}

/// The real place of a path that may not exist yet.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let (real, rest) = path
        .ancestors()
        .find_map(|folder| Some((folder.canonicalize().ok()?, path.strip_prefix(folder).ok()?)))?;
    Some(real.join(rest))
}

pub(crate) fn is_inside(path: &Path, folder: &Path) -> bool {
    real_path(path).zip(real_path(folder)).is_some_and(|(path, folder)| path.starts_with(folder))
}

/// Refuses a target that already holds anything.
pub(crate) fn require_empty(target: &Path) -> Result<(), String> {
    let shown = target.display();
    match fs::read_dir(target).map(|mut entries| entries.next().is_none()) {
        Ok(true) => Ok(()),
        Ok(false) => Err(format!(
            "{shown} is not empty, and nothing is overwritten; name a new or empty folder"
        )),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(format!("{shown} cannot be used as a folder: {error}")),
    }
}

/// Writes files that must not exist yet. On failure it takes back those that it wrote.
pub(crate) fn write_new(target: &Path, files: &Files) -> Result<(), String> {
    let mut written = Vec::new();
    for (name, bytes) in files {
        let path = target.join(name);
        let mut write = || {
            fs::create_dir_all(path.parent().unwrap_or(target))?;
            let mut file = fs::File::create_new(&path)?;
            written.push(path.clone());
            io::Write::write_all(&mut file, bytes)
        };
        if let Err(error) = write() {
            for path in written.iter().rev() {
                let _ = fs::remove_file(path);
                let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != target);
                folders.all(|folder| fs::remove_dir(folder).is_ok());
            }
            return Err(format!("cannot write {}: {error}", path.display()));
        }
    }
    Ok(())
}
