//! Creating an account, logging in and changing a password.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{
    AccountReplyServerPacketReplyCodeData as AccountData,
    LoginReplyServerPacketReplyCodeData as LoginData, *,
};

use super::characters::listing;
use super::renewal::Renewal;
use super::{Job, Links, Outcome, Refused, Session, Stage, Ticket};
use crate::content::settings::AccountRules;
use crate::protocol::{Malformed, Raw, count, text};
use crate::records::{AccountRecord, Answer, CharacterRecord, Health, Query};
use crate::sim::hub::command::{RunningCommand, StepResult};
use crate::sim::hub::{Attempt, EntryRefusal};

const DETAIL_CHARS: usize = 64;

const MAX_NEW_ACCOUNTS: u32 = 3;

/// The account that a session holds the lease on. Only an admin can change its characters
/// meanwhile, and the hub tells of that.
pub(super) struct Account {
    pub id: i32,
    name: String,
    pub characters: Vec<CharacterRecord>,
}

/// What one connection has tried so far.
#[derive(Default)]
pub(super) struct Attempts {
    wrong_passwords: u32,
    new_accounts: u32,
}

/// Why a password is being checked.
pub(super) enum Purpose {
    LogIn,
    Change { new_password: String },
}

/// A request that is waiting for a job, with what its next step needs.
pub(super) enum Pending {
    CheckBansForAccount(Box<(Pending, Job)>),
    CheckName,
    HashForAccount(AccountRecord),
    CreateAccount,
    FindAccount { password: String, purpose: Purpose },
    Verify { id: i32, name: String, purpose: Purpose },
    Renew(Box<Renewal>),
    HashForChange { account: i32 },
    SetPassword,
    CheckBansForLogin { name: String },
    ConfirmPassword,
    ListCharacters,
    CreateCharacter,
    DeleteCharacter,
    ReadMenuAgain { then: Raw },
    Command(RunningCommand),
    Operate,
}

fn stored_name(typed: &str) -> String {
    text::clean(typed, DETAIL_CHARS).to_lowercase()
}

/// Returns whether a client may register this account name. `#` is reserved for the accounts of
/// `serve --bots`.
fn is_allowed_name(name: &str, rules: &AccountRules) -> bool {
    let is_allowed = |c| matches!(c, 'a'..='z' | '0'..='9') || c == ' ' && rules.names_have_spaces;
    rules.name_length.contains(&count(name.len()))
        && name.chars().all(is_allowed)
        && name.trim() == name
}

impl<L: Links> Session<L> {
    fn is_allowed_password(&self, password: &str) -> bool {
        self.links
            .content()
            .rules
            .accounts
            .password_length
            .contains(&count(password.chars().count()))
    }

    pub(super) fn check_account_name(&mut self, request: AccountRequestClientPacket) {
        let name = stored_name(&request.username);
        match self.refusal_to_create(&name) {
            Some(refusal) => self.account_verdict(refusal),
            None => self.unless_banned(Pending::CheckName, Job::Ask(Query::Account { name })),
        }
    }

    fn unless_banned(&mut self, pending: Pending, job: Job) {
        self.check_bans("", Pending::CheckBansForAccount(Box::new((pending, job))));
    }

    fn may_attempt(&self, attempt: Attempt) -> bool {
        let may = self.with_hub(|hub| {
            hub.address_of(self.ids.session).is_none_or(|it| hub.may_attempt(it, attempt))
        });
        if !may {
            self.links.count(Refused::TooManyAttempts);
        }
        may
    }

    fn note_attempt(&self, attempt: Attempt) {
        let spent =
            self.with_hub(|hub| hub.note_attempt(hub.address_of(self.ids.session)?, attempt));
        if let Some(address) = spent {
            tracing::info!(%address, "an address has reached {}", attempt.key());
        }
    }

    fn refusal_to_create(&self, name: &str) -> Option<AccountReply> {
        if self.attempts.new_accounts >= MAX_NEW_ACCOUNTS
            || self.links.store_health() != Health::Keeping
            || !self.may_attempt(Attempt::NewAccount)
        {
            return Some(AccountReply::RequestDenied);
        }
        (!is_allowed_name(name, &self.links.content().rules.accounts))
            .then_some(AccountReply::NotApproved)
    }

    pub(super) fn create_account(
        &mut self,
        request: AccountCreateClientPacket,
    ) -> Result<(), Malformed> {
        self.check_ticket(Ticket::CreateAccount, request.session_id)?;
        let name = stored_name(&request.username);
        let weak =
            (!self.is_allowed_password(&request.password)).then_some(AccountReply::NotApproved);
        if let Some(refusal) = self.refusal_to_create(&name).or(weak) {
            self.account_verdict(refusal);
            return Ok(());
        }
        self.attempts.new_accounts += 1;
        self.note_attempt(Attempt::NewAccount);
        let [full_name, location, email] = [&request.full_name, &request.location, &request.email]
            .map(|detail| text::clean(detail, DETAIL_CHARS));
        let record = AccountRecord {
            name,
            full_name,
            location,
            email,
            created_at_ms: self.now_ms,
            ..AccountRecord::default()
        };
        let job = Job::Hash { password: request.password };
        self.unless_banned(Pending::HashForAccount(record), job);
        Ok(())
    }

