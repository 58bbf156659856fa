//! Gives the tables of a reoserv from before 1.16 today's shape, as that release does at its first
//! start.

use super::snapshot::Snapshot;

/// The old and the new name of each table whose columns have stayed.
const RENAMED: [(&str, &str); 9] = [
    ("account", "accounts"),
    ("ban", "bans"),
    ("guild", "guilds"),
    ("guildrank", "guild_ranks"),
    ("inventory", "character_inventory"),
    ("bank", "character_bank"),
    ("spell", "character_spells"),
    ("questprogress", "character_quest_progress"),
    ("boardpost", "board_posts"),
];

/// The tables that are joined into `characters`.
const CHARACTER_PARTS: [&str; 4] = ["character", "stats", "position", "paperdoll"];

pub(super) fn tables() -> impl Iterator<Item = &'static str> {
    RENAMED.into_iter().map(|(old, _)| old).chain(CHARACTER_PARTS)
}

/// Upgrades the copy, if it has the old tables.
pub(super) fn upgrade(snapshot: &Snapshot) -> Result<(), String> {
    if !snapshot.has_column("account", "real_name") {
        return Ok(());
    }
    // An upgrade that fails leaves the new tables beside the old ones.
    if snapshot.has_rows("accounts").unwrap_or(false) {
        return match snapshot.has_rows("account").unwrap_or(false) {
            false => Ok(()),
            true => Err("it has accounts in both Account, as reoserv did before 1.16, and \
                         accounts; drop the table that is out of date in a copy of the database"
                .into()),
        };
    }
    let has = |table: &str| snapshot.columns(table).is_ok_and(|columns| !columns.is_empty());
    if let Some(missing) = CHARACTER_PARTS.into_iter().find(|table| !has(table)) {
        return Err(format!("it has the tables of a reoserv before 1.16, but no table {missing}"));
    }
    for (old, new) in RENAMED.into_iter().filter(|(old, _)| has(old)) {
        snapshot.run(&format!("DROP TABLE IF EXISTS {new}; ALTER TABLE {old} RENAME TO {new}"))?;
    }
    snapshot.run(
        "DROP TABLE IF EXISTS characters;
         CREATE TABLE characters AS SELECT * FROM (SELECT id AS character_id, * FROM character)
             LEFT JOIN stats USING (character_id)
             LEFT JOIN position USING (character_id)
             LEFT JOIN paperdoll USING (character_id);
         ALTER TABLE characters DROP COLUMN character_id",
    )?;
    CHARACTER_PARTS.iter().try_for_each(|table| snapshot.run(&format!("DROP TABLE {table}")))
}
