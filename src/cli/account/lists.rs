//! The `account` commands that only read.

use serde_json::{Value, json};

use super::{Context, MAX_ROWS, Output, Owner, printable};
use crate::admin::accounts::{Account, BanRow, LogRow};
use crate::cli::output::{date_and_time, table};
use crate::records::{AdminLogEntry, Ban, Caller, CharacterRecord};
use crate::store::{AdminCharacter, Bans};

pub(super) fn ban_line(ban: &Ban, now_ms: i64) -> String {
    printable(&format!("#{} {}", ban.id, ban.in_words(now_ms)))
}

fn lines_or(lines: impl Iterator<Item = String>, none: &str) -> String {
    Some(Vec::from_iter(lines).join("\n")).filter(|all| !all.is_empty()).unwrap_or(none.into())
}

fn character_line(character: &CharacterRecord, now_ms: i64) -> String {
    let CharacterRecord { name, admin, progress, standing, repute, .. } = character;
    let notes = [
        (*admin > 0).then(|| format!(", admin level {admin}")),
        repute.frozen.then(|| ", frozen".into()),
        (repute.muted_until_ms > now_ms)
            .then(|| format!(", muted until {}", date_and_time(repute.muted_until_ms))),
    ];
    let notes = String::from_iter(notes.into_iter().flatten());
    format!("{name}: level {}, on map {}{notes}", progress.level, standing.spot.map)
}

impl Context<'_> {
    pub(super) async fn show(&mut self, owner: &Owner, as_json: bool) -> Output {
        let (summary, now_ms) = (self.owner(owner).await?, self.now_ms);
        let bans = self.transaction.bans(Bans::Against(&summary.caller), now_ms, MAX_ROWS).await?;
        if as_json {
            let bans = Vec::from_iter(bans.iter().map(BanRow::from));
            let account = Account::new(&summary, now_ms);
            return Ok(format!("{:#}", json!({ "account": account, "bans": bans })));
        }
        let Caller { account, address, machine } = &summary.caller;
        let login = Some(summary.last_login_ms).filter(|at_ms| *at_ms > 0).map(date_and_time);
        let facts = [
            ("Account", account.clone()),
            ("Last login", login.unwrap_or("none is known".into())),
            ("Address", address.clone()),
            ("Machine", machine.clone()),
        ];
        let characters =
            summary.characters.iter().map(|it| ("Character", character_line(it, now_ms)));
        let bans = bans.iter().map(|ban| ("Ban", ban_line(ban, now_ms)));
        let rows = facts.into_iter().chain(characters).chain(bans).filter(|(_, it)| !it.is_empty());
        Ok(rows.map(|(label, value)| format!("{label:<12}{}\n", printable(&value))).collect())
    }

    pub(super) async fn list_admins(&mut self, as_json: bool) -> Output {
        let admins = self.transaction.admins(MAX_ROWS).await?;
        if as_json {
            let row = |it: &AdminCharacter| json!({ "character": it.character, "account": it.account, "level": it.level });
            return Ok(format!("{:#}", Value::from_iter(admins.iter().map(row))));
        }
        if admins.is_empty() {
            return Ok("Nobody is an admin. `tilekeep account admin` makes one.".into());
        }
        let rows = admins
            .iter()
            .map(|it| [printable(&it.character), printable(&it.account), it.level.to_string()]);
        let head = ["character", "account", "level"].map(String::from);
        Ok(table(&Vec::from_iter([head].into_iter().chain(rows))))
    }

    pub(super) async fn list_bans(&mut self, as_json: bool) -> Output {
        let bans = self.transaction.bans(Bans::All, self.now_ms, MAX_ROWS).await?;
        Ok(match as_json {
            true => format!("{:#}", json!(Vec::from_iter(bans.iter().map(BanRow::from)))),
            false => lines_or(bans.iter().map(|it| ban_line(it, self.now_ms)), "Nobody is banned."),
        })
    }

    /// Lists the oldest entry first, as logs are read.
    pub(super) async fn list_admin_log(&mut self, last: u32, as_json: bool) -> Output {
        let entries = self.transaction.admin_log(last).await?;
        let line = |AdminLogEntry { at_ms, author, command, refusal }: &AdminLogEntry| {
            let refusal = Some(refusal).filter(|it| !it.is_empty());
            let refusal = refusal.map(|cause| format!(" (refused: {cause})")).unwrap_or_default();
            printable(&format!("{}  {author}: {command}{refusal}", date_and_time(*at_ms)))
        };
        Ok(match as_json {
            true => format!("{:#}", json!(Vec::from_iter(entries.iter().rev().map(LogRow::from)))),
            false => lines_or(entries.iter().rev().map(line), "The admin log is empty."),
        })
    }
}