    pub(super) fn log_in(&mut self, request: LoginRequestClientPacket) {
        if self.links.store_health() != Health::Keeping {
            self.links.count(Refused::StoreBehind);
            return self.login_verdict(LoginReply::Busy);
        }
        if !self.may_attempt(Attempt::WrongPassword) {
            return self.login_verdict(LoginReply::Busy);
        }
        let pending = Pending::FindAccount { password: request.password, purpose: Purpose::LogIn };
        self.ask(pending, Query::Account { name: stored_name(&request.username) });
    }

    /// Refuses a login token. eoweb offers a token that another server gave it, and forgets the
    /// token once it is refused.
    pub(super) fn refuse_token(&mut self) {
        self.login_verdict(LoginReply::WrongUserPassword);
    }

    pub(super) fn change_password(&mut self, request: AccountAgreeClientPacket) {
        let name = stored_name(&request.username);
        let is_own = self.account.as_ref().is_some_and(|account| account.name == name);
        if !is_own
            || !self.is_allowed_password(&request.new_password)
            || !self.may_attempt(Attempt::WrongPassword)
        {
            return self.account_verdict(AccountReply::ChangeFailed);
        }
        let purpose = Purpose::Change { new_password: request.new_password };
        self.ask(
            Pending::FindAccount { password: request.old_password, purpose },
            Query::Account { name },
        );
    }

    /// Takes the next step of a request, now that its job is done.
    pub(super) fn resume(&mut self, pending: Pending, outcome: Outcome) {
        use Outcome::Answer as Store;
        match (pending, outcome) {
            (Pending::Command(running), Store(answer)) => {
                self.resume_command(running, StepResult::Answer(answer))
            }
            (Pending::Command(running), Outcome::Hash(hash)) => {
                self.resume_command(running, StepResult::Hash(hash))
            }
            (Pending::Operate, Outcome::Operated(reply)) => self.answer_admin(reply),

            (pending, Store(Answer::Bans(bans))) => match (bans.first(), pending) {
                // EndlessClient takes any other kind of reply here for a broken connection.
                (Some(_), Pending::CheckBansForAccount(_)) => {
                    self.links.count(Refused::Banned);
                    self.account_verdict(AccountReply::RequestDenied)
                }
                (Some(ban), _) => self.refuse_as_banned(ban),
                (None, Pending::CheckBansForAccount(next)) => self.begin(next.0, next.1),
                (None, Pending::CheckBansForLogin { name }) => {
                    self.ask(Pending::ConfirmPassword, Query::Account { name })
                }
                _ => self.close("its request could not be carried out"),
            },

            (Pending::CheckName, Store(Answer::Account(None))) => {
                let data = AccountReplyServerPacketReplyCodeDataDefault {
                    sequence_start: self.wire.latest_start(),
                };
                let reply_code = self.issue(Ticket::CreateAccount).into();
                self.send(&AccountReplyServerPacket {
                    reply_code,
                    reply_code_data: Some(AccountData::Default(data)),
                });
            }
            (Pending::CheckName, Store(Answer::Account(Some(_))))
            | (Pending::CreateAccount, Store(Answer::NameTaken)) => {
                self.account_verdict(AccountReply::Exists);
            }
            (Pending::HashForAccount(record), Outcome::Hash(password_hash)) => {
                self.ask(
                    Pending::CreateAccount,
                    Query::CreateAccount(AccountRecord { password_hash, ..record }),
                );
            }
            (Pending::CreateAccount, Store(Answer::Done)) => {
                self.account_verdict(AccountReply::Created)
            }

            // Check the limit again, since simultaneous guesses on many connections all pass the
            // first check.
            (Pending::FindAccount { purpose, .. } | Pending::Verify { purpose, .. }, _)
                if !self.may_attempt(Attempt::WrongPassword) =>
            {
                self.refuse_password(&purpose, LoginReply::Busy)
            }
            (Pending::FindAccount { password, purpose }, Store(Answer::Account(Some(record)))) => {
                let AccountRecord { id, name, password_hash: hash, .. } = record;
                self.verify(id, password, hash, Pending::Verify { id, name, purpose });
            }
            (Pending::Renew(renewal), outcome) => self.renew(renewal, outcome),
            (Pending::FindAccount { purpose, .. }, Store(Answer::Account(None))) => {
                self.wrong_password(&purpose, LoginReply::WrongUser)
            }
            (Pending::Verify { purpose, .. }, Outcome::Verified(false)) => {
                self.wrong_password(&purpose, LoginReply::WrongUserPassword)
            }
            (Pending::Verify { id, name, purpose: Purpose::LogIn }, Outcome::Verified(true)) => {
                self.take_account(id, name)
            }
            (
                Pending::Verify { id, purpose: Purpose::Change { new_password }, .. },
                Outcome::Verified(true),
            ) => {
                self.begin(
                    Pending::HashForChange { account: id },
                    Job::Hash { password: new_password },
                );
            }
            (Pending::HashForChange { account }, Outcome::Hash(hash)) => {
                self.links.hub().accept_password(self.ids.session, &hash);
                // The change must not undo a reset that an admin has made since the old password
                // was checked.
                let old = self.password_hash.clone();
                let query = Query::RenewPassword { account, old, hash };
                self.ask(Pending::SetPassword, query);
            }
            (Pending::SetPassword, Store(Answer::Done)) => {
                self.account_verdict(AccountReply::Changed)
            }

            (Pending::ConfirmPassword, Store(Answer::Account(Some(record))))
                if record.password_hash == self.password_hash =>
            {
                let query = Query::Characters { account: record.id };
                self.ask(Pending::ListCharacters, query)
            }
            (Pending::ConfirmPassword, Store(Answer::Account(_))) => {
                self.login_verdict(LoginReply::WrongUserPassword);
                self.close("its password was reset as it logged in")
            }
            (Pending::ListCharacters, Store(Answer::Characters(characters))) => {
                let data = LoginReplyServerPacketReplyCodeDataOk {
                    characters: self.keep_characters(characters),
                };
                self.stage = Stage::Menu;
                self.restart_menu_timeout();
                self.send(&LoginReplyServerPacket {
                    reply_code: LoginReply::OK,
                    reply_code_data: Some(LoginData::OK(data)),
                });
            }
            (Pending::CreateCharacter, Store(Answer::NameTaken)) => {
                self.character_verdict(CharacterReply::Exists)
            }
            (Pending::CreateCharacter, Store(Answer::Characters(characters))) => {
                self.character_created(characters)
            }
            (Pending::DeleteCharacter, Store(Answer::Characters(characters))) => {
                let entries = self.keep_characters(characters);
                self.answer_deletion(entries)
            }
            (Pending::ReadMenuAgain { then }, Store(Answer::Characters(characters))) => {
                self.keep_characters(characters);
                self.go_on_with_new_menu(&then)
            }
            _ => self.close("its request could not be carried out"),
        }
    }

