//! `account ban` and `account unban`.

use std::net::IpAddr;

use clap::{ArgGroup, Args};

use super::lists::ban_line;
use super::{AUTHOR, Context, MAX_ROWS, Output, printable};
use crate::admin::moderation::line_of_chat;
use crate::cli::WorldChoice;
use crate::protocol::text;
use crate::records::{Ban, Caller, Change};
use crate::sim::hub::command::time_ms;
use crate::sim::limits::MACHINE_CHARS;
use crate::store::Bans;

#[derive(Args)]
struct Target {
    /// Any character of the account
    #[arg(group = "whom", conflicts_with = "account")]
    character: Option<String>,
    /// The account's own name, instead
    #[arg(long, group = "whom", value_name = "NAME")]
    account: Option<String>,
    /// An IP address, as `show` prints it
    #[arg(long, group = "whom", value_name = "IP")]
    address: Option<IpAddr>,
    /// A machine id, as `show` prints it
    #[arg(long, group = "whom", value_name = "ID", value_parser = machine_id)]
    machine: Option<String>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("whom").required(true).multiple(true))]
pub(in crate::cli) struct BanArguments {
    #[command(flatten)]
    target: Target,
    /// How long, such as 90s, 10m, 2h, 3d or 1w [default: for good]
    #[arg(long = "for", value_name = "TIME", value_parser = seconds)]
    seconds: Option<i64>,
    /// For other admins to read
    #[arg(long, value_name = "TEXT", value_parser = |text: &str| line_of_chat("it", text).map(String::from))]
    reason: Option<String>,
    #[command(flatten)]
    pub(super) world: WorldChoice,
}

#[derive(Args)]
#[command(group = ArgGroup::new("whom").required(true))]
pub(in crate::cli) struct UnbanArguments {
    #[command(flatten)]
    target: Target,
    /// One ban, as `bans` numbers them
    #[arg(long, group = "whom", value_name = "N")]
    number: Option<i32>,
    #[command(flatten)]
    pub(super) world: WorldChoice,
}

fn machine_id(id: &str) -> Result<String, String> {
    let id = id.trim();
    let is_possible = !id.is_empty() && text::clean(id, MACHINE_CHARS) == id;
    let rule = format!("write 1 to {MACHINE_CHARS} characters that a client can send");
    is_possible.then(|| id.into()).ok_or(rule)
}

fn seconds(time: &str) -> Result<i64, String> {
    time_ms(time).map(|ms| ms / 1000)
}

impl Target {
    /// Returns the parts that were typed. It does not look up a character's account.
    fn caller(&self) -> Caller {
        Caller {
            account: self.account.as_deref().unwrap_or_default().to_lowercase(),
            address: self.address.map(|it| it.to_canonical().to_string()).unwrap_or_default(),
            machine: self.machine.clone().unwrap_or_default(),
        }
    }
}

impl Context<'_> {
    /// Returns the account, address and machine of the target's last login. The result is empty if
    /// the target names no account.
    async fn last_seen(&mut self, target: &Target) -> Result<Caller, String> {
        match (target.character.as_deref(), target.account.as_deref()) {
            (None, None) => Ok(Caller::default()),
            (character, account) => Ok(self.find(character, account).await?.caller),
        }
    }

    async fn in_force(&mut self, which: Bans<'_>) -> Result<Vec<Ban>, String> {
        self.transaction.bans(which, self.now_ms, MAX_ROWS).await
    }

    pub(super) async fn ban(&mut self, arguments: &BanArguments) -> Output {
        let BanArguments { target, seconds, reason, .. } = arguments;
        let ban = Ban {
            id: 0,
            of: Caller { account: self.last_seen(target).await?.account, ..target.caller() },
            author: AUTHOR.into(),
            reason: reason.clone().unwrap_or_default(),
            at_ms: self.now_ms,
            until_ms: seconds.map(|seconds| self.now_ms + 1000 * seconds),
        };
        let words = printable(&ban.in_words(self.now_ms));
        let logged = words.replacen(&format!(", by {AUTHOR}"), "", 1);
        self.apply_and_log(Change::Ban(ban.into()), format!("ban {logged}")).await?;
        Ok(format!(
            "Banned {words}\n\
             A running server disconnects anyone whom it covers."
        ))
    }

    pub(super) async fn unban(
        &mut self,
        UnbanArguments { target, number, .. }: &UnbanArguments,
    ) -> Output {
        // An imported ban may name an account that no longer exists, so a failed lookup is not an
        // error yet.
        let (last_seen, mut whom) = (self.last_seen(target).await, target.caller());
        if target.character.is_some() {
            whom.account = last_seen.clone()?.account;
        }
        let lifted = self.in_force(number.map_or(Bans::Against(&whom), Bans::Numbered)).await?;
        let mut lines = Vec::new();
        for ban in &lifted {
            self.apply_and_log(Change::Unban { id: ban.id }, format!("unban {}", ban.id)).await?;
            lines.push(format!("Lifted {}", ban_line(ban, self.now_ms)));
        }
        let others = self.in_force(Bans::Against(&last_seen.clone().unwrap_or_default())).await?;
        if lifted.is_empty() {
            last_seen?;
            let hint = match others.first() {
                Some(ban) => {
                    format!("its address or machine has ban {0}; --number {0} lifts it", ban.id)
                }
                None => "`tilekeep account bans` lists them".into(),
            };
            return Err(format!("there is no such ban in force; {hint}"));
        }
        let left = others.iter().map(|ban| ban_line(ban, self.now_ms));
        lines.extend(left.map(|ban| format!("Its address or machine is still kept out by {ban}")));
        Ok(lines.join("\n"))
    }
}
