//! `serve`: logs, the start-up line and the order of a stop.

use std::io::{self, IsTerminal};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::output::{self, counted};
use super::signals::{Stop, StopSignals, reload_on_sighup};
use super::{Outcome, Serve, WorldChoice, bots};
use crate::admin::token;
use crate::content::commands::MAX_ADMIN;
use crate::content::settings::{Admin, Database};
use crate::{Server, World};

/// The most warnings that are logged at start-up. A real world has dozens, which would bury the
/// start-up line.
const LOGGED_WARNINGS: usize = 5;

/// How long work on other threads gets to finish. Without a limit, a commit to a hung disk would
/// keep the process alive for ever.
const LAST_WAIT: Duration = Duration::from_secs(2);

pub(super) fn serve(arguments: &Serve) -> Outcome {
    let mut world = arguments.world.load()?;
    // Output that is not a terminal may be a log, which gets no unrequested link.
    if arguments.bots > 0
        && io::stdout().is_terminal()
        && !world.settings.written.contains_key("admin.port")
    {
        turn_on_the_page(&mut Arc::make_mut(&mut world.settings).admin);
    }
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    // A program that embeds the command may have logs of its own.
    let _ = match world.settings.logs_json {
        true => logs.json().flatten_event(true).try_init(),
        false => logs.with_ansi(io::stderr().is_terminal() && output::turn_on_escapes()).try_init(),
    };
    log_faults(&world);
    log_warnings(&world);

    let runtime = runtime(world.settings.threads)
        .map_err(|error| format!("cannot start the runtime: {error}"))?;
    let signals = runtime.block_on(async { Ok((StopSignals::listen()?, reload_on_sighup()?)) });
    let (mut stops, reload_on_sighup) =
        signals.map_err(|error: io::Error| format!("cannot listen for signals: {error}"))?;
    let outcome = runtime.block_on(async {
        let server = Server::start(&world).await.map_err(|error| error.to_string())?;
        output::print(&start_up_line(&server, &world, arguments))?;
        // Skip the hint for a database in memory, which `tilekeep account` cannot reach.
        if world.settings.database != Database::Memory && server.handle().lacks_an_admin().await {
            tracing::info!("{}", how_to_make_an_admin(&arguments.world));
        }
        reload_on_sighup(server.handle());
        let bots = tokio::spawn(bots::run(server.handle(), arguments.bots));
        let handle = server.handle();
        let signal = async {
            let stop = stops.next().await;
            tracing::info!("stopping");
            if stop == Stop::AfterNotice {
                tokio::select! { () = handle.give_notice() => {} _ = stops.next() => {} }
            }
            bots.abort();
        };
        server.run_until(signal).await.map_err(|error| error.to_string())?;
        tracing::info!("saved and stopped");
        Ok(())
    });
    runtime.shutdown_timeout(LAST_WAIT);
    outcome
}

/// Serves the admin page on a free port, so that bots can be watched. The host did not ask for a
/// page, so it stays on loopback and leaves no token file behind.
fn turn_on_the_page(admin: &mut Admin) {
    admin.host = Ipv4Addr::LOCALHOST.to_string();
    admin.port = Some(0);
    admin.token.get_or_insert_with(token::random);
}

pub(super) fn runtime(threads: usize) -> io::Result<Runtime> {
    match threads {
        // A single thread needs no scheduler that wakes other threads or steals their work.
        1 => Builder::new_current_thread().enable_all().build(),
        _ => Builder::new_multi_thread().worker_threads(threads).enable_all().build(),
    }
}

fn log_faults(world: &World) {
    world.faults.iter().take(LOGGED_WARNINGS).for_each(|fault| tracing::error!("{fault}"));
    if !world.faults.is_empty() {
        let running = output::running_quests(&world.content.counts());
        tracing::error!("{running}; `tilekeep check` lists what to mend");
    }
}

fn log_warnings(world: &World) {
    // Warnings about settings go first, since the host has just typed them.
    let mut warnings: Vec<_> = world.warnings.iter().collect();
    warnings.sort_by_key(|warning| {
        warning.place.file.starts_with(&world.settings.data.display().to_string())
    });
    warnings.iter().take(LOGGED_WARNINGS).for_each(|warning| tracing::warn!("{warning}"));
    if let Some(more) = warnings.len().checked_sub(LOGGED_WARNINGS).filter(|more| *more > 0) {
        tracing::warn!("and {}, which `tilekeep check` lists", counted(more, "more warning"));
    }
}

fn how_to_make_an_admin(world: &WorldChoice) -> String {
    let config = world.config.as_ref().map(|path| format!(" --config {}", path.display()));
    format!(
        "nobody is an admin yet; make a character, then run: tilekeep account admin CHARACTER {MAX_ADMIN}{}",
        config.unwrap_or_default()
    )
}

fn start_up_line(server: &Server, world: &World, arguments: &Serve) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let mut line = format!("tilekeep {version} is listening on {}", server.address());
    if let Some(address) = server.websocket_address() {
        line += &format!(" and ws://{address}");
    }
    let name = if arguments.world.config().is_none() { "the built-in world, with " } else { "" };
    let counts = output::headline(&world.content.counts());
    line += &format!(": {name}{counts}; saving to {}", world.settings.database);
    if let Some((dir, _)) = &world.settings.replay.dir {
        line += &format!("; recording to {}", dir.display());
    }
    if let Some(admin) = server.admin() {
        // Anything but a terminal may be a log, which must not hold the token.
        let link = admin.sign_in_link(io::stdout().is_terminal(), arguments.bots > 0);
        line += &format!("; admin page {link}");
    }
    line
}
