//! Arguments and output.

mod account;
mod bots;
mod character;
mod db;
mod drops;
mod duel;
mod events;
mod folders;
mod import;
mod ledger;
mod output;
mod replay;
mod report;
mod serve;
mod signals;
mod spawns;
mod swarm;
mod tables;
mod test;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::content::report::Report;
use crate::content::settings::{Database, Settings};
use crate::content::{files, starter};
use crate::store::{Access, Transaction};
use crate::{World, WorldError};

/// The result of a command. An error is a message for standard error.
type Outcome = Result<(), String>;

/// The name under which the admin log has what is done with these commands.
const AUTHOR: &str = "command line";

/// A server for tile-based MMO worlds that speaks the Endless Online protocol (v0.0.28).
///
/// With no command it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Serve a world
    Serve(Serve),
    /// Write the starter world to a new folder, to edit it
    Init {
        /// A new or empty folder, or one in which the built-in world has been served
        dir: PathBuf,
    },
    /// Make a world from an EOSERV or reoserv folder, which is only read
    Import(import::Arguments),
    /// List every problem in a world, by file and line
    Check {
        #[command(flatten)]
        world: WorldChoice,
        /// Print counts, warnings and errors as JSON
        #[arg(long)]
        json: bool,
    },
    /// Play scenarios against a world, on a pretend clock
    Test(test::Arguments),
    /// Look after the database
    #[command(subcommand)]
    Db(db::Db),
    /// Look into drop tables
    #[command(subcommand)]
    Drops(drops::Drops),
    /// Fight an NPC many times, to see how hard it is and what it pays
    Duel(duel::Duel),
    /// List the events, with when each is on
    Events {
        #[command(flatten)]
        world: WorldChoice,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List a map's spawns, and draw its tiles
    Spawns(spawns::Arguments),
    /// Find what is dead or broken in a world, its gold loops, and what pays at each level
    Report(report::Arguments),
    /// Edit NPCs and drops in a spreadsheet
    #[command(subcommand)]
    Tables(tables::Tables),
    /// Write a world's pubs and maps as clients and other servers read them
    Export {
        /// The folder to put pub/ and maps/ in
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
        #[command(flatten)]
        world: WorldChoice,
    },
    /// Make admins, reset passwords and ban, whether or not the server is running
    #[command(subcommand)]
    Account(account::Account),
    /// Show, give to, take from, move, rename or restore a character, online or not
    #[command(subcommand)]
    Character(character::Character),
    /// See where items and gold have gone, and prove that none was lost or duplicated
    #[command(subcommand)]
    Ledger(ledger::Ledger),
    /// Print all that the server itself tells players, as a [wording] table to edit
    Wording {
        #[command(flatten)]
        world: WorldChoice,
    },
    /// Run a recording again, and check that every state hash matches
    Replay(replay::Replay),
    /// Follow a map of a running server in the terminal
    Watch(watch::Watch),
    /// Play many simulated players against a running server, and measure it
    Swarm(swarm::Arguments),
}

#[derive(Args)]
struct Serve {
    #[command(flatten)]
    world: WorldChoice,
    /// Fill the world with this many simulated players, who fight and loot, and print a link to
    /// the live map
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1000))]
    bots: u16,
}

#[derive(Args)]
struct WorldChoice {
    /// The world's config file [default: config.toml, or else the built-in starter world]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Override a key of the config file, such as server.port=8000
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl WorldChoice {
    /// Returns the path of the config file, or `None` for the built-in world.
    fn config(&self) -> Option<PathBuf> {
        let beside = |folder: &Path| folder.join("config.toml");
        let given = self
            .config
            .as_ref()
            .map(|path| if path.is_dir() { beside(path) } else { path.clone() });
        given.or_else(|| Some(beside(Path::new(""))).filter(|path| path.symlink_metadata().is_ok()))
    }

    fn overrides(&self) -> Vec<&str> {
        self.overrides.iter().map(String::as_str).collect()
    }

    /// Loads the settings without the content, which may be in the middle of an edit.
    fn settings(&self) -> Result<Settings, String> {
        let (config, mut report) = (self.config(), Report::default());
        let text = config.as_deref().map(|path| {
            files::read_file(path).map_err(|cause| format!("{}: {cause}", path.display()))
        });
        let text = text.transpose()?.unwrap_or_else(|| starter::config().into());
        let settings =
            Settings::parse(&config.unwrap_or_default(), &text, &self.overrides(), &mut report);
        match report.errors.is_empty() {
            true => Ok(settings),
            false => Err(output::refusal(&report, "the settings are refused")),
        }
    }

    fn with_database<T>(
        &self,
        work: impl AsyncFnOnce(&Database) -> Result<T, String>,
    ) -> Result<T, String> {
        block_on(work(&self.settings()?.database))
    }

    /// Does `work` in a transaction, beside any server.
    fn transact<T>(
        &self,
        access: Access,
        work: impl AsyncFnOnce(&mut Transaction) -> Result<T, String>,
    ) -> Result<T, String> {
        let work = async |transaction: &mut Transaction| {
            if transaction.was_upgraded {
                output::note(
                    "the database was in an older format, and has been brought up to date",
                );
            }
            work(transaction).await
        };
        self.with_database(async |database| Transaction::run(database, access, work).await)
    }

    fn try_load(&self) -> Result<World, WorldError> {
        let overrides = self.overrides();
        self.config()
            .map_or_else(|| World::built_in(&overrides), |config| World::load(config, &overrides))
    }

    /// Loads the world, and notes if it is the built-in one. Commands use this when their output
    /// would not show which world it is about.
    fn load_saying_which(&self) -> Result<World, String> {
        if self.config().is_none() {
            output::note("there is no config.toml here, so this is the built-in starter world");
        }
        self.load()
    }

    fn load(&self) -> Result<World, String> {
        self.try_load().map_err(|refusal| output::refusal(&refusal.0, "the world is refused"))
    }
}

fn now_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

fn block_on<T>(work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let runtime = serve::runtime(1);
    runtime.map_err(|error| format!("cannot start the runtime: {error}"))?.block_on(work)
}

/// Runs the `tilekeep` command with the process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command, serve } = Arguments::parse();
    let outcome = match command.unwrap_or(Command::Serve(serve)) {
        Command::Serve(arguments) => serve::serve(&arguments),
        Command::Init { dir } => folders::init(&dir),
        Command::Import(arguments) => import::import(&arguments),
        Command::Check { world, json } => folders::check(&world, json),
        Command::Test(arguments) => test::test(&arguments),
        Command::Drops(command) => drops::run(&command),
        Command::Duel(arguments) => duel::duel(&arguments),
        Command::Events { world, json } => {
            world.load_saying_which().and_then(|it| events::list(&it.content, json))
        }
        Command::Spawns(arguments) => spawns::spawns(&arguments),
        Command::Report(arguments) => report::report(&arguments),
        Command::Tables(command) => tables::run(&command),
        Command::Export { to, world } => folders::export(&to, &world),
        Command::Db(command) => db::run(&command),
        Command::Account(command) => account::run(&command),
        Command::Character(command) => character::run(command),
        Command::Ledger(command) => ledger::run(command),
        Command::Wording { world } => {
            world.load_saying_which().and_then(|it| output::print(&it.content.wording.to_toml()))
        }
        Command::Replay(arguments) => replay::replay(&arguments),
        Command::Watch(arguments) => watch::watch(&arguments),
        Command::Swarm(arguments) => swarm::swarm(&arguments),
    };
    outcome.map_or_else(|message| output::fail(&message), |()| ExitCode::SUCCESS)
}
