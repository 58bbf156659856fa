//! One thing that a tactical NPC can do to players, for an ally or for itself.

mod area;
mod summon;

use std::collections::BTreeMap;

use eolib::protocol::r#pub::{EsfRecord, SkillType};

pub(crate) use self::area::Area;
pub(super) use self::summon::check_summons;
pub(crate) use self::summon::{Summon, summons_of};
use crate::content::document::{Node, Table};
use crate::content::names::Names;
use crate::content::report::Report;
use crate::protocol::{MAX_SAFE_SHORT, MAX_THREE};

/// The longest range of an ability. Clients see about 11 tiles.
const MAX_RANGE: f64 = 10.0;

const MAX_COOLDOWN_MS: i64 = 3_600_000;
const MAX_WINDUP_MS: i64 = 60_000;
const NAME_CHARS: usize = 40;

/// The default graphics. In the stock client's files, they are a slash, a green glow, a blast of
/// fire and an admin's warp.
const SHOT_GRAPHIC: i32 = 6;
const HEAL_GRAPHIC: i32 = 10;
const AREA_GRAPHIC: i32 = 28;
const SUMMON_GRAPHIC: i32 = 3;

/// The default cooldowns. With none, an NPC would have little time for anything else.
const AREA_COOLDOWN_MS: i64 = 5000;
const SUMMON_COOLDOWN_MS: i64 = 20_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Amount {
    /// A share of the NPC's own damage, or of the healed ally's maximum HP.
    Share(f64),
    Between([i32; 2]),
}

/// What an ability does when it lands.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Effect {
    Damage(Amount),
    AreaDamage(Amount, Area),
    Heal(Amount),
    Summon(Summon),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ability {
    pub name: String,
    /// How far the ability reaches in a straight line.
    pub range: f64,
    pub cooldown_ms: i64,
    pub windup_ms: i64,
    pub effect: Effect,
    /// The graphic shown where the ability lands. It is numbered like a spell's, so 0 means none.
    pub graphic: i32,
    /// The graphic that is shown on the NPC's tile as it winds up.
    pub windup_graphic: i32,
}

/// The spells that abilities can name.
#[derive(Default)]
pub(in crate::content) struct Spells {
    pub names: Names,
    pub records: BTreeMap<i32, EsfRecord>,
}

/// The things that an ability can refer to by name.
#[derive(Clone, Copy)]
pub(in crate::content) struct Nameable<'a> {
    pub spells: &'a Spells,
    pub npcs: &'a Names,
}

fn read_amount(node: Node<'_>, most_shares: u8, report: &mut Report) -> Option<Amount> {
    match node.as_str() {
        Some(text) if !text.contains(['%', '/']) => node.fail(
            report,
            format!(r#"{} is written as a number, as [min, max] or as a share like "50%", not {text:?}"#, node.key),
        ),
        Some(_) => match node.share(report, most_shares)? {
            0.0 => node.fail(report, format!(r#"{} must be above "0%""#, node.key)),
            share => Some(Amount::Share(share)),
        },
        None => node.bounds(report, 1..=MAX_THREE).map(Amount::Between),
    }
}

/// Returns a spell's healing or damage, or `None` if it has no amount.
fn effect_of(spell: &EsfRecord) -> Option<Effect> {
    let (effect, [a, b]): (fn(_) -> _, _) = match spell.r#type {
        SkillType::Heal => (Effect::Heal, [spell.hp_heal; 2]),
        _ => (Effect::Damage, [spell.min_damage, spell.max_damage]),
    };
    (a.max(b) > 0).then(|| effect(Amount::Between([a.min(b), a.max(b)])))
}

/// Reports each of these keys that the table has, since it does not belong there.
fn refuse_keys(table: &mut Table<'_>, keys: &[&'static str], cause: &str, report: &mut Report) {
    for node in keys.iter().filter_map(|key| table.get(key)) {
        report.error(node, format!("{} {cause}", node.key));
    }
}

fn read_damage_or_heal(
    table: &mut Table<'_>,
    spell: Option<&EsfRecord>,
    report: &mut Report,
) -> Option<Effect> {
    match (table.get("damage"), table.get("heal"), spell) {
        (Some(_), Some(node), _) => node.fail(report, "an ability has damage or heal, not both"),
        (Some(node), ..) => read_amount(node, 100, report).map(Effect::Damage),
        (_, Some(node), _) => read_amount(node, 1, report).map(Effect::Heal),
        (.., Some(spell)) if spell.r#type == SkillType::Heal => effect_of(spell).or_else(|| {
            let cause = format!(r#"the spell {:?} has type "heal" and no heal_hp; give it type = "attack", or give the ability a heal"#, spell.name);
            table.node.fail(report, cause)
        }),
        (.., spell) => spell.and_then(effect_of).or(Some(Effect::Damage(Amount::Share(1.0)))),
    }
}

