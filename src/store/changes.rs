//! The SQL of a batch.

use super::link::{Link, Statement, bound};
use crate::protocol::count;
use crate::records::*;

/// The history of a world keeps this many edits.
const KEPT_EDITS: i64 = 200;

const PRUNED_AT_ONCE: i64 = 10_000;

pub(super) async fn apply(
    link: &mut dyn Link,
    number: BatchNumber,
    batch: &[Change],
) -> sqlx::Result<()> {
    for (change, entry) in batch.iter().zip(0..) {
        apply_one(link, change, (number, entry)).await?;
    }
    Ok(())
}

/// `key` names the change among all that were ever made.
pub(crate) async fn apply_one(
    link: &mut dyn Link,
    change: &Change,
    key: (BatchNumber, i32),
) -> sqlx::Result<()> {
    match sql_of(change, key) {
        Sql::Plain(statements) => {
            for statement in statements {
                statement.execute(link).await?;
            }
            Ok(())
        }
        Sql::Society(change) => super::society::amend(link, change).await,
        Sql::Ban(ban) => super::moderation::ban(link, ban).await,
        Sql::Edit(edit) => record_edit(link, edit).await,
    }
}

/// `None` if a change in it must read as it goes.
pub(super) fn statements(number: BatchNumber, batch: &[Change]) -> Option<Vec<Statement>> {
    let mut all = Vec::new();
    for (change, entry) in batch.iter().zip(0..) {
        let Sql::Plain(statements) = sql_of(change, (number, entry)) else { return None };
        all.extend(statements);
    }
    Some(all)
}

