//! The bytes of a recording. `docs/testers/replay.md` describes them.

use std::borrow::Cow;
use std::io::{self, Read};

use bytes::Bytes;
use rmp_serde::encode::Error as EncodeError;
use serde::{Deserialize, Serialize};

use crate::content::files::{Files, MAX_FILE_BYTES};
use crate::sim::replay::{Snapshot, printable};
use crate::sim::{Input, MapSim};

/// The version and a hash of the sources.
pub(crate) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("TILEKEEP_SOURCES"));

pub(super) const SIGNATURE: &[u8] = b"tilekeep recording ";

/// The format that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;

const HEAD_BYTES: usize = 12;

/// An entry has room for the largest file of a world, with its name.
const MAX_ENTRY_BYTES: u64 = MAX_FILE_BYTES + 65_536;

/// The limits on the world that a viewer accepts from a server.
const MAX_WORLD_BYTES: u64 = 1 << 30;
const MAX_WORLD_FILES: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub build: String,
    /// The world's [`content_hash`](crate::World::content_hash).
    pub content: u64,
    pub map: i32,
    pub started_ms: i64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Entry<'a> {
    /// A file of the world, with its name. These entries are sent only to viewers, before the
    /// header.
    File(String, Bytes),
    Header(Header),
    Snapshot(Box<Snapshot<'a>>),
    Step(i64, Cow<'a, Input>),
    Hash(u64),
    /// Marks that the stream is complete up to here, because the map fell asleep or the file was
    /// full.
    Pause,
}

/// The bytes of some entries, unless one of them fails to serialize.
pub(crate) type Frames = Result<Vec<u8>, EncodeError>;

impl Entry<'_> {
    pub fn frame(&self) -> Frames {
        let body = match self {
            // Players' actions are frequent, so they go without the names of their fields.
            Self::Step(_, input) if matches!(**input, Input::Act(..)) => rmp_serde::to_vec(self),
            _ => rmp_serde::to_vec_named(self),
        }?;
        match body.len() as u64 > MAX_ENTRY_BYTES {
            true => Err(serde::ser::Error::custom("an entry is too large to be read again")),
            false => Ok(frame_of(&body)),
        }
    }
}

/// Returns an entry with a hash of the map's state. If `pauses` is true, a pause follows it, so
/// that the stream may end here.
pub(super) fn checkpoint(sim: &MapSim, pauses: bool) -> Frames {
    let mut frames = Entry::Hash(sim.try_state_hash()?).frame()?;
    if pauses {
        frames.extend(Entry::Pause.frame()?);
    }
    Ok(frames)
}

/// Adds a length and checksums to a body. The length has its own checksum, so that a damaged length
/// is not mistaken for a truncated stream.
fn frame_of(body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_le_bytes();
    let checks = [&length[..], body].map(|part| crc32fast::hash(part).to_le_bytes());
    [&length[..], checks.as_flattened(), body].concat()
}

/// Returns a stream whose entries pass their checksums, whatever their bodies are.
#[cfg(any(fuzzing, test))]
pub(crate) fn sealed<'a>(bodies: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    Vec::from_iter([first_line()].into_iter().chain(bodies.map(frame_of))).concat()
}

pub(super) fn first_line() -> Vec<u8> {
    [SIGNATURE, format!("{FORMAT}\n").as_bytes()].concat()
}

/// Returns what a stream of a map starts with, after its first line.
pub(super) fn opening(sim: &MapSim, content: u64, now_ms: i64) -> Frames {
    let header = Header { build: BUILD.into(), content, map: sim.map_id(), started_ms: now_ms };
    let snapshot = Entry::Snapshot(Box::new(sim.snapshot()));
    Ok([Entry::Header(header).frame()?, snapshot.frame()?, checkpoint(sim, false)?].concat())
}

