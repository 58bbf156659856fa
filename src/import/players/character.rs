//! One imported character, and the columns that both old servers have for it.

use super::audit::{Audit, Sum};
use super::table::Row;
use crate::content::traits::MAX_KARMA;
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT};
use crate::records::limits::LABEL_CHARS;
use crate::records::*;
use crate::store::import::Quantity;

const GOLD: i64 = 1;

/// The columns that both servers name alike.
const COLUMNS: &str = "title home fiance partner class gender race map x y direction \
    sitting hidden? level hp tp karma usage guild_rank";

/// The names of the columns that the servers name differently.
pub(super) struct Columns {
    pub hair_style: &'static str,
    pub hair_color: &'static str,
    pub experience: &'static str,
    pub stat_points: &'static str,
    pub skill_points: &'static str,
    pub base: [&'static str; 6],
    pub bank_gold: &'static str,
    pub locker_upgrades: &'static str,
}

impl Columns {
    /// Lists all the columns of a character, starting with `own`, the columns specific to one
    /// server.
    pub fn with(&self, own: &str) -> String {
        let Self { hair_style, hair_color, experience, stat_points, skill_points, .. } = self;
        let Self { base, bank_gold, locker_upgrades, .. } = self;
        format!(
            "{own} {COLUMNS} {hair_style} {hair_color} {experience} {stat_points} {skill_points} \
             {} {bank_gold} {locker_upgrades}",
            base.join(" ")
        )
    }
}

#[derive(Debug, Default)]
pub(super) struct Character {
    /// The new id of the character's account. A character with no account is left out.
    pub account: Option<i32>,
    pub record: CharacterRecord,
    pub marriage: Marriage,
    /// The tag of the character's guild, and the character's rank in it.
    pub guild: Option<(String, i32)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Storage {
    Carried,
    Locker,
}

impl Storage {
    fn quantity(self, item: i64) -> Quantity {
        match self {
            Self::Carried if item == GOLD => Quantity::CarriedGold,
            Self::Carried => Quantity::CarriedItems,
            Self::Locker => Quantity::LockerItems,
        }
    }
}

/// Reads a number, and counts it in the totals.
pub(super) fn counted_number(row: &mut Row<'_>, column: &str, quantity: Quantity) -> i32 {
    let found = row.long(column);
    let kept = row.within(column, found, 0..=i32::MAX);
    row.audit.found(quantity, found);
    row.audit.left_out(quantity, found.max(0) - i64::from(kept));
    kept
}

/// Returns the id if it can be sent to clients.
pub(super) fn sendable(id: i64) -> Option<i32> {
    i32::try_from(id).ok().filter(|id| (1..=MAX_SHORT).contains(id))
}

impl Character {
    pub fn read(row: &mut Row<'_>, columns: &Columns) -> Self {
        // A field that the old servers lack keeps its default.
        let mut record = CharacterRecord::default();
        let CharacterRecord { class, looks, progress, standing, belongings, repute, .. } =
            &mut record;
        *class = row.number("class", MAX_CHAR);
        looks.gender = row.number("gender", 1);
        looks.hair_style = row.number(columns.hair_style, MAX_CHAR);
        looks.hair_color = row.number(columns.hair_color, MAX_CHAR);
        looks.skin = row.number("race", MAX_CHAR);
        progress.level = row.number("level", MAX_CHAR);
        progress.experience = counted_number(row, columns.experience, Quantity::Experience);
        progress.stat_points = row.number(columns.stat_points, MAX_SHORT);
        progress.skill_points = row.number(columns.skill_points, MAX_SHORT);
        progress.base = columns.base.map(|column| row.number(column, MAX_SHORT));
        standing.spot.map = row.number("map", MAX_SHORT);
        standing.spot.tile = at(row.number("x", MAX_CHAR), row.number("y", MAX_CHAR));
        standing.direction = row.number("direction", 3).into();
        standing.sitting = row.long("sitting") != 0;
        standing.hp = row.number("hp", MAX_SHORT);
        standing.tp = row.number("tp", MAX_SHORT);
        belongings.bank_gold = counted_number(row, columns.bank_gold, Quantity::BankGold);
        belongings.locker_upgrades = row.number(columns.locker_upgrades, MAX_CHAR);
        repute.karma = row.number("karma", MAX_KARMA);
        repute.title = row.text("title", LABEL_CHARS);
        repute.home = row.text("home", LABEL_CHARS);
        // EOSERV's higher bits hide an admin from lists, but not from sight.
        repute.hidden = row.long("hidden") & 1 == 1;
        record.played_minutes = row.number("usage", i32::MAX);
        let [fiance, partner] =
            ["fiance", "partner"].map(|column| row.text(column, LABEL_CHARS).to_ascii_lowercase());
        row.audit.found(Quantity::Characters, 1);
        row.audit.found(Quantity::Married, !partner.is_empty());
        Self { record, marriage: Marriage { fiance, partner }, ..Self::default() }
    }

