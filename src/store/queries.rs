//! The SQL of a query.
//!
//! Hosts do edit their databases, so each number is brought into the range that clients take.

use std::collections::BTreeMap;

use super::changes::apply_one;
use super::link::{Column, Link, Row, bound};
use super::moderation;
use crate::content::Spot;
use crate::content::commands::MAX_ADMIN;
use crate::content::traits::MAX_KARMA;
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT, MAX_THREE, count, text};
use crate::records::*;
use crate::sim::hub::limits::{LABEL_CHARS, NAME_CHARS};

pub(super) async fn answer(link: &mut dyn Link, question: &Query) -> sqlx::Result<Answer> {
    let account = match question {
        Query::Account { name } => return account(link, name).await.map(Answer::Account),
        Query::CreateAccount(record) => return create_account(link, record).await,
        Query::SetPassword { account, hash } => {
            bound!("UPDATE accounts SET password_hash = $2 WHERE id = $1", account, hash)
                .execute(link)
                .await?;
            return Ok(Answer::Done);
        }
        Query::RenewPassword { account, old, hash } => {
            let renew = bound!(
                "UPDATE accounts SET password_hash = $3 WHERE id = $1 AND password_hash = $2",
                account,
                old,
                hash
            );
            return Ok(if renew.execute(link).await? == 1 {
                Answer::Done
            } else {
                Answer::Outdated
            });
        }
        Query::Map { id } => return map(link, *id).await.map(Answer::Map),

        Query::Admit { caller, at_ms } => {
            return moderation::admit(link, caller, *at_ms).await.map(Answer::Bans);
        }
        Query::Bans { account, at_ms } => {
            return moderation::bans(link, account, *at_ms).await.map(Answer::Bans);
        }
        Query::Ban { id } => return moderation::numbered(link, *id).await.map(Answer::Bans),
        Query::Dossier { character } => {
            return moderation::dossier(link, character).await.map(Answer::Dossier);
        }
        Query::Clearances { accounts, at_ms } => {
            return moderation::clearances(link, accounts, *at_ms).await;
        }
        Query::Characters { account } => account,
        Query::CreateCharacter { account, character } => {
            if !create_character(link, *account, character).await? {
                return Ok(Answer::NameTaken);
            }
            account
        }
        Query::DeleteCharacter { account, character } => {
            bound!("DELETE FROM characters WHERE id = $1 AND account_id = $2", character, account)
                .execute(link)
                .await?;
            account
        }
    };
    characters(link, *account).await.map(Answer::Characters)
}

pub(super) fn big(row: &Row, column: impl Column) -> sqlx::Result<i64> {
    row.get(column)
}

pub(super) fn number(row: &Row, column: impl Column, most: i32) -> sqlx::Result<i32> {
    Ok(big(row, column)?.clamp(0, most.into()) as i32)
}

pub(super) fn string(row: &Row, column: &str) -> sqlx::Result<String> {
    Ok(row.text(column)?.unwrap_or_default())
}

pub(super) fn game_text(row: &Row, column: &str, most_chars: usize) -> sqlx::Result<String> {
    Ok(text::clean(&string(row, column)?, most_chars))
}

pub(super) async fn next_id(link: &mut dyn Link, counter: &str) -> sqlx::Result<i32> {
    let next =
        bound!("UPDATE counters SET value = value + 1 WHERE name = $1 RETURNING value", counter);
    Ok(next.fetch_number(link).await?.clamp(0, i32::MAX.into()) as i32)
}

async fn account(link: &mut dyn Link, name: &str) -> sqlx::Result<Option<AccountRecord>> {
    let Some(row) =
        bound!("SELECT * FROM accounts WHERE name = $1", name).fetch_optional(link).await?
    else {
        return Ok(None);
    };
    Ok(Some(AccountRecord {
        id: number(&row, "id", i32::MAX)?,
        name: name.into(),
        password_hash: string(&row, "password_hash")?,
        full_name: string(&row, "full_name")?,
        location: string(&row, "location")?,
        email: string(&row, "email")?,
        created_at_ms: big(&row, "created_at_ms")?,
    }))
}

