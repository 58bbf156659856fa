//! Copies each input of a map to its recording and its viewers.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::broadcast;

use super::folder::File;
use super::format::{self, Entry, Frames};
use super::recorder::Recorder;
use crate::World;
use crate::sim::{Effects, Input, MapSim};

const HASH_EVERY_MS: i64 = 1000;

/// Bytes go to the recorder with each hash, or sooner once there are this many.
const MAX_BUFFER_BYTES: usize = 64 * 1024;

/// A file is closed at this age, so that retention never waits on a quiet map.
const MAX_FILE_MS: i64 = 3_600_000;

/// After a file is lost, the next file starts this long after the lost one started. The wait
/// doubles while files keep being lost.
const RESTART_MS: i64 = 5000;
const MAX_RESTART_MS: i64 = 300_000;

/// A file keeps this much room for a hash after the last step, and for the entries that close a
/// file.
const CLOSING_BYTES: u64 = 128;

/// A viewer may fall this many ticks behind. The map never waits for one.
pub(super) const MAX_VIEWER_LAG: usize = 128;

/// What a viewer is given: the opening of a stream, and then a piece of it for each tick.
pub(crate) struct Feed {
    /// The content hash of the world that the map is running.
    pub content: u64,
    pub opening: Frames,
    pub ticks: broadcast::Receiver<Bytes>,
}

/// Records one map into a series of files.
struct Recording {
    recorder: Recorder,
    file: Option<Arc<File>>,
    buffer: Vec<u8>,
    started_ms: i64,
    restart_ms: i64,
    opening_bytes: u64,
    bytes: u64,
}

