//! `tilekeep test`: plays scenarios, and prints what came of each.

mod junit;
mod quests;

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use self::junit::Case;
use super::output::{self, counted};
use super::{Outcome, WorldChoice, block_on};
use crate::World;
use crate::bot::Gateway;
use crate::content::files::is_inside;
use crate::harness::scenario::{
    MAX_SEEDS, Options, Progress, Scenario, Suite, USUAL_FOLDER, Verdict,
};

#[derive(Args)]
pub(super) struct Arguments {
    /// Scenario files, or folders of *.scenario [default: scenarios, beside the config file]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Have a bot try to finish every quest. Scenarios are then played only if a PATH names them
    #[arg(long, conflicts_with = "server")]
    quests: bool,
    /// Do that for this quest only, by name or id. It can be given several times
    #[arg(long, value_name = "QUEST", conflicts_with = "server")]
    quest: Vec<String>,
    /// Play each scenario with this many seeds [default: as the scenario says, or else 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_SEEDS as u64))]
    seeds: Option<u64>,
    /// The first seed [default: world.seed, or else 0]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where failures are recorded [default: recordings/tests, beside the config file]
    #[arg(long, value_name = "DIR")]
    recordings: Option<PathBuf>,
    /// How many scenarios to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Play against a running server, at HOST:PORT or ws://HOST:PORT. It gains accounts with a
    /// known password, so name only a test server of your own
    #[arg(long, value_name = "ADDRESS", conflicts_with_all = ["seeds", "seed", "jobs", "recordings"])]
    server: Option<String>,
    #[command(flatten)]
    world: WorldChoice,
}

impl Arguments {
    fn threads(&self) -> Option<NonZero<usize>> {
        self.jobs.and_then(|jobs| NonZero::new(jobs.into()))
    }

    /// Returns the path of something that lies beside the config file.
    fn beside_config(&self, name: impl AsRef<Path>) -> PathBuf {
        let config = self.world.config().unwrap_or_default();
        config.parent().unwrap_or(Path::new("")).join(name)
    }
}

pub(super) fn test(arguments: &Arguments) -> Outcome {
    if let Some(path) = &arguments.junit {
        output::require_replaceable(path, "<?xml", "an XML file")?;
    }
    let data = arguments.world.settings().map(|settings| settings.data);
    for path in arguments.junit.iter().chain(&arguments.recordings) {
        if data.as_ref().is_ok_and(|data| is_inside(path, data)) {
            let path = path.display();
            return Err(format!("{path} is in the world's data folder; name a path outside it"));
        }
    }
    let (mut cases, has_quests) = (Vec::new(), arguments.quests || !arguments.quest.is_empty());
    let played = arguments.world.load_saying_which().and_then(|world| {
        world.faults.iter().for_each(|fault| output::note(&fault.to_string()));
        if !has_quests || !arguments.paths.is_empty() {
            play_scenarios(arguments, &world, &mut cases)?;
        }
        if has_quests { quests::play(arguments, &world, &mut cases) } else { Ok(()) }
    });
    if let Some(path) = &arguments.junit {
        // A CI must not go on showing the results of an earlier run.
        let failure = played.clone().err();
        let unplayed = failure.map(|it| Case {
            class: "tilekeep".into(),
            name: "the scenarios can be played".into(),
            failure: Some(it),
        });
        cases.extend(unplayed);
        let written = fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .and_then(|()| fs::write(path, junit::document(&cases)));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    played?;
    let failures =
        Vec::from_iter(cases.iter().filter_map(|it| it.failure.as_ref()?.lines().next()));
    let all = counted(cases.len(), if has_quests { "test" } else { "scenario" });
    if failures.is_empty() {
        return output::print(&format!("{all} passed."));
    }
    failures.iter().for_each(|summary| output::error(summary));
    Err(format!("{} of {all} failed", failures.len()))
}

fn play_scenarios(arguments: &Arguments, world: &World, cases: &mut Vec<Case>) -> Outcome {
    let usual = [arguments.beside_config(USUAL_FOLDER)];
    let paths = match &arguments.paths[..] {
        [] if !usual.iter().all(|folder| folder.is_dir()) => {
            return Err("the world has no folder named scenarios; name a file or a folder".into());
        }
        [] => &usual,
        paths => paths,
    };
    let suite = Suite::load(world, paths, arguments.server.is_some())
        .map_err(|errors| output::failure(&errors, "no scenario was played"))?;
    let (mut counter, mut printed) = (Counter::default(), Ok(()));
    let tell = |progress: Progress<'_>| match progress {
        Progress::Played { runs, of } => counter.show(&format!("{runs} of {of} runs played")),
        Progress::Judged(scenario, verdict) => {
            counter.show("");
            printed = printed.clone().and(print_verdict(scenario, &verdict));
            let title = scenario.heading.as_ref().map(|(_, title)| title);
            let name = title.unwrap_or(&scenario.file).clone();
            cases.push(Case { class: scenario.file.clone(), name, failure: verdict.failure });
        }
    };
    if let Some(address) = &arguments.server {
        let gateway = gateway_to(address)?;
        block_on(async {
            // Otherwise `expect NAME cannot join` would pass against no server at all.
            gateway.connect().await.map_err(|error| error.to_string())?;
            suite.play_over_a_socket(&gateway, tell).await;
            Ok(())
        })?;
    } else {
        let usual = || arguments.beside_config(Path::new("recordings").join("tests"));
        let options = Options {
            seeds: arguments.seeds,
            first_seed: arguments.seed,
            threads: arguments.threads(),
            recordings: Some(arguments.recordings.clone().unwrap_or_else(usual)),
        };
        suite.play(&options, tell)?;
    }
    counter.show("");
    printed
}

fn print_verdict(scenario: &Scenario, Verdict { rate, failure, .. }: &Verdict) -> Outcome {
    let name = [scenario.name(), rate.clone()].join(if rate.is_empty() { "" } else { ": " });
    output::print(&match failure {
        None => format!("ok      {name}"),
        Some(failure) => format!("FAILED  {name}\n{}", indented(failure)),
    })
}

fn indented(text: &str) -> String {
    Vec::from_iter(text.lines().map(|line| format!("        {line}").trim_end().to_owned()))
        .join("\n")
}

fn gateway_to(address: &str) -> Result<Gateway, String> {
    let websocket = address.strip_prefix("ws://").map(|rest| rest.trim_end_matches('/'));
    let found = websocket.unwrap_or(address).to_socket_addrs().map_err(|error| {
        format!(
            "cannot find {address:?}: {error}; write it like 127.0.0.1:8078 or ws://127.0.0.1:8079"
        )
    })?;
    // Servers of this game listen on IPv4 unless they are told otherwise.
    let found =
        found.min_by_key(SocketAddr::is_ipv6).ok_or(format!("{address:?} has no address"))?;
    Ok(if websocket.is_some() { Gateway::websocket(found) } else { Gateway::tcp(found) })
}

/// A line of progress that is written over again, and only on a terminal.
#[derive(Default)]
struct Counter {
    width: usize,
}

impl Counter {
    fn show(&mut self, text: &str) {
        let width = std::mem::replace(&mut self.width, text.len());
        if io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "{text:width$}\r");
        }
    }
}
