//! `duel`: sets up the fighters, and reports the results.

use clap::Args;
use clap::builder::RangedI64ValueParser;
use serde_json::{Value, json};

use super::Outcome;
use super::drops::{NpcChoice, Occasion, item, rarest_first, title};
use super::output::{counted, note, print, print_json, table};
use crate::World;
use crate::content::npc::NpcKind;
use crate::content::settings::Database;
use crate::content::{Content, FIRST_CLASS};
use crate::protocol::MAX_SHORT;
use crate::records::CharacterRecord;
use crate::report::duel::{Figures, looted_by, speeds};
use crate::sim::Character;
use crate::sim::duel::{self, MAX_FIGHT_MS};
use crate::store::{Access, Transaction, Whose};

fn from(least: i64) -> RangedI64ValueParser<i32> {
    clap::value_parser!(i32).range(least..=MAX_SHORT.into())
}

#[derive(Args)]
pub(super) struct Duel {
    #[command(flatten)]
    choice: NpcChoice,
    /// How many fights
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    fights: u32,
    /// The same seed gives the same fights
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The NPC's speed, from 0 (fastest) to 7 [default: that of its spawn]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..=7))]
    speed: Option<i32>,
    #[command(flatten)]
    occasion: Occasion,
    #[command(flatten)]
    fighter: Fighter,
}

#[derive(Args)]
#[command(next_help_heading = "The character (a new one, unless these say otherwise)")]
struct Fighter {
    /// A saved character, whom the other options then change
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..=250))]
    level: Option<i32>,
    /// A class's id
    #[arg(long, value_name = "ID")]
    class: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    str: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    int: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    wis: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    agi: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    con: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    cha: Option<i32>,
    /// In place of what the formulas give, as are the options below
    #[arg(long, value_name = "N", value_parser = from(1))]
    hp: Option<i32>,
    #[arg(long, value_name = "MIN[-MAX]", value_parser = damage)]
    damage: Option<(i32, i32)>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    accuracy: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    evade: Option<i32>,
    #[arg(long, value_name = "N", value_parser = from(0))]
    armor: Option<i32>,
}

fn damage(text: &str) -> Result<(i32, i32), &'static str> {
    let (min, max) = text.split_once('-').unwrap_or((text, text));
    let ends = min.trim().parse().ok().zip(max.trim().parse().ok());
    ends.filter(|(min, max)| 1 <= *min && min <= max && *max <= MAX_SHORT)
        .ok_or("write a number from 1, or a range such as 3-8")
}

fn saved(world: &World, name: &str) -> Result<CharacterRecord, String> {
    let database = &world.settings.database;
    if matches!(database, Database::File(path) if !path.is_file()) {
        return Err("this world has no database yet, so it has no saved characters".into());
    }
    let found = super::block_on(Transaction::run(database, Access::Read, async |it| {
        it.summary(Whose::Character(&name.to_lowercase())).await
    }));
    let mut characters = found?.into_iter().flat_map(|summary| summary.characters);
    let found = characters.find(|character| character.name == name.to_lowercase());
    found.ok_or_else(|| format!("{database} has no character named {name:?}"))
}

impl Fighter {
    fn record(&self, world: &World) -> Result<CharacterRecord, String> {
        let mut record = match &self.character {
            Some(name) => saved(world, name)?,
            None => Character::create("a character".into(), Default::default(), &world.content),
        };
        if let Some(class) =
            self.class.filter(|id| *id != FIRST_CLASS && !world.content.classes.contains_key(id))
        {
            return Err(format!("there is no class {class}"));
        }
        let given = [self.str, self.int, self.wis, self.agi, self.con, self.cha];
        let slots = record.progress.base.iter_mut().zip(given);
        for (slot, given) in
            slots.chain([(&mut record.progress.level, self.level), (&mut record.class, self.class)])
        {
            *slot = given.unwrap_or(*slot);
        }
        Ok(record)
    }

    fn equip(&self, character: &mut Character) {
        let stats = &mut character.stats;
        let (min_damage, max_damage) = self.damage.unzip();
        for (slot, given) in [
            (&mut stats.max_hp, self.hp),
            (&mut stats.min_damage, min_damage),
            (&mut stats.max_damage, max_damage),
            (&mut stats.accuracy, self.accuracy),
            (&mut stats.evade, self.evade),
            (&mut stats.armor, self.armor),
        ] {
            *slot = given.unwrap_or(*slot);
        }
    }
}