enum Sql<'a> {
    /// Statements that only write.
    Plain(Vec<Statement>),
    Society(&'a SocietyChange),
    Ban(&'a Ban),
    Edit(&'a EditRecord),
}

fn sql_of(change: &Change, key: (BatchNumber, i32)) -> Sql<'_> {
    let mut statements = Vec::new();
    let last = match *change {
        Change::Holding { character, item, amount: 0 } => {
            bound!("DELETE FROM inventory WHERE character_id = $1 AND item_id = $2", character, item)
        }
        Change::Holding { character, item, amount } => bound!(
            "INSERT INTO inventory (character_id, item_id, amount) VALUES ($1, $2, $3)
             ON CONFLICT (character_id, item_id) DO UPDATE SET amount = excluded.amount",
            character, item, amount,
        ),
        Change::Worn { character, slot, item: 0 } => {
            bound!("DELETE FROM equipment WHERE character_id = $1 AND slot = $2", character, count(slot))
        }
        Change::Worn { character, slot, item } => bound!(
            "INSERT INTO equipment (character_id, slot, item_id) VALUES ($1, $2, $3)
             ON CONFLICT (character_id, slot) DO UPDATE SET item_id = excluded.item_id",
            character, count(slot), item,
        ),
        Change::Locker { character, item, amount: 0 } => {
            bound!("DELETE FROM lockers WHERE character_id = $1 AND item_id = $2", character, item)
        }
        Change::Locker { character, item, amount } => bound!(
            "INSERT INTO lockers (character_id, item_id, amount) VALUES ($1, $2, $3)
             ON CONFLICT (character_id, item_id) DO UPDATE SET amount = excluded.amount",
            character, item, amount,
        ),
        Change::Bank { character, gold, locker_upgrades } => bound!(
            "UPDATE characters SET bank_gold = $2, locker_upgrades = $3 WHERE id = $1",
            character, gold, locker_upgrades,
        ),
        Change::Spell { character, spell, level: None } => {
            bound!("DELETE FROM spells WHERE character_id = $1 AND spell_id = $2", character, spell)
        }
        Change::Spell { character, spell, level: Some(level) } => bound!(
            "INSERT INTO spells (character_id, spell_id, level) VALUES ($1, $2, $3)
             ON CONFLICT (character_id, spell_id) DO UPDATE SET level = excluded.level",
            character, spell, level,
        ),
        Change::Looks { character, looks: Looks { gender, hair_style, hair_color, skin } } => bound!(
            "UPDATE characters SET gender = $2, hair_style = $3, hair_color = $4, skin = $5 WHERE id = $1",
            character, gender, hair_style, hair_color, skin,
        ),
        Change::Class { character, class } => bound!("UPDATE characters SET class = $2 WHERE id = $1", character, class),
        Change::Sanction { character, sanction: Sanction::Mute { until_ms } } => {
            bound!("UPDATE characters SET muted_until_ms = $2 WHERE id = $1", character, until_ms)
        }
        Change::Sanction { character, sanction: Sanction::Freeze(frozen) } => {
            bound!("UPDATE characters SET frozen = $2 WHERE id = $1", character, frozen)
        }
        Change::Sanction { character, sanction: Sanction::Move(to) } => bound!(
            "UPDATE characters SET map_id = $2, x = $3, y = $4, sitting = 0 WHERE id = $1",
            character, to.map, to.tile.x, to.tile.y,
        ),
        Change::Sanction { character, sanction: Sanction::Level(level) }
        | Change::Admin { character, level } => bound!("UPDATE characters SET admin = $2 WHERE id = $1", character, level),
        Change::Repute { character, repute: Repute { karma, ref title, ref home, hidden, frozen, muted_until_ms } } => bound!(
            "UPDATE characters SET karma = $2, title = $3, home = $4, hidden = $5, frozen = $6, muted_until_ms = $7 WHERE id = $1",
            character, karma, title, home, hidden, frozen, muted_until_ms,
        ),
        Change::Played { character, minutes } => {
            bound!("UPDATE characters SET played_minutes = played_minutes + $2 WHERE id = $1", character, minutes)
        }
        Change::Quest { character, quest, progress: None } => {
            bound!("DELETE FROM quests WHERE character_id = $1 AND quest_id = $2", character, quest)
        }
        Change::Quest { character, quest, progress: Some(QuestProgress { ref state, is_finished, ref tallies, done_today, done_at_ms }) } => bound!(
            "INSERT INTO quests (character_id, quest_id, state, is_finished, tallies, done_today, done_at_ms)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (character_id, quest_id) DO UPDATE
             SET state = $3, is_finished = $4, tallies = $5, done_today = $6, done_at_ms = $7",
            character, quest, state, is_finished, serde_json::json!(tallies).to_string(), done_today, done_at_ms,
        ),
        Change::Society(ref change) => return Sql::Society(change),
        Change::Ban(ref ban) => return Sql::Ban(ban),
        Change::Password { account, ref hash } => bound!("UPDATE accounts SET password_hash = $2 WHERE id = $1", account, hash),
        Change::Prune { before_ms } => {
            // The first rows by key are the oldest, so no index is needed.
            let tables = [
                "DELETE FROM drops WHERE (batch, entry) IN (SELECT batch, entry
                 FROM (SELECT * FROM drops ORDER BY batch, entry LIMIT $2) AS oldest WHERE at_ms < $1)",
                "DELETE FROM kills WHERE (batch, entry) IN (SELECT batch, entry
                 FROM (SELECT * FROM kills ORDER BY batch, entry LIMIT $2) AS oldest WHERE at_ms < $1)",
                "DELETE FROM admin_log WHERE id IN (SELECT id
                 FROM (SELECT * FROM admin_log ORDER BY id LIMIT $2) AS oldest WHERE at_ms < $1)",
            ];
            return Sql::Plain(tables.map(|sql| bound!(sql, before_ms, PRUNED_AT_ONCE)).into());
        }
        Change::Unban { id } => bound!("DELETE FROM bans WHERE id = $1", id),
        Change::AdminLog(AdminLogEntry { at_ms, ref author, ref command, ref refusal }) => bound!(
            "INSERT INTO admin_log (id, at_ms, author, command, refusal)
             SELECT coalesce(max(id), 0) + 1, $1, $2, $3, $4 FROM admin_log",
            at_ms, author, command, refusal,
        ),
        Change::ChestItem { map, tile, item, amount: 0 } => bound!(
            "DELETE FROM chest_items WHERE map_id = $1 AND x = $2 AND y = $3 AND item_id = $4",
            map, tile.x, tile.y, item,
        ),
        Change::ChestItem { map, tile, item, amount } => bound!(
            "INSERT INTO chest_items (map_id, x, y, item_id, amount) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (map_id, x, y, item_id) DO UPDATE SET amount = excluded.amount",
            map, tile.x, tile.y, item, amount,
        ),
        Change::ChestTimer { map, tile, slot, minutes, timer: ChestTimer { item, taken_at_ms } } => bound!(
            "INSERT INTO chest_timers (map_id, x, y, slot, minutes, item_id, taken_at_ms) VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (map_id, x, y, slot, minutes) DO UPDATE SET item_id = excluded.item_id, taken_at_ms = excluded.taken_at_ms",
            map, tile.x, tile.y, slot, minutes, item, taken_at_ms,
        ),
        Change::Progress { character, progress: Progress { level, experience, stat_points, skill_points, base } } => bound!(
            "UPDATE characters SET level = $2, experience = $3, stat_points = $4, skill_points = $5,
             strength = $6, intelligence = $7, wisdom = $8, agility = $9, constitution = $10, charisma = $11
             WHERE id = $1",
            character, level, experience, stat_points, skill_points, base[0], base[1], base[2], base[3], base[4], base[5],
        ),
        Change::Standing { character, standing: Standing { spot, direction, sitting, hp, tp } } => bound!(
            "UPDATE characters SET map_id = $2, x = $3, y = $4, direction = $5, sitting = $6, hp = $7, tp = $8
             WHERE id = $1",
            character, spot.map, spot.tile.x, spot.tile.y, i32::from(direction), sitting, hp, tp,
        ),
        Change::GroundPut { map, item: GroundRecord { serial, item, amount, tile, owner, protected_until_ms, dropped_at_ms } } => {
            let last_serial = bound!(
                "INSERT INTO ground_serials (map_id, last_serial) VALUES ($1, $2)
                 ON CONFLICT (map_id) DO UPDATE SET last_serial = excluded.last_serial",
                map, serial,
            );
            statements.push(last_serial);
            bound!(
                "INSERT INTO ground_items (map_id, serial, item_id, amount, x, y, owner_id, protected_until_ms, dropped_at_ms)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                map, serial, item, amount, tile.x, tile.y, owner, protected_until_ms, dropped_at_ms,
            )
        }
        Change::GroundAmount { map, serial, amount: 0 } => {
            bound!("DELETE FROM ground_items WHERE map_id = $1 AND serial = $2", map, serial)
        }
        Change::GroundAmount { map, serial, amount } => {
            bound!("UPDATE ground_items SET amount = $3 WHERE map_id = $1 AND serial = $2", map, serial, amount)
        }
        Change::Respawn { map, respawn: Respawn { slot, npc, at_ms } } => bound!(
            "INSERT INTO respawns (map_id, slot, npc_id, at_ms) VALUES ($1, $2, $3, $4)
             ON CONFLICT (map_id, slot) DO UPDATE SET npc_id = excluded.npc_id, at_ms = excluded.at_ms",
            map, slot, npc, at_ms,
        ),
        Change::Edit(ref edit) => return Sql::Edit(edit),
        Change::Odds { ref fingerprints, at_ms } => {
            for (npc, fingerprint) in fingerprints {
                let row = bound!(
                    "INSERT INTO odds (npc_id, fingerprint, since_ms) VALUES ($1, $2, $3)
                     ON CONFLICT (npc_id) DO UPDATE SET fingerprint = excluded.fingerprint, since_ms = excluded.since_ms
                     WHERE odds.fingerprint <> excluded.fingerprint",
                    npc, fingerprint, at_ms,
                );
                statements.push(row);
            }
            return Sql::Plain(statements);
        }
        Change::Kill(Kill { at_ms, map, npc, ref killer, experience, ref drop }) => {
            if let Some((stack, owner)) = drop {
                let drop = bound!(
                    "INSERT INTO drops (batch, entry, at_ms, map_id, npc_id, character_id, character_name, item_id, amount)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                    key.0, key.1, at_ms, map, npc, owner.character, &owner.name, stack.item, stack.amount,
                );
                statements.push(drop);
            }
            bound!(
                "INSERT INTO kills (batch, entry, at_ms, map_id, npc_id, character_id, character_name, experience)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                key.0, key.1, at_ms, map, npc, killer.character, &killer.name, experience,
            )
        }
    };
    statements.push(last);
    Sql::Plain(statements)
}

async fn record_edit(link: &mut dyn Link, edit: &EditRecord) -> sqlx::Result<()> {
    let EditRecord { at_ms, origin, changes, can_undo, files } = edit;
    let id = bound!("SELECT coalesce(max(id), 0) + 1 FROM edits").fetch_number(link).await?;
    let row = bound!(
        "INSERT INTO edits (id, at_ms, origin, summary, can_undo) VALUES ($1, $2, $3, $4, $5)",
        id,
        at_ms,
        origin,
        changes.join("\n"),
        can_undo,
    );
    row.execute(link).await?;
    for FileEdit { name, before, after } in files {
        let row = bound!(
            "INSERT INTO edit_files (edit_id, name, old_text, new_text) VALUES ($1, $2, $3, $4)",
            id,
            name,
            before,
            after,
        );
        row.execute(link).await?;
    }
    bound!("DELETE FROM edits WHERE id <= $1", id - KEPT_EDITS).execute(link).await.map(drop)
}
