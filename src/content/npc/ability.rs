//! One thing that a tactical NPC can do to a player or for an ally.

use std::collections::BTreeMap;

use eolib::protocol::r#pub::{EsfRecord, SkillType};

use crate::content::document::{Node, Table};
use crate::content::names::Names;
use crate::content::report::Report;
use crate::protocol::{MAX_SAFE_SHORT, MAX_THREE};

/// The longest range of an ability. Clients see about 11 tiles.
const MAX_RANGE: f64 = 10.0;

const MAX_COOLDOWN_MS: i64 = 3_600_000;
const MAX_WINDUP_MS: i64 = 60_000;
const NAME_CHARS: usize = 40;

/// The default graphics. In the stock client's files, they are a slash and a green glow.
const SHOT_GRAPHIC: i32 = 6;
const HEAL_GRAPHIC: i32 = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Amount {
    /// A share of the NPC's own damage, or of the healed ally's maximum HP.
    Share(f64),
    Between([i32; 2]),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ability {
    pub name: String,
    /// How far the ability reaches in a straight line.
    pub range: f64,
    pub cooldown_ms: i64,
    pub windup_ms: i64,
    pub heals: bool,
    pub amount: Amount,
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

/// Returns whether a spell heals, and its amount of healing or damage. Returns `None` if it has no
/// amount.
fn effect_of(spell: &EsfRecord) -> Option<(bool, Amount)> {
    let (heals, [a, b]) = match spell.r#type {
        SkillType::Heal => (true, [spell.hp_heal; 2]),
        _ => (false, [spell.min_damage, spell.max_damage]),
    };
    (a.max(b) > 0).then_some((heals, Amount::Between([a.min(b), a.max(b)])))
}

impl Ability {
    pub(super) fn read(mut table: Table<'_>, spells: &Spells, report: &mut Report) -> Option<Self> {
        let spell = table.get("spell").and_then(|node| spells.names.require(node, report));
        let spell = spell.and_then(|id| spells.records.get(&id));
        let name = table.text(report, "name", NAME_CHARS);
        let range =
            table.require(report, "range").and_then(|node| node.number(report, 1.0..=MAX_RANGE));
        let effect = match (table.get("damage"), table.get("heal"), spell) {
            (Some(_), Some(node), _) => {
                node.fail(report, "an ability has damage or heal, not both")
            }
            (Some(node), ..) => read_amount(node, 100, report).map(|amount| (false, amount)),
            (_, Some(node), _) => read_amount(node, 1, report).map(|amount| (true, amount)),
            (.., Some(spell)) if spell.r#type == SkillType::Heal => {
                effect_of(spell).or_else(|| {
                    let cause = format!(r#"the spell {:?} has type "heal" and no heal_hp; give it type = "attack", or give the ability a heal"#, spell.name);
                    table.node.fail(report, cause)
                })
            }
            (.., spell) => spell.and_then(effect_of).or(Some((false, Amount::Share(1.0)))),
        };
        let cooldown_ms = table.integer(report, "cooldown_ms", 0..=MAX_COOLDOWN_MS).unwrap_or(0);
        let windup_ms = table.integer(report, "windup_ms", 0..=MAX_WINDUP_MS).unwrap_or(0);
        if let Some(node) = table.peek(&["windup_graphic"]).filter(|_| windup_ms == 0) {
            report.warn(node, "windup_graphic is never shown without a windup_ms");
        }
        let [graphic, windup_graphic] =
            ["graphic", "windup_graphic"].map(|key| table.integer(report, key, 0..=MAX_SAFE_SHORT));
        table.finish(report);

        let (range, (heals, amount)) = range.zip(effect)?;
        let (plain_name, plain_graphic) = match (heals, range < 2.0) {
            (true, _) => ("Heal", HEAL_GRAPHIC),
            (false, true) => ("Strike", 0),
            (false, false) => ("Shot", SHOT_GRAPHIC),
        };
        let spells_graphic =
            spell.map(|spell| spell.graphic_id).filter(|id| (1..=MAX_SAFE_SHORT).contains(id));
        Some(Self {
            name: name.unwrap_or_else(|| spell.map_or(plain_name, |spell| &spell.name).into()),
            range,
            cooldown_ms,
            windup_ms,
            heals,
            amount,
            graphic: graphic.or(spells_graphic).unwrap_or(plain_graphic),
            windup_graphic: windup_graphic.unwrap_or(0),
        })
    }
}
