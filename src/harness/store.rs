//! What the database would hold, in memory. A test keeps the two in agreement.

use std::collections::BTreeMap;

use crate::protocol::geometry::pair;
use crate::records::*;

#[derive(Debug, Default)]
pub(crate) struct MemoryStore {
    accounts: BTreeMap<String, AccountRecord>,
    /// By id, each with its account.
    pub characters: BTreeMap<i32, (i32, CharacterRecord)>,
    last_character: i32,
    pub maps: BTreeMap<i32, MapRecord>,
    pub society: Society,
    /// Oldest first.
    bans: Vec<Ban>,
    last_ban: i32,
    /// Each account's last login, by its name.
    logins: BTreeMap<String, (Caller, i64)>,
    pub deeds: Vec<AdminLogEntry>,
}

impl MemoryStore {
    /// Returns `None` for a change to something that is not there, which means that the game and
    /// its saves have parted. Kills and edits are not kept, since nothing in the game reads them.
    pub fn apply(&mut self, change: Change) -> Option<()> {
        match change {
            Change::Holding { character, item, amount } => {
                set_amount(&mut self.character(character)?.items, item, amount)
            }
            Change::Worn { character, slot, item } => {
                *self.character(character)?.belongings.worn.get_mut(slot)? = item
            }
            Change::Locker { character, item, amount } => {
                set_amount(&mut self.character(character)?.belongings.locker, item, amount)
            }
            Change::Bank { character, gold, locker_upgrades } => {
                let belongings = &mut self.character(character)?.belongings;
                (belongings.bank_gold, belongings.locker_upgrades) = (gold, locker_upgrades);
            }
            Change::Spell { character, spell, level } => {
                let spells = &mut self.character(character)?.belongings.spells;
                spells.remove(&spell);
                spells.extend(level.map(|level| (spell, level)));
            }
            Change::Looks { character, looks } => self.character(character)?.looks = looks,
            Change::Progress { character, progress } => {
                self.character(character)?.progress = progress
            }
            Change::Standing { character, standing } => {
                self.character(character)?.standing = standing
            }
            Change::Class { character, class } => self.character(character)?.class = class,
            Change::Admin { character, level } => self.character(character)?.admin = level,
            Change::Repute { character, repute } => self.character(character)?.repute = repute,
            Change::Played { character, minutes } => {
                self.character(character)?.played_minutes += minutes
            }
            Change::Quest { character, quest, progress } => {
                let quests = &mut self.character(character)?.belongings.quests;
                quests.remove(&quest);
                quests.extend(progress.map(|progress| (quest, progress)));
            }
            Change::Sanction { character, sanction } => {
                self.character(character).into_iter().for_each(|record| sanction.apply(record))
            }
            // Its partner may have been deleted or have remarried, and then it does nothing.
            Change::Society(divorce @ SocietyChange::Divorce { .. }) => {
                _ = self.society.apply(divorce)
            }
            Change::Society(change) => self.society.apply(change)?,
            Change::Ban(ban) => {
                self.last_ban += 1;
                self.bans.push(Ban { id: self.last_ban, ..*ban });
            }
            Change::Unban { id } => self.bans.retain(|ban| ban.id != id),
            Change::Password { account, hash } => {
                self.accounts.values_mut().find(|record| record.id == account)?.password_hash = hash
            }
            Change::AdminLog(deed) => self.deeds.push(deed),
            Change::ChestItem { map, tile, item, amount } => {
                let chests = &mut self.maps.entry(map).or_default().chests;
                set_amount(&mut chests.entry(pair(tile)).or_default().items, item, amount);
                chests.retain(|_, chest| *chest != ChestRecord::default());
            }
            Change::ChestTimer { map, tile, slot, minutes, timer } => {
                let chests = &mut self.maps.entry(map).or_default().chests;
                chests.entry(pair(tile)).or_default().timers.insert((slot, minutes), timer);
            }
            Change::GroundPut { map, item } => {
                let map = self.maps.entry(map).or_default();
                map.last_serial = item.serial;
                map.ground.push(item);
            }
            Change::GroundAmount { map, serial, amount } => {
                let ground = &mut self.maps.get_mut(&map)?.ground;
                ground.iter_mut().find(|stack| stack.serial == serial)?.amount = amount;
                ground.retain(|stack| stack.amount > 0);
            }
            Change::Respawn { map, respawn } => {
                let respawns = &mut self.maps.entry(map).or_default().respawns;
                respawns.retain(|other| other.slot != respawn.slot);
                respawns
                    .insert(respawns.partition_point(|other| other.slot < respawn.slot), respawn);
            }
            Change::Kill(_) | Change::Edit(_) | Change::Odds { .. } | Change::Prune { .. } => {}
        }
        Some(())
    }

