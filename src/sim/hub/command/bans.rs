//! Bans and passwords, which reach accounts that are offline too.

use super::arguments::{Arguments, format_time};
use super::{Author, FollowUp, Next, NextResult, StepResult, say};
use crate::content::commands::Verb;
use crate::content::notice;
use crate::content::settings::{BanCover, SocietyRules};
use crate::records::{AccountSummary, Answer, Ban, Caller, Change, Query};
use crate::sim::Mail;
use crate::sim::hub::Hub;
use crate::sim::limits::PASSWORD_CHARS;

const LISTED_BANS: usize = 10;

pub(super) struct Terms {
    /// This is `None` for a ban that never ends.
    for_ms: Option<i64>,
    of_address: bool,
    of_machine: bool,
    /// What the ban covers without being asked to, as far as that is known.
    cover: BanCover,
    reason: String,
    is_announced: bool,
}

fn terms(
    mut arguments: Arguments<'_>,
    is_announced: bool,
    rules: &SocietyRules,
) -> Result<Terms, String> {
    let for_ms = if arguments.take_word("forever") {
        None
    } else {
        arguments.optional_time()?.or(rules.ban_ms)
    };
    let (cover, reason) = (rules.ban_covers, String::new());
    let mut terms =
        Terms { for_ms, of_address: false, of_machine: false, cover, reason, is_announced };
    loop {
        match () {
            () if arguments.take_word("account-only") => terms.cover = BanCover::Account,
            () if arguments.take_word("address") => terms.of_address = true,
            () if arguments.take_word("machine") => terms.of_machine = true,
            () => {
                // What follows `--` is the reason, whatever it starts with.
                arguments.take_word("--");
                return Ok(Terms { reason: arguments.rest().into(), ..terms });
            }
        }
    }
}

impl Ban {
    /// Describes the ban, as in "annbot and 192.0.2.7 for 2d 3h, by bo: spam".
    pub fn in_words(&self, now_ms: i64) -> String {
        let Caller { account, address, machine } = &self.of;
        let machine = if machine.is_empty() { String::new() } else { format!("machine {machine}") };
        let parts = Vec::from_iter(
            [account, address, &machine]
                .into_iter()
                .filter(|part| !part.is_empty())
                .map(String::as_str),
        );
        let time = self
            .until_ms
            .map_or("good".into(), |until_ms| format_time(until_ms.saturating_sub(now_ms)));
        let reason =
            if self.reason.is_empty() { String::new() } else { format!(": {}", self.reason) };
        format!("{} for {time}, by {}{reason}", parts.join(" and "), self.author)
    }
}

/// Returns the account that was found, if the author outranks all of the account's characters.
fn subordinate(
    author: &Author,
    name: &str,
    found: Option<AccountSummary>,
) -> Result<AccountSummary, String> {
    let summary = found.ok_or(format!("there is no character {name}"))?;
    match summary.characters.iter().all(|character| character.admin < author.level) {
        true => Ok(summary),
        false => Err(format!("you do not outrank the account of {name}")),
    }
}

impl Hub {
    pub(super) fn ask_the_store(&mut self, verb: Verb, mut arguments: Arguments<'_>) -> NextResult {
        if verb == Verb::Bans {
            let all_bans = Query::Bans { account: String::new(), at_ms: self.context.now_ms };
            return arguments.end().map(|()| Next::Ask(all_bans, FollowUp::ListBans));
        }
        let name = arguments.word()?.to_ascii_lowercase();
        let query = Query::AccountSummary { character: name.clone() };
        let follow_up = match verb {
            Verb::Unban => {
                arguments.end()?;
                match name.trim_start_matches('#').parse() {
                    Ok(id) => return Ok(Next::Ask(Query::Ban { id }, FollowUp::Unban)),
                    Err(_) => FollowUp::FindBans { name },
                }
            }
            Verb::Password => match arguments.text()? {
                password if PASSWORD_CHARS.contains(&password.chars().count()) => {
                    FollowUp::HashPassword { name, password: password.into() }
                }
                _ => {
                    return Err(format!(
                        "a password has {} to {} characters",
                        PASSWORD_CHARS.start(),
                        PASSWORD_CHARS.end()
                    ));
                }
            },
            _ => FollowUp::Ban { name, terms: terms(arguments, verb == Verb::Ban, self.rules())? },
        };
        Ok(Next::Ask(query, follow_up))
    }

