//! The formulas for stats, hit chance and damage, compiled once at load.

mod expression;
mod parse;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeMap;

pub(crate) use self::expression::Expression;
pub(crate) use self::parse::{Dialect, parse};
pub(crate) use self::variables::{Figures, Scope, Var};
use super::document::Table;
use super::report::Report;
use crate::protocol::MAX_CHAR;

pub(crate) const KEYS: [&str; 6] = ["hp", "tp", "sp", "weight", "hit_rate", "damage"];
pub(crate) const PARTY_SHARE: &str = "party_share";
pub(crate) const GROUP_KEYS: [&str; 4] = ["damage", "accuracy", "evade", "armor"];

/// The default formula for each of [`KEYS`].
const DEFAULTS: [&str; 6] = [
    "10 + 2.5 * level + 2.5 * con",
    "10 + 2.5 * level + 2.5 * int + 1.5 * wis",
    "20 + 2 * level",
    "70 + str",
    "iif(target_sitting, 1, iif(accuracy + target_evade == 0, 0.5, min(0.8, max(0.2, accuracy / (2 * target_evade)))))",
    "iif(critical, 1.5, 1) * max(1, iif(damage >= 2 * target_armor, damage, damage * pow(damage / (2 * target_armor), 2)))",
];

/// The default formulas of the melee, rogue, caster and archer stat groups. Any other group adds
/// nothing.
const GROUP_DEFAULTS: [[&str; 4]; 4] = [
    ["str / 3", "agi / 3", "agi / 5", "con / 4"],
    ["str / 5", "agi / 3", "agi / 3", "con / 4"],
    ["int / 3", "wis / 3", "agi / 4", "con / 5"],
    ["str / 6", "agi / 5", "agi / 5", "con / 5"],
];

/// What a class's stat group adds to a character.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Group {
    pub damage: Expression,
    pub accuracy: Expression,
    pub evade: Expression,
    pub armor: Expression,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Formulas {
    pub hp: Expression,
    pub tp: Expression,
    pub sp: Expression,
    pub weight: Expression,
    pub hit_rate: Expression,
    pub damage: Expression,
    /// The value of the name `modifier`, which EOSERV calls `MobRate`.
    pub modifier: f64,
    /// Its value in a fight between players, which EOSERV calls `PKRate`.
    pub pk_modifier: f64,
    /// What each member of a party gets. If there is one, it replaces the shares of the rules.
    pub party_share: Option<Expression>,
    pub groups: BTreeMap<i32, Group>,
}

impl Default for Formulas {
    fn default() -> Self {
        let compile = |text| parse(text, Dialect::Infix).unwrap_or_default();
        let groups = GROUP_DEFAULTS.map(|texts| {
            let [damage, accuracy, evade, armor] = texts.map(compile);
            Group { damage, accuracy, evade, armor }
        });
        let groups = (0..).zip(groups).collect();
        let [hp, tp, sp, weight, hit_rate, damage] = DEFAULTS.map(compile);
        let (modifier, pk_modifier, party_share) = (1.0, 1.0, None);
        Self { hp, tp, sp, weight, hit_rate, damage, modifier, pk_modifier, party_share, groups }
    }
}

impl Formulas {
    /// Reads a `[formulas]` table. A formula that the table omits keeps its default.
    pub(super) fn read(mut table: Table<'_>, report: &mut Report) -> Self {
        let mut formulas = Self::default();
        let Self {
            hp,
            tp,
            sp,
            weight,
            hit_rate,
            damage,
            modifier,
            pk_modifier,
            party_share,
            groups,
        } = &mut formulas;
        replace(&mut table, KEYS, [hp, tp, sp, weight, hit_rate, damage], report);
        *party_share = compile(&mut table, PARTY_SHARE, report);
        let mut number = |key| table.get(key)?.number(report, 0.0..=1e6);
        *modifier = number("modifier").unwrap_or(*modifier);
        *pk_modifier = number("pk_modifier").unwrap_or(*modifier);
        for node in table.entries(report, "group") {
            let id = node.key.parse().ok().filter(|id| (0..=MAX_CHAR).contains(id));
            if id.is_none() {
                let message = format!("a stat group is a number from 0 to 252, not {:?}", node.key);
                report.error(node, message);
            }
            let (Some(id), Some(mut group)) = (id, node.table(report)) else { continue };
            let Group { damage, accuracy, evade, armor } = groups.entry(id).or_default();
            replace(&mut group, GROUP_KEYS, [damage, accuracy, evade, armor], report);
            group.finish(report);
        }
        table.finish(report);
        formulas
    }
}

fn replace<const N: usize>(
    table: &mut Table<'_>,
    keys: [&'static str; N],
    slots: [&mut Expression; N],
    report: &mut Report,
) {
    for (key, slot) in keys.into_iter().zip(slots) {
        if let Some(expression) = compile(table, key, report) {
            *slot = expression;
        }
    }
}

fn compile(table: &mut Table<'_>, key: &'static str, report: &mut Report) -> Option<Expression> {
    let node = table.get(key)?;
    let parsed = parse(node.string(report)?, Dialect::Infix);
    report.ok(&node, parsed.map_err(|cause| format!("the {key} formula does not compile: {cause}")))
}
