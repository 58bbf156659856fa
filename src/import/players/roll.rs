//! Everyone who comes along, and the rules that hold whichever server they come from.

use std::collections::{BTreeMap, BTreeSet};

use super::books::{Books, Of};
use super::person::{Person, amount};
use super::table::{Row, shown};
use crate::content::Content;
use crate::password;
use crate::protocol::{count, text};
use crate::records::*;
use crate::sim::hub::limits::*;

/// What a login keeps of an account's name, and a new account of its details.
const DETAIL_CHARS: usize = 64;

/// What a client's menu shows, and what a login reads.
const MENU_CHARACTERS: usize = 3;
const MAX_CHARACTERS: usize = 100;

/// How many unknown things of a kind a warning names.
const LISTED: usize = 10;

#[derive(Debug, Default)]
pub(super) struct Account {
    pub record: AccountRecord,
    pub last_address: String,
    pub last_machine: String,
    pub last_login_ms: i64,
    characters: usize,
}

#[derive(Debug, Default)]
pub(super) struct Roll {
    /// By our ids.
    pub accounts: BTreeMap<i32, Account>,
    pub people: BTreeMap<i32, Person>,
    pub guilds: BTreeMap<String, Guild>,
    /// Bans, posts, and what lies on maps.
    pub changes: Vec<Change>,
    account_names: BTreeSet<String>,
    character_names: BTreeSet<String>,
}

/// A name as logins and commands look it up. One that they could not tell from another, or
/// never find, is the host's to change: only they know whose it is.
fn claim(row: &mut Row<'_>, column: &str, most: usize, taken: &mut BTreeSet<String>) -> String {
    let name = row.raw(column).to_lowercase();
    let fault = if name.is_empty() || text::clean(&name, most) != name {
        format!("must be 1 to {most} characters that a client can send")
    } else if name.contains('#') {
        "has a #, which is kept for simulated players".into()
    } else if !taken.insert(name.clone()) {
        "is that of an earlier row, in some letter case".into()
    } else {
        return name;
    };
    row.error(format!("its name {fault}; rename or delete it in a copy of the database"));
    name
}

impl Roll {
    /// `columns` hold its name, and its owner's full name. `hash` is `None` if it is unusable.
    pub fn add_account(
        &mut self,
        row: &mut Row<'_>,
        [name, full_name]: [&str; 2],
        hash: Option<String>,
        created_at_ms: i64,
    ) -> &mut Account {
        row.books.found(Of::Accounts, 1);
        if hash.is_none() {
            row.warn(
                "its password hash is damaged or too costly to check; nobody can log in to it \
                 until `tilekeep account` gives it a password",
            );
        }
        let id = count(self.accounts.len() + 1);
        let record = AccountRecord {
            id,
            name: claim(row, name, DETAIL_CHARS, &mut self.account_names),
            password_hash: hash.unwrap_or(password::LOCKED.into()),
            full_name: row.text(full_name, DETAIL_CHARS),
            location: row.text("location", DETAIL_CHARS),
            email: row.text("email", DETAIL_CHARS),
            created_at_ms,
        };
        self.accounts.entry(id).or_insert(Account { record, ..Account::default() })
    }

    /// Gives our id of it.
    pub fn add_person(&mut self, row: &mut Row<'_>, mut person: Person) -> i32 {
        let id = count(self.people.len() + 1);
        person.record.id = id;
        match person.account.and_then(|account| self.accounts.get_mut(&account)) {
            None => row.warn("it has no account, so it is left out with all that it has"),
            Some(account) => {
                person.record.name = claim(row, "name", NAME_CHARS, &mut self.character_names);
                account.characters += 1;
                let nth = format!(
                    "it is character {} of account {}",
                    account.characters,
                    shown(&account.record.name)
                );
                if account.characters > MAX_CHARACTERS {
                    row.error(format!("{nth}, and the limit is {MAX_CHARACTERS}"));
                } else if account.characters > MENU_CHARACTERS {
                    row.warn(format!(
                        "{nth}; it is kept, but a client's menu may show only {MENU_CHARACTERS}"
                    ));
                }
            }
        }
        self.people.insert(id, person);
        id
    }