    /// Bans, the password and the characters are read once the lease is held, since from then on
    /// the hub passes on any change to them.
    fn take_account(&mut self, id: i32, name: String) {
        let lease = {
            let (mut hub, session) = (self.links.hub(), self.ids.session);
            hub.lease(session, id).map(|()| hub.accept_password(session, &self.password_hash))
        };
        if let Err(refusal) = lease {
            tracing::info!(account = name, "refused a login: {refusal}");
            self.links.count(refusal.into());
            return self.login_verdict(if refusal == EntryRefusal::LoggedIn {
                LoginReply::LoggedIn
            } else {
                LoginReply::Busy
            });
        }
        self.check_bans(&name, Pending::CheckBansForLogin { name: name.clone() });
        self.account = Some(Account { id, name, characters: Vec::new() });
    }

    pub(super) fn keep_characters(
        &mut self,
        characters: Vec<CharacterRecord>,
    ) -> Vec<CharacterSelectionListEntry> {
        if let Some(account) = &mut self.account {
            account.characters = characters;
        }
        self.update_menu();
        self.menu_entries()
    }

    pub(super) fn menu_entries(&self) -> Vec<CharacterSelectionListEntry> {
        let content = self.links.content();
        let characters = self.account.iter().flat_map(|account| &account.characters);
        characters.map(|character| listing(character, &content)).collect()
    }

    /// Takes in the sanctions that have come since the characters were read.
    pub(super) fn update_menu(&mut self) {
        if let Some(account) = &mut self.account {
            self.links.hub().update_menu(self.ids.session, &mut account.characters);
        }
    }

    fn refuse_password(&mut self, purpose: &Purpose, login_reply: LoginReply) {
        match purpose {
            Purpose::LogIn => self.login_verdict(login_reply),
            Purpose::Change { .. } => self.account_verdict(AccountReply::ChangeFailed),
        }
    }

    fn wrong_password(&mut self, purpose: &Purpose, login_reply: LoginReply) {
        self.refuse_password(purpose, login_reply);
        self.links.count(Refused::WrongPassword);
        self.note_attempt(Attempt::WrongPassword);
        self.attempts.wrong_passwords += 1;
        if self.attempts.wrong_passwords >= self.limits.wrong_passwords {
            self.close("it gave too many wrong passwords");
        }
    }

    fn account_verdict(&mut self, code: AccountReply) {
        let word = match code {
            AccountReply::Created => "GO",
            AccountReply::Changed => "OK",
            _ => "NO",
        };
        self.verdict::<AccountReplyServerPacket>(code.into(), word);
    }

    fn login_verdict(&mut self, code: LoginReply) {
        self.verdict::<LoginReplyServerPacket>(code.into(), "NO");
        // The protocol has the server hang up after this reply.
        if code == LoginReply::Busy {
            self.close("the server was too busy for its login");
        }
    }
}
