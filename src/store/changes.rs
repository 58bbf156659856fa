//! The SQL of a change. It only writes, so any number of changes can be sent together.

use super::characters::{EQUIPMENT, INVENTORY, LOCKERS, SPELLS, set_drop_misses, set_quest};
use super::schema::Columns;
use super::statement::{Statement, ToValue, sql};
use super::{deleted, help, ledger, society};
use crate::protocol::count;
use crate::records::*;

/// The history of a world keeps this many edits.
const KEPT_EDITS: i64 = 200;

/// The number of a change's batch, and the change's position in that batch.
pub(super) type Key = (BatchNumber, i32);

/// Only a kill stores its key, so any other change can do without one.
pub(super) const NO_KEY: Key = (0, 0);

/// Adds the statements of a change to `out`.
pub(super) fn write(change: &Change, key: Key, out: &mut Vec<Statement>) {
    let set = |character, cells| Statement::update("characters", character, cells);
    let statement = match *change {
        Change::Looks { character, looks } => set(character, looks.cells()),
        Change::Progress { character, progress } => set(character, progress.cells()),
        Change::Standing { character, standing } => set(character, standing.cells()),
        Change::Repute { character, ref repute } => set(character, repute.cells()),
        Change::Class { character, class } => set(character, vec![("class", class.value())]),
        Change::Admin { character, level } => set(character, vec![("admin", level.value())]),
        Change::Sanction { character, sanction } => self::sanction(character, sanction),
        Change::Bank { character, gold, locker_upgrades } => {
            let upgrades = ("locker_upgrades", locker_upgrades.value());
            set(character, vec![("bank_gold", gold.value()), upgrades])
        }
        Change::Played { character, minutes } => {
            let update = "UPDATE characters SET played_minutes = played_minutes + $2 WHERE id = $1";
            sql!(update, character, minutes)
        }
        Change::Holding { character, item, amount } => {
            INVENTORY.set(character, item, unless_zero(amount))
        }
        Change::Locker { character, item, amount } => {
            LOCKERS.set(character, item, unless_zero(amount))
        }
        Change::Worn { character, slot, item } => {
            EQUIPMENT.set(character, count(slot), unless_zero(item))
        }
        Change::Spell { character, spell, level } => SPELLS.set(character, spell, level),
        Change::Quest { character, quest, ref progress } => {
            set_quest(character, quest, progress.as_ref())
        }
        Change::DropMisses { character, ref key, kills } => set_drop_misses(character, key, kills),
        Change::Society(ref change) => return society::write(change, out),
        Change::Password { account, ref hash } => set_password(account, hash),
        Change::Ban(ref ban) => return insert_ban(ban, out),
        Change::Unban { id } => sql!("DELETE FROM bans WHERE id = $1", id),
        Change::AdminLog(AdminLogEntry { at_ms, ref author, ref command, ref refusal }) => {
            let insert = "INSERT INTO admin_log (id, at_ms, author, command, refusal)
                          SELECT coalesce(max(id), 0) + 1, $1, $2, $3, $4 FROM admin_log";
            sql!(insert, at_ms, author, command, refusal)
        }
        Change::Move(ref row) => ledger::insert(row),
        Change::Helped { ref key, ref verdict } => help::set_answer(key, verdict),
        Change::Restore { account, ref record } => return deleted::restore(account, record, out),
        Change::GroundPut { map, item } => {
            let upsert = "INSERT INTO ground_serials (map_id, last_serial) VALUES ($1, $2)
                          ON CONFLICT (map_id) DO UPDATE SET last_serial = $2";
            out.push(sql!(upsert, map, item.serial));
            Statement::insert("ground_items", &[("map_id", map)], item.cells())
        }
        Change::GroundAmount { map, serial, amount: 0 } => {
            sql!("DELETE FROM ground_items WHERE map_id = $1 AND serial = $2", map, serial)
        }
        Change::GroundAmount { map, serial, amount } => {
            let update = "UPDATE ground_items SET amount = $3 WHERE map_id = $1 AND serial = $2";
            sql!(update, map, serial, amount)
        }
        Change::ChestItem { map, tile, item, amount: 0 } => {
            let delete =
                "DELETE FROM chest_items WHERE map_id = $1 AND x = $2 AND y = $3 AND item_id = $4";
            sql!(delete, map, tile.x, tile.y, item)
        }
        Change::ChestItem { map, tile, item, amount } => {
            let upsert = "INSERT INTO chest_items (map_id, x, y, item_id, amount)
                          VALUES ($1, $2, $3, $4, $5)
                          ON CONFLICT (map_id, x, y, item_id) DO UPDATE SET amount = $5";
            sql!(upsert, map, tile.x, tile.y, item, amount)
        }
        Change::ChestTimer { map, tile, slot, minutes, timer } => {
            let upsert = "INSERT INTO chest_timers
                          (map_id, x, y, slot, minutes, item_id, taken_at_ms)
                          VALUES ($1, $2, $3, $4, $5, $6, $7)
                          ON CONFLICT (map_id, x, y, slot, minutes)
                          DO UPDATE SET item_id = $6, taken_at_ms = $7";
            sql!(upsert, map, tile.x, tile.y, slot, minutes, timer.item, timer.taken_at_ms)
        }
        Change::Respawn { map, respawn: Respawn { slot, npc, at_ms } } => {
            let upsert = "INSERT INTO respawns (map_id, slot, npc_id, at_ms)
                          VALUES ($1, $2, $3, $4)
                          ON CONFLICT (map_id, slot) DO UPDATE SET npc_id = $3, at_ms = $4";
            sql!(upsert, map, slot, npc, at_ms)
        }
        Change::Kill(ref kill) => return insert_kill(kill, key, out),
        Change::Edit(ref edit) => return insert_edit(edit, out),
        Change::Odds { ref fingerprints, at_ms } => {
            let upsert = "INSERT INTO odds (npc_id, fingerprint, since_ms) VALUES ($1, $2, $3)
                          ON CONFLICT (npc_id) DO UPDATE SET fingerprint = $2, since_ms = $3
                          WHERE odds.fingerprint <> $2";
            out.extend(fingerprints.iter().map(|(npc, hash)| sql!(upsert, npc, hash, at_ms)));
            return;
        }
    };
    out.push(statement);
}

