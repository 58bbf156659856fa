//! The SQL of a query.

use super::connection::Connection;
use super::error::Result;
use super::moderation::{self, Bans, Whose};
use super::row::Row;
use super::schema::Columns;
use super::statement::{Statement, sql};
use super::{changes, characters, deleted, help, prune};
use crate::records::*;

/// Rows are read on the maps' thread, which is free between two statements.
const CLEARANCES_AT_ONCE: usize = 500;

pub(super) async fn answer(db: &mut Connection, query: &Query) -> Result<Answer> {
    Ok(match *query {
        Query::Account { ref name } => {
            let select = sql!("SELECT * FROM accounts WHERE name = $1", name);
            Answer::Account(db.list(select, AccountRecord::read).await?.pop())
        }
        Query::CreateAccount(ref record) => {
            let record = AccountRecord { id: next_id(db, "account").await?, ..record.clone() };
            let insert = Statement::insert("accounts", &[], record.cells());
            if claim_name(db, insert).await? { Answer::Done } else { Answer::NameTaken }
        }
        Query::SetPassword { account, ref hash } => {
            db.execute(changes::set_password(account, hash)).await?;
            Answer::Done
        }
        Query::RenewPassword { account, ref old, ref hash } => {
            let renew =
                "UPDATE accounts SET password_hash = $3 WHERE id = $1 AND password_hash = $2
                         RETURNING id";
            let renewed = db.first_row(sql!(renew, account, old, hash)).await?;
            renewed.map_or(Answer::Outdated, |_| Answer::Done)
        }
        Query::Characters { account } => Answer::Characters(characters::read(db, account).await?),
        Query::CreateCharacter { account, ref character, at_ms } => {
            let id = next_id(db, "character").await?;
            let record = CharacterRecord { id, ..*character.clone() };
            if help::is_reserved(db, &record.name).await?
                || !claim_name(db, characters::insert(account, &record)).await?
            {
                return Ok(Answer::NameTaken);
            }
            db.run(characters::insert_belongings(&record)).await?;
            db.run(changes::statements(record.whole_moves(at_ms, Cause::Creation.into()))).await?;
            Answer::Characters(characters::read(db, account).await?)
        }
        Query::DeleteCharacter { account, character, at_ms } => {
            deleted::delete(db, account, character, at_ms).await?;
            Answer::Characters(characters::read(db, account).await?)
        }
        Query::Map { id } => Answer::Map(map(db, id).await?),
        Query::Admit { ref caller, at_ms } => {
            Answer::Bans(moderation::admit(db, caller, at_ms).await?)
        }
        Query::Bans { ref account, at_ms } => {
            let caller = Caller { account: account.clone(), ..Caller::default() };
            let which = if account.is_empty() { Bans::All } else { Bans::Against(&caller) };
            Answer::Bans(moderation::bans(db, which, at_ms, MAX_BANS_LISTED as u32).await?)
        }
        Query::Ban { id } => {
            let select = sql!("SELECT * FROM bans WHERE id = $1", id);
            Answer::Bans(db.list(select, moderation::read_ban).await?)
        }
        Query::AccountSummary { ref character } => {
            Answer::AccountSummary(moderation::summary(db, Whose::Character(character)).await?)
        }
        Query::Clearances { ref accounts, at_ms } => {
            let mut clearances = Vec::new();
            for some in accounts.chunks(CLEARANCES_AT_ONCE) {
                clearances.extend(moderation::clearances(db, some).await?);
            }
            let bans = moderation::bans(db, Bans::All, at_ms, u32::MAX).await?;
            let banned = bans.into_iter().rev().map(|ban| ban.of).collect();
            Answer::Clearances { accounts: clearances, banned }
        }
        Query::Help(ref query) => help::answer(db, query).await?,
        Query::Prune(retention) => prune::take_a_step(db, retention).await?,
    })
}

async fn next_id(db: &mut Connection, counter: &str) -> Result<i32> {
    let count = "UPDATE counters SET value = value + 1 WHERE name = $1 RETURNING value";
    db.one_row(sql!(count, counter)).await?.int(0)
}

/// Runs the insert of an account or a character, and returns whether its name was free.
async fn claim_name(db: &mut Connection, mut insert: Statement) -> Result<bool> {
    insert.sql += " ON CONFLICT (name) DO NOTHING RETURNING id";
    Ok(db.first_row(insert).await?.is_some())
}

async fn map(db: &mut Connection, id: i32) -> Result<MapRecord> {
    let mut map = MapRecord::default();
    let tile = |row: &Row| -> Result<_> { Ok((row.int("x")?, row.int("y")?)) };
    for row in db.rows(sql!("SELECT * FROM chest_items WHERE map_id = $1", id)).await? {
        let chest = map.chests.entry(tile(&row)?).or_default();
        chest.items.insert(row.int("item_id")?, row.int("amount")?);
    }
    for row in db.rows(sql!("SELECT * FROM chest_timers WHERE map_id = $1", id)).await? {
        let chest = map.chests.entry(tile(&row)?).or_default();
        let timer = ChestTimer { item: row.int("item_id")?, taken_at_ms: row.long("taken_at_ms")? };
        chest.timers.insert((row.int("slot")?, row.int("minutes")?), timer);
    }
    for row in db.rows(sql!("SELECT * FROM respawns WHERE map_id = $1 ORDER BY slot", id)).await? {
        let (slot, npc, at_ms) = (row.int("slot")?, row.int("npc_id")?, row.long("at_ms")?);
        map.respawns.push(Respawn { slot, npc, at_ms });
    }
    let ground = sql!("SELECT * FROM ground_items WHERE map_id = $1 ORDER BY serial", id);
    map.ground = db.list(ground, GroundRecord::read).await?;
    // A host may have added a stack without updating the map's last serial.
    let counted =
        db.number(sql!("SELECT max(last_serial) FROM ground_serials WHERE map_id = $1", id));
    map.last_serial = counted.await?.max(map.ground.last().map_or(0, |stack| stack.serial));
    Ok(map)
}
