//! Gets a swarm's players into the game, and onto their maps of the benchmark world.

use std::time::Duration;

use eolib::protocol::Direction;
use eolib::protocol::net::client::RefreshRequestClientPacket;
use eolib::protocol::net::server::RefreshReplyServerPacket;

use super::routine::REFRESH_MS;
use super::world::{CROWD_EXITS, FIELD_EXITS, FIELDS, START, map_behind, steps_to};
use crate::bot::client::Client;
use crate::bot::menu::{JOIN_PASSWORD, account_of};
use crate::bot::{Bot, Gateway, Result, View};
use crate::protocol::STEP_MS;

/// How long a login may take. It waits for the password hashes of all earlier logins.
const PATIENCE: Duration = Duration::from_secs(120);

/// The number of attempts to log in. Some servers refuse a login when they are busy.
const TRIES: u64 = 4;

/// The pause after the handshake. EOSERV hangs up on a request that arrives before it has handled
/// the handshake's last packet.
const TITLE_SCREEN_MS: i64 = 500;

const STEP_TRIES: u32 = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Players stay where new characters start, in any world.
    Start,
    /// Players spread evenly over the benchmark world's fields.
    Spread,
    /// Players all go to the benchmark world's crowd map.
    Crowd,
    /// Players begin wherever their characters are, in any world, and run errands too.
    Roam,
}

impl Layout {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Spread => "spread",
            Self::Crowd => "crowd",
            Self::Roam => "roam",
        }
    }

    /// Returns the map of player `n`, and the steps through the hub that lead there.
    pub(super) fn way(self, n: usize) -> Option<(i32, [Direction; 4])> {
        let exit = match self {
            Self::Start | Self::Roam => return None,
            Self::Spread => 2 * (n % FIELDS) + n / FIELDS % 2,
            Self::Crowd => FIELD_EXITS + n % CROWD_EXITS,
        };
        Some((map_behind(exit), steps_to(exit)))
    }

    pub(super) async fn arrive(self, gateway: &Gateway, n: usize) -> Result<Bot> {
        let mut bot = join(gateway, &name(self.name(), n)).await?;
        let Some((map, steps)) = self.way(n).filter(|(map, _)| *map != bot.look(View::map)) else {
            return Ok(bot);
        };
        if bot.look(|view| (view.map(), view.tile())) != START {
            return Err(bot.fail(
                "it is not at (1, 1) of map 1, where the benchmark world starts; serve that world, \
                 with a new database",
            ));
        }
        // Other servers ignore a step whose timestamp is near 0.
        bot.ready_at_ms = bot.now_ms() + STEP_MS;
        for direction in steps {
            take_warp(&mut bot, direction).await?;
        }
        bot.expect(&format!("to be on map {map}"), |view| view.map() == map).await.map(|()| bot)
    }
}

/// Steps onto a warp. A server may ignore the step while somebody else is passing through.
async fn take_warp(bot: &mut Bot, direction: Direction) -> Result<()> {
    let (from, to, mark) =
        bot.with_client(|it| (it.view.tile, it.view.ahead(direction), it.mark()));
    if bot.look(|view| view.map.as_ref().is_none_or(|map| map.warp(to).is_none())) {
        return Err(bot.fail("map 1 is not the benchmark world's hub"));
    }
    let has_warped = |client: &mut Client| client.has_warped_since(mark).then_some(());
    for _ in 0..STEP_TRIES {
        bot.rest().await?;
        if bot.with_client(|client| client.view.tile != from || has_warped(client).is_some()) {
            break;
        }
        bot.begin_step(direction)?;
        if bot.watch(bot.now_ms() + REFRESH_MS, has_warped).await.is_none() {
            bot.request::<RefreshReplyServerPacket>(&RefreshRequestClientPacket {}).await?;
        }
    }
    bot.until("a warp of the hub", has_warped).await
}

/// Returns the name of player `n`. Each layout has its own characters, since a character cannot
/// leave a field.
fn name(prefix: &str, n: usize) -> String {
    let letters = [17_576, 676, 26, 1].map(|place| char::from(b'a' + (n / place % 26) as u8));
    prefix.chars().chain(letters).collect()
}

async fn connect(gateway: &Gateway) -> Result<Bot> {
    let mut bot = gateway.connect().await?;
    bot.set_patience(PATIENCE);
    gateway.route.sleep_until(gateway.route.now_ms() + TITLE_SCREEN_MS).await;
    Ok(bot)
}

async fn join(gateway: &Gateway, name: &str) -> Result<Bot> {
    let mut tries = 0;
    loop {
        let mut bot = connect(gateway).await?;
        tries += 1;
        match bot.join(name).await {
            Err(_) if tries < TRIES => drop(bot),
            joined => return joined.map(|()| bot),
        }
        gateway.route.sleep_until(gateway.route.now_ms() + 500 * tries as i64).await;
    }
}

pub(super) async fn make_account(gateway: &Gateway, n: usize) -> Result<()> {
    join(gateway, &name("rush", n)).await.map(drop)
}

pub(super) async fn log_in_and_leave(gateway: &Gateway, n: usize) -> Result<()> {
    let (mut bot, name) = (connect(gateway).await?, name("rush", n));
    bot.log_in(&account_of(&name), JOIN_PASSWORD).await?;
    bot.enter(&name).await
}
