//! Plays a recording or a live stream through the rules, and checks its hashes.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::format::{BUILD, Entry, Reader};
use crate::World;
use crate::sim::Input;
use crate::sim::replay::Rerun;

pub(crate) enum Event {
    /// An input was played, and adds these lines to the story.
    Step {
        is_tick: bool,
        story: Vec<String>,
    },
    Match,
    /// A hash differs. The text says when, and names the builds if they differ.
    Mismatch(String),
    Pause,
}

pub(crate) struct Playback<R> {
    reader: Reader<R>,
    /// An entry that was read to learn its time.
    ahead: Option<Entry<'static>>,
    pub rerun: Rerun,
    pub hashes: u64,
    last_match_seconds: Option<f64>,
    /// The number of steps since the last hash.
    unchecked_steps: u64,
    is_whole: bool,
}

impl<R: Read> Playback<R> {
    /// Starts from the stream's snapshot. `world` must be the one that the header names.
    pub fn start(mut reader: Reader<R>, world: &World) -> Result<Self, String> {
        let Some(Entry::Snapshot(snapshot)) = reader.next()? else {
            return Err("it is cut off before its snapshot, so there is nothing to play".into());
        };
        let (map, started_ms) = (reader.header.map, reader.header.started_ms);
        let rerun = Rerun::new(world.content.clone(), map, *snapshot, started_ms)
            .ok_or_else(|| format!("its snapshot does not fit map {map}{}", builds(&reader)))?;
        Ok(Self {
            reader,
            ahead: None,
            rerun,
            hashes: 0,
            last_match_seconds: None,
            unchecked_steps: 0,
            is_whole: false,
        })
    }

    fn read(&mut self) -> Result<Option<Entry<'static>>, String> {
        let entry = self.ahead.take().map_or_else(|| self.reader.next(), |entry| Ok(Some(entry)));
        entry.map_err(|cause| {
            format!("after {:.2} s, {cause}{}", self.rerun.seconds(), builds(&self.reader))
        })
    }

    /// Returns the time of the next entry, if that is a step.
    pub fn next_step_seconds(&mut self) -> Result<Option<f64>, String> {
        self.ahead = self.read()?;
        Ok(match self.ahead {
            Some(Entry::Step(at_ms, _)) => Some(self.rerun.seconds_at(at_ms)),
            _ => None,
        })
    }

    /// Plays one entry, or returns `None` at the end.
    pub fn advance(&mut self) -> Result<Option<Event>, String> {
        let Some(entry) = self.read()? else { return Ok(None) };
        self.is_whole = matches!(entry, Entry::Pause);
        Ok(Some(match entry {
            Entry::Step(at_ms, input) => self.step(at_ms, input.into_owned())?,
            Entry::Hash(recorded) => self.check(recorded)?,
            Entry::Pause => Event::Pause,
            _ => return Err(format!("after {:.2} s, it starts again", self.rerun.seconds())),
        }))
    }

    /// Plays one input. If the map panicked on the server, the step that caused it was recorded, so
    /// it panics here too.
    fn step(&mut self, at_ms: i64, input: Input) -> Result<Event, String> {
        let is_tick = matches!(input, Input::Tick);
        self.unchecked_steps += 1;
        let story = catch_unwind(AssertUnwindSafe(|| self.rerun.step(at_ms, input)));
        story.map(|story| Event::Step { is_tick, story }).map_err(|_| {
            format!(
                "the map panics at {:.2} s{}",
                self.rerun.seconds_at(at_ms),
                builds(&self.reader)
            )
        })
    }

    fn check(&mut self, recorded: u64) -> Result<Event, String> {
        let seconds = self.rerun.seconds();
        let found = self.rerun.try_state_hash();
        let found =
            found.map_err(|error| format!("the state at {seconds:.2} s has no hash: {error}"))?;
        self.unchecked_steps = 0;
        if found == recorded {
            (self.hashes, self.last_match_seconds) = (self.hashes + 1, Some(seconds));
            return Ok(Event::Match);
        }
        if self.last_match_seconds.is_none() && self.reader.header.build != BUILD {
            return Ok(Event::Mismatch(format!(
                "hash mismatch from the start, so it cannot be checked{}",
                builds(&self.reader)
            )));
        }
        let last = self
            .last_match_seconds
            .map(|seconds| format!("; the last match was at {seconds:.2} s"));
        Ok(Event::Mismatch(format!(
            "hash mismatch at {seconds:.2} s, tick {}: the state is {found:016x} here, and was {recorded:016x} on the server{}{}",
            self.rerun.ticks(),
            last.unwrap_or_default(),
            builds(&self.reader)
        )))
    }

    /// Describes how a stream that has been played ended, unless the server closed it properly.
    pub fn odd_ending(&self) -> Option<String> {
        let unchecked = match self.unchecked_steps {
            0 => String::new(),
            steps => format!("; no hash covers its last steps ({steps})"),
        };
        match self.reader.cut_bytes {
            0 if self.is_whole && self.unchecked_steps == 0 => None,
            0 => Some(format!(
                "it is still being written, or was cut off between entries{unchecked}"
            )),
            bytes => Some(format!(
                "it is cut off {bytes} bytes into an entry, and was played to the last whole one{unchecked}"
            )),
        }
    }
}

fn builds<R>(reader: &Reader<R>) -> String {
    match &reader.header.build {
        build if build == BUILD => String::new(),
        build => {
            format!("; it was made by build {build} and this is {BUILD}, whose rules may differ")
        }
    }
}