    /// Gives its tag. Its ranks have no names yet.
    pub fn add_guild(&mut self, row: &mut Row<'_>, created_at_ms: i64) -> String {
        row.books.found(Of::Guilds, 1);
        let tag = row.raw("tag").trim().to_ascii_uppercase();
        let charter = Charter {
            name: row.text("name", GUILD_NAME_CHARS),
            description: row.text("description", DESCRIPTION_CHARS),
            created_at_ms,
            ..Charter::default()
        };
        let guild = Guild { charter, bank: amount(row, "bank", Of::GuildGold), ..Guild::default() };
        let is_repeated = self.guilds.insert(tag.clone(), guild).is_some();
        if is_repeated || tag.is_empty() || text::clean(&tag, 3) != tag {
            row.error(
                "its tag must be 1 to 3 characters that no other guild has; change it in a copy \
                 of the database",
            );
        }
        tag
    }

    /// `index` counts from 0.
    pub fn name_rank(&mut self, row: &mut Row<'_>, tag: Option<&str>, index: i64, name: &str) {
        let guild = tag.and_then(|tag| self.guilds.get_mut(tag));
        match guild.and_then(|it| it.charter.ranks.get_mut(usize::try_from(index).ok()?)) {
            Some(rank) => *rank = row.mended("the rank", name, text::clean(name, RANK_CHARS)),
            None => row.warn(format!("{} is no rank of any guild, and is left out", shown(name))),
        }
    }

    /// The membership of a character that names a guild.
    pub fn membership(&self, row: &mut Row<'_>, tag: Option<&str>) -> Option<(String, i32)> {
        row.books.found(Of::GuildMembers, 1);
        let Some(tag) = tag.filter(|tag| self.guilds.contains_key(*tag)) else {
            row.books.left_out(Of::GuildMembers, 1);
            row.warn("its guild does not exist, so it is in none");
            return None;
        };
        //  What is no rank gives no power.
        let rank = match row.raw("guild_rank").parse::<usize>() {
            Ok(rank @ ..=RANKS) => rank,
            _ => {
                row.warn(format!("its guild_rank is not 0 to {RANKS}; it becomes {RANKS}"));
                RANKS
            }
        };
        Some((tag.into(), count(rank)))
    }

    pub fn add_ban(&mut self, row: &mut Row<'_>, ban: Ban) {
        row.books.found(Of::Bans, 1);
        if ban.of == Caller::default() {
            row.books.left_out(Of::Bans, 1);
            return row.warn("it names nobody, and is left out");
        }
        self.changes.push(Change::Ban(Box::new(Ban { reason: "imported".into(), ..ban })));
    }

    /// Once everything is read.
    pub fn leave_out_orphans(&mut self, books: &mut Books) {
        for (_, orphan) in self.people.extract_if(.., |_, person| person.account.is_none()) {
            orphan.leave_out(books);
        }
    }

    /// Many of these mean that the database is another world's.
    pub fn warn_of_the_unknown(&self, content: &Content, books: &mut Books) {
        let (mut items, mut spells) = (BTreeSet::<i32>::new(), BTreeSet::<i32>::new());
        let mut homes = BTreeSet::new();
        for Person { record, .. } in self.people.values() {
            let Belongings { locker, worn, spells: known, .. } = &record.belongings;
            items.extend(record.items.keys().chain(locker.keys()).chain(worn));
            spells.extend(known.keys());
            homes.insert(record.repute.home.as_str());
        }
        items.retain(|id| *id != 0 && !content.items.contains_key(id));
        spells.retain(|id| !content.spells.contains_key(id));
        homes.retain(|home| !home.is_empty() && content.town.home_called(home).is_none());
        let [items, spells] = [items, spells].map(|ids| ids.iter().map(i32::to_string).collect());
        let homes = Vec::from_iter(homes.into_iter().map(shown));
        for (what, mut unknown) in [("items", items), ("spells", spells), ("homes", homes)] {
            if !unknown.is_empty() {
                let more = if unknown.len() > LISTED { " and more" } else { "" };
                unknown.truncate(LISTED);
                books.warn(format!(
                    "characters have {what} that the world does not, which are kept but hidden: \
                     {}{more}",
                    unknown.join(", ")
                ));
            }
        }
    }
}
