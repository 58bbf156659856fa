//! Applies changes to records in memory. The store's tests check that its SQL does the same.

use std::collections::BTreeMap;

use super::*;
use crate::protocol::geometry::pair;

/// The records of a whole database.
#[derive(Debug, Default)]
pub(crate) struct MemoryStore {
    /// The accounts, by name.
    pub accounts: BTreeMap<String, AccountRecord>,
    /// The caller and the time of each account's last login, by the account's name.
    pub logins: BTreeMap<String, (Caller, i64)>,
    /// The characters by id, each with the id of its account.
    pub characters: BTreeMap<i32, (i32, CharacterRecord)>,
    pub last_character: i32,
    pub maps: BTreeMap<i32, MapRecord>,
    pub society: Society,
    /// The bans, oldest first.
    pub bans: Vec<Ban>,
    last_ban: i32,
    /// The sum of the ledger's rows.
    pub balances: Balances,
}

/// A change refers to something that is not stored, so the game and its saves have diverged.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct NotStored;

impl MemoryStore {
    pub fn apply(&mut self, change: Change) -> Result<(), NotStored> {
        match change {
            Change::Holding { character, item, amount } => {
                set_amount(&mut self.character(character)?.items, item, amount)
            }
            Change::Worn { character, slot, item } => {
                *self.character(character)?.belongings.worn.get_mut(slot).ok_or(NotStored)? = item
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
            Change::DropMisses { character, key, kills } => {
                set_amount(&mut self.character(character)?.belongings.drop_misses, key, kills)
            }
            Change::Sanction { character, sanction } => {
                if let Ok(record) = self.character(character) {
                    sanction.apply(record);
                }
            }
            // The partner may have been deleted or have remarried since, which is not an error.
            Change::Society(divorce @ SocietyChange::Divorce { .. }) => self.society.apply(divorce),
            Change::Society(SocietyChange::Rename { name, new_name }) => {
                let named = self.characters.values_mut().filter(|(_, it)| it.name == name);
                named.for_each(|(_, record)| record.name.clone_from(&new_name));
                self.society.apply(SocietyChange::Rename { name, new_name })
            }
            Change::Society(change) if self.society.can_apply(&change) => {
                self.society.apply(change)
            }
            Change::Society(_) => return Err(NotStored),
            Change::Ban(ban) => {
                self.last_ban += 1;
                self.bans.push(Ban { id: self.last_ban, ..*ban });
            }
            Change::Unban { id } => self.bans.retain(|ban| ban.id != id),
            Change::Password { account, hash } => {
                let record = self.accounts.values_mut().find(|record| record.id == account);
                record.ok_or(NotStored)?.password_hash = hash;
            }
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
                let ground = &mut self.maps.get_mut(&map).ok_or(NotStored)?.ground;
                let stack = ground.iter_mut().find(|stack| stack.serial == serial);
                stack.ok_or(NotStored)?.amount = amount;
                ground.retain(|stack| stack.amount > 0);
            }
            Change::Respawn { map, respawn } => {
                let respawns = &mut self.maps.entry(map).or_default().respawns;
                respawns.retain(|other| other.slot != respawn.slot);
                respawns
                    .insert(respawns.partition_point(|other| other.slot < respawn.slot), respawn);
            }
            Change::Move(row) => self.balances.shift(row.item, row.amount, row.from, row.to),
            Change::Restore { account, record } => {
                self.characters.insert(record.id, (account, *record));
            }
            // Nothing in the game reads the logs.
            Change::Kill(_)
            | Change::AdminLog(_)
            | Change::Edit(_)
            | Change::Odds { .. }
            | Change::Helped { .. } => {}
        }
        Ok(())
    }

    /// Does what `tilekeep ledger audit` does to a database.
    pub fn audit(&self) -> Vec<Discrepancy> {
        let mut held = Balances::default();
        for (holder, item, amount) in self.characters.values().flat_map(|(_, it)| it.holdings()) {
            held.add(holder, item, amount);
        }
        for (tag, guild) in &self.society.guilds {
            held.add(Holder::Guild(tag.clone()), crate::content::GOLD, guild.bank.into());
        }
        for (&map, MapRecord { ground, chests, .. }) in &self.maps {
            for &GroundRecord { serial, item, amount, .. } in ground {
                held.add(Holder::Ground { map, serial }, item, amount.into());
            }
            for (&(x, y), chest) in chests {
                for (&item, &amount) in &chest.items {
                    held.add(Holder::Chest { map, x, y }, item, amount.into());
                }
            }
        }
        self.balances.audit(&held)
    }

    fn character(&mut self, id: i32) -> Result<&mut CharacterRecord, NotStored> {
        self.characters.get_mut(&id).map(|(_, record)| record).ok_or(NotStored)
    }
}