/// Returns the start of a viewer's stream, which is the world's files.
pub(crate) fn world_frames(files: &Files) -> impl Iterator<Item = Frames> {
    let frames = files.iter().map(|(name, bytes)| Entry::File(name.clone(), bytes.clone()).frame());
    [Ok(first_line())].into_iter().chain(frames)
}

/// Reads a recording's entries, from a file or from a socket.
pub(crate) struct Reader<R> {
    source: R,
    offset: u64,
    /// If the stream ended within an entry, this is how many bytes of that entry it had.
    pub(super) cut_bytes: usize,
    pub header: Header,
    /// The world's files, if the stream brought them with it.
    pub files: Files,
}

impl<R: Read> Reader<R> {
    /// Reads up to the end of the header.
    pub fn open(source: R) -> Result<Self, String> {
        let header = Header { build: String::new(), content: 0, map: 0, started_ms: 0 };
        let mut reader = Self { source, offset: 0, cut_bytes: 0, header, files: Files::new() };
        reader.check_first_line()?;
        loop {
            match reader.next()? {
                Some(Entry::File(..))
                    if reader.offset > MAX_WORLD_BYTES || reader.files.len() >= MAX_WORLD_FILES =>
                {
                    return Err("its world has more than 1 GiB or 100,000 files".into());
                }
                Some(Entry::File(name, bytes)) => drop(reader.files.insert(name, bytes)),
                Some(Entry::Header(header)) => {
                    reader.header = Header { build: printable(&header.build), ..header };
                    return Ok(reader);
                }
                Some(_) => return Err("it does not start with a header".into()),
                None => {
                    return Err(
                        "it is cut off before its header, so there is nothing to play".into()
                    );
                }
            }
        }
    }

    fn take(&mut self, length: u64) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let read = (&mut self.source).take(length).read_to_end(&mut bytes);
        self.offset += read.map_err(|error: io::Error| error.to_string())? as u64;
        Ok(bytes)
    }

    fn check_first_line(&mut self) -> Result<(), String> {
        let mut line = self.take(SIGNATURE.len() as u64)?;
        for _ in 0..10 {
            if !line.ends_with(b"\n") {
                line.extend(self.take(1)?);
            }
        }
        let digits = line.strip_prefix(SIGNATURE).and_then(|rest| rest.strip_suffix(b"\n"));
        match digits.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()) {
            Some(FORMAT) => Ok(()),
            Some(newer @ FORMAT..) => Err(format!(
                "it is in format {newer}, and this release reads up to {FORMAT}; upgrade tilekeep"
            )),
            _ if first_line().starts_with(&line) => {
                Err("it is empty, or cut off in its first line".into())
            }
            _ => Err("it is not a tilekeep recording".into()),
        }
    }

    /// Returns the next entry, or `None` at the end, which may come in the middle of an entry.
    pub(super) fn next(&mut self) -> Result<Option<Entry<'static>>, String> {
        let start = self.offset;
        let damaged = || format!("the entry at byte {start} is damaged: it fails its checksum");
        let head = self.take(HEAD_BYTES as u64)?;
        let [length, length_check, body_check] = *head.as_chunks::<4>().0 else {
            self.cut_bytes = head.len();
            return Ok(None);
        };
        let passes = |bytes: &[u8], check| crc32fast::hash(bytes) == u32::from_le_bytes(check);
        let length = Some(u64::from(u32::from_le_bytes(length)))
            .filter(|bytes| passes(&length, length_check) && *bytes <= MAX_ENTRY_BYTES)
            .ok_or_else(damaged)?;
        let body = self.take(length)?;
        if (body.len() as u64) < length {
            self.cut_bytes = HEAD_BYTES + body.len();
            return Ok(None);
        }
        if !passes(&body, body_check) {
            return Err(damaged());
        }
        rmp_serde::from_slice(&body).map(Some).map_err(|error| {
            printable(&format!(
                "the entry at byte {start} is not one that this build knows: {error}"
            ))
        })
    }
}
