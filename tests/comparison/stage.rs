//! Puts the characters of `trials.toml` in an imported world, and has them strike.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::server::{
    CastReplyServerPacket, NpcPlayerServerPacket, NpcReplyServerPacket, NpcSpecServerPacket,
};
use tilekeep::harness::Harness;

/// Where players stand to strike.
const PLACE: i32 = 3;

/// Where their target stands.
const TARGETS_PLACE: i32 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Character {
    class: i32,
    #[serde(default)]
    level: i32,
    #[serde(default)]
    stats: [i32; 6],
    #[serde(default)]
    gear: Vec<String>,
}

pub struct Stage<'a> {
    pub harness: &'a Harness,
    pub game: Gateway,
    pub characters: &'a BTreeMap<String, Character>,
}

impl Stage<'_> {
    pub fn seconds(&self) -> f64 {
        self.harness.elapsed().as_secs_f64()
    }

    /// Makes a character in the town. It has the 10 HP and 10 TP that it was created with.
    pub async fn create(&self, name: &str) -> Result<Bot> {
        let Character { class, level, stats, gear } = &self.characters[name];
        let mut bot = self.game.join(name).await?;
        bot.set_patience(Duration::from_secs(200));
        assert!(self.harness.set_admin(name, 5));
        let stats = ["str", "int", "wis", "agi", "con", "cha"].into_iter().zip(stats);
        for (property, value) in stats.chain([("class", class), ("level", level)]) {
            bot.command(&format!("set {property} {name} {value}")).await?;
        }
        for item in gear {
            bot.command(&format!("spawnitem {item}")).await?;
            bot.equip(item).await?;
        }
        bot.command("learn Spark").await?;
        bot.command("spawnitem Potion 5000").await?;
        assert!(self.harness.set_admin(name, 0));
        Ok(bot)
    }

    /// Makes a character with all its HP, beside a map's target and facing it.
    pub async fn enter(&self, name: &str, map: i32) -> Result<Bot> {
        self.enter_at(name, map, PLACE, Direction::Left).await
    }

    /// Makes a character with all its HP, as a map's target.
    pub async fn enter_as_target(&self, name: &str, map: i32) -> Result<Bot> {
        self.enter_at(name, map, TARGETS_PLACE, Direction::Right).await
    }

    async fn enter_at(&self, name: &str, map: i32, x: i32, facing: Direction) -> Result<Bot> {
        let mut bot = self.create(name).await?;
        if bot.view().hp() < bot.view().max_hp() {
            bot.use_item("Potion").await?;
        }
        assert!(self.harness.set_admin(name, 5));
        bot.command(&format!("warp {map} {x} 0")).await?;
        assert!(self.harness.set_admin(name, 0));
        bot.face(facing).await?;
        // The server does not confirm a turn.
        bot.wait(Duration::from_millis(200)).await?;
        Ok(bot)
    }
}

/// What a player is shown of a blow at an NPC.
pub struct Blow {
    pub damage: i32,
    /// The percentage of the NPC's HP that is left, or `None` if it died.
    pub left: Option<i32>,
}

pub fn sees_an_npc(bot: &Bot) -> bool {
    bot.view().npcs().next().is_some()
}

/// Waits for the map's NPC to be alive, and swings at it once.
pub async fn swing(bot: &mut Bot) -> Result<Blow> {
    bot.expect("an NPC", |view| view.npcs().next().is_some()).await?;
    bot.swing(Direction::Left).await?;
    let view = bot.view();
    if view.npcs().next().is_none() {
        let kill: NpcSpecServerPacket = bot.expect_packet().await?;
        return Ok(Blow { damage: kill.npc_killed_data.damage, left: None });
    }
    loop {
        let reply: NpcReplyServerPacket = bot.expect_packet().await?;
        if reply.player_id == view.player_id() {
            return Ok(Blow { damage: reply.damage, left: Some(reply.hp_percentage) });
        }
    }
}

/// Swings until a blow does damage.
pub async fn hit(bot: &mut Bot) -> Result<Blow> {
    for _ in 0..100 {
        let blow = swing(bot).await?;
        if blow.damage > 0 {
            return Ok(blow);
        }
    }
    panic!("no blow lands: {}", bot.describe());
}

/// Casts a spell at the map's NPC. Returns the damage, or `None` if the NPC died.
pub async fn cast(bot: &mut Bot, spell: &str) -> Result<Option<i32>> {
    bot.expect("an NPC", |view| view.npcs().next().is_some()).await?;
    let name = bot.view().npcs().next().unwrap().name.clone();
    bot.cast_on(spell, &name).await?;
    if !sees_an_npc(bot) {
        return Ok(None);
    }
    Ok(Some(bot.expect_packet::<CastReplyServerPacket>().await?.damage))
}

/// Waits for an NPC's next blow, and returns its damage.
pub async fn next_bite(bot: &mut Bot) -> Result<i32> {
    loop {
        if let Some(bite) = bot.expect_packet::<NpcPlayerServerPacket>().await?.attacks.first() {
            return Ok(bite.damage);
        }
    }
}
