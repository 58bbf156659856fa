//! The ledger's moves in words, as the API and `tilekeep ledger` show them.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use axum::extract::Query;
use serde::{Deserialize, Serialize};

use super::State;
use super::accounts::non_empty;
use super::failure::{Failure, Reply};
use super::who::Who;
use crate::content::Content;
use crate::content::commands::Verb;
use crate::content::event::dated_ms;
use crate::records::{Cause, Holder, Move, Pocket};
use crate::sim::hub::command::time_ms;
use crate::store::Transaction;
use crate::store::ledger::Filter;

/// The most moves in one reply of the API.
const MAX_ROWS: u32 = 1000;

/// Which moves somebody wants to see, as they typed it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub character: Option<String>,
    pub item: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub before: Option<i64>,
    pub follow: Option<i64>,
    pub last: Option<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct MoveRow {
    pub id: i64,
    pub at_ms: i64,
    pub item: i32,
    /// The name is empty if the world no longer has the item.
    pub item_name: String,
    pub amount: i64,
    pub why: &'static str,
    pub from: Side,
    pub to: Side,
    pub map: Option<i32>,
    /// An admin's name and reason.
    pub note: Option<String>,
}

/// Where an item came from, or went to.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Side {
    /// It is inventory, worn, bank, locker, ground, chest, guild or nowhere.
    place: &'static str,
    /// The holder, or who dropped or won a stack, or who spent a guild's gold.
    character: Option<String>,
    /// That character's id if it has been deleted, since another may have its name now.
    deleted_id: Option<i32>,
    pub text: String,
}

/// The names of the characters in some moves or holdings.
pub(crate) struct Holders(BTreeMap<i32, (String, bool)>);

impl Holders {
    pub async fn read(
        transaction: &mut Transaction,
        characters: BTreeSet<i32>,
    ) -> Result<Self, String> {
        transaction.names(characters).await.map(Self)
    }

    fn character(&self, id: i32) -> String {
        match self.0.get(&id) {
            Some((name, false)) => name.clone(),
            Some((name, true)) => format!("{name} (deleted)"),
            None => format!("character {id}"),
        }
    }

    pub fn in_words(&self, holder: &Holder) -> String {
        match holder {
            Holder::Nobody => "nowhere".into(),
            Holder::Character(id, Pocket::Worn) => format!("{}'s gear", self.character(*id)),
            Holder::Character(id, pocket) => format!("{}'s {}", self.character(*id), pocket.key()),
            Holder::Guild(tag) => format!("the bank of guild {tag}"),
            Holder::Chest { map, x, y } => format!("the chest at {x}, {y} of map {map}"),
            Holder::Ground { map, serial } => format!("stack {serial} on the ground of map {map}"),
            Holder::Unknown(text) => format!("{text:?}"),
        }
    }
}

/// Puts moves into words.
struct Wording<'a> {
    content: &'a Content,
    holders: Holders,
}

impl Wording<'_> {
    fn npc(&self, id: i32) -> String {
        self.content.npcs.get(&id).map_or(format!("NPC {id}"), |kind| kind.record.name.clone())
    }

    fn outside(&self, row: &Move) -> String {
        let subject = row.why.subject;
        match (row.why.cause, self.content.quests.get(subject)) {
            (Cause::Loot, _) => self.npc(subject),
            (Cause::Quest, Some(quest)) => format!("quest {subject}, {}", quest.name),
            (Cause::Quest, None) => format!("quest {subject}"),
            (cause, _) => cause.outside().into(),
        }
    }

    fn side(&self, row: &Move, holder: &Holder) -> Side {
        let by = (row.by != 0).then(|| self.holders.character(row.by));
        let (place, character, text) = match holder {
            Holder::Nobody | Holder::Unknown(_) => ("nowhere", 0, self.outside(row)),
            Holder::Character(id, pocket) => (pocket.key(), *id, self.holders.in_words(holder)),
            Holder::Chest { .. } => ("chest", 0, self.holders.in_words(holder)),
            Holder::Guild(_) => {
                let spender = by.map(|by| format!(", by {by}")).unwrap_or_default();
                ("guild", row.by, self.holders.in_words(holder) + &spender)
            }
            Holder::Ground { map, .. } => {
                let dropper = by.map(|by| match row.why.subject {
                    0 => format!(", dropped by {by}"),
                    npc => format!(", dropped by {} for {by}", self.npc(npc)),
                });
                let (tile, dropper) = (row.spot.tile, dropper.unwrap_or_default());
                (
                    "ground",
                    row.by,
                    format!("the ground at {}, {} of map {map}{dropper}", tile.x, tile.y),
                )
            }
        };
        let (name, is_deleted) = self.holders.0.get(&character).cloned().unzip();
        Side {
            place,
            character: name,
            deleted_id: (is_deleted == Some(true)).then_some(character),
            text,
        }
    }

    fn row(&self, (id, row): &(i64, Move)) -> MoveRow {
        MoveRow {
            id: *id,
            at_ms: row.at_ms,
            item: row.item,
            item_name: self.content.item_name(row.item).into(),
            amount: row.amount,
            why: row.why.cause.key(),
            from: self.side(row, &row.from),
            to: self.side(row, &row.to),
            map: Some(row.spot.map).filter(|map| *map != 0),
            note: non_empty(&row.why.note),
        }
    }
}

