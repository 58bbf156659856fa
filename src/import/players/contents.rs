//! The contents of the new database, and the checks that apply to both kinds of old server.

use std::collections::{BTreeMap, BTreeSet};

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

#[derive(Debug, Default)]
pub(super) struct Contents {
    /// Accounts and characters are keyed by their new ids.
    pub accounts: BTreeMap<i32, ImportedAccount>,
    pub characters: BTreeMap<i32, Character>,
    pub guilds: BTreeMap<String, Guild>,
    /// The bans, the posts, and what lies on maps.
    pub changes: Vec<Change>,
    characters_by_account: BTreeMap<i32, usize>,
    account_names: BTreeSet<String>,
    character_names: BTreeSet<String>,
}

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
    /// Adds an account. `name` and `full_name` are column names. `hash` is `None` if the old hash
    /// is unusable.
    pub fn add_account(
        &mut self,
        row: &mut Row<'_>,
        [name, full_name]: [&str; 2],
        hash: Option<String>,
        created_at_ms: i64,
    ) -> &mut ImportedAccount {
        row.audit.found(Quantity::Accounts, 1);
        if hash.is_none() {
            row.warn(
                "its password hash is damaged or too costly to check; nobody can log in to it \
                 until `tilekeep account` gives it a password",
            );
        }
        let id = count(self.accounts.len() + 1);
        let record = AccountRecord {
            id,
            name: claim_name(row, name, DETAIL_CHARS, &mut self.account_names),
            password_hash: hash.unwrap_or(password::LOCKED.into()),
            full_name: row.text(full_name, DETAIL_CHARS),
            location: row.text("location", DETAIL_CHARS),
            email: row.text("email", DETAIL_CHARS),
            created_at_ms,
        };
        self.accounts.entry(id).or_insert(ImportedAccount { record, ..Default::default() })
    }

    /// Adds a character and returns its new id.
    pub fn add_character(&mut self, row: &mut Row<'_>, mut character: Character) -> i32 {
        let id = count(self.characters.len() + 1);
        character.record.id = id;
        match character.account.and_then(|account| self.accounts.get(&account)) {
            None => row.warn("it has no account, so it is left out with all that it has"),
            Some(account) => {
                character.record.name =
                    claim_name(row, "name", NAME_CHARS, &mut self.character_names);
                let number = self.characters_by_account.entry(account.record.id).or_default();
                *number += 1;
                let nth = format!(
                    "it is character {number} of account {}",
                    excerpt(&account.record.name)
                );
                if *number > MAX_CHARACTERS {
                    row.error(format!("{nth}, and the limit is {MAX_CHARACTERS}"));
                } else if *number > MENU_CHARACTERS {
                    row.warn(format!(
                        "{nth}; it is kept, but a client's menu may show only {MENU_CHARACTERS}"
                    ));
                }
            }
        }
        self.characters.insert(id, character);
        id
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
        self.changes.push(Change::Ban(Box::new(Ban { reason: "imported".into(), ..ban })));
    }

    /// Removes the characters that have no account. Call it once everything is read.
    pub fn leave_out_orphans(&mut self, audit: &mut Audit) {
        for (_, orphan) in
            self.characters.extract_if(.., |_, character| character.account.is_none())
        {
            orphan.leave_out(audit);
        }
    }

    /// Returns the entries of the new database, ordered so that each follows the entries it refers
    /// to.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let characters = self.characters.values().filter_map(|character| {
            Some(Entry::Character { account: character.account?, record: &character.record })
        });
        let mut society = Vec::new();
        for (tag, Guild { charter, bank, .. }) in &self.guilds {
            society
                .push(SocietyChange::Charter { tag: tag.clone(), charter: charter.clone().into() });
            society.push(SocietyChange::GuildBank { tag: tag.clone(), change: *bank });
        }
        for Character { record, guild, marriage, .. } in self.characters.values() {
            let (name, marriage) = (record.name.clone(), marriage.clone());
            if let Some((tag, rank)) = guild.clone() {
                society.push(SocietyChange::Member { name: name.clone(), tag, rank });
            }
            if marriage != Marriage::default() {
                society.push(SocietyChange::Marriage { name, marriage });
            }
        }
        let changes = society.into_iter().map(Change::Society).chain(self.changes.iter().cloned());
        let accounts = self.accounts.values().map(Entry::Account);
        accounts.chain(characters).chain(changes.map(Entry::Change))
    }

    /// Warns of the items, spells and homes that the world lacks. If there are many, the database
    /// probably belongs to another world.
    pub fn warn_of_the_unknown(&self, content: &Content, audit: &mut Audit) {
        let (mut items, mut spells) = (BTreeSet::<i32>::new(), BTreeSet::<i32>::new());
        let mut homes = BTreeSet::new();
        for Character { record, .. } in self.characters.values() {
            let Belongings { locker, worn, spells: known, .. } = &record.belongings;
            items.extend(record.items.keys().chain(locker.keys()).chain(worn));
            spells.extend(known.keys());
            homes.insert(record.repute.home.as_str());
        }
        items.retain(|id| *id != 0 && !content.items.contains_key(id));
        spells.retain(|id| !content.spells.contains_key(id));
        homes.retain(|home| !home.is_empty() && content.town.home_called(home).is_none());
        let [items, spells] = [items, spells].map(|ids| ids.iter().map(i32::to_string).collect());
        let homes = Vec::from_iter(homes.into_iter().map(excerpt));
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
