//! What an import of players has to tell: its faults, and whether everything is accounted for.

use std::collections::BTreeMap;

use crate::content::report::{Place, Report};
use crate::store::link::{Link, bound};

/// After these many warnings and errors, the database is refused.
const MAX_FAULTS: usize = 100_000;

macro_rules! totals {
    ($($variant:ident $key:literal $sql:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Of { $($variant),* }

        /// Each with its name, and the way to count it in our database.
        const ALL: &[(Of, &str, &str)] = &[$((Of::$variant, $key, $sql)),*];
    };
}

totals! {
    Accounts "accounts" "SELECT count(*) FROM accounts",
    Characters "characters" "SELECT count(*) FROM characters",
    Experience "experience" "SELECT sum(experience) FROM characters",
    CarriedGold "carried_gold" "SELECT sum(amount) FROM inventory WHERE item_id = 1",
    CarriedItems "carried_items" "SELECT sum(amount) FROM inventory WHERE item_id <> 1",
    WornItems "worn_items" "SELECT count(*) FROM equipment",
    BankGold "bank_gold" "SELECT sum(bank_gold) FROM characters",
    LockerItems "locker_items" "SELECT sum(amount) FROM lockers",
    Spells "spells" "SELECT count(*) FROM spells",
    Quests "quest_progress" "SELECT count(*) FROM quests",
    Guilds "guilds" "SELECT count(*) FROM guilds",
    GuildMembers "guild_members" "SELECT count(*) FROM guild_members",
    GuildGold "guild_gold" "SELECT sum(bank) FROM guilds",
    Married "married_characters" "SELECT count(*) FROM marriages WHERE partner <> ''",
    Bans "bans" "SELECT count(*) FROM bans",
    Posts "board_posts" "SELECT count(*) FROM posts",
    GroundItems "ground_items" "SELECT sum(amount) FROM ground_items",
    ChestItems "chest_items" "SELECT sum(amount) FROM chest_items",
}

/// Wide enough for any sum of 64-bit amounts.
pub(super) type Sum = i128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Total {
    pub key: &'static str,
    pub source: Sum,
    /// There is a warning for all of it.
    pub left_out: Sum,
    pub imported: Sum,
}

#[derive(Debug, Default)]
pub(super) struct Books {
    /// The file that is being read.
    pub place: Place,
    pub report: Report,
    /// The tables and columns that nothing reads.
    pub passed_over: Vec<String>,
    source: BTreeMap<Of, Sum>,
    left_out: BTreeMap<Of, Sum>,
}

impl Books {
    pub fn warn(&mut self, fault: String) {
        if self.has_room() {
            self.report.warn(self.place.clone(), fault);
        }
    }

    pub fn error(&mut self, fault: String) {
        if self.has_room() {
            self.report.error(self.place.clone(), fault);
        }
    }

    fn has_room(&mut self) -> bool {
        let faults = self.report.warnings.len() + self.report.errors.len();
        if faults == MAX_FAULTS {
            self.report.error(self.place.clone(), format!("it has over {MAX_FAULTS} faults"));
        }
        faults < MAX_FAULTS
    }

    pub fn pass_over(&mut self, what: String) {
        self.passed_over.push(what);
    }

    /// An amount below 0 is nothing.
    pub fn found(&mut self, of: Of, amount: impl Into<Sum>) {
        *self.source.entry(of).or_default() += amount.into().max(0);
    }

    /// The caller has warned of it.
    pub fn left_out(&mut self, of: Of, amount: impl Into<Sum>) {
        *self.left_out.entry(of).or_default() += amount.into().max(0);
    }

    /// Counts our side from the database, not from what was meant to go into it.
    pub(super) async fn balance(&mut self, ours: &mut dyn Link) -> sqlx::Result<Vec<Total>> {
        let mut totals = Vec::new();
        for &(of, key, sql) in ALL {
            let row = bound!(sql).fetch_optional(ours).await?.ok_or(sqlx::Error::RowNotFound)?;
            let imported = row.get::<Option<i64>>(0)?.unwrap_or(0).into();
            let [source, left_out] =
                [&self.source, &self.left_out].map(|sums| sums.get(&of).copied().unwrap_or(0));
            if source - left_out != imported {
                self.error(format!(
                    "its {key} come to {source}, less {left_out} left out, but the new database \
                     has {imported}; please report this as a bug"
                ));
            }
            totals.push(Total { key, source, left_out, imported });
        }
        Ok(totals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::open::open;

    #[tokio::test]
    async fn a_difference_with_no_reason_given_is_an_error() {
        let (mut books, mut empty) =
            (Books::default(), open(&crate::content::settings::Database::Memory).await.unwrap());
        books.found(Of::BankGold, 5);
        books.left_out(Of::BankGold, 5);
        books.found(Of::Spells, 2);
        books.left_out(Of::Spells, 1);
        books.balance(&mut *empty.link).await.unwrap();
        let [error] = &books.report.errors[..] else { panic!("{:?}", books.report) };
        assert!(error.message.starts_with("its spells come to 2, less 1 left out"), "{error}");
    }

    #[test]
    fn too_many_warnings_become_one_error() {
        let mut books = Books::default();
        (0..MAX_FAULTS + 5).for_each(|_| books.warn(String::new()));
        assert_eq!((books.report.warnings.len(), books.report.errors.len()), (MAX_FAULTS, 1));
    }
}