/// Returns the NPC's speed on the map. Speed can decide a fight, so any other speeds are noted.
fn usual_speed(content: &Content, kind: &NpcKind, map: i32) -> i32 {
    let (speed, others) = speeds(content, kind, map);
    if !others.is_empty() {
        let others = Vec::from_iter(others.iter().map(i32::to_string)).join(", ");
        note(&format!(
            "this is at speed {speed}, and it also spawns at {others}; choose with --speed"
        ));
    }
    speed
}

pub(super) fn duel(Duel { choice, fights, seed, speed, occasion, fighter }: &Duel) -> Outcome {
    let world = choice.world.load_saying_which()?;
    let (content, kind) = (&world.content, world.content.find_npc(&choice.npc)?);
    if !kind.fights() {
        return Err(format!(
            "{} is neither passive nor aggressive, so it cannot be fought",
            title(kind)
        ));
    }
    let record = fighter.record(&world)?;
    let now = looted_by(&record, occasion.circumstances(content)?);
    let group = choice.group(content, kind, &now)?;
    let map = group.maps.first().map(|(map, _)| map).or(content.maps.keys().next());
    let map = *map.ok_or("this world has no maps")?;
    let speed = speed.unwrap_or_else(|| usual_speed(content, kind, map));
    let mut duel = duel::Duel::new(content.clone(), kind, map, speed, record);
    fighter.equip(&mut duel.character);
    let tally = duel.run(*fights, *seed);
    let Figures {
        win_rate,
        mean_seconds: mean,
        median_seconds: median,
        p95_seconds: slow,
        hp_lost,
        kills_per_hour: [nonstop, resting],
        experience_per_kill: experience,
        spawned_per_hour: supply,
    } = Figures::of(&tally, content, kind, map, &now);
    let (wins, stats) = (tally.wins_ms.len(), duel.character.stats);
    let level = duel.character.holdings.progress().level;
    let mut odds = rarest_first(&group.loot, group.loot.odds(), |odds| odds.chance());
    odds.retain(|odds| odds.applies);

    if choice.json {
        let hour = |kills: f64| {
            let loot = odds
                .iter()
                .map(|odds| json!({ "item": odds.row.item, "amount": kills * odds.per_kill() }));
            json!({ "kills": kills, "experience": kills * experience, "loot": Value::from_iter(loot) })
        };
        return print_json(json!({
            "npc": kind.id, "map": map, "speed": speed, "fights": fights, "seed": seed,
            "character": {
                "level": level, "class": duel.character.class, "hp": stats.max_hp, "min_damage": stats.min_damage, "max_damage": stats.max_damage,
                "accuracy": stats.accuracy, "evade": stats.evade, "armor": stats.armor,
            },
            "wins": wins, "deaths": tally.deaths, "draws": tally.draws, "win_rate": win_rate, "hp_lost": hp_lost,
            "seconds_to_kill": { "mean": mean, "median": median, "p95": slow },
            "spawned_per_hour": supply, "per_hour": hour(nonstop), "per_hour_with_rest": hour(resting),
        }));
    }
    let class = content.classes.get(&duel.character.class).map_or("none", |class| &class.name);
    let mut text = format!(
        "{} at speed {}, against {} of level {level} and class {class}: {} HP, damage {} to {}, accuracy {}, evade {}, armor {}\n\n",
        title(kind),
        speed,
        duel.character.name,
        stats.max_hp,
        stats.min_damage,
        stats.max_damage,
        stats.accuracy,
        stats.evade,
        stats.armor
    );
    let draws = (tally.draws > 0).then(|| {
        format!(", and {} after {} minutes", counted(tally.draws, "draw"), MAX_FIGHT_MS / 60_000)
    });
    text += &format!(
        "Wins {:.1}% of {}: {}{}.\n",
        100.0 * win_rate,
        counted(*fights as usize, "fight"),
        counted(tally.deaths, "death"),
        draws.unwrap_or_default()
    );
    if let [Some(mean), Some(median), Some(slow), Some(hp_lost)] = [mean, median, slow, hp_lost] {
        text += &format!(
            "A kill takes {mean:.1} s (median {median:.1} s, 95% within {slow:.1} s), and costs {hp_lost:.1} HP.\n\n"
        );
        let row = |name: String, per_kill: f64| {
            [name, format!("{:.1}", nonstop * per_kill), format!("{:.1}", resting * per_kill)]
        };
        let mut rows = vec![
            ["per hour", "nonstop", "with rest"].map(String::from),
            row("kills".into(), 1.0),
            row("experience".into(), experience),
        ];
        rows.extend(odds.iter().rev().map(|odds| row(item(content, odds), odds.per_kill())));
        text += &table(&rows);
        text.extend(supply.map(|kills| {
            format!("\nIts spawns on map {map} allow {kills:.1} kills an hour, among all players.")
        }));
    }
    print(&text)
}
