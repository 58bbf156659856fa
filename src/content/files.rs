//! A world's files in memory, whether from a folder, the binary or an import.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use tempfile::NamedTempFile;
use unicode_normalization::UnicodeNormalization;

use super::report::Report;
use crate::private;
use crate::protocol::{MAX_SHORT, text};

/// The highest size that `limits.content_file_mb` can allow, and the limit for files that are not
/// content.
pub(crate) const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;
const MAX_FOLDER_DEPTH: usize = 4;

/// Files' contents by relative path, with `/` between folders on every system.
pub(crate) type Files = BTreeMap<String, Bytes>;

/// Prefixes the paths of a data folder's files with `data/`, making them relative to the world.
pub(crate) fn in_data_folder(data: Files) -> Files {
    data.into_iter().map(|(name, bytes)| (format!("data/{name}"), bytes)).collect()
}

pub(crate) fn read_file(path: &Path) -> Result<Bytes, String> {
    let bytes = read_start(path, MAX_FILE_BYTES + 1)?;
    match bytes.len() as u64 > MAX_FILE_BYTES {
        true => Err(format!("cannot be read: it is over {} MiB", MAX_FILE_BYTES >> 20)),
        false => Ok(bytes),
    }
}

fn read_start(path: &Path, length: u64) -> Result<Bytes, String> {
    let read = || {
        // Opening a named pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    };
    read().map_err(|error: io::Error| format!("cannot be read: {error}"))
}

/// Decodes text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or else
/// Windows-1252.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let text = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => str::from_utf8(bytes).map_or_else(|_| text::from_bytes(bytes), str::to_owned),
    };
    // Some systems save "é" as two characters, of which Windows-1252 has only the first.
    text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect()
}

/// Encodes text in the encoding and with the line ends that `original` has.
pub(crate) fn encode_like(original: &[u8], text: &str) -> Bytes {
    let has_returns = original.contains(&b'\r');
    let text = if has_returns { text.replace('\n', "\r\n") } else { text.into() };
    let wide = |bytes: fn(u16) -> [u8; 2]| {
        [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(bytes).collect()
    };
    match original {
        [0xFF, 0xFE, ..] => wide(u16::to_le_bytes),
        [0xFE, 0xFF, ..] => wide(u16::to_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => format!("\u{feff}{text}").into(),
        _ => match encoding_rs::WINDOWS_1252.encode(&text) {
            (bytes, _, false) if str::from_utf8(original).is_err() => bytes.into_owned().into(),
            _ => text.into(),
        },
    }
}

/// Lists the entries of a folder in name order, without hidden ones such as `.git`.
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

/// Returns the id that a name such as `00012.emf` gives its map or quest.
pub(crate) fn id_in_name(name: &str, extension: &str) -> Option<i32> {
    let (stem, _) = name.rsplit_once('.').filter(|_| has_extension(name, extension))?;
    let id = stem.parse().ok().filter(|_| stem.bytes().all(|byte| byte.is_ascii_digit()));
    id.filter(|id| *id <= MAX_SHORT)
}

/// Returns the entries of a folder. If it cannot be read, reports that and returns an empty list.
pub(crate) fn list_or_report(folder: &Path, report: &mut Report) -> Vec<(String, PathBuf)> {
    let listing = list_folder(folder).map_err(|error| format!("cannot be read: {error}"));
    report.ok(folder, listing).unwrap_or_default()
}

pub(crate) fn is_world_file(name: &str) -> bool {
    ["toml", "eqf", "emf", "eif", "enf", "esf", "ecf"].iter().any(|kind| has_extension(name, kind))
}

/// Reads the files below `root` that can be part of a world. A file larger than `most_bytes` is cut
/// one byte past that limit, which is enough for the loader to refuse it.
pub(crate) fn read_folder(root: &Path, most_bytes: u64, report: &mut Report) -> Files {
    let mut files = Files::new();
    let mut folders = vec![(root.to_owned(), String::new(), 0)];
    while let Some((folder, prefix, depth)) = folders.pop() {
        for (name, path) in list_or_report(&folder, report) {
            if path.is_dir() && depth == MAX_FOLDER_DEPTH {
                report.error(path, format!("is more than {MAX_FOLDER_DEPTH} folders deep"));
            } else if path.is_dir() {
                folders.push((path, format!("{prefix}{name}/"), depth + 1));
            } else if is_world_file(&name) {
                let bytes = report.ok(&path, read_start(&path, most_bytes + 1));
                files.extend(bytes.map(|bytes| (format!("{prefix}{name}"), bytes)));
            }
        }
    }
    files
}

/// Resolves the links in a path that may not exist yet.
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

/// Writes files that must not exist yet. The files named in `secrets` are readable only by their
/// owner. On failure, the files already written are removed.
pub(crate) fn write_new(target: &Path, files: &Files, secrets: &[&str]) -> Result<(), String> {
    let mut written = Vec::new();
    for (name, bytes) in files {
        let path = target.join(name);
        let mut write = || {
            fs::create_dir_all(path.parent().unwrap_or(target))?;
            let mut file = match secrets.contains(&name.as_str()) {
                true => private::create_new(&path)?,
                false => fs::File::create_new(&path)?,
            };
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

/// A file's new contents, written to a temporary file beside it so that they can replace it in one
/// step.
pub(crate) struct Replacement {
    target: PathBuf,
    /// The new contents, or `None` to remove the file.
    draft: Option<NamedTempFile>,
}

impl Replacement {
    pub fn prepare(path: &Path, bytes: Option<&[u8]>) -> Result<Self, String> {
        // Replace the target of a symbolic link, so that the link itself survives.
        let target = path.canonicalize().unwrap_or(path.into());
        let draft = bytes.map(|bytes| draft_beside(&target, bytes)).transpose();
        let draft = draft.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(Self { target, draft })
    }

    pub fn commit(self) -> Result<(), String> {
        let done = match self.draft {
            Some(draft) => draft.persist(&self.target).map(drop).map_err(|failed| failed.error),
            None => fs::remove_file(&self.target),
        };
        // Syncing the folder lets the new name outlast a power cut. Not every system can open a
        // folder.
        let _ = self.target.parent().map(|folder| fs::File::open(folder)?.sync_all());
        done.map_err(|error| format!("cannot write {}: {error}", self.target.display()))
    }
}

fn draft_beside(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let (folder, old) = (target.parent().unwrap_or(target), target.metadata().ok());
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is marked read-only"));
    }
    fs::create_dir_all(folder)?;
    // The draft has a hidden name, so loading a world never reads it.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
    }
    io::Write::write_all(&mut draft, bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
