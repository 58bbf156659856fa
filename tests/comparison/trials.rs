//! Plays what was played on the old servers, each trial in a harness of its own.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use tilekeep::World;
use tilekeep::bot::Result;
use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::client::WelcomeRequestClientPacket;
use tilekeep::eolib::protocol::net::server::{
    WelcomeReplyServerPacket, WelcomeReplyServerPacketWelcomeCodeData as Welcome,
};
use tilekeep::harness::Harness;

use super::figures::{Figures, Sample};
use super::stage::{Character, Stage, cast, hit, next_bite, sees_an_npc, swing};
use crate::common::PASSWORD;

const WOLF_MAP: i32 = 7;
const OX_MAP: i32 = 10;
const OGRE_MAP: i32 = 11;
const SLOW_MOTH_MAP: i32 = 12;
const STILL_MOTH_MAP: i32 = 13;
const STAG_MAP: i32 = 14;
/// The Gnat of speed 0. Those of the other speeds follow it.
const FIRST_GNAT_MAP: i32 = 15;

/// The most blows or kills of a trial, which keeps a debug build to some seconds for a server.
const MAX_SAMPLE: usize = 700;

/// The most waits that a trial times.
const MAX_TURNS: usize = 100;

/// No blow does this much, so a target with more HP shows a blow's whole damage.
const SAFE_HP: i32 = 60;

/// A swing is over this long after it lands.
const SWING_SECONDS: f64 = 0.6;

