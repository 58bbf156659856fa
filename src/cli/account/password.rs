//! `account password`. The password is never an argument, since other users can read a process's
//! arguments.

use std::io::{self, BufRead, IsTerminal, Read};

use argon2::{Argon2, PasswordHasher};
use rand::seq::IndexedRandom;

use super::{Context, Output, Owner, printable};
use crate::cli::output;
use crate::protocol::text;
use crate::records::Change;
use crate::sim::limits::PASSWORD_CHARS;

/// The characters of a generated password. None can be mistaken for another.
const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
const GENERATED_CHARS: usize = 12;

const MAX_LINE_BYTES: u64 = 1024;

pub(super) struct Password {
    hash: String,
    /// The password itself, if the host does not know it yet.
    to_print: Option<String>,
}

/// Hashes with the defaults of the `argon2` crate, as the server does.
fn hash(password: &str) -> Result<String, String> {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.map(|hash| hash.to_string()).map_err(|error| format!("cannot hash the password: {error}"))
}

pub(super) fn generate() -> Result<Password, String> {
    let letters = (0..GENERATED_CHARS).filter_map(|_| ALPHABET.choose(&mut rand::rng()));
    let password = String::from_iter(letters.copied().map(char::from));
    Ok(Password { hash: hash(&password)?, to_print: Some(password) })
}

pub(super) fn read() -> Result<Password, String> {
    if io::stdin().is_terminal() {
        output::note("type the password, which will show, and press Enter");
    }
    let mut line = String::new();
    let read = io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut line);
    read.map_err(|error| format!("cannot read the password: {error}"))?;
    let password = line.trim_end_matches(['\r', '\n']);
    if !PASSWORD_CHARS.contains(&password.chars().count()) {
        let (least, most) = PASSWORD_CHARS.into_inner();
        return Err(format!("a password has {least} to {most} characters"));
    }
    if !password.chars().all(text::is_sendable) {
        return Err("that password has a character that clients cannot send".into());
    }
    Ok(Password { hash: hash(password)?, to_print: None })
}

impl Context<'_> {
    pub(super) async fn set_password(&mut self, owner: &Owner, password: Password) -> Output {
        let summary = self.owner(owner).await?;
        let name = printable(&summary.caller.account);
        let change = Change::Password { account: summary.account, hash: password.hash };
        self.apply_and_log(change, format!("password --account {name}")).await?;
        let shown = password.to_print.map_or(".".into(), |password| format!(": {password}"));
        Ok(format!(
            "The account {name} has a new password{shown}\n\
             A running server disconnects anyone who is logged in to it."
        ))
    }
}
