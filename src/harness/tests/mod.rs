//! Sessions, maps and the store together, driven by bots on the pretend clock.

mod accounts;
mod bots;
mod cheats;
mod clients;
mod connections;
mod hiding;
mod limits;
mod old_files;
mod old_passwords;
mod reload;
mod sanctions;
mod saving;
mod travel;

use std::time::Duration;

use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction, PacketFamily};
use futures_util::future::{join, join_all};

use super::Harness;
use crate::bot::{Bot, Gateway, Result, View};
use crate::lock::lock;
use crate::records::CharacterRecord;
use crate::testing::kit::{GOLD, TestWorld};

const SECOND: Duration = Duration::from_secs(1);

impl TestWorld {
    pub(crate) fn harness(&self) -> Harness {
        Harness::new(&self.world())
    }

    /// Returns a world with a pinata below the start tile, which comes straight back.
    fn with_pinata() -> Self {
        Self::new().spawn_with("Pinata", (5, 6), "speed = 7, respawn_seconds = 0")
    }
}

impl Harness {
    /// Hands mail to a session, as if the hub had just posted it.
    pub(crate) fn post(&self, session: u64, mail: crate::sim::Mail) {
        let letter = (crate::sim::SessionId(session), crate::session::Event::Mail(mail));
        lock(&self.pretend.driver).shared.queues().to_sessions.push(letter);
    }

    /// Returns a character as it is committed.
    fn saved(&self, name: &str) -> CharacterRecord {
        lock(&self.pretend.driver)
            .store
            .characters
            .values()
            .find(|(_, record)| record.name == name)
            .unwrap()
            .1
            .clone()
    }
}

/// Returns a bot in the game as an admin of the top level.
async fn join_as_admin(harness: &Harness, game: &Gateway, name: &str) -> Result<Bot> {
    game.join(name).await?;
    assert!(harness.set_admin(name, 5));
    game.join(name).await
}

/// Returns the packets that have reached a bot since `mark`, and moves that past them.
fn overheard(bot: &Bot, mark: &mut u64) -> Vec<crate::protocol::Raw> {
    bot.overhear(mark).0
}

/// Kills the pinata and takes its 10 gold.
async fn earn_gold(bot: &mut Bot) -> Result<()> {
    bot.attack("Pinata").await?;
    bot.pick_up("Gold").await.map(drop)
}

async fn expect_closed(bot: &mut Bot) -> Result<()> {
    bot.expect("to be disconnected", |view| !view.is_connected()).await
}

/// Checks that the server still answers.
async fn expect_pong(bot: &mut Bot) -> Result<()> {
    bot.send(&MessagePingClientPacket {})?;
    bot.expect_packet::<MessagePongServerPacket>().await.map(drop)
}

/// Returns a bot at the character menu of the account that `Gateway::join` made for `name`.
async fn at_menu(game: &Gateway, name: &str) -> Result<Bot> {
    let mut bot = game.connect().await?;
    bot.log_in(&format!("{name}bot"), "simulated").await?;
    Ok(bot)
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(cause), "{error:?}");
}
