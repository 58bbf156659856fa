//! Fills a new database with imported players, and counts what it then holds.

use std::path::Path;

use super::open::open;
use super::schema::Columns;
use super::statement::{Statement, ToValue, sql};
use super::{changes, characters};
use crate::content::settings::Database;
use crate::records::{AccountRecord, Change, CharacterRecord};

/// The number of statements that are run in one trip to SQLite's thread.
const STATEMENTS_AT_ONCE: usize = 2000;

#[derive(Debug, Default)]
pub(crate) struct ImportedAccount {
    pub record: AccountRecord,
    pub last_address: String,
    pub last_machine: String,
    pub last_login_ms: i64,
}

/// Something to put into a new database, after whatever it refers to. Records keep their ids.
pub(crate) enum Entry {
    Account(Box<ImportedAccount>),
    Character {
        account: i32,
        record: Box<CharacterRecord>,
    },
    /// More items, spells or quests of a character that has been entered.
    Belongings(Box<CharacterRecord>),
    Change(Change),
}

/// Creates an SQLite database that holds `entries`.
pub(crate) async fn create(
    path: &Path,
    entries: impl Iterator<Item = Entry>,
) -> Result<(), String> {
    let mut opened = open(&Database::File(path.into())).await?;
    let mut statements = vec![sql!("BEGIN")];
    for entry in entries {
        match entry {
            Entry::Account(account) => {
                let mut cells = account.record.cells();
                cells.push(("last_address", account.last_address.value()));
                cells.push(("last_machine", account.last_machine.value()));
                cells.push(("last_login_ms", account.last_login_ms.value()));
                statements.push(Statement::insert("accounts", &[], cells));
            }
            Entry::Character { account, record } => {
                statements.push(characters::insert(account, &record));
                statements.extend(characters::insert_belongings(&record));
            }
            Entry::Belongings(record) => statements.extend(characters::insert_belongings(&record)),
            Entry::Change(change) => changes::write(&change, changes::NO_KEY, &mut statements),
        }
        if statements.len() >= STATEMENTS_AT_ONCE {
            opened.db.run(std::mem::take(&mut statements)).await?;
        }
    }
    statements.push(sql!(
        "INSERT INTO ledger_balances
         SELECT holder, item_id, sum(amount) FROM ledger_holdings GROUP BY holder, item_id"
    ));
    statements.push(sql!("COMMIT"));
    opened.db.run(statements).await?;
    opened.close().await
}

macro_rules! quantities {
    ($($variant:ident $key:literal $sql:literal,)*) => {
        /// A kind of thing that an import counts, so that it can account for every one.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Quantity { $($variant),* }

        /// Each quantity has a name in reports, and the SQL that counts it.
        const QUANTITIES: &[(Quantity, &str, &str)] = &[$((Quantity::$variant, $key, $sql)),*];
    };
}

quantities! {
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

/// How much of a quantity a database holds.
pub(crate) struct Count {
    pub quantity: Quantity,
    pub key: &'static str,
    pub amount: i64,
}

/// Counts each quantity. It opens the database as a server does, which also moves the counters
/// past the ids of the imported rows.
pub(crate) async fn count(database: &Database) -> Result<Vec<Count>, String> {
    let mut opened = open(database).await?;
    let mut counts = Vec::new();
    for &(quantity, key, select) in QUANTITIES {
        counts.push(Count { quantity, key, amount: opened.db.number(sql!(select)).await? });
    }
    opened.close().await?;
    Ok(counts)
}
