//! Guilds, boards and moderation.

mod guilds;
mod moderation;
mod sockets;

use tilekeep::World;
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::client::*;
use tilekeep::eolib::protocol::net::server::*;
use tilekeep::harness::Harness;

use crate::common::scenario::*;

const CITY: &str = include_str!("city.toml");

struct City<'a> {
    harness: &'a Harness,
    game: Gateway,
}

#[test]
fn the_citys_scenarios_pass() {
    assert_scenarios_pass(CITY, "tests/society/city", 10);
}

fn play(scenario: impl AsyncFnOnce(City) -> Result<()>) -> Result<()> {
    let harness = Harness::new(&World::inline(CITY).unwrap());
    harness.run(async |game| scenario(City { harness: &harness, game }).await)
}

impl City<'_> {
    async fn join(&self, name: &str) -> Result<Bot> {
        self.game.join(name).await
    }

    async fn admin(&self, name: &str, level: u8) -> Result<Bot> {
        drop(self.join(name).await?);
        assert!(self.harness.set_admin(name, level));
        self.join(name).await
    }
}

/// Founds the guild OWL, for 100 gold.
async fn found(leader: &mut Bot, founder: &mut Bot) -> Result<()> {
    leader.propose_guild("Master", "owl", "night owls").await?;
    founder.second_guild().await?;
    leader.found_guild("Master", "We hoot.").await?;
    founder.expect("its guild", |view| view.guild() == Some("OWL")).await
}

async fn expect_closed(bot: &mut Bot) -> Result<()> {
    bot.expect("to be disconnected", |view| !view.is_connected()).await
}

/// Returns the minutes that a login is told its ban has left, or `None` for a ban with no end.
async fn ban_of(game: &Gateway, name: &str) -> Result<Option<u8>> {
    let mut bot = game.connect().await?;
    assert!(bot.log_in(&format!("{name}bot"), "simulated").await.is_err());
    let Some(InitInitServerPacketReplyCodeData::Banned(ban)) =
        bot.expect_packet::<InitInitServerPacket>().await?.reply_code_data
    else {
        panic!("{}", bot.describe());
    };
    Ok(match ban.ban_type_data {
        Some(InitInitServerPacketReplyCodeDataBannedBanTypeData::Temporary(left)) => {
            Some(left.minutes_remaining)
        }
        _ => None,
    })
}
