//! One character on its way over, and what both old servers say of it alike.

use super::books::{Books, Of, Sum};
use super::table::Row;
use crate::content::Spot;
use crate::content::traits::MAX_KARMA;
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT};
use crate::records::*;
use crate::sim::hub::limits::LABEL_CHARS;

const GOLD: i64 = 1;

/// The columns that both servers name alike.
const COLUMNS: &str = "title home fiance partner class gender race map x y direction \
    sitting hidden? level hp tp karma usage guild_rank";

/// The others.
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
pub(super) struct Person {
    /// Our id of it. A character with none is left out.
    pub account: Option<i32>,
    pub record: CharacterRecord,
    pub marriage: Marriage,
    /// Its tag and the member's rank.
    pub guild: Option<(String, i32)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Keeping {
    Carried,
    Locker,
}

impl Keeping {
    fn total(self, item: i64) -> Of {
        match self {
            Self::Carried if item == GOLD => Of::CarriedGold,
            Self::Carried => Of::CarriedItems,
            Self::Locker => Of::LockerItems,
        }
    }
}

/// A number that is counted in the totals.
pub(super) fn amount(row: &mut Row<'_>, column: &str, of: Of) -> i32 {
    let found = row.big(column);
    let kept = row.within(column, found, 0..=i32::MAX);
    row.books.found(of, found);
    row.books.left_out(of, found.max(0) - i64::from(kept));
    kept
}

/// An id that clients can be sent.
pub(super) fn sendable(id: i64) -> Option<i32> {
    i32::try_from(id).ok().filter(|id| (1..=MAX_SHORT).contains(id))
}

impl Person {
    pub fn read(row: &mut Row<'_>, columns: &Columns) -> Self {
        let record = CharacterRecord {
            class: row.number("class", MAX_CHAR),
            looks: Looks {
                gender: row.number("gender", 1),
                hair_style: row.number(columns.hair_style, MAX_CHAR),
                hair_color: row.number(columns.hair_color, MAX_CHAR),
                skin: row.number("race", MAX_CHAR),
            },
            progress: Progress {
                level: row.number("level", MAX_CHAR),
                experience: amount(row, columns.experience, Of::Experience),
                stat_points: row.number(columns.stat_points, MAX_SHORT),
                skill_points: row.number(columns.skill_points, MAX_SHORT),
                base: columns.base.map(|column| row.number(column, MAX_SHORT)),
            },
            standing: Standing {
                spot: Spot {
                    map: row.number("map", MAX_SHORT),
                    tile: at(row.number("x", MAX_CHAR), row.number("y", MAX_CHAR)),
                },
                direction: row.number("direction", 3).into(),
                sitting: row.big("sitting") != 0,
                hp: row.number("hp", MAX_SHORT),
                tp: row.number("tp", MAX_SHORT),
            },
            belongings: Belongings {
                bank_gold: amount(row, columns.bank_gold, Of::BankGold),
                locker_upgrades: row.number(columns.locker_upgrades, MAX_CHAR),
                ..Belongings::default()
            },
            repute: Repute {
                karma: row.number("karma", MAX_KARMA),
                title: row.text("title", LABEL_CHARS),
                home: row.text("home", LABEL_CHARS),
                // EOSERV's higher bits hide an admin from lists, but not from sight.
                hidden: row.big("hidden") & 1 == 1,
                ..Repute::default()
            },
            played_minutes: row.number("usage", i32::MAX),
            ..CharacterRecord::default()
        };
        let [fiance, partner] =
            ["fiance", "partner"].map(|column| row.text(column, LABEL_CHARS).to_ascii_lowercase());
        row.books.found(Of::Characters, 1);
        row.books.found(Of::Married, !partner.is_empty());
        Self { record, marriage: Marriage { fiance, partner }, ..Self::default() }
    }

    /// Two stacks of one item become one.
    pub fn give(&mut self, row: &mut Row<'_>, keeping: Keeping, item: i64, amount: i64) {
        let (total, amounts) = (keeping.total(item), self.amounts(keeping));
        row.books.found(total, amount);
        let Some(id) = sendable(item).filter(|_| amount > 0) else {
            row.books.left_out(total, amount);
            return row.warn(format!("{amount} of item {item} cannot be owned, and is left out"));
        };
        let held = amounts.entry(id).or_default();
        let sum = Sum::from(*held) + Sum::from(amount);
        *held = sum.try_into().unwrap_or(i32::MAX);
        if sum > Sum::from(*held) {
            row.books.left_out(total, sum - Sum::from(*held));
            row.warn(format!("{sum} of item {item} is more than a stack holds; {held} are kept"));
        }
    }

    fn amounts(&mut self, keeping: Keeping) -> &mut Amounts {
        match keeping {
            Keeping::Carried => &mut self.record.items,
            Keeping::Locker => &mut self.record.belongings.locker,
        }
    }

    pub fn wear(&mut self, row: &mut Row<'_>, slot: usize, item: i64) {
        row.books.found(Of::WornItems, item != 0);
        match (self.record.belongings.worn.get_mut(slot), sendable(item)) {
            (Some(worn), Some(id)) => *worn = id,
            _ if item == 0 => {}
            _ => {
                row.books.left_out(Of::WornItems, 1);
                row.warn(format!("item {item} cannot be worn in slot {slot}, and is left out"));
            }
        }
    }

    pub fn teach(&mut self, row: &mut Row<'_>, spell: i64, level: i64) {
        row.books.found(Of::Spells, 1);
        let Some(id) = sendable(spell) else {
            row.books.left_out(Of::Spells, 1);
            return row.warn(format!("there can be no spell {spell}; it is left out"));
        };
        let level = row.within(format_args!("the level of spell {id}"), level, 0..=MAX_SHORT);
        let spells = &mut self.record.belongings.spells;
        if let Some(known) = spells.insert(id, level) {
            spells.insert(id, level.max(known));
            row.books.left_out(Of::Spells, 1);
            row.warn(format!("spell {id} is known twice; the higher level is kept"));
        }
    }

    pub fn resume(&mut self, row: &mut Row<'_>, quest: i64, progress: QuestProgress) {
        row.books.found(Of::Quests, 1);
        let quests = &mut self.record.belongings.quests;
        let fault = match i32::try_from(quest) {
            Ok(id) if quests.contains_key(&id) => "has progress twice; the first is kept",
            Ok(id @ 0..) => return drop(quests.insert(id, progress)),
            _ => "cannot exist; its progress is left out",
        };
        row.books.left_out(Of::Quests, 1);
        row.warn(format!("quest {quest} {fault}"));
    }

    /// Accounts for it and all that it has.
    pub fn leave_out(&self, books: &mut Books) {
        books.left_out(Of::Characters, 1);
        books.left_out(Of::Experience, self.record.progress.experience);
        books.left_out(Of::GuildMembers, self.guild.is_some());
        books.left_out(Of::Married, !self.marriage.partner.is_empty());
        self.leave_out_belongings(books);
    }

    pub fn leave_out_belongings(&self, books: &mut Books) {
        let Belongings { worn, bank_gold, locker, spells, quests, .. } = &self.record.belongings;
        for (keeping, amounts) in
            [(Keeping::Carried, &self.record.items), (Keeping::Locker, locker)]
        {
            for (&item, &amount) in amounts {
                books.left_out(keeping.total(item.into()), amount);
            }
        }
        books.left_out(Of::BankGold, *bank_gold);
        books.left_out(Of::WornItems, worn.iter().filter(|item| **item != 0).count() as Sum);
        books.left_out(Of::Spells, spells.len() as Sum);
        books.left_out(Of::Quests, quests.len() as Sum);
    }
}
