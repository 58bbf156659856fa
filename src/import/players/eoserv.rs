//! Reads EOSERV's tables, in which most of what a character has is packed into text.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use super::character::{Character, Columns, Storage};
use super::contents::{Contents, DAMAGED_HASH, Hash};
use super::table::{MAX_TIME_MS, Row, Tables, excerpt, integer};
use crate::content::traits::MAX_FAME;
use crate::import::world::OldServer;
use crate::password;
use crate::protocol::text;
use crate::records::limits::{LABEL_CHARS, NAME_CHARS};
use crate::records::{Ban, Caller, QuestProgress, Tally};
use crate::store::import::ImportedAccount;

const COLUMNS: Columns = Columns {
    hair_style: "hairstyle",
    hair_color: "haircolor",
    experience: "exp",
    stat_points: "statpoints",
    skill_points: "skillpoints",
    base: ["str", "int", "wis", "agi", "con", "cha"],
    bank_gold: "goldbank",
    locker_upgrades: "bankmax",
};

/// The protocol's level for each of EOSERV's: player, guide, guardian, GM and HGM.
const ADMIN_LEVELS: [i32; 5] = [0, 2, 3, 4, 5];

const DAY_MS: i64 = 24 * 3600 * 1000;

/// The columns of items. lost-realm's fork has the last three as lockers of their own.
const STORAGES: [(&str, Storage); 5] = [
    ("inventory", Storage::Carried),
    ("bank", Storage::Locker),
    ("weaponbank", Storage::Locker),
    ("shieldbank", Storage::Locker),
    ("cosmeticsbank", Storage::Locker),
];

pub(super) fn read(tables: &mut Tables<'_>, contents: &mut Contents, old: &OldServer, now_ms: i64) {
    if old.salt.is_none() {
        tables.audit.error(
            "EOSERV's passwords cannot be checked without its PasswordSalt; import the folder \
             that holds its config.ini, or give --password-salt"
                .into(),
        );
    }
    let mut accounts = BTreeMap::new();
    let columns = "username password password_version? fullname location email created hdid? \
                   lastip? lastused?";
    let take = |row: &mut Row<'_>| {
        let mut account = ImportedAccount {
            last_address: row.text("lastip", LABEL_CHARS),
            last_machine: unsigned(row, "hdid").map(|id| id.to_string()).unwrap_or_default(),
            last_login_ms: time_ms(row, "lastused"),
            ..ImportedAccount::default()
        };
        account.record.created_at_ms = time_ms(row, "created");
        let hash = hash(row, old);
        let id = contents.add_account(row, ["username", "fullname"], hash, account);
        accounts.insert(row.raw("username").to_lowercase(), id);
    };
    tables.each("accounts", columns, take);

    let take = |row: &mut Row<'_>| {
        let created_at_ms = time_ms(row, "created");
        let tag = contents.add_guild(row, created_at_ms);
        for (name, index) in row.raw("ranks").split(',').zip(0..) {
            if !name.is_empty() {
                contents.name_rank(row, Some(&tag), index, name);
            }
        }
    };
    tables.each("guilds?", "tag name description created ranks bank", take);

    let columns = COLUMNS.with(
        "name account admin guild inventory bank weaponbank? shieldbank? cosmeticsbank? paperdoll \
         spells quest fame?",
    );
    let take = |row: &mut Row<'_>| {
        let mut character = character(row, old);
        character.account = accounts.get(&row.raw("account").to_lowercase()).copied();
        let tag = row.raw("guild").trim().to_ascii_uppercase();
        if !tag.is_empty() {
            character.guild = contents.membership(row, Some(&tag));
        }
        contents.add_character(row, character);
    };
    tables.each("characters", &columns, take);

    let take = |row: &mut Row<'_>| {
        let ban = ban(row, now_ms);
        contents.add_ban(row, ban);
    };
    tables.each("bans?", "username ip hdid setter? expires", take);
}

