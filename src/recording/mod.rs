//! A map's inputs as a stream of bytes: written to files, sent to viewers, and played again.

mod folder;
mod format;
mod playback;
mod recorder;
mod tap;
#[cfg(test)]
mod tests;

pub(crate) use self::folder::stored_world;
#[cfg(any(fuzzing, test))]
pub(crate) use self::format::sealed;
pub(crate) use self::format::{BUILD, Reader, world_frames};
pub(crate) use self::playback::{Event, Playback};
pub(crate) use self::recorder::Recorder;
pub(crate) use self::tap::{Feed, Tap};
