//! Sends what has been read on to the new database, after the checks that apply to both kinds of
//! old server. It keeps little more than names, so that its memory does not grow with belongings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::SyncSender;

use super::audit::Audit;
use super::character::{Character, counted_number};
use super::table::{Row, excerpt};
use crate::content::Content;
use crate::password;
use crate::protocol::{count, text};
use crate::records::limits::*;
use crate::records::*;
use crate::store::import::{Entry, ImportedAccount, Quantity};

/// The most characters that a login keeps of an account's name, and that a new account keeps of
/// each detail.
const DETAIL_CHARS: usize = 64;

/// A client's menu shows this many characters.
const MENU_CHARACTERS: usize = 3;

/// A warning lists at most this many unknown things of one kind.
const LISTED: usize = 10;

pub(super) struct Contents {
    writer: SyncSender<Entry>,
    /// The accounts, by their new ids.
    accounts: BTreeMap<i32, Account>,
    account_names: BTreeSet<String>,
    character_names: BTreeSet<String>,
    guilds: BTreeMap<String, Guild>,
    /// The memberships and marriages, which have to wait for the guilds.
    ties: Vec<SocietyChange>,
    /// The name of each account that no password opens, and the message that says why.
    locked: Vec<(String, String)>,
    /// What the characters have, so that it can be looked for in the world.
    items: BTreeSet<i32>,
    spells: BTreeSet<i32>,
    homes: BTreeSet<String>,
}

struct Account {
    name: String,
    characters: usize,
}

/// An old hash in our form, or why it is unusable.
pub(super) type Hash = Result<String, &'static str>;

pub(super) const DAMAGED_HASH: &str = "its password hash is damaged or too costly to check";

