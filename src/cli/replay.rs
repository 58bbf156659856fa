//! `replay`: finds a recording's world, plays it, and gives the verdict.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use terminal_size::terminal_size;

use super::output::{self, counted, print};
use super::{Outcome, WorldChoice};

use crate::editor::changed_files;
use crate::recording::{BUILD, Event, Playback, Reader, stored_world};
use crate::sim::replay::Frame;
use crate::{World, WorldError};

#[derive(Args)]
pub(super) struct Replay {
    /// A recording, from the folder that replay.dir names
    file: PathBuf,
    /// Print an account of what happened, and why
    #[arg(long)]
    story: bool,
    /// Show the map as it was this many seconds in; can be repeated
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    at: Vec<f64>,
    /// Show the map after this many ticks; can be repeated
    #[arg(long, value_name = "N")]
    tick: Vec<u64>,
    /// Keep this character in the middle of a map that is wider than the terminal
    #[arg(long, value_name = "NAME")]
    follow: Option<String>,
    #[command(flatten)]
    world: WorldChoice,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.trim_end_matches('s').trim().parse().ok();
    seconds
        .filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0)
        .ok_or("write a number of seconds, such as 12.4")
}

pub(super) fn replay(arguments: &Replay) -> Outcome {
    play(arguments).map_err(|cause| format!("{}: {cause}", arguments.file.display()))
}

fn play(arguments: &Replay) -> Outcome {
    match arguments.file.metadata() {
        Ok(facts) if facts.is_dir() => {
            return Err("it is a folder; name one of the recordings in it".into());
        }
        Ok(facts) if !facts.is_file() => return Err("it is not a regular file".into()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err("there is no such file".into());
        }
        _ => {}
    }
    let file = File::open(&arguments.file).map_err(|error| format!("cannot be read: {error}"))?;
    let reader = Reader::open(BufReader::new(file))?;
    let header = reader.header.clone();
    if header.build != BUILD {
        output::note(&format!(
            "this was recorded by build {}, and is being played by {BUILD}",
            header.build
        ));
    }
    let mut playback = Playback::start(reader, &find_world(arguments, header.content)?)?;
    let mut mismatch = None;
    let played = play_through(&mut playback, arguments, &mut mismatch);

    let (rerun, hashes) = (&playback.rerun, playback.hashes);
    if let Some(odd_ending) = playback.odd_ending().filter(|_| played.is_ok()) {
        output::note(&odd_ending);
    }
    let missed = match (mismatch, played) {
        (Some(first), Err(later)) => return Err(format!("{first}; and {later}")),
        (Some(cause), _) | (_, Err(cause)) => return Err(cause),
        (None, Ok(missed)) => missed,
    };
    if let Some(name) = arguments.follow.as_ref().filter(|name| !rerun.has_met(name)) {
        output::note(&format!("nobody named {name:?} is in this recording"));
    }
    if hashes == 0 {
        return Err("it ends before its first hash, so nothing was checked".into());
    }
    let started = chrono::DateTime::from_timestamp_millis(header.started_ms).unwrap_or_default();
    let length =
        format!("{:.2} s and {}", rerun.seconds(), counted(rerun.ticks() as usize, "tick"));
    print(&format!(
        "Map {} from {}, {length}: every state hash matches ({hashes} of {hashes}).",
        header.map,
        started.format("%Y-%m-%d %H:%M:%S UTC")
    ))?;
    missed.map_or(Ok(()), |moment| {
        Err(format!("it ends after {length}, so there is no {moment} to show"))
    })
}