    /// Adds a stack of items. Two stacks of the same item are merged.
    pub fn add_item(&mut self, row: &mut Row<'_>, storage: Storage, item: i64, amount: i64) {
        let (total, amounts) = (storage.quantity(item), self.amounts(storage));
        row.audit.found(total, amount);
        let Some(id) = sendable(item).filter(|_| amount > 0) else {
            row.audit.left_out(total, amount);
            return row.warn(format!("{amount} of item {item} cannot be owned, and is left out"));
        };
        let held = amounts.entry(id).or_default();
        let sum = Sum::from(*held) + Sum::from(amount);
        *held = sum.try_into().unwrap_or(i32::MAX);
        if sum > Sum::from(*held) {
            row.audit.left_out(total, sum - Sum::from(*held));
            row.warn(format!("{sum} of item {item} is more than a stack holds; {held} are kept"));
        }
    }

    fn amounts(&mut self, storage: Storage) -> &mut Amounts {
        match storage {
            Storage::Carried => &mut self.record.items,
            Storage::Locker => &mut self.record.belongings.locker,
        }
    }

    pub fn wear(&mut self, row: &mut Row<'_>, slot: usize, item: i64) {
        row.audit.found(Quantity::WornItems, item != 0);
        match (self.record.belongings.worn.get_mut(slot), sendable(item)) {
            (Some(worn), Some(id)) => *worn = id,
            _ if item == 0 => {}
            _ => {
                row.audit.left_out(Quantity::WornItems, 1);
                row.warn(format!("item {item} cannot be worn in slot {slot}, and is left out"));
            }
        }
    }

    pub fn add_spell(&mut self, row: &mut Row<'_>, spell: i64, level: i64) {
        row.audit.found(Quantity::Spells, 1);
        let Some(id) = sendable(spell) else {
            row.audit.left_out(Quantity::Spells, 1);
            return row.warn(format!("there can be no spell {spell}; it is left out"));
        };
        let level = row.within(format_args!("the level of spell {id}"), level, 0..=MAX_SHORT);
        let spells = &mut self.record.belongings.spells;
        if let Some(known) = spells.insert(id, level) {
            spells.insert(id, level.max(known));
            row.audit.left_out(Quantity::Spells, 1);
            row.warn(format!("spell {id} is known twice; the higher level is kept"));
        }
    }

    pub fn add_quest(&mut self, row: &mut Row<'_>, quest: i64, progress: QuestProgress) {
        row.audit.found(Quantity::Quests, 1);
        let quests = &mut self.record.belongings.quests;
        let fault = match i32::try_from(quest) {
            Ok(id) if quests.contains_key(&id) => "has progress twice; the first is kept",
            Ok(id @ 0..) => return drop(quests.insert(id, progress)),
            _ => "cannot exist; its progress is left out",
        };
        row.audit.left_out(Quantity::Quests, 1);
        row.warn(format!("quest {quest} {fault}"));
    }

    /// Counts the character and all that it has as left out.
    pub fn leave_out(&self, audit: &mut Audit) {
        audit.left_out(Quantity::Characters, 1);
        audit.left_out(Quantity::Experience, self.record.progress.experience);
        audit.left_out(Quantity::GuildMembers, self.guild.is_some());
        audit.left_out(Quantity::Married, !self.marriage.partner.is_empty());
        self.leave_out_belongings(audit);
    }

    pub fn leave_out_belongings(&self, audit: &mut Audit) {
        let Belongings { worn, bank_gold, locker, spells, quests, .. } = &self.record.belongings;
        for (storage, amounts) in
            [(Storage::Carried, &self.record.items), (Storage::Locker, locker)]
        {
            for (&item, &amount) in amounts {
                audit.left_out(storage.quantity(item.into()), amount);
            }
        }
        audit.left_out(Quantity::BankGold, *bank_gold);
        audit.left_out(Quantity::WornItems, worn.iter().filter(|item| **item != 0).count() as Sum);
        audit.left_out(Quantity::Spells, spells.len() as Sum);
        audit.left_out(Quantity::Quests, quests.len() as Sum);
    }
}