fn read_effect(
    table: &mut Table<'_>,
    spell: Option<&EsfRecord>,
    npcs: &Names,
    report: &mut Report,
) -> Option<Effect> {
    if let Some(node) = table.get("summon") {
        let others = [&["damage", "heal", "area"][..], &area::KEYS].concat();
        refuse_keys(table, &others, "cannot go with summon; make it another ability", report);
        return Summon::read(node, table, npcs, report).map(Effect::Summon);
    }
    refuse_keys(table, &summon::KEYS, "needs a summon", report);
    let effect = read_damage_or_heal(table, spell, report);
    let Some(node) = table.get("area") else {
        refuse_keys(table, &area::KEYS, "needs an area", report);
        return effect;
    };
    match Area::read(node, table, report).zip(effect)? {
        (area, Effect::Damage(amount)) => Some(Effect::AreaDamage(amount, area)),
        _ => node.fail(report, "an ability that heals cannot have an area"),
    }
}

/// Reads the `range` of an ability. `effect` is `None` if that part of it is faulty.
fn read_range(table: &mut Table<'_>, effect: Option<&Effect>, report: &mut Report) -> Option<f64> {
    let (radius, usual) = match effect {
        Some(Effect::AreaDamage(_, area)) if area.is_around_self => {
            (Some(area.radius), Some(area.radius))
        }
        Some(Effect::Summon(_)) | None => (None, Some(MAX_RANGE)),
        Some(_) => (None, None),
    };
    let node = if usual.is_some() { table.get("range") } else { table.require(report, "range") };
    let Some(node) = node else { return usual };
    let range = node.number(report, 1.0..=MAX_RANGE)?;
    if let Some(radius) = radius.filter(|radius| range > *radius) {
        let cause = format!(
            "range {range} is beyond the area of {radius} around the NPC, so it would miss its target; leave range out"
        );
        return node.fail(report, cause);
    }
    Some(range)
}

impl Ability {
    pub fn is_attack(&self) -> bool {
        matches!(self.effect, Effect::Damage(_) | Effect::AreaDamage(..))
    }

    pub fn area(&self) -> Option<Area> {
        match self.effect {
            Effect::AreaDamage(_, area) => Some(area),
            _ => None,
        }
    }

    /// Says whether the NPC would always choose this ability over one that is listed after it.
    pub(super) fn always_beats(&self, later: &Self) -> bool {
        use Effect::{AreaDamage, Damage, Heal};
        let competes = matches!(
            (&self.effect, &later.effect),
            (Heal(_), Heal(_))
                | (Damage(_), Damage(_))
                | (Damage(_) | AreaDamage(..), AreaDamage(..))
        );
        competes && self.cooldown_ms == 0 && self.range >= later.range
    }

    pub(super) fn read(
        mut table: Table<'_>,
        Nameable { spells, npcs }: Nameable<'_>,
        report: &mut Report,
    ) -> Option<Self> {
        let spell = table.get("spell").and_then(|node| spells.names.require(node, report));
        let spell = spell.and_then(|id| spells.records.get(&id));
        let name = table.text(report, "name", NAME_CHARS);
        let effect = read_effect(&mut table, spell, npcs, report);
        let range = read_range(&mut table, effect.as_ref(), report);
        let cooldown_ms = table.integer(report, "cooldown_ms", 0..=MAX_COOLDOWN_MS);
        let windup = table
            .get("windup_ms")
            .and_then(|it| Some((it.integer(report, 0..=MAX_WINDUP_MS)?, it)));
        let windup_ms = match (&effect, windup) {
            (Some(Effect::AreaDamage(_, area)), Some((windup_ms, node))) => {
                area.check_windup(windup_ms, node, report);
                windup_ms
            }
            (Some(Effect::AreaDamage(_, area)), None) => area.escape_ms(),
            _ => windup.map_or(0, |(windup_ms, _)| windup_ms),
        };
        if let Some(node) = table.peek(&["windup_graphic"]).filter(|_| windup_ms == 0) {
            report.warn(node, "windup_graphic is never shown without a windup_ms");
        }
        let [graphic, windup_graphic] =
            ["graphic", "windup_graphic"].map(|key| table.integer(report, key, 0..=MAX_SAFE_SHORT));
        table.finish(report);

        let (range, effect) = range.zip(effect)?;
        let (plain_name, plain_graphic, plain_cooldown_ms) = match effect {
            Effect::Damage(_) if range < 2.0 => ("Strike", 0, 0),
            Effect::Damage(_) => ("Shot", SHOT_GRAPHIC, 0),
            Effect::AreaDamage(..) => ("Blast", AREA_GRAPHIC, AREA_COOLDOWN_MS),
            Effect::Heal(_) => ("Heal", HEAL_GRAPHIC, 0),
            Effect::Summon(_) => ("Summon", SUMMON_GRAPHIC, SUMMON_COOLDOWN_MS),
        };
        let spells_graphic =
            spell.map(|spell| spell.graphic_id).filter(|id| (1..=MAX_SAFE_SHORT).contains(id));
        Some(Self {
            name: name.unwrap_or_else(|| spell.map_or(plain_name, |spell| &spell.name).into()),
            range,
            cooldown_ms: cooldown_ms.unwrap_or(plain_cooldown_ms),
            windup_ms,
            effect,
            graphic: graphic.or(spells_graphic).unwrap_or(plain_graphic),
            windup_graphic: windup_graphic.unwrap_or(0),
        })
    }
}
