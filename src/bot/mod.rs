//! A simulated client, for tests and for filling a world.
//!
//! A [`Gateway`] leads to a server, over a socket or in a [`Harness`](crate::harness::Harness), and
//! [`Gateway::join`] returns a [`Bot`] that is in the game. Like a real client, a bot downloads the
//! map and pubs, keeps a [`View`] of what it has been told, moves at a player's pace, and answers
//! pings and warps by itself, even while its scenario is busy with another bot.

mod answer;
mod boards;
mod character;
mod chat;
mod client;
mod combat;
mod containers;
mod describe;
mod error;
mod files;
mod gateway;
mod guild;
mod items;
mod magic;
mod menu;
mod movement;
mod names;
mod party;
mod path;
mod places;
mod play;
mod quests;
mod shops;
mod socket;
mod strict;
pub(crate) mod swarm;
mod town;
mod trade;
mod view;

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use eolib::protocol::Emote;
use eolib::protocol::net::client::EmoteReportClientPacket;
use eolib::protocol::net::server::CharacterSelectionListEntry;
use eolib::protocol::net::{PacketAction, PacketFamily};
use futures_util::future::{Either, select};

use self::client::Client;
pub(crate) use self::client::SharedClient;
pub use self::error::{Error, Result};
pub use self::gateway::Gateway;
pub(crate) use self::gateway::Route;
pub use self::view::{Npc, Player, Stack, View};
pub use crate::protocol::{ClientPacket, ServerPacket};
use crate::protocol::{Raw, STEP_MS, SWING_MS, TIMESTAMPS_PER_DAY};

/// The time that eoweb takes over a turn, an emote or the like.
const GESTURE_MS: i64 = 160;

/// The time that a new bot waits for the server.
pub(crate) const PATIENCE_MS: i64 = 10_000;

/// One simulated client. Dropping it closes its connection.
///
/// The methods that act in the game are called verbs. A verb returns once the server has confirmed
/// it, except for chat, requests to other players, `emote`, `face` and `swing`, which the protocol
/// does not answer.
///
/// A verb fails at once if the server refuses it, or else when the bot's
/// [patience](Bot::set_patience) ends. The [`Error`] shows the last packets and the map as text.
///
/// Items, spells and NPCs are named as in the pubs, and players by their characters, in any letter
/// case. A verb that names an NPC means the nearest one of that name, and waits for one to come
/// into view if need be.
pub struct Bot {
    shared: Arc<SharedClient>,
    gateway: Gateway,
    patience_ms: i64,
    /// The time at which the bot's last action is over.
    ready_at_ms: i64,
    /// The path that the bot is following.
    path: Option<path::Path>,
    /// The state that is kept from one call of `play` to the next.
    autoplay: Option<play::Autoplay>,
    /// The characters of the account that is logged in.
    characters: Vec<CharacterSelectionListEntry>,
}

impl Bot {
    /// Returns a copy of what the bot knows now.
    pub fn view(&self) -> View {
        self.look(View::clone)
    }

    /// Waits until `holds` is true of the bot's view. If that never happens, the error reads
    /// "expected " and then `what`.
    pub async fn expect(&mut self, what: &str, mut holds: impl FnMut(&View) -> bool) -> Result<()> {
        self.until_true(what, |client| holds(&client.view)).await
    }

    /// Takes the oldest packet of type `P` that has not been taken yet, waiting for one if need be.
    ///
    /// A bot keeps its last 1,000 packets. The verbs that log in take their own replies.
    pub async fn expect_packet<P: ServerPacket>(&mut self) -> Result<P> {
        self.reply(0).await
    }

    /// Lets time pass. It fails if the connection closes meanwhile.
    pub async fn wait(&mut self, duration: Duration) -> Result<()> {
        self.sleep_until(self.now_ms().saturating_add(millis(duration))).await
    }

    /// Shows an emote to the players in view.
    pub async fn emote(&mut self, emote: Emote) -> Result<()> {
        self.gesture(&EmoteReportClientPacket { emote }).await.map(drop)
    }

    /// Sends a packet at once, encrypted and in sequence.
    pub fn send(&mut self, packet: &impl ClientPacket) -> Result<()> {
        let raw = Raw::try_of(packet)
            .map_err(|error| self.fail(format!("cannot write {packet:?}: {error}")))?;
        self.send_body(raw.family, raw.action, &raw.body)
    }

    /// Sends any body under any packet id, encrypted and in sequence.
    pub fn send_body(
        &mut self,
        family: PacketFamily,
        action: PacketAction,
        body: &[u8],
    ) -> Result<()> {
        let raw = Raw { family, action, body: body.to_vec().into() };
        self.shared.change(|client| client.send(&raw)).map_err(|cause| self.fail(cause))
    }