/// Reads an account's hash. Its look tells the two versions apart, since web sites that register
/// accounts often leave `password_version` at its default.
fn hash(row: &Row<'_>, old: &OldServer) -> Hash {
    let salt = old.salt.as_deref().unwrap_or_default();
    let [name, hash, version] = ["username", "password", "password_version"].map(|it| row.raw(it));
    if !["", "1", "2"].contains(&version.as_str()) {
        return Err("its password_version is neither 1, for SHA-256, nor 2, for bcrypt");
    }
    let stored = match password::of_etheos(salt, &name, &hash) {
        Some(_) if salt.len() + name.chars().count() >= password::BCRYPT_BYTES => {
            return Err("PasswordSalt and its name fill the 72 bytes that bcrypt reads, so any \
                        password would match");
        }
        Some(stored) => stored,
        None => password::of_eoserv(salt, &name, &hash).ok_or(DAMAGED_HASH)?,
    };
    match old.seose_key.as_deref() {
        Some([]) => Err("SeoseCompatKey is empty, so any password would match"),
        Some(key) => Ok(password::with_seose(key, &stored)),
        None => Ok(stored),
    }
}

fn time_ms(row: &mut Row<'_>, column: &str) -> i64 {
    row.long(column).saturating_mul(1000).clamp(0, MAX_TIME_MS)
}

/// Reads an address or a machine id. EOSERV stores these as signed 32-bit numbers, with 0 for none.
fn unsigned(row: &mut Row<'_>, column: &str) -> Option<u32> {
    Some(row.long(column) as u32).filter(|number| *number != 0)
}

fn ban(row: &mut Row<'_>, now_ms: i64) -> Ban {
    let address = unsigned(row, "ip").map(|address| Ipv4Addr::from(address).to_string());
    let of = Caller {
        account: row.text("username", 64).to_lowercase(),
        address: address.unwrap_or_default(),
        machine: unsigned(row, "hdid").map(|id| id.to_string()).unwrap_or_default(),
    };
    let until_ms = (row.long("expires") != 0).then(|| time_ms(row, "expires"));
    Ban { of, author: row.text("setter", NAME_CHARS), at_ms: now_ms, until_ms, ..Ban::default() }
}

fn character(row: &mut Row<'_>, old: &OldServer) -> Character {
    let mut character = Character::read(row, &COLUMNS);
    let level = row.number("admin", 4) as usize;
    character.record.admin = ADMIN_LEVELS.get(level).copied().unwrap_or(0);
    character.record.repute.fame = row.number("fame", MAX_FAME);
    for (column, storage) in STORAGES {
        for (item, amount) in pairs(row, column) {
            character.add_item(row, storage, item, amount);
        }
    }
    for (spell, level) in pairs(row, "spells") {
        character.add_spell(row, spell, level);
    }
    for (slot, item) in row.raw("paperdoll").split(',').enumerate() {
        match integer(item) {
            Some(item) => character.wear(row, slot, item),
            None if item.is_empty() => {}
            None => unreadable(row, "paperdoll", item),
        }
    }
    for entry in row.raw("quest").split_terminator(';') {
        match quest(entry, old) {
            Some((id, progress)) => character.add_quest(row, id, progress),
            None => unreadable(row, "quest", entry),
        }
    }
    character
}

fn unreadable(row: &mut Row<'_>, column: &str, part: &str) {
    row.warn(format!("{} in its {column} cannot be read, and is left out", excerpt(part)));
}

/// Reads a list such as `1,20;2,5;`.
fn pairs(row: &mut Row<'_>, column: &str) -> Vec<(i64, i64)> {
    let pair = |part: &str| {
        let (id, number) = part.split_once(',')?;
        Some((integer(id)?, integer(number)?))
    };
    let mut pairs = Vec::new();
    for part in row.raw(column).split_terminator(';') {
        match pair(part) {
            Some(pair) => pairs.push(pair),
            None => unreadable(row, column, part),
        }
    }
    pairs
}