/// Reads a name in the form that logins and commands look up. A repeated or unusable name is an
/// error, since only the host can decide who should have it.
fn claim_name(
    row: &mut Row<'_>,
    column: &str,
    most: usize,
    taken: &mut BTreeSet<String>,
) -> String {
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

impl Contents {
    pub fn new(writer: SyncSender<Entry>) -> Self {
        Self {
            writer,
            accounts: BTreeMap::new(),
            account_names: BTreeSet::new(),
            character_names: BTreeSet::new(),
            guilds: BTreeMap::new(),
            ties: Vec::new(),
            locked: Vec::new(),
            items: BTreeSet::new(),
            spells: BTreeSet::new(),
            homes: BTreeSet::new(),
        }
    }

    fn send(&self, entry: Entry) {
        // If the writer has failed, the rows are still read, so that one run lists every fault.
        let _ = self.writer.send(entry);
    }

    pub fn add_changes(&self, changes: impl IntoIterator<Item = Change>) {
        changes.into_iter().for_each(|change| self.send(Entry::Change(change)));
    }

    /// Adds an account and returns its new id. `name` and `full_name` are column names, and
    /// `account` has what each old server stores in its own way.
    pub fn add_account(
        &mut self,
        row: &mut Row<'_>,
        [name, full_name]: [&str; 2],
        hash: Hash,
        mut account: ImportedAccount,
    ) -> i32 {
        row.audit.found(Quantity::Accounts, 1);
        let id = count(self.accounts.len() + 1);
        let name = claim_name(row, name, DETAIL_CHARS, &mut self.account_names);
        let password_hash = hash.unwrap_or_else(|why| {
            self.locked.push((name.clone(), row.about(why)));
            password::LOCKED.into()
        });
        self.accounts.insert(id, Account { name: name.clone(), characters: 0 });
        account.record = AccountRecord {
            id,
            name,
            password_hash,
            full_name: row.text(full_name, DETAIL_CHARS),
            location: row.text("location", DETAIL_CHARS),
            email: row.text("email", DETAIL_CHARS),
            ..account.record
        };
        self.send(Entry::Account(account.into()));
        id
    }

    pub fn account_name(&self, id: i32) -> Option<&str> {
        Some(&self.accounts.get(&id)?.name)
    }

    /// Adds a character and returns its new id, or `None` if it is left out.
    pub fn add_character(&mut self, row: &mut Row<'_>, character: Character) -> Option<i32> {
        let owner = character.account.and_then(|id| Some((id, self.accounts.get_mut(&id)?)));
        let Some((account, owner)) = owner else {
            row.warn("it has no account, so it is left out with all that it has");
            character.leave_out(row.audit);
            return None;
        };
        let Character { mut record, marriage, guild, .. } = character;
        let id = count(self.character_names.len() + 1);
        let name = claim_name(row, "name", NAME_CHARS, &mut self.character_names);
        (record.id, record.name) = (id, name.clone());
        owner.characters += 1;
        let nth =
            format!("it is character {} of account {}", owner.characters, excerpt(&owner.name));
        if owner.characters > MAX_CHARACTERS {
            row.error(format!("{nth}, and the limit is {MAX_CHARACTERS}"));
        } else if owner.characters > MENU_CHARACTERS {
            row.warn(format!(
                "{nth}; it is kept, but a client's menu may show only {MENU_CHARACTERS}"
            ));
        }
        if let Some((tag, rank)) = guild {
            self.ties.push(SocietyChange::Member { name: name.clone(), tag, rank });
        }
        if marriage != Marriage::default() {
            self.ties.push(SocietyChange::Marriage { name, marriage });
        }
        self.note_what_it_has(&record);
        self.send(Entry::Character { account, record: record.into() });
        Some(id)
    }

    /// Adds the items, spells and quests in `record` to the character that has its id.
    pub fn add_belongings(&mut self, record: CharacterRecord) {
        self.note_what_it_has(&record);
        self.send(Entry::Belongings(record.into()));
    }

    fn note_what_it_has(&mut self, record: &CharacterRecord) {
        let Belongings { locker, worn, spells, .. } = &record.belongings;
        self.items.extend(record.items.keys().chain(locker.keys()).chain(worn));
        self.spells.extend(spells.keys());
        self.homes.insert(record.repute.home.clone());
    }

    /// Adds a guild and returns its tag. The guild's ranks have no names yet.
    pub fn add_guild(&mut self, row: &mut Row<'_>, created_at_ms: i64) -> String {
        row.audit.found(Quantity::Guilds, 1);
        let tag = row.raw("tag").trim().to_ascii_uppercase();
        let charter = Charter {
            name: row.text("name", GUILD_NAME_CHARS),
            description: row.text("description", DESCRIPTION_CHARS),
            created_at_ms,
            ..Charter::default()
        };
        let guild = Guild {
            charter,
            bank: counted_number(row, "bank", Quantity::GuildGold),
            ..Guild::default()
        };
        let is_repeated = self.guilds.insert(tag.clone(), guild).is_some();
        if is_repeated || tag.is_empty() || text::clean(&tag, 3) != tag {
            row.error(
                "its tag must be 1 to 3 characters that no other guild has; change it in a copy \
                 of the database",
            );
        }
        tag
    }

    /// Names one of a guild's ranks. `index` counts from 0.
    pub fn name_rank(&mut self, row: &mut Row<'_>, tag: Option<&str>, index: i64, name: &str) {
        let guild = tag.and_then(|tag| self.guilds.get_mut(tag));
        match guild.and_then(|it| it.charter.ranks.get_mut(usize::try_from(index).ok()?)) {
            Some(rank) => *rank = row.cleaned("the rank", name, text::clean(name, RANK_CHARS)),
            None => row.warn(format!("{} is no rank of any guild, and is left out", excerpt(name))),
        }
    }

    /// Returns the tag and the rank of a character whose row names a guild.
    pub fn membership(&self, row: &mut Row<'_>, tag: Option<&str>) -> Option<(String, i32)> {
        row.audit.found(Quantity::GuildMembers, 1);
        let Some(tag) = tag.filter(|tag| self.guilds.contains_key(*tag)) else {
            row.audit.left_out(Quantity::GuildMembers, 1);
            row.warn("its guild does not exist, so it is in none");
            return None;
        };
        // A damaged rank becomes the lowest, so that it gives no power.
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
        row.audit.found(Quantity::Bans, 1);
        if ban.of == Caller::default() {
            row.audit.left_out(Quantity::Bans, 1);
            return row.warn("it names nobody, and is left out");
        }
        self.add_changes([Change::Ban(Box::new(Ban { reason: "imported".into(), ..ban }))]);
    }

    /// Adds the guilds and marriages, once everything is read. Returns the locked accounts' names.
    pub fn finish(mut self, audit: &mut Audit) -> Vec<String> {
        for (tag, Guild { charter, bank, .. }) in std::mem::take(&mut self.guilds) {
            let charter = SocietyChange::Charter { tag: tag.clone(), charter: charter.into() };
            let bank = SocietyChange::GuildBank { tag, change: bank };
            self.add_changes([charter, bank].map(Change::Society));
        }
        let ties = std::mem::take(&mut self.ties);
        self.add_changes(ties.into_iter().map(Change::Society));
        match self.locked.first() {
            Some((_, why)) if self.locked.len() == self.accounts.len() => audit.error(format!(
                "every account would be locked, so nobody could log in; the first is {why}"
            )),
            _ => self.locked.iter().for_each(|(_, why)| {
                audit.warn(format!(
                    "{why}; nobody can log in to it until `tilekeep account` gives it a password"
                ))
            }),
        }
        self.locked.into_iter().map(|(name, _)| name).collect()
    }

    /// Warns of the items, spells and homes that the world lacks. If there are many, the database
    /// probably belongs to another world.
    pub fn warn_of_the_unknown(&self, content: &Content, audit: &mut Audit) {
        let items = self.items.iter().filter(|id| **id != 0 && !content.items.contains_key(id));
        let spells = self.spells.iter().filter(|id| !content.spells.contains_key(id));
        let is_unknown =
            |home: &&String| !home.is_empty() && content.town.home_called(home).is_none();
        let homes = Vec::from_iter(self.homes.iter().filter(is_unknown).map(|home| excerpt(home)));
        let (items, spells) =
            (items.map(i32::to_string).collect(), spells.map(i32::to_string).collect());
        for (what, mut unknown) in [("items", items), ("spells", spells), ("homes", homes)] {
            if !unknown.is_empty() {
                let more = if unknown.len() > LISTED { " and more" } else { "" };
                unknown.truncate(LISTED);
                audit.warn(format!(
                    "characters have {what} that the world does not, which are kept but hidden: \
                     {}{more}",
                    unknown.join(", ")
                ));
            }
        }
    }
}