    /// Sends bytes exactly as they are, to see what a server makes of a broken client.
    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.shared.change(|client| client.output.extend_from_slice(bytes));
    }

    /// Sets how long a verb waits for the server. The default is 10 seconds.
    pub fn set_patience(&mut self, patience: Duration) {
        self.patience_ms = millis(patience);
    }

    /// Leaves warp requests unanswered while `hold` is true, so that a dead character stays in
    /// Nirvana.
    pub fn hold_warps(&mut self, hold: bool) {
        self.shared.change(|client| client.hold_warps(hold));
    }

    /// Stops reading from the server while `frozen` is true, like a client that has hung. A frozen
    /// bot answers nothing, not even pings.
    pub fn freeze(&mut self, frozen: bool) {
        self.gateway.set_punctual(false);
        self.shared.change(|client| client.is_frozen = frozen);
    }

    /// Returns the bot's last packets and its map as text, as an [`Error`] shows them.
    pub fn describe(&self) -> String {
        self.with_client(|client| describe::describe(client))
    }

    /// Returns the packets from `mark` on, and why the connection closed if it has. It moves `mark`
    /// past those packets.
    #[cfg(any(fuzzing, test))]
    pub(crate) fn overhear(&self, mark: &mut u64) -> (Vec<Raw>, Option<String>) {
        self.with_client(|client| {
            let new = (client.mark() - std::mem::replace(mark, client.mark())) as usize;
            let entries = client.log.iter().skip(client.log.len().saturating_sub(new));
            (entries.map(|entry| entry.raw.clone()).collect(), client.view.closed.clone())
        })
    }

    /// Returns the client, whose view can be read while the bot is busy with a verb.
    pub(crate) fn client(&self) -> Arc<SharedClient> {
        self.shared.clone()
    }

    fn now_ms(&self) -> i64 {
        self.gateway.route.now_ms()
    }

    fn timestamp(&self) -> i32 {
        (self.now_ms() / 10).rem_euclid(TIMESTAMPS_PER_DAY.into()) as i32
    }

    /// Locks the client for this call only, so two calls in one statement cannot deadlock.
    fn with_client<T>(&self, read: impl FnOnce(&mut Client) -> T) -> T {
        read(&mut self.shared.client())
    }

    fn look<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        self.shared.look(read)
    }

    fn fail(&self, message: impl fmt::Display) -> Error {
        let name =
            self.look(|view| if view.name.is_empty() { "a bot".into() } else { view.name.clone() });
        // Clear the objection, since this error reports it. The crate's own tests keep it, because
        // they ignore some errors and must not miss an objection.
        if !cfg!(test) {
            self.with_client(|client| client.objection.take());
        }
        Error::new(format!("{name}: {message}"), self.describe())
    }

    /// Waits until `find` returns something. Returns `None` if the deadline comes or the connection
    /// closes first.
    async fn watch<T>(
        &self,
        deadline_ms: i64,
        mut find: impl FnMut(&mut Client) -> Option<T>,
    ) -> Option<T> {
        let mut timer = self.gateway.route.sleep_until(deadline_ms);
        loop {
            let changed = pin!(self.shared.received.notified());
            match self.with_client(|client| (find(client), client.view.is_connected())) {
                (None, true) => {}
                (found, _) => return found,
            }
            if let Either::Right(_) = select(changed, &mut timer).await {
                return self.with_client(find);
            }
        }
    }

    /// Waits until `find` returns something, and fails if the bot's patience ends first.
    async fn until<T>(&self, what: &str, find: impl FnMut(&mut Client) -> Option<T>) -> Result<T> {
        let found = self.watch(self.now_ms().saturating_add(self.patience_ms), find).await;
        let patience = Duration::from_millis(self.patience_ms as u64);
        found.ok_or_else(|| match self.look(|view| view.closed.clone()) {
            Some(cause) => self.fail(format!("expected {what}, but {cause}")),
            None => self.fail(format!("expected {what} within {patience:?}")),
        })
    }

    async fn until_true(
        &self,
        what: &str,
        mut holds: impl FnMut(&mut Client) -> bool,
    ) -> Result<()> {
        self.until(what, |client| holds(client).then_some(())).await
    }

    async fn sleep_until(&self, at_ms: i64) -> Result<()> {
        if at_ms > self.now_ms() && self.look(View::is_connected) {
            let closed = pin!(self.shared.closed.notified());
            select(closed, self.gateway.route.sleep_until(at_ms)).await;
        }
        self.look(|view| view.closed.clone()).map_or(Ok(()), |cause| Err(self.fail(cause)))
    }

    /// Waits for the bot's last action and any warp to be over.
    pub(crate) async fn rest(&self) -> Result<()> {
        self.sleep_until(self.ready_at_ms).await?;
        self.until_true("its warp to end", |client| !client.is_warping()).await
    }

    /// Sends an action that takes `ms`, and returns the mark from which to look for its reply.
    fn begin(&mut self, packet: &impl ClientPacket, ms: i64) -> Result<u64> {
        let mark = self.with_client(|client| client.mark());
        self.ready_at_ms = self.now_ms() + ms;
        self.send(packet).map(|()| mark)
    }

    /// Sends a short action once the last one is over, and returns the mark as `begin` does.
    async fn gesture(&mut self, packet: &impl ClientPacket) -> Result<u64> {
        self.rest().await?;
        self.begin(packet, GESTURE_MS)
    }

    async fn reply<P: ServerPacket>(&self, mark: u64) -> Result<P> {
        self.until(&packet_name::<P>(), |client| client.take(mark, Raw::read)).await
    }

    async fn request<P: ServerPacket>(&mut self, packet: &impl ClientPacket) -> Result<P> {
        let mark = self.begin(packet, 0)?;
        self.reply(mark).await
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        self.shared.change(|client| client.has_hung_up = true);
        // Report any objection now, since a bot that only watches may never run another verb.
        let objection = self.with_client(|client| client.objection.take());
        if let Some(objection) = objection.filter(|_| !std::thread::panicking()) {
            panic!("{:?}", self.fail(objection));
        }
    }
}

impl fmt::Debug for Bot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.look(|view| view.name.clone());
        f.debug_struct("Bot").field("name", &name).finish_non_exhaustive()
    }
}

/// Converts a duration to milliseconds, capped at a century so that sums cannot overflow.
fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(100 * 365 * 24 * 3_600_000) as i64
}

fn packet_name<P: ServerPacket>() -> String {
    format!("{:?}_{:?}", P::FAMILY, P::ACTION)
}
