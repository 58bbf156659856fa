//! The file that etheos writes as it stops, and reads back at its next start. It has what lay on
//! the maps, and the characters and guilds that were in play.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use rusqlite::{OptionalExtension, params_from_iter};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::audit::Audit;
use super::map_items::{MapItems, Stack};
use super::snapshot::{Snapshot, quoted};
use crate::content::Content;
use crate::content::files::{decode_text, read_file};
use crate::content::report::{Located, Report};
use crate::import::world::OldServer;
use crate::records::Change;

/// The keys of a character that replace the columns that are read. A key differs from its column
/// only where it has the form `key:column`.
const CHARACTER_KEYS: &str = "title home fiance partner class gender race hairstyle haircolor map \
    x y direction level admin exp hp tp str intl:int wis agi con cha statpoints skillpoints karma \
    sitting hidden bankmax goldbank usage inventory bank paperdoll spells guild \
    guildrank:guild_rank quest";

const GUILD_KEYS: &str = "description ranks bank";

type Record = Map<String, Value>;

/// etheos writes `null` for a part that it has looked for and not found.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorldDump {
    #[serde(skip)]
    pub path: PathBuf,
    characters: Option<Vec<Record>>,
    guilds: Option<Vec<Record>>,
    map_state: Option<MapState>,
}

#[derive(Default, Deserialize)]
struct MapState {
    items: Option<Vec<StackOnMap>>,
    chests: Option<Vec<StackOnMap>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackOnMap {
    map_id: i32,
    #[serde(flatten)]
    stack: Stack,
}

impl WorldDump {
    /// Reads the dump, if there is one. A damaged one is an error, since etheos too would not start.
    pub fn read(old: &OldServer, report: &mut Report) -> Option<Self> {
        let path = old.world_dump.as_ref()?.as_ref().map_err(|place| {
            report.warn(
                place,
                "WorldDumpFile is outside the source, so ground items, chests and unsaved \
                 characters stay behind; to bring them, copy it into the source and name it here",
            )
        });
        let path = path.ok()?;
        let text = decode_text(&report.ok(path, read_file(path))?);
        if text.is_empty() {
            report.warn(path, "is empty, as etheos leaves it when it crashes while it stops");
            return None;
        }
        let dump = serde_json::from_str(&text).map_err(|error| {
            let fault = "is damaged; mend it, or move it away and do without what it holds";
            report
                .error(path.place().on_line(Some(error.line().max(1))), format!("{fault}: {error}"))
        });
        Some(Self { path: path.clone(), ..dump.ok()? })
    }

    /// Puts the characters and the guilds into the copy of the database.
    pub fn restore_players(&self, snapshot: &Snapshot, now_ms: i64, report: &mut Report) {
        // A table that cannot be indexed is missing or faulty, which its reader reports.
        let index = "CREATE INDEX tilekeep_names ON characters (name COLLATE NOCASE)";
        if self.characters.iter().flatten().next().is_some() && snapshot.run(index).is_err() {
            return;
        }
        let characters = self.characters.iter().flatten().zip(1..);
        let characters =
            characters.map(|(it, number)| ("character", number, restore_character(snapshot, it)));
        let guilds = self.guilds.iter().flatten().zip(1..);
        let guilds =
            guilds.map(|(it, number)| ("guild", number, restore_guild(snapshot, it, now_ms)));
        for (kind, number, restored) in characters.chain(guilds) {
            if let Err(fault) = restored {
                report
                    .error(&self.path, format!("its {kind} {number} cannot be restored: {fault}"));
            }
        }
    }

    /// Returns the changes that put back what lay on the maps. etheos starts every chest's timers
    /// afresh, so an empty chest stays empty for its whole period.
    pub fn map_changes(self, content: &Content, now_ms: i64, audit: &mut Audit) -> Vec<Change> {
        let mut maps =
            BTreeMap::from_iter(content.maps.keys().map(|id| (*id, MapItems::default())));
        let MapState { items, chests } = self.map_state.unwrap_or_default();
        for StackOnMap { map_id, stack } in items.into_iter().flatten() {
            maps.entry(map_id).or_default().ground.push(stack);
        }
        for StackOnMap { map_id, stack } in chests.into_iter().flatten() {
            maps.entry(map_id).or_default().in_chests.push(stack);
        }
        let mut changes = Vec::new();
        for (id, items) in maps {
            audit.place.file = format!("{}: map {id}", self.path.display());
            let map = content.maps.get(&id).map(|map| &**map);
            changes.extend(items.changes(map, |_| now_ms, now_ms, audit));
        }
        changes
    }
}

fn text(record: &Record, key: &str) -> Result<String, String> {
    match record.get(key) {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        Some(Value::Bool(is_on)) => Ok(u8::from(*is_on).to_string()),
        _ => Err(format!("it has no {key}")),
    }
}

/// Restores a character, unless the database has more minutes of play for it. The dump has the
/// minutes as they were at its login, so a later save wins if the session has lasted a minute.
fn restore_character(snapshot: &Snapshot, character: &Record) -> Result<(), Box<dyn Error>> {
    let (name, connection) = (text(character, "name")?, &snapshot.connection);
    let select = "SELECT coalesce(CAST(usage AS INTEGER), 0) FROM characters
                  WHERE name = ?1 COLLATE NOCASE";
    match connection.query_row(select, [&name], |row| row.get::<_, i64>(0)).optional()? {
        Some(minutes) if minutes > text(character, "usage")?.parse()? => return Ok(()),
        Some(_) => {}
        None => {
            let insert = "INSERT INTO characters (name, account) VALUES (?1, ?2)";
            connection.execute(insert, [&name, &text(character, "account")?])?;
        }
    }
    update(snapshot, "characters", "name", character, CHARACTER_KEYS)
}

fn restore_guild(snapshot: &Snapshot, guild: &Record, now_ms: i64) -> Result<(), Box<dyn Error>> {
    let insert = "INSERT INTO guilds (tag, name, created) SELECT ?1, ?2, ?3
                  WHERE NOT EXISTS (SELECT 1 FROM guilds WHERE tag = ?1 COLLATE NOCASE)";
    snapshot
        .connection
        .execute(insert, (text(guild, "tag")?, text(guild, "name")?, now_ms / 1000))?;
    update(snapshot, "guilds", "tag", guild, GUILD_KEYS)
}

/// Sets the columns of the row that has the same `id` as the record.
fn update(
    snapshot: &Snapshot,
    table: &str,
    id: &str,
    record: &Record,
    keys: &str,
) -> Result<(), Box<dyn Error>> {
    let (mut columns, mut values) = (Vec::new(), Vec::new());
    for (key, column) in keys.split_whitespace().map(|it| it.split_once(':').unwrap_or((it, it))) {
        columns.push(format!("{} = ?", quoted(column)));
        values.push(text(record, key)?);
    }
    values.push(text(record, id)?);
    let sql = format!("UPDATE {table} SET {} WHERE {id} = ? COLLATE NOCASE", columns.join(", "));
    snapshot.connection.prepare_cached(&sql)?.execute(params_from_iter(values))?;
    Ok(())
}
