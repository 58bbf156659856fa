//! Inns, barbers, music, arenas and marriage, in the world of `village.toml`.

mod arena;
mod homes;
mod marriage;
mod services;

use tilekeep::World;
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::server::*;
use tilekeep::harness::Harness;

use crate::common::scenario::*;

const VILLAGE: &str = include_str!("village.toml");

#[test]
fn the_villages_scenarios_pass() {
    assert_scenarios_pass(VILLAGE, "tests/society/town", 4);
}

fn play(scenario: impl AsyncFnOnce(Gateway, &Harness) -> Result<()>) -> Result<()> {
    let harness = Harness::new(&World::inline(VILLAGE).unwrap());
    harness.run(async |game| scenario(game, &harness).await)
}

fn place(bot: &Bot) -> (i32, (i32, i32)) {
    (bot.view().map(), bot.view().tile())
}

async fn details(bot: &mut Bot, name: &str) -> Result<CharacterDetails> {
    Ok(bot.read_book(name).await?.details)
}