/// Returns the statements of changes that are in no batch.
pub(super) fn statements(changes: impl IntoIterator<Item = Change>) -> Vec<Statement> {
    let mut statements = Vec::new();
    changes.into_iter().for_each(|change| write(&change, NO_KEY, &mut statements));
    statements
}

fn unless_zero(number: i32) -> Option<i32> {
    (number != 0).then_some(number)
}

pub(super) fn set_password(account: i32, hash: &str) -> Statement {
    sql!("UPDATE accounts SET password_hash = $2 WHERE id = $1", account, hash)
}

fn sanction(character: i32, sanction: Sanction) -> Statement {
    let cells = match sanction {
        Sanction::Mute { until_ms } => vec![("muted_until_ms", until_ms.value())],
        Sanction::Freeze(is_frozen) => vec![("frozen", is_frozen.value())],
        Sanction::Level(level) => vec![("admin", level.value())],
        Sanction::Move(to) => {
            let columns = [("map_id", to.map), ("x", to.tile.x), ("y", to.tile.y), ("sitting", 0)];
            columns.map(|(name, number)| (name, number.value())).into()
        }
    };
    Statement::update("characters", character, cells)
}

fn insert_ban(ban: &Ban, out: &mut Vec<Statement>) {
    let Ban { id: _, of: Caller { account, address, machine }, author, reason, at_ms, until_ms } =
        ban;
    let insert = "INSERT INTO bans (id, account, address, machine, author, reason, at_ms, until_ms)
                  VALUES ((SELECT value FROM counters WHERE name = 'ban'), $1, $2, $3, $4, $5, $6, $7)";
    out.push(sql!("UPDATE counters SET value = value + 1 WHERE name = 'ban'"));
    out.push(sql!(insert, account, address, machine, author, reason, at_ms, until_ms));
}

fn insert_kill(kill: &Kill, (batch, entry): Key, out: &mut Vec<Statement>) {
    let Kill { at_ms, map, npc, killer, experience, drops } = kill;
    for ((GroundRecord { item, amount, .. }, Credit { character, name }), stack) in
        drops.iter().zip(0_i32..)
    {
        let insert = "INSERT INTO drops
                      (batch, entry, stack, at_ms, map_id, npc_id, character_id, character_name, item_id, amount)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
        out.push(sql!(insert, batch, entry, stack, at_ms, map, npc, character, name, item, amount));
    }
    let insert = "INSERT INTO kills
                  (batch, entry, at_ms, map_id, npc_id, character_id, character_name, experience)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
    let Credit { character, name } = killer;
    out.push(sql!(insert, batch, entry, at_ms, map, npc, character, name, experience));
}

fn insert_edit(edit: &EditRecord, out: &mut Vec<Statement>) {
    let EditRecord { at_ms, origin, changes, can_undo, files } = edit;
    let insert = "INSERT INTO edits (id, at_ms, origin, summary, can_undo)
                  SELECT coalesce(max(id), 0) + 1, $1, $2, $3, $4 FROM edits";
    out.push(sql!(insert, at_ms, origin, changes.join("\n"), can_undo));
    for FileEdit { name, before, after } in files {
        let insert = "INSERT INTO edit_files (edit_id, name, old_text, new_text)
                      SELECT max(id), $1, $2, $3 FROM edits";
        out.push(sql!(insert, name, before, after));
    }
    out.push(sql!("DELETE FROM edits WHERE id <= (SELECT max(id) FROM edits) - $1", KEPT_EDITS));
}