/// Reads a date and time, a time ago such as `2h`, or Unix milliseconds.
fn past_ms(text: &str, now_ms: i64) -> Result<i64, String> {
    let text = text.trim();
    // A smaller number would be in 1973 or earlier, so it was meant as something else.
    let unix_ms = text.parse().ok().filter(|ms: &i64| *ms >= 100_000_000_000);
    let ago = || Some(now_ms - time_ms(text).ok()?);
    unix_ms.or_else(|| dated_ms(text.trim_end_matches(" UTC"))).or_else(ago).ok_or(format!(
        "{text:?} is not a time; write a time ago like 2h or 3d, a date like 2027-12-24, a time in \
         UTC like \"2027-12-24 18:00\", or Unix milliseconds"
    ))
}

impl Question {
    fn filter(&self, content: &Content, now_ms: i64) -> Result<Filter, String> {
        // An item that the world has lost still has a history.
        let item = |text: &String| text.trim().parse().or_else(|_| content.find_item(text));
        let time = |text: &Option<String>| text.as_ref().map(|it| past_ms(it, now_ms)).transpose();
        Ok(Filter {
            character: None,
            item: self.item.as_ref().map(item).transpose()?,
            since_ms: time(&self.since)?,
            until_ms: time(&self.until)?,
            before: self.before,
        })
    }

    /// Returns the newest `most` moves that match, or an item's trail, newest first. The inner error
    /// says what is wrong with the question.
    pub async fn answer(
        &self,
        transaction: &mut Transaction,
        content: &Content,
        now_ms: i64,
        most: u32,
    ) -> Result<Result<Vec<MoveRow>, String>, String> {
        let mut filter = match self.filter(content, now_ms) {
            Ok(filter) => filter,
            Err(cause) => return Ok(Err(cause)),
        };
        if let Some(name) = &self.character {
            match transaction.character_id(name).await? {
                Ok(id) => filter.character = Some(id),
                Err(cause) => return Ok(Err(cause)),
            }
        }
        let moves = match self.follow {
            Some(id) => transaction.follow(id).await?.into_iter().rev().collect(),
            None => transaction.moves(filter, most).await?,
        };
        if let Some(id) = self.follow.filter(|_| moves.is_empty()) {
            return Ok(Err(format!("the ledger has no move {id}")));
        }
        let characters = moves.iter().flat_map(|(_, row)| <[i32; 2]>::from(row.characters()));
        let wording =
            Wording { content, holders: Holders::read(transaction, characters.collect()).await? };
        Ok(Ok(moves.iter().map(|row| wording.row(row)).collect()))
    }
}

pub(super) async fn list(
    admin: State,
    who: Who,
    Query(question): Query<Question>,
) -> Reply<Vec<MoveRow>> {
    let most = Some(question.last.unwrap_or(100)).filter(|last| (1..=MAX_ROWS).contains(last));
    let most = most.ok_or(Failure::bad_request(format!("last must be from 1 to {MAX_ROWS}")))?;
    let (content, now_ms) = (admin.server.world().content, admin.server.now_ms());
    let read = admin
        .server
        .reports()
        .read(async move |it| question.answer(it, &content, now_ms, most).await);
    let mut rows = read.await.map_err(Failure::unavailable)?.map_err(Failure::bad_request)?;
    // A note repeats the admin log, and so needs the same level.
    if !who.may(Verb::Ban) {
        rows.iter_mut().for_each(|row| row.note = None);
    }
    Ok(Json(rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_a_date_a_time_ago_or_unix_milliseconds() {
        let (midnight, hour) = (1_798_675_200_000, 3_600_000);
        for (text, at_ms) in [
            ("2026-12-31", midnight),
            (" 2026-12-31 02:00 ", midnight + 2 * hour),
            ("2026-12-31T02:00:00+01:00", midnight + hour),
            ("2026-12-31 02:00:00 UTC", midnight + 2 * hour),
            ("1D2h", midnight - 26 * hour),
            ("1798675200001", midnight + 1),
        ] {
            assert_eq!(past_ms(text, midnight), Ok(at_ms), "{text}");
        }
        for text in ["", "5", "12/11/2026", "18:00", "2026-02-30"] {
            assert!(past_ms(text, midnight).unwrap_err().contains("is not a time"), "{text}");
        }
    }
}