async fn create_account(link: &mut dyn Link, record: &AccountRecord) -> sqlx::Result<Answer> {
    let AccountRecord { name, password_hash, full_name, location, email, created_at_ms, .. } =
        record;
    let insert = bound!(
        "INSERT INTO accounts (id, name, password_hash, full_name, location, email, created_at_ms)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name) DO NOTHING",
        next_id(link, "account").await?,
        name,
        password_hash,
        full_name,
        location,
        email,
        created_at_ms,
    );
    Ok(if insert.execute(link).await? == 1 { Answer::Done } else { Answer::NameTaken })
}

/// False if the name is taken.
async fn create_character(
    link: &mut dyn Link,
    account: i32,
    record: &CharacterRecord,
) -> sqlx::Result<bool> {
    let character = next_id(link, "character").await?;
    let Looks { gender, hair_style, hair_color, skin } = record.looks;
    let insert =
        bound!(
        "INSERT INTO characters (id, account_id, name, class, gender, hair_style, hair_color, skin)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name) DO NOTHING",
        character, account, &record.name, record.class, gender, hair_style, hair_color, skin,
    );
    if insert.execute(link).await? == 0 {
        return Ok(false);
    }
    for change in record.changes(character) {
        apply_one(link, &change, (0, 0)).await?;
    }
    Ok(true)
}

pub(super) async fn characters(
    link: &mut dyn Link,
    account: i32,
) -> sqlx::Result<Vec<CharacterRecord>> {
    let rows =
        bound!("SELECT * FROM characters WHERE account_id = $1 ORDER BY id LIMIT 100", account)
            .fetch_all(link)
            .await?;
    let mut characters = Vec::new();
    for row in rows {
        let mut character = character(&row)?;
        let CharacterRecord { id, ref mut items, ref mut belongings, .. } = character;

        *items = pairs(
            link,
            "SELECT item_id, amount FROM inventory WHERE character_id = $1",
            id,
            i32::MAX,
        )
        .await?;
        belongings.locker = pairs(
            link,
            "SELECT item_id, amount FROM lockers WHERE character_id = $1",
            id,
            i32::MAX,
        )
        .await?;
        belongings.spells = pairs(
            link,
            "SELECT spell_id, level FROM spells WHERE character_id = $1",
            id,
            MAX_SHORT,
        )
        .await?;
        let worn = pairs(
            link,
            "SELECT slot, item_id FROM equipment WHERE character_id = $1",
            id,
            i32::MAX,
        )
        .await?;
        belongings.worn = std::array::from_fn(|slot| worn.get(&count(slot)).copied().unwrap_or(0));
        belongings.quests = quests(link, id).await?;
        characters.push(character);
    }
    Ok(characters)
}

async fn quests(link: &mut dyn Link, character: i32) -> sqlx::Result<BTreeMap<i32, QuestProgress>> {
    let rows =
        bound!("SELECT * FROM quests WHERE character_id = $1", character).fetch_all(link).await?;
    let quest = |row| {
        let progress = QuestProgress {
            state: string(row, "state")?,
            is_finished: big(row, "is_finished")? != 0,
            tallies: serde_json::from_str(&string(row, "tallies")?).unwrap_or_default(),
            done_today: number(row, "done_today", i32::MAX)?,
            done_at_ms: big(row, "done_at_ms")?,
        };
        Ok((number(row, "quest_id", i32::MAX)?, progress))
    };
    rows.iter().map(quest).collect()
}

/// A character's rows of two numbers, the second of them at most `most`.
async fn pairs(
    link: &mut dyn Link,
    sql: &'static str,
    character: i32,
    most: i32,
) -> sqlx::Result<BTreeMap<i32, i32>> {
    let rows = bound!(sql, character).fetch_all(link).await?;
    rows.iter().map(|row| Ok((number(row, 0, i32::MAX)?, number(row, 1, most)?))).collect()
}