    pub(super) fn continue_command(
        &mut self,
        author: &Author,
        follow_up: FollowUp,
        result: StepResult,
    ) -> NextResult {
        use StepResult::Answer as Store;
        let now_ms = self.context.now_ms;
        match (follow_up, result) {
            (FollowUp::Ban { name, terms }, Store(Answer::AccountSummary(found))) => {
                self.ban(author, &name, subordinate(author, &name, found)?, terms)
            }
            (FollowUp::Sanction { name, request }, Store(Answer::AccountSummary(found))) => {
                self.sanction_offline(author, name, request, found)
            }
            (FollowUp::FindBans { name }, Store(Answer::AccountSummary(found))) => {
                let account = found.ok_or(format!("there is no character {name}"))?.caller.account;
                Ok(Next::Ask(Query::Bans { account, at_ms: now_ms }, FollowUp::Unban))
            }
            (FollowUp::Unban, Store(Answer::Bans(bans))) => {
                bans.first().ok_or("there is no such ban; $bans lists them")?;
                bans.iter().for_each(|ban| self.effects.save(Change::Unban { id: ban.id }, []));
                Ok(Next::Say(
                    bans.iter()
                        .take(LISTED_BANS)
                        .map(|ban| format!("Lifted the ban of {}", ban.in_words(now_ms)))
                        .collect(),
                ))
            }
            (FollowUp::ListBans, Store(Answer::Bans(bans))) => {
                let lines = bans
                    .iter()
                    .take(LISTED_BANS)
                    .map(|ban| format!("#{} {}", ban.id, ban.in_words(now_ms)));
                let last = match bans.len() {
                    0 => Some("Nobody is banned.".into()),
                    1..=LISTED_BANS => None,
                    _ => Some(
                        "The admin page and `tilekeep account bans` list the older ones.".into(),
                    ),
                };
                Ok(Next::Say(lines.chain(last).collect()))
            }
            (FollowUp::HashPassword { name, password }, Store(Answer::AccountSummary(found))) => {
                let AccountSummary { account, caller, .. } = subordinate(author, &name, found)?;
                Ok(Next::Hash(password, FollowUp::SetPassword { account, name: caller.account }))
            }
            (FollowUp::SetPassword { account, name }, StepResult::Hash(hash)) => {
                self.effects.save(Change::Password { account, hash }, []);
                if let Some(&session) = self.leases.get(&account) {
                    self.effects.mail(session, Mail::Kicked("its password was reset"));
                }
                say(format!("The account {name} has its new password."))
            }
            _ => Err("the database gave no answer to that".into()),
        }
    }

    fn ban(
        &mut self,
        author: &Author,
        name: &str,
        summary: AccountSummary,
        terms: Terms,
    ) -> NextResult {
        let AccountSummary { account, caller: last, .. } = summary;
        // The admin page has a box for each part, and means just what is ticked.
        let cover = if author.session.is_some() { terms.cover } else { BanCover::Account };
        let part = |is_wanted, which, part: String, what| match is_wanted {
            true if part.is_empty() => Err(format!("the {what} of {name} is not known")),
            false if cover < which => Ok(String::new()),
            _ => Ok(part),
        };
        let of = Caller {
            account: last.account,
            address: part(terms.of_address, BanCover::Address, last.address, "address")?,
            machine: part(terms.of_machine, BanCover::Machine, last.machine, "machine")?,
        };
        let covered = self
            .connections
            .iter()
            .filter(|(_, it)| it.account == Some(account) || it.caller().is_covered_by(&of));
        let covered = Vec::from_iter(covered.map(|(session, _)| *session));
        if let Some(admin) = covered
            .iter()
            .filter_map(|session| self.author(*session))
            .find(|admin| admin.level >= author.level)
        {
            let hint = if cover > BanCover::Account { "; add account-only" } else { "" };
            return Err(format!(
                "that would also keep out {}, who is at the same address or machine{hint}",
                admin.name
            ));
        }
        let at_ms = self.context.now_ms;
        let ban = Ban {
            id: 0,
            of,
            author: author.name.clone(),
            reason: terms.reason,
            at_ms,
            until_ms: terms.for_ms.map(|ms| at_ms + ms),
        };
        let line = format!("Banned {}", ban.in_words(at_ms));
        self.effects.save(Change::Ban(ban.into()), []);
        if terms.is_announced {
            self.tell_everyone(&notice::was_banned(name, self.public_name(author)));
        }
        covered
            .into_iter()
            .for_each(|session| self.effects.mail(session, Mail::Kicked("it was banned")));
        say(line)
    }
}