impl Recording {
    /// Adds entries to the file. An entry that failed to serialize ends the file, since later
    /// entries could not be played.
    fn add(&mut self, frames: &Frames) {
        let Some(file) = self.file.as_ref().filter(|file| !file.is_lost()) else { return };
        match frames {
            Ok(frames) => {
                self.buffer.extend(frames);
                self.bytes += frames.len() as u64;
            }
            Err(error) => {
                file.lose(&format!("an entry fails to serialize: {error}"));
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        if let Some(file) = self.file.as_ref().filter(|_| !self.buffer.is_empty()) {
            self.recorder.write(file, std::mem::take(&mut self.buffer));
        }
    }

    fn close(&mut self, sim: &MapSim) {
        // A sleeping map's file already ends in a pause, and may have been cleared away.
        if sim.next_tick_ms().is_some() {
            self.add(&format::checkpoint(sim, true));
            self.flush();
        }
        self.file = None;
    }

    /// Ensures that a file is open and has room for a step of this size.
    fn make_room(&mut self, sim: &MapSim, now_ms: i64, step_bytes: u64, world: &World) {
        let (age_ms, most_bytes) =
            (now_ms.saturating_sub(self.started_ms), self.recorder.max_file_bytes);
        // A snapshot near the size of a file must not start a new file at every step.
        let is_full =
            self.bytes + step_bytes + CLOSING_BYTES > most_bytes.max(2 * self.opening_bytes);
        if self.file.take_if(|file| file.is_lost()).is_some() {
            let doubled_ms = if age_ms < RESTART_MS { 2 * self.restart_ms } else { 0 };
            self.restart_ms = doubled_ms.clamp(RESTART_MS, MAX_RESTART_MS);
        }
        match &self.file {
            Some(_) if !is_full && age_ms < MAX_FILE_MS => return,
            None if age_ms < self.restart_ms => return,
            _ => self.close(sim),
        }
        self.file = Some(Arc::new(File::new(world, sim.map_id(), now_ms)));
        (self.buffer, self.started_ms, self.bytes) = (Vec::new(), now_ms, 0);
        let opening = format::opening(sim, world.content_hash(), now_ms);
        self.add(&opening.map(|opening| [format::first_line(), opening].concat()));
        self.opening_bytes = self.bytes;
    }
}

impl Drop for Recording {
    /// Writes the buffer, which after a panic holds the step that caused it.
    fn drop(&mut self) {
        self.flush();
    }
}

/// A tap lasts as long as its [`MapSim`], and costs nothing while nobody records or watches.
pub(crate) struct Tap {
    world: World,
    recording: Option<Recording>,
    /// The viewers' channel, with the bytes that have not been sent to it yet.
    viewers: Option<(broadcast::Sender<Bytes>, Vec<u8>)>,
    next_hash_ms: i64,
}

impl Tap {
    pub fn new(world: &World, recorder: Option<Recorder>) -> Self {
        let recording = recorder.map(|recorder| Recording {
            recorder,
            file: None,
            buffer: Vec::new(),
            started_ms: i64::MIN,
            restart_ms: 0,
            opening_bytes: 0,
            bytes: 0,
        });
        Self { world: world.clone(), recording, viewers: None, next_hash_ms: 0 }
    }

    /// Copies an input, and passes it to [`MapSim::handle`].
    pub fn handle(&mut self, sim: &mut MapSim, now_ms: i64, input: Input) -> Effects {
        if self.recording.is_none() && self.viewers.is_none() || !sim.is_in_the_world() {
            return sim.handle(now_ms, input);
        }
        let (step, is_tick) =
            (Entry::Step(now_ms, Cow::Borrowed(&input)).frame(), matches!(input, Input::Tick));
        if let Some(recording) = &mut self.recording {
            recording.make_room(sim, now_ms, step.as_ref().map_or(0, Vec::len) as u64, &self.world);
        }
        self.add(&step);
        let effects = sim.handle(now_ms, input);

        let is_asleep = sim.next_tick_ms().is_none();
        let is_hashed = is_asleep || is_tick && now_ms >= self.next_hash_ms;
        if is_hashed {
            self.next_hash_ms = now_ms + HASH_EVERY_MS;
            self.add(&format::checkpoint(sim, is_asleep));
        }
        if let Some(recording) = self
            .recording
            .as_mut()
            .filter(|recording| is_hashed || recording.buffer.len() > MAX_BUFFER_BYTES)
        {
            recording.flush();
        }
        if is_tick || is_asleep {
            self.tell_viewers();
        }
        effects
    }

    /// Gives the map a new world. A file or a feed is of one version of the world, so both end
    /// here.
    pub fn reload(&mut self, sim: &mut MapSim, now_ms: i64, world: &World) -> Effects {
        if let Some(recording) = &mut self.recording {
            recording.close(sim);
            recording.restart_ms = 0;
        }
        self.tell_viewers();
        (self.viewers, self.world) = (None, world.clone());
        sim.handle(now_ms, Input::Reload(world.content.clone()))
    }

    /// Adds a viewer. Its feed ends when the tap is dropped or reloaded, or when its viewer falls
    /// too far behind.
    pub fn watch(&mut self, sim: &MapSim, now_ms: i64) -> Feed {
        // Send the pending bytes to the existing viewers first, since the new viewer's snapshot
        // already includes their effect.
        self.tell_viewers();
        let (sender, _) = self
            .viewers
            .get_or_insert_with(|| (broadcast::Sender::new(MAX_VIEWER_LAG), Vec::new()));
        Feed {
            content: self.world.content_hash(),
            opening: format::opening(sim, self.world.content_hash(), now_ms),
            ticks: sender.subscribe(),
        }
    }

    fn add(&mut self, frames: &Frames) {
        if let Some(recording) = &mut self.recording {
            recording.add(frames);
        }
        match (&mut self.viewers, frames) {
            (Some((_, unsent)), Ok(frames)) => unsent.extend(frames),
            (Some(_), Err(error)) => {
                tracing::warn!(
                    "a map's viewers are dropped, as an entry fails to serialize: {error}"
                );
                self.viewers = None;
            }
            (None, _) => {}
        }
    }

    fn tell_viewers(&mut self) {
        self.viewers.take_if(|(sender, unsent)| {
            !unsent.is_empty() && sender.send(std::mem::take(unsent).into()).is_err()
        });
    }
}
