//! Answers queries from records in memory, as the database would. The store's tests compare the two.

use crate::protocol::count;
use crate::records::*;

impl MemoryStore {
    pub fn answer(&mut self, query: Query) -> Answer {
        let account = match query {
            Query::Account { name } => return Answer::Account(self.accounts.get(&name).cloned()),
            Query::CreateAccount(record) if self.accounts.contains_key(&record.name) => {
                return Answer::NameTaken;
            }
            Query::CreateAccount(record) => {
                let id = count(self.accounts.len()) + 1;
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
            Query::AccountSummary { character } => {
                return Answer::AccountSummary(self.summary(&character));
            }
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
            Query::CreateCharacter { account, character, at_ms } => {
                self.last_character += 1;
                let record = CharacterRecord { id: self.last_character, ..*character };
                self.note_whole(&record, at_ms, Cause::Creation);
                self.characters.insert(record.id, (account, record));
                account
            }
            Query::DeleteCharacter { account, character, at_ms } => {
                let is_own = |_: &i32, (owner, _): &mut (i32, _)| *owner == account;
                let deleted = self.characters.extract_if(character..=character, is_own).next();
                if let Some((_, (_, record))) = deleted {
                    self.note_whole(&record, at_ms, Cause::Deletion);
                    self.society.marriages.remove(&record.name);
                    self.society.apply(SocietyChange::Leave { name: record.name });
                }
                account
            }
            // Only a real server takes requests for help, and keeps logs.
            Query::Help(_) | Query::Prune(_) => return Answer::Done,
        };
        Answer::Characters(self.characters_of(account))
    }

    fn note_whole(&mut self, record: &CharacterRecord, at_ms: i64, cause: Cause) {
        record.whole_moves(at_ms, cause.into()).for_each(|row| drop(self.apply(row)));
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

    fn summary(&self, character: &str) -> Option<AccountSummary> {
        let (account, _) =
            *self.characters.values().find(|(_, record)| record.name == character)?;
        let name = self.accounts.values().find(|record| record.id == account)?.name.clone();
        let (caller, last_login_ms) = self.logins.get(&name).cloned().unwrap_or_default();
        let caller = Caller { account: name, ..caller };
        Some(AccountSummary {
            account,
            caller,
            last_login_ms,
            characters: self.characters_of(account),
        })
    }
}