/// This many bites may come before the victim and the NPC face as they should.
const SETTLING_BITES: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Trials {
    characters: BTreeMap<String, Character>,
    blows: BTreeMap<String, Blows>,
    bites: BTreeMap<String, Bites>,
    kills: BTreeMap<String, Kills>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Blows {
    by: String,
    map: i32,
    hp: i32,
    unhurt: bool,
    spell: Option<String>,
    victim: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Bites {
    victim: String,
    turned_away: bool,
    sitting: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Kills {
    map: i32,
    players: Vec<String>,
    party: bool,
    hits: Vec<String>,
}

struct Runner<'a> {
    world: &'a World,
    characters: &'a BTreeMap<String, Character>,
}

impl Runner<'_> {
    fn run<T>(&self, trial: impl AsyncFnOnce(Stage) -> Result<T>) -> T {
        let (harness, characters) = (&Harness::new(self.world), self.characters);
        harness.run(async |game| trial(Stage { harness, game, characters }).await).unwrap()
    }
}

/// Plays every trial. `theirs` gives only the sizes of the samples.
pub fn play(world: &World, theirs: &Figures) -> Figures {
    let Trials { characters, blows, bites, kills } =
        toml::from_str(include_str!("trials.toml")).unwrap();
    let runner = Runner { world, characters: &characters };
    let size = |name: &str| theirs.counts[name].values().sum::<usize>().min(MAX_SAMPLE);
    let turns = |name: &str| theirs.seconds[name].size.min(MAX_TURNS);
    let Figures { mut exact, mut counts, mut seconds } = Figures::default();

    for name in characters.keys() {
        exact.insert(format!("stats of the {name}"), runner.run(async |it| stats(it, name).await));
    }
    for (name, trial) in blows {
        let damage = runner.run(async |it| trial.play(it, size(&name)).await);
        counts.insert(name, count(damage));
    }
    for (name, trial) in bites {
        let damage = runner.run(async |it| trial.play(it, size(&name)).await);
        counts.insert(name, count(damage));
    }
    for (name, trial) in kills {
        let drop = format!("{name}: drop");
        let (gains, takers) = runner.run(async |it| trial.play(it, size(&drop)).await);
        exact.insert(format!("{name}: experience"), commonest(gains));
        counts.insert(drop, count(takers));
    }
    let name = "blow at a stranger's prey";
    counts.insert(name.into(), count(runner.run(async |it| steal(it, size(name)).await)));
    let name = "blow at 1 HP";
    counts.insert(name.into(), count(runner.run(async |it| overkill(it, size(name)).await)));

    let mut periods = Vec::new();
    for (posture, sits) in [("standing", false), ("sitting", true)] {
        let (gain, period) = runner.run(async |it| recovery(it, sits).await);
        exact.insert(format!("recovery {posture}"), gain);
        periods.push(period);
    }
    seconds.insert("recovery".into(), Sample::of(periods));
    let (gains, periods) = runner.run(npc_recovery);
    exact.insert("an NPC's recovery".into(), commonest(gains));
    seconds.insert("an NPC's recovery".into(), Sample::of(periods));
    for name in ["novice", "priest"] {
        let hp = runner.run(async |it| death(it, name).await);
        exact.insert(format!("HP of the {name} after a death"), vec![hp]);
    }
    for speed in 0..7 {
        let name = format!("act at speed {speed}");
        let gaps = runner.run(async |it| pace(it, speed, turns(&name)).await);
        seconds.insert(name, Sample::of(gaps));
    }
    for (speed, map) in [(6, SLOW_MOTH_MAP), (7, STILL_MOTH_MAP)] {
        let name = format!("respawn at speed {speed}");
        let waits = runner.run(async |it| respawn(it, map, turns(&name)).await);
        seconds.insert(name, Sample::of(waits));
    }
    Figures { exact, counts, seconds }
}

fn count<T: Ord>(outcomes: Vec<T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    for outcome in outcomes {
        *counts.entry(outcome).or_default() += 1;
    }
    counts
}

/// Now and then an NPC recovers in the middle of a fight, which changes that kill's shares.
fn commonest(gains: Vec<Vec<i32>>) -> Vec<i32> {
    count(gains).into_iter().max_by_key(|(_, times)| *times).unwrap_or_default().0
}

fn gaps(times: &[f64]) -> Vec<f64> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// Returns what a character is told of itself at a login.
async fn stats(stage: Stage<'_>, name: &str) -> Result<Vec<i32>> {
    drop(stage.create(name).await?);
    let (weight, max_weight) = stage.game.join(name).await?.view().weight();
    let mut bot = stage.game.connect().await?;
    bot.wait(Duration::from_secs(1)).await?;
    bot.log_in(&format!("{name}bot"), PASSWORD).await?;
    // A bot's view has no SP, so this reads the packet.
    bot.send(&WelcomeRequestClientPacket { character_id: 1 })?;
    let reply: WelcomeReplyServerPacket = bot.expect_packet().await?;
    let Some(Welcome::SelectCharacter(told)) = reply.welcome_code_data else { panic!("{reply:?}") };
    let (all, fighting, base) = (&told.stats, &told.stats.secondary, &told.stats.base);
    Ok([
        &[all.max_hp, all.max_tp, all.max_sp, fighting.min_damage, fighting.max_damage][..],
        &[fighting.accuracy, fighting.evade, fighting.armor],
        &[base.str, base.intl, base.wis, base.agi, base.con, base.cha, weight, max_weight],
    ]
    .concat())
}

impl Blows {
    async fn play(&self, stage: Stage<'_>, size: usize) -> Result<Vec<i32>> {
        let mut bot = stage.enter(&self.by, self.map).await?;
        let mut victim = None;
        if let Some(name) = &self.victim {
            victim = Some((name, stage.enter_as_target(name, self.map).await?));
        }
        let (mut hp, mut sample) = (self.hp, Vec::new());
        while sample.len() < size {
            let damage = match (&victim, &self.spell) {
                (Some((name, _)), _) => Some(bot.attack_player(name).await?),
                (None, Some(spell)) => cast(&mut bot, spell).await?,
                (None, None) => swing(&mut bot).await.map(|it| it.left.and(Some(it.damage)))?,
            };
            let counts = if self.unhurt { hp == self.hp } else { SAFE_HP < hp && hp < self.hp };
            sample.extend(damage.filter(|_| counts));
            hp = damage.map_or(self.hp, |damage| hp - damage);
            if let Some((_, victim)) = &mut victim
                && hp < self.hp
                && (self.unhurt || hp <= SAFE_HP)
            {
                victim.use_item("Potion").await?;
                hp = self.hp;
            }
        }
        Ok(sample)
    }
}

impl Bites {
    async fn play(&self, stage: Stage<'_>, size: usize) -> Result<Vec<i32>> {
        let mut bot = stage.enter(&self.victim, WOLF_MAP).await?;
        if self.turned_away {
            bot.face(Direction::Right).await?;
        }
        if self.sitting {
            bot.sit().await?;
        }
        let mut sample = Vec::new();
        for _ in 0..SETTLING_BITES + size {
            sample.push(next_bite(&mut bot).await?);
        }
        Ok(sample.split_off(SETTLING_BITES))
    }
}

impl Kills {
    /// Returns what each player gained by each kill, and who could take each drop, counted from 1.
    async fn play(&self, stage: Stage<'_>, size: usize) -> Result<(Vec<Vec<i32>>, Vec<i32>)> {
        let mut bots = Vec::new();
        for name in &self.players {
            bots.push(stage.enter(name, self.map).await?);
        }
        for guest in (1..bots.len()).filter(|_| self.party) {
            bots[0].invite(&self.players[guest]).await?;
            bots[guest].accept_party().await?;
        }
        let (mut gains, mut takers) = (Vec::new(), Vec::new());
        for kill in 0..size {
            let before = Vec::from_iter(bots.iter().map(|bot| bot.view().experience()));
            for name in &self.hits {
                hit(&mut bots[self.players.iter().position(|it| it == name).unwrap()]).await?;
            }
            // The players take turns to try first, so that a drop that is open to all shows as such.
            for taker in (kill..kill + bots.len()).map(|turn| turn % self.players.len()) {
                bots[taker].set_patience(Duration::from_secs(3));
                if bots[taker].pick_up("Gold").await.is_ok() {
                    takers.push(taker as i32 + 1);
                    break;
                }
            }
            let after = bots.iter().map(|bot| bot.view().experience());
            gains.push(after.zip(before).map(|(after, before)| after - before).collect());
        }
        Ok((gains, takers))
    }
}

/// Returns the damage of blows at an NPC that a stranger struck first, and still fights.
async fn steal(stage: Stage<'_>, size: usize) -> Result<Vec<i32>> {
    let mut first = stage.enter("ann", STAG_MAP).await?;
    let mut second = stage.enter("bob", STAG_MAP).await?;
    let mut sample = Vec::new();
    for blow in 0..size {
        if blow % 20 == 0 {
            hit(&mut first).await?;
        }
        sample.push(swing(&mut second).await?.damage);
    }
    Ok(sample)
}

/// Returns the damage that is shown of blows at an NPC with 1 HP.
async fn overkill(stage: Stage<'_>, size: usize) -> Result<Vec<i32>> {
    let mut bot = stage.enter("bob", STILL_MOTH_MAP).await?;
    let mut sample = Vec::new();
    for _ in 0..size {
        sample.push(swing(&mut bot).await?.damage);
    }
    Ok(sample)
}

/// Returns the HP and TP of one recovery, and the seconds between two.
async fn recovery(stage: Stage<'_>, sits: bool) -> Result<(Vec<i32>, f64)> {
    let mut bot = stage.create("priest").await?;
    if sits {
        bot.sit().await?;
    }
    let mut readings = Vec::new();
    for _ in 0..2 {
        let hp = bot.view().hp();
        bot.expect("to recover", |view| view.hp() > hp).await?;
        readings.push((bot.view().hp(), bot.view().tp(), stage.seconds()));
    }
    let (first, second) = (readings[0], readings[1]);
    Ok((vec![second.0 - first.0, second.1 - first.1], second.2 - first.2))
}

/// Returns the percentage of each of an NPC's first recoveries, and the seconds between them. Only
/// a blow shows an NPC's HP, so a weak character prods it.
async fn npc_recovery(stage: Stage<'_>) -> Result<(Vec<Vec<i32>>, Vec<f64>)> {
    let mut smith = stage.enter("smith", OX_MAP).await?;
    let mut novice = stage.enter("novice", OX_MAP).await?;
    let mut last = hit(&mut smith).await?.left.unwrap();
    let (mut gains, mut times) = (Vec::new(), Vec::new());
    while gains.len() < 3 && stage.seconds() < 420.0 {
        novice.wait(Duration::from_millis(1400)).await?;
        let left = swing(&mut novice).await?.left.unwrap();
        if left > last {
            gains.push(vec![left - last]);
            times.push(stage.seconds());
        }
        last = left;
    }
    Ok((gains, gaps(&times)))
}

/// Returns the HP with which a character comes home from a death.
async fn death(stage: Stage<'_>, name: &str) -> Result<i32> {
    let mut bot = stage.enter(name, OGRE_MAP).await?;
    bot.expect("to die and be home", |view| view.deaths() == 1 && view.map() == 1).await?;
    bot.wait(Duration::from_secs(1)).await?;
    Ok(bot.view().hp())
}

/// Returns the seconds between an NPC's blows.
async fn pace(stage: Stage<'_>, speed: i32, size: usize) -> Result<Vec<f64>> {
    let mut bot = stage.enter("guard", FIRST_GNAT_MAP + speed).await?;
    let mut times = Vec::new();
    for _ in 0..=SETTLING_BITES + size {
        next_bite(&mut bot).await?;
        times.push(stage.seconds());
    }
    Ok(gaps(&times[SETTLING_BITES..]))
}

/// Returns the seconds from each kill to the first swing that finds the NPC again.
async fn respawn(stage: Stage<'_>, map: i32, size: usize) -> Result<Vec<f64>> {
    let mut bot = stage.enter("bob", map).await?;
    let mut waits = Vec::new();
    for _ in 0..size {
        hit(&mut bot).await?;
        let killed = stage.seconds();
        while !sees_an_npc(&bot) {
            assert!(stage.seconds() < killed + 60.0, "the Moth does not respawn");
            bot.swing(Direction::Left).await?;
        }
        waits.push(stage.seconds() - killed + SWING_SECONDS);
    }
    Ok(waits)
}