/// Reads an entry such as `7,hunt,{killednpcs/2=3,c=1,d=20000}`. Old releases wrote no counters,
/// or a bare number, which EOSERV itself now drops.
fn quest(entry: &str, old: &OldServer) -> Option<(i64, QuestProgress)> {
    let mut fields = entry.splitn(3, ',');
    let (id, state) = (integer(fields.next()?)?, fields.next()?.to_ascii_lowercase());
    let mut progress = QuestProgress { is_finished: state == "end", ..QuestProgress::default() };

    let counters = fields.next().and_then(|rest| rest.strip_prefix('{')?.strip_suffix('}'));
    for (key, value) in counters.unwrap_or("").split(',').filter_map(|it| it.split_once('=')) {
        let value = value.parse::<i32>().unwrap_or(0).max(0);
        match key {
            "c" => progress.done_today = value,
            "d" => progress.done_at_ms = (i64::from(value) * DAY_MS).min(MAX_TIME_MS),
            _ if value == 0 => {}
            // A fork's own counters are kept under their own names.
            _ => {
                let key = tally(key).map_or_else(|| text::clean(key, usize::MAX), Tally::key);
                progress.tallies.insert(key, value);
            }
        }
    }
    // EOSERV parks a daily quest in the state "done" until it is begun again. Keep that state only
    // if it is a real state of the script.
    let is_its_own = progress.done_today == 0
        && old.quest_states.get(&id).is_some_and(|states| states.contains(&state));
    if state != "done" || is_its_own {
        progress.state = text::clean(&state, usize::MAX);
    }
    Some((id, progress))
}

fn tally(key: &str) -> Option<Tally> {
    match key.split_once('/').unwrap_or((key, "")) {
        ("killednpcs", id) => id.parse().ok().map(Tally::NpcsKilled),
        ("useditem", id) => id.parse().ok().map(Tally::ItemsUsed),
        ("usedspell", id) => id.parse().ok().map(Tally::SpellsUsed),
        ("killedplayers", "") => Some(Tally::PlayersKilled),
        ("r", "") => Some(Tally::Roll),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_counter_of_a_quest_comes_over() {
        let entry = "7,Hunt,{c=2,d=3,killednpcs/1=4,killedplayers=5,r=6,useditem/2=7,\
                     usedspell/3=8,killednpcs/9=0,fame=9}";
        let tallies =
            [("npc 1", 4), ("players", 5), ("roll", 6), ("item 2", 7), ("spell 3", 8), ("fame", 9)];
        let progress = QuestProgress {
            state: "hunt".into(),
            is_finished: false,
            tallies: tallies.map(|(key, count)| (key.into(), count)).into(),
            done_today: 2,
            done_at_ms: 3 * DAY_MS,
        };
        assert_eq!(quest(entry), Some((7, progress)));
    }

    #[test]
    fn older_forms_of_a_quest_keep_their_state() {
        for entry in ["7,hunt", "7,hunt,", "7,hunt,12", "7,hunt,{}"] {
            let progress = QuestProgress { state: "hunt".into(), ..QuestProgress::default() };
            assert_eq!(quest(entry), Some((7, progress)), "{entry}");
        }
        assert_eq!((quest("7"), quest("x,hunt")), (None, None));
    }

    fn quest(entry: &str) -> Option<(i64, QuestProgress)> {
        super::quest(entry, &OldServer::default())
    }

    #[test]
    fn done_is_a_daily_rest_unless_it_is_a_state_of_the_script() {
        let old =
            OldServer { quest_states: [(1, vec!["done".into()])].into(), ..OldServer::default() };
        let states = ["1,Done,{}", "1,done,{c=1,d=9}", "2,done,{}"]
            .map(|entry| super::quest(entry, &old).unwrap().1.state);
        assert_eq!(states, ["done", "", ""]);
    }
}
