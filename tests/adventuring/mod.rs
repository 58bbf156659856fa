//! Gear, shops, magic, parties and trade, as simulated clients see them.

mod bosses;
mod chat;
mod combat;
mod gear;
mod hazards;
mod loot;
mod magic;
mod party;
mod places;
mod shops;
mod sockets;
mod trade;
mod usables;

use std::fmt::Debug;
use std::time::Duration;

use tilekeep::World;
use tilekeep::bot::{Bot, Gateway, Result, View};
use tilekeep::eolib::protocol::net::client::LoginRequestClientPacket;
use tilekeep::eolib::protocol::net::server::{
    CharacterSelectionListEntry, LoginReplyServerPacket, LoginReplyServerPacketReplyCodeData,
};
use tilekeep::harness::Harness;

use crate::common::scenario::*;

const TOWN: &str = include_str!("town.toml");

/// The world of `town.toml`, running on a harness.
struct Town<'a> {
    harness: &'a Harness,
    game: Gateway,
}

#[test]
fn the_towns_scenarios_pass() {
    assert_scenarios_pass(TOWN, "tests/adventuring/town", 39);
}

fn play(scenario: impl AsyncFnOnce(Town) -> Result<()>) -> Result<()> {
    let harness = Harness::new(&World::inline(TOWN).unwrap());
    harness.run(async |game| scenario(Town { harness: &harness, game }).await)
}

impl Town<'_> {
    async fn join(&self, name: &str) -> Result<Bot> {
        self.game.join(name).await
    }

    /// Joins a player, who earns 1,000 gold and buys these items at 10 each.
    async fn join_with(&self, name: &str, items: &[&str]) -> Result<Bot> {
        let mut bot = self.join(name).await?;
        earn(&mut bot).await?;
        for item in items {
            bot.buy("Smith", item, 1).await?;
        }
        Ok(bot)
    }

    /// Crashes the server, and checks that a new login finds what the player believed.
    async fn restart(&self, name: &str, bot: Bot) -> Result<Bot> {
        self.harness.crash();
        let again = self.join(name).await?;
        assert_eq!(sheet(&bot.view()), sheet(&again.view()), "before and after a restart");
        Ok(again)
    }

    /// Returns how the character menu shows a player who is logged out.
    async fn menu_entry(&self, name: &str) -> Result<CharacterSelectionListEntry> {
        let mut bot = self.game.connect().await?;
        let (username, password) = (format!("{name}bot"), "simulated".into());
        bot.send(&LoginRequestClientPacket { username, password })?;
        match bot.expect_packet::<LoginReplyServerPacket>().await?.reply_code_data {
            Some(LoginReplyServerPacketReplyCodeData::OK(mut menu)) => {
                Ok(menu.characters.remove(0))
            }
            refusal => panic!("{refusal:?}"),
        }
    }
}

async fn earn(bot: &mut Bot) -> Result<()> {
    bot.attack("Purse").await?;
    bot.pick_up("Gold").await.map(drop)
}

/// Returns all that a character has, and what follows from it.
fn sheet(view: &View) -> impl Debug + PartialEq + use<> {
    let items = (1..).map(|id| view.item_name(id)).take_while(|name| !name.is_empty());
    let worn = Vec::from_iter(items.filter(|item| view.wears(item)).map(String::from));
    let spells = ["Rest", "Mend", "Rally", "Spark", "Storm"].map(|spell| view.knows(spell));
    let progress = [view.level(), view.experience(), view.stat_points(), view.skill_points()];
    let limits = (view.max_hp(), view.max_tp(), view.weight());
    (view.inventory().clone(), worn, spells, progress, limits, view.stats(), view.secondary_stats())
}

/// Takes 2 of 10 HP, and leaves the spikes free for the next player.
async fn tread_on_spikes(bot: &mut Bot) -> Result<()> {
    bot.walk_to(10, 2).await?;
    let aside = 5 + bot.view().player_id() % 3;
    bot.walk_to(aside, 2).await
}

async fn team_up(leader: &mut Bot, name: &str, member: &mut Bot) -> Result<()> {
    leader.invite(name).await?;
    member.accept_party().await
}