fn character(row: &Row) -> sqlx::Result<CharacterRecord> {
    let byte = |column| number(row, column, MAX_CHAR);
    let short = |column| number(row, column, MAX_SHORT);
    Ok(CharacterRecord {
        id: number(row, "id", i32::MAX)?,
        name: game_text(row, "name", NAME_CHARS)?,
        class: byte("class")?,
        looks: Looks {
            gender: number(row, "gender", 1)?,
            hair_style: byte("hair_style")?,
            hair_color: byte("hair_color")?,
            skin: byte("skin")?,
        },
        progress: Progress {
            level: byte("level")?,
            experience: number(row, "experience", i32::MAX)?,
            stat_points: short("stat_points")?,
            skill_points: short("skill_points")?,
            base: [
                short("strength")?,
                short("intelligence")?,
                short("wisdom")?,
                short("agility")?,
                short("constitution")?,
                short("charisma")?,
            ],
        },
        standing: Standing {
            spot: Spot { map: short("map_id")?, tile: at(byte("x")?, byte("y")?) },
            direction: number(row, "direction", 3)?.into(),
            sitting: byte("sitting")? > 0,
            hp: short("hp")?,
            tp: short("tp")?,
        },
        items: Default::default(),
        belongings: Belongings {
            bank_gold: number(row, "bank_gold", i32::MAX)?,
            locker_upgrades: byte("locker_upgrades")?,
            ..Belongings::default()
        },
        repute: Repute {
            karma: number(row, "karma", MAX_KARMA)?,
            title: game_text(row, "title", LABEL_CHARS)?,
            home: string(row, "home")?,
            hidden: byte("hidden")? > 0,
            frozen: byte("frozen")? > 0,
            muted_until_ms: big(row, "muted_until_ms")?,
        },
        admin: number(row, "admin", MAX_ADMIN)?,
        played_minutes: number(row, "played_minutes", i32::MAX)?,
    })
}

async fn map(link: &mut dyn Link, id: i32) -> sqlx::Result<MapRecord> {
    let mut record = MapRecord { chests: chests(link, id).await?, ..MapRecord::default() };
    for row in bound!("SELECT * FROM ground_items WHERE map_id = $1 ORDER BY serial", id)
        .fetch_all(link)
        .await?
    {
        record.last_serial = big(&row, "serial")?;
        record.ground.push(GroundRecord {
            serial: record.last_serial,
            item: number(&row, "item_id", i32::MAX)?,
            amount: number(&row, "amount", MAX_THREE)?,
            tile: at(number(&row, "x", MAX_CHAR)?, number(&row, "y", MAX_CHAR)?),
            owner: number(&row, "owner_id", i32::MAX)?,
            protected_until_ms: big(&row, "protected_until_ms")?,
            dropped_at_ms: big(&row, "dropped_at_ms")?,
        });
    }
    if let Some(row) = bound!("SELECT last_serial FROM ground_serials WHERE map_id = $1", id)
        .fetch_optional(link)
        .await?
    {
        record.last_serial = record.last_serial.max(big(&row, "last_serial")?);
    }
    for row in
        bound!("SELECT * FROM respawns WHERE map_id = $1 ORDER BY slot", id).fetch_all(link).await?
    {
        record.respawns.push(Respawn {
            slot: number(&row, "slot", i32::MAX)?,
            npc: number(&row, "npc_id", i32::MAX)?,
            at_ms: big(&row, "at_ms")?,
        });
    }
    Ok(record)
}

async fn chests(link: &mut dyn Link, map: i32) -> sqlx::Result<BTreeMap<(i32, i32), ChestRecord>> {
    let mut chests = BTreeMap::<_, ChestRecord>::new();
    let whole = |row: &Row, column: &str| number(row, column, i32::MAX);
    let items = bound!("SELECT * FROM chest_items WHERE map_id = $1", map);
    for row in &items.fetch_all(link).await? {
        let chest = chests.entry((whole(row, "x")?, whole(row, "y")?)).or_default();
        chest.items.insert(whole(row, "item_id")?, whole(row, "amount")?);
    }
    let timers = bound!("SELECT * FROM chest_timers WHERE map_id = $1", map);
    for row in &timers.fetch_all(link).await? {
        let chest = chests.entry((whole(row, "x")?, whole(row, "y")?)).or_default();
        let timer =
            ChestTimer { item: whole(row, "item_id")?, taken_at_ms: big(row, "taken_at_ms")? };
        chest.timers.insert((whole(row, "slot")?, whole(row, "minutes")?), timer);
    }
    Ok(chests)
}