/// Plays the recording to its end, and returns any requested moment that it never reached.
fn play_through(
    playback: &mut Playback<impl Read>,
    arguments: &Replay,
    mismatch: &mut Option<String>,
) -> Result<Option<String>, String> {
    let width = terminal_size().map_or(usize::MAX, |(width, _)| width.0.into());
    let frame = Frame {
        width,
        rows: usize::MAX,
        list_lines: usize::MAX,
        follow: arguments.follow.as_deref(),
    };
    let (mut times, mut ticks) = (arguments.at.clone(), arguments.tick.clone());
    loop {
        let next_seconds = playback.next_step_seconds()?;
        // Times are printed in hundredths of a second. Allow for that rounding, so that a time
        // copied from the output includes its step.
        let is_past = |time: &mut f64| next_seconds.is_some_and(|next| next > *time + 0.005);
        let due = times.extract_if(.., is_past).count()
            + ticks.extract_if(.., |tick| *tick == playback.rerun.ticks()).count();
        if due > 0 {
            print(&playback.rerun.picture(&frame).join("\n"))?;
        }
        match playback.advance()? {
            Some(Event::Step { story, .. }) if arguments.story => {
                story.iter().try_for_each(|line| print(line))?
            }
            // Keep playing after a mismatch, so that a recording from another release can still be
            // viewed to its end.
            Some(Event::Mismatch(cause)) if mismatch.is_none() => {
                if arguments.story || !times.is_empty() || !ticks.is_empty() {
                    print("HASH MISMATCH: what follows may not be what happened on the server.")?;
                }
                *mismatch = Some(cause);
            }
            Some(_) => {}
            None => break,
        }
    }
    if times.extract_if(.., |time| *time <= playback.rerun.seconds() + 0.005).count() > 0 {
        print(&playback.rerun.picture(&frame).join("\n"))?;
    }
    let time = times.first().map(|time| format!("{time} s"));
    Ok(time.or(ticks.first().map(|tick| format!("tick {tick}"))))
}

/// Finds the world with this hash: the copy beside the recording, or the chosen world, or that
/// world's own copy.
fn find_world(arguments: &Replay, content: u64) -> Result<World, String> {
    let (choice, beside) = (&arguments.world, arguments.file.parent().unwrap_or(Path::new("")));
    let recordings = choice.settings().ok().and_then(|settings| Some(settings.replay.dir?.0));
    let mut copies = [Some(beside), recordings.as_deref()]
        .into_iter()
        .flatten()
        .map(|folder| stored_world(folder, content));
    let copy = copies.find(|folder| folder.is_dir()).map(|folder| {
        let shown = folder.display();
        match World::load(folder.join("config.toml"), &[]) {
            Ok(world) if world.content_hash() == content => Ok(world),
            Ok(_) => Err(format!("the copy in {shown} has been changed")),
            Err(refusal) => Err(format!("the copy in {shown} {}", does_not_load(&refusal))),
        }
    });
    let was_named = choice.config.is_some() || !choice.overrides.is_empty();
    let name =
        choice.config().map_or("the built-in world".into(), |config| config.display().to_string());
    match (copy, was_named) {
        (Some(Ok(copy)), false) => Ok(copy),
        (Some(Ok(copy)), true) => {
            match choice.try_load() {
                Ok(chosen) if chosen.content_hash() == content => {}
                Ok(chosen) => output::note(&format!(
                    "{name} is content {:016x}, and this was recorded with {content:016x}, whose stored copy is used; they differ in {}",
                    chosen.content_hash(),
                    differences(&chosen, &copy)
                )),
                Err(refusal) => output::note(&format!(
                    "the stored copy of content {content:016x} is used, since {name} {}",
                    does_not_load(&refusal)
                )),
            }
            Ok(copy)
        }
        (copy, _) => {
            let found = match choice.try_load() {
                Ok(chosen) if chosen.content_hash() == content => return Ok(chosen),
                Ok(chosen) => format!("is content {:016x}", chosen.content_hash()),
                Err(refusal) => does_not_load(&refusal),
            };
            let stored = match copy {
                Some(Err(cause)) => cause,
                _ => format!("there is no copy in {}", stored_world(beside, content).display()),
            };
            Err(format!(
                "it was recorded with content {content:016x}, but {name} {found}, and {stored}"
            ))
        }
    }
}

fn does_not_load(refusal: &WorldError) -> String {
    format!("does not load ({})", refusal.to_string().lines().next().unwrap_or_default())
}

fn differences(chosen: &World, copy: &World) -> String {
    let mut names = changed_files(chosen, copy);
    // Only a few names are shown, so list the files that the user can open first.
    names.sort_by_key(|name| !chosen.source().contains_key(*name));
    let mut changed = names.iter().map(|name| format!("{name:?}"));
    let first: Vec<String> = changed.by_ref().take(5).collect();
    match changed.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
