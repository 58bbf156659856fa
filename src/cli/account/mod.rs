//! `account` changes admins, passwords and bans straight in the database.
//!
//! A running server notices each change, and applies it to those who are logged in.

mod bans;
mod lists;
mod password;

use clap::{Args, Subcommand, value_parser};

use super::output::{print, printable};
use super::{AUTHOR, Outcome, WorldChoice, now_ms};
use crate::content::commands::MAX_ADMIN;
use crate::records::{AccountSummary, AdminLogEntry, Change};
use crate::store::{Access, Transaction, Whose};

/// No list prints more rows than this.
const MAX_ROWS: u32 = 100_000;

/// The text to print, or the reason for a refusal.
type Output = Result<String, String>;

#[derive(Subcommand)]
pub(super) enum Account {
    /// Give a character an admin level, or take it away with 0
    Admin {
        character: String,
        /// From 0, a player, to 5
        #[arg(value_parser = value_parser!(i32).range(0..=i64::from(MAX_ADMIN)))]
        level: i32,
        #[command(flatten)]
        world: WorldChoice,
    },
    /// List the admins
    Admins(Listing),
    /// Show an account, with its characters and the bans that keep it out
    Show {
        #[command(flatten)]
        owner: Owner,
        #[command(flatten)]
        listing: Listing,
    },
    /// Give an account a new password, and print it
    Password {
        #[command(flatten)]
        owner: Owner,
        /// Take the password from the first line of standard input instead
        #[arg(long)]
        stdin: bool,
        #[command(flatten)]
        world: WorldChoice,
    },
    /// Keep out an account, an address or a machine
    Ban(bans::BanArguments),
    /// Lift the bans of an account, an address or a machine, or one ban
    Unban(bans::UnbanArguments),
    /// List the bans in force, newest first
    Bans(Listing),
    /// Print the last rows of the admin log
    Log {
        /// How many
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=i64::from(MAX_ROWS)))]
        last: u32,
        #[command(flatten)]
        listing: Listing,
    },
}

#[derive(Args)]
pub(super) struct Listing {
    #[command(flatten)]
    world: WorldChoice,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub(super) struct Owner {
    /// Any character of the account
    character: Option<String>,
    /// The account's own name, instead
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
}

/// A transaction, and the time of all that is done in it.
struct Context<'a> {
    transaction: &'a mut Transaction,
    now_ms: i64,
}

impl Context<'_> {
    /// Finds the account of `character` if that is given, or else the one named `account`.
    async fn find(
        &mut self,
        character: Option<&str>,
        account: Option<&str>,
    ) -> Result<AccountSummary, String> {
        let name = character.or(account).unwrap_or_default().to_lowercase();
        let (wanted, other, hint) = match character {
            Some(_) => (
                Whose::Character(&name),
                Whose::Account(&name),
                "an account, which --account names",
            ),
            None => {
                (Whose::Account(&name), Whose::Character(&name), "a character; leave out --account")
            }
        };
        match self.transaction.summary(wanted).await? {
            Err(_) if self.transaction.summary(other).await?.is_ok() => {
                Err(format!("{name:?} is {hint}"))
            }
            found => found,
        }
    }

    async fn owner(&mut self, owner: &Owner) -> Result<AccountSummary, String> {
        self.find(owner.character.as_deref(), owner.account.as_deref()).await
    }

    /// Makes a change, and logs it as `command`.
    async fn apply_and_log(&mut self, change: Change, command: String) -> Result<(), String> {
        let entry = AdminLogEntry {
            at_ms: self.now_ms,
            author: AUTHOR.into(),
            command,
            refusal: String::new(),
        };
        self.transaction.apply(change).await?;
        self.transaction.apply(Change::AdminLog(entry)).await
    }

    async fn set_admin_level(&mut self, name: &str, level: i32) -> Output {
        let name = name.to_lowercase();
        let summary = self.transaction.summary(Whose::Character(&name)).await?;
        let characters = match summary {
            Ok(summary) => summary.characters,
            Err(absence) => {
                let account = self.transaction.summary(Whose::Account(&name)).await?;
                let names = account.map_err(|_| absence)?.characters.into_iter().map(|it| it.name);
                let names = Vec::from_iter(names);
                return Err(format!(
                    "{name:?} is an account, and an admin is a character; it has {names:?}"
                ));
            }
        };
        let character = characters.iter().find(|character| character.name == name);
        let character =
            character.ok_or(format!("{name:?} is not a name that a client can send"))?;
        let (was, change) = (character.admin, Change::Admin { character: character.id, level });
        if was == level {
            return Ok(format!("{name} already has admin level {level}."));
        }
        self.apply_and_log(change, format!("admin {name} {level}")).await?;
        Ok(format!("{name} has admin level {level}, and had {was}."))
    }
}

/// Runs `work` in a transaction, and prints its output after the commit, so that a slow reader of
/// the output cannot block a server.
fn transact(
    world: &WorldChoice,
    access: Access,
    work: impl AsyncFnOnce(&mut Context<'_>) -> Output,
) -> Outcome {
    print(&world.transact(access, async |transaction| {
        work(&mut Context { transaction, now_ms: now_ms() }).await
    })?)
}

pub(super) fn run(command: &Account) -> Outcome {
    use Access::{Read, Write};
    match command {
        Account::Admin { character, level, world } => {
            transact(world, Write, async |context| context.set_admin_level(character, *level).await)
        }
        Account::Admins(Listing { world, json }) => {
            transact(world, Read, async |context| context.list_admins(*json).await)
        }
        Account::Show { owner, listing: Listing { world, json } } => {
            transact(world, Read, async |context| context.show(owner, *json).await)
        }
        Account::Password { owner, stdin, world } => {
            // Typing and hashing are slow, so they come before the transaction.
            let password = if *stdin { password::read()? } else { password::generate()? };
            transact(world, Write, async |context| context.set_password(owner, password).await)
        }
        Account::Ban(arguments) => {
            transact(&arguments.world, Write, async |context| context.ban(arguments).await)
        }
        Account::Unban(arguments) => {
            transact(&arguments.world, Write, async |context| context.unban(arguments).await)
        }
        Account::Bans(Listing { world, json }) => {
            transact(world, Read, async |context| context.list_bans(*json).await)
        }
        Account::Log { last, listing: Listing { world, json } } => {
            transact(world, Read, async |context| context.list_admin_log(*last, *json).await)
        }
    }
}
