//! What the database would hold, in memory. A test keeps the two in agreement.

use std::collections::BTreeMap;

use crate::packet::geometry::pair;
use crate::sim::save::*;

#[derive(Debug, Default)]
pub(crate) struct MemoryStore {
    accounts: BTreeMap<String, AccountRecord>,
    /// By id, each with its account.
    pub characters: BTreeMap<i32, (i32, CharacterRecord)>,
    last_character: i32,
    pub maps: BTreeMap<i32, MapRecord>,
}

impl MemoryStore {
    /// The logs are not kept, since nothing in the game reads them.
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
            Change::Kill(_) | Change::Edit(_) | Change::Odds { .. } => {}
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
                let id = crate::packet::count(self.accounts.len()) + 1;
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
            Query::Map { id } => {
                return Answer::Map(self.maps.get(&id).cloned().unwrap_or_default());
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
                self.characters.retain(|id, (owner, _)| (*id, *owner) != (character, account));
                account
            }
        };
        Answer::Characters(
            self.characters
                .values()
                .filter(|(owner, _)| *owner == account)
                .map(|(_, record)| record.clone())
                .collect(),
        )
    }
}