    fn character(&mut self, id: i32) -> Option<&mut CharacterRecord> {
        Some(&mut self.characters.get_mut(&id)?.1)
    }

    pub fn answer(&mut self, query: Query) -> Answer {
        let account = match query {
            Query::Account { name } => return Answer::Account(self.accounts.get(&name).cloned()),
            Query::CreateAccount(record) if self.accounts.contains_key(&record.name) => {
                return Answer::NameTaken;
            }
            Query::CreateAccount(record) => {
                let id = crate::protocol::count(self.accounts.len()) + 1;
                self.accounts.insert(record.name.clone(), AccountRecord { id, ..record });
                return Answer::Done;
            }
            Query::SetPassword { account, hash } => {
                self.accounts
                    .values_mut()
                    .filter(|record| record.id == account)
                    .for_each(|record| record.password_hash.clone_from(&hash));
                return Answer::Done;
            }
            Query::RenewPassword { account, old, hash } => {
                let is_current =
                    self.accounts.values().any(|it| it.id == account && it.password_hash == old);
                return if is_current {
                    self.answer(Query::SetPassword { account, hash })
                } else {
                    Answer::Outdated
                };
            }
            Query::Map { id } => {
                return Answer::Map(self.maps.get(&id).cloned().unwrap_or_default());
            }

            Query::Admit { caller, at_ms } => {
                let bans = self.bans_at(at_ms).filter(|ban| caller.is_covered_by(&ban.of));
                let longest = bans.max_by_key(|ban| ban.until_ms.unwrap_or(i64::MAX)).cloned();
                if longest.is_none() {
                    self.logins.insert(caller.account.clone(), (caller, at_ms));
                }
                return Answer::Bans(Vec::from_iter(longest));
            }
            Query::Bans { account, at_ms } => {
                let bans = self
                    .bans_at(at_ms)
                    .rev()
                    .filter(|ban| account.is_empty() || ban.of.account == account);
                return Answer::Bans(bans.take(MAX_BANS_LISTED).cloned().collect());
            }
            Query::Ban { id } => {
                return Answer::Bans(
                    self.bans.iter().filter(|ban| ban.id == id).cloned().collect(),
                );
            }
            Query::Dossier { character } => return Answer::Dossier(self.dossier(&character)),
            Query::Clearances { accounts, at_ms } => {
                let banned = self.bans_at(at_ms).map(|ban| ban.of.clone()).collect();
                let accounts = accounts.into_iter().filter_map(|id| self.clearance(id)).collect();
                return Answer::Clearances { accounts, banned };
            }
            Query::Characters { account } => account,
            Query::CreateCharacter { character, .. }
                if self.characters.values().any(|(_, other)| other.name == character.name) =>
            {
                return Answer::NameTaken;
            }
            Query::CreateCharacter { account, character } => {
                self.last_character += 1;
                self.characters.insert(
                    self.last_character,
                    (account, CharacterRecord { id: self.last_character, ..*character }),
                );
                account
            }
            Query::DeleteCharacter { account, character } => {
                let deleted = self
                    .characters
                    .extract_if(character..=character, |_, (owner, _)| *owner == account);
                for (_, (_, CharacterRecord { name, .. })) in deleted {
                    self.society.marriages.remove(&name);
                    self.society.apply(SocietyChange::Leave { name });
                }
                account
            }
        };
        Answer::Characters(self.characters_of(account))
    }

    fn characters_of(&self, account: i32) -> Vec<CharacterRecord> {
        let own = self.characters.values().filter(|(owner, _)| *owner == account);
        own.map(|(_, record)| record.clone()).collect()
    }

    fn clearance(&self, account: i32) -> Option<Clearance> {
        let record = self.accounts.values().find(|record| record.id == account)?;
        let levels = self.characters_of(account).iter().map(|it| (it.id, it.admin)).collect();
        Some(Clearance { account, password_hash: record.password_hash.clone(), levels })
    }

    fn bans_at(&self, at_ms: i64) -> impl DoubleEndedIterator<Item = &Ban> {
        self.bans.iter().filter(move |ban| ban.until_ms.is_none_or(|until_ms| at_ms < until_ms))
    }

    fn dossier(&self, character: &str) -> Option<Dossier> {
        let (account, _) =
            *self.characters.values().find(|(_, record)| record.name == character)?;
        let name = self.accounts.values().find(|record| record.id == account)?.name.clone();
        let (caller, last_login_ms) = self.logins.get(&name).cloned().unwrap_or_default();
        let caller = Caller { account: name, ..caller };
        Some(Dossier { account, caller, last_login_ms, characters: self.characters_of(account) })
    }
}
