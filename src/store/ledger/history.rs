//! Finds moves. Each query reads a short run of one index, however many rows there are.

use std::collections::{BTreeMap, BTreeSet};

use super::{id_range, read};
use crate::content::GOLD;
use crate::records::{Holder, Move};
use crate::store::connection::Connection;
use crate::store::error::Result;
use crate::store::moderation::{Whose, explain_absence};
use crate::store::statement::sql;
use crate::store::transaction::{Transaction, failed};

/// An item is followed for at most this many moves.
pub(crate) const MAX_STEPS: usize = 100;

/// Which moves to list.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Filter {
    pub character: Option<i32>,
    pub item: Option<i32>,
    pub since_ms: Option<i64>,
    pub until_ms: Option<i64>,
    /// Only moves with a lower id are listed.
    pub before: Option<i64>,
}

/// The indexed columns that a character can be in, each with the condition of its index.
const CHARACTER_KEYS: [(&str, &str); 2] =
    [("character_id", "character_id <> 0"), ("other_id", "other_id <> 0")];

/// The same for the holder that a move takes from. That index lacks the stacks that expire, or that
/// are picked up by whoever won or dropped them.
const SOURCE_KEY: (&str, &str) =
    ("source", "source <> '' AND (other_id <> 0 OR cause <> 'pickup' AND cause <> 'expiry')");

/// Returns SQL for the ids nearest to `$2` among the rows whose `key` is `$1`.
fn nearest(db: &Connection, (key, condition): (&str, &str), is_later: bool, rest: &str) -> String {
    let near = db.dialect().key_and_earlier_id.replace("KEY", key);
    let (near, order) = if is_later { (near.replace('<', ">"), "ASC") } else { (near, "DESC") };
    format!(
        "SELECT id FROM (SELECT id FROM ledger_moves WHERE {near} AND {condition} AND {rest}
         ORDER BY {key} {order}, id {order} LIMIT $3) AS nearest"
    )
}

fn is_of(db: &Connection, item: i32) -> String {
    format!("{} = {item}", db.dialect().item_within_index)
}

/// Returns the id of the first move at `at_ms` or later. Ids and times rise together, so it needs no
/// index of times.
async fn first_id_at(db: &mut Connection, at_ms: i64) -> Result<i64> {
    let (mut low, last) = id_range(db).await?;
    let mut high = last.saturating_add(1);
    while low < high {
        let middle = low.midpoint(high);
        let select =
            sql!("SELECT at_ms FROM ledger_moves WHERE id >= $1 ORDER BY id LIMIT 1", middle);
        match db.list(select, |row| row.long(0)).await?.pop() {
            Some(found_ms) if found_ms < at_ms => low = middle + 1,
            _ => high = middle,
        }
    }
    Ok(low)
}

async fn list(db: &mut Connection, filter: Filter, most: u32) -> Result<Vec<(i64, Move)>> {
    let mut before = filter.before.unwrap_or(i64::MAX);
    if let Some(until_ms) = filter.until_ms {
        before = before.min(first_id_at(db, until_ms).await?);
    }
    let of_item = filter.item.map_or("TRUE".into(), |item| is_of(db, item));
    let (key, ids) = match (filter.character, filter.item) {
        (Some(character), Some(item)) if item != GOLD => {
            let own = format!(
                "SELECT id FROM (SELECT id FROM ledger_moves WHERE character_id = $1
                 AND item_id = {item} AND id < $2 AND character_id <> 0 AND item_id <> {GOLD}
                 ORDER BY id DESC LIMIT $3) AS nearest"
            );
            (character, own + " UNION ALL " + &nearest(db, CHARACTER_KEYS[1], false, &of_item))
        }
        (Some(character), _) => (
            character,
            CHARACTER_KEYS.map(|key| nearest(db, key, false, &of_item)).join(" UNION ALL "),
        ),
        (None, Some(item)) => (item, nearest(db, ("item_id", "TRUE"), false, "TRUE")),
        (None, None) => (
            0,
            "SELECT id FROM ledger_moves WHERE $1 = 0 AND id < $2 ORDER BY id DESC LIMIT $3".into(),
        ),
    };
    let select =
        format!("SELECT * FROM ledger_moves WHERE id IN ({ids}) ORDER BY id + 0 DESC LIMIT $3");
    let mut moves = db.list(sql!(select, key, before, most), read).await?;
    moves.retain(|(_, row)| filter.since_ms.is_none_or(|since_ms| row.at_ms >= since_ms));
    Ok(moves)
}

/// Returns the next move that takes this item from where a move has put it.
async fn next_out(db: &mut Connection, id: i64, row: &Move) -> Result<Option<(i64, Move)>> {
    let (holder, is_the_item) = (row.to.to_string(), is_of(db, row.item));
    let first = |key, rest: &str| {
        format!("SELECT * FROM ledger_moves WHERE id IN ({})", nearest(db, key, true, rest))
    };
    let by_source = sql!(first(SOURCE_KEY, &is_the_item), holder, id, 1);
    let by_winner = first(CHARACTER_KEYS[0], &format!("{is_the_item} AND id < $5 AND source = $4"));
    match row.to {
        Holder::Character(..) | Holder::Chest { .. } => Ok(db.list(by_source, read).await?.pop()),
        // The winner's moves are searched no further than the stack lay there. One that still lies
        // there whole would be searched for through all of them.
        Holder::Ground { map, serial } if row.by != 0 => {
            let whole =
                "SELECT 1 FROM ground_items WHERE map_id = $1 AND serial = $2 AND amount = $3";
            if db.first_row(sql!(whole, map, serial, row.amount)).await?.is_some() {
                return Ok(None);
            }
            let by_another = db.list(by_source, read).await?.pop();
            let before = by_another.as_ref().map_or(i64::MAX, |(id, _)| *id);
            let own = db.list(sql!(by_winner, row.by, id, 1, holder, before), read).await?.pop();
            Ok(own.or(by_another))
        }
        _ => Ok(None),
    }
}

async fn follow(db: &mut Connection, id: i64) -> Result<Vec<(i64, Move)>> {
    let mut trail = db.list(sql!("SELECT * FROM ledger_moves WHERE id = $1", id), read).await?;
    while let Some((id, row)) = trail.last().filter(|_| trail.len() < MAX_STEPS)
        && let Some(next) = next_out(db, *id, row).await?
    {
        trail.push(next);
    }
    Ok(trail)
}

async fn character_id(db: &mut Connection, name: &str) -> Result<Result<i32, String>> {
    let select = "SELECT id, 0 AS is_deleted FROM characters WHERE name = $1
                  UNION ALL SELECT id, 1 FROM deleted_characters WHERE name = $1 OR id = $2
                  UNION ALL SELECT id, 2 FROM characters WHERE id = $2
                  ORDER BY is_deleted, id DESC LIMIT 1";
    Ok(match db.list(sql!(select, name, name.parse::<i32>().ok()), |row| row.int(0)).await?.pop() {
        Some(id) => Ok(id),
        None => Err(explain_absence(db, Whose::Character(name)).await?),
    })
}

impl Transaction {
    /// Returns the newest moves that match, newest first, each with its id.
    pub async fn moves(&mut self, filter: Filter, most: u32) -> Result<Vec<(i64, Move)>, String> {
        list(&mut self.db, filter, most).await.map_err(failed)
    }

    /// Returns a move, and the later ones that passed its item on. Items of one kind cannot be told
    /// apart, so each step is the first of that kind to leave the holder.
    pub async fn follow(&mut self, id: i64) -> Result<Vec<(i64, Move)>, String> {
        follow(&mut self.db, id).await.map_err(failed)
    }

    /// Finds a character by its name or id, or else the last deleted one of that name. The inner
    /// error says that there is none.
    pub async fn character_id(&mut self, name: &str) -> Result<Result<i32, String>, String> {
        character_id(&mut self.db, &name.trim().to_lowercase()).await.map_err(failed)
    }

    /// Returns the name of each of these characters, and whether it has been deleted.
    pub async fn names(
        &mut self,
        ids: BTreeSet<i32>,
    ) -> Result<BTreeMap<i32, (String, bool)>, String> {
        // The engines share no way to bind a list. No character has the id 0.
        let ids = String::from_iter(ids.iter().map(|id| format!(", {id}")));
        let select = format!(
            "SELECT id, name, CAST(1 AS BIGINT) FROM deleted_characters WHERE id IN (0{ids})
             UNION ALL SELECT id, name, 0 FROM characters WHERE id IN (0{ids})"
        );
        let named = self
            .db
            .list(sql!(select), |row| Ok((row.int(0)?, (row.text(1)?, row.is_positive(2)?))));
        Ok(named.await.map_err(failed)?.into_iter().collect())
    }
}
