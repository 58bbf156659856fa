//! Reads reoserv's tables.

use std::collections::BTreeMap;
use std::net::IpAddr;

use chrono::NaiveDateTime;

use super::audit::Audit;
use super::character::{Character, Columns, Storage};
use super::contents::{Contents, DAMAGED_HASH};
use super::table::{MAX_TIME_MS, Row, Tables, excerpt};
use crate::content::commands::MAX_ADMIN;
use crate::content::settings::Rules;
use crate::import::world::OldServer;
use crate::password;
use crate::protocol::text;
use crate::records::limits::{BODY_CHARS, SUBJECT_CHARS};
use crate::records::*;
use crate::store::import::{ImportedAccount, Quantity};

const COLUMNS: Columns = Columns {
    hair_style: "hair_style",
    hair_color: "hair_color",
    experience: "experience",
    stat_points: "stat_points",
    skill_points: "skill_points",
    base: ["strength", "intelligence", "wisdom", "agility", "constitution", "charisma"],
    bank_gold: "gold_bank",
    locker_upgrades: "bank_level",
};

/// The columns of worn items, in our order of slots.
const SLOTS: &str = "boots accessory gloves belt armor necklace hat shield weapon ring ring2 \
    armlet armlet2 bracer bracer2";

const BOARDS: i64 = 8;

/// reoserv ships with reports on this board.
const REPORT_BOARD: i64 = 5;

/// The board of reports lists this many posts.
const REPORTS: usize = 100;

/// The contents so far, and what reoserv's ids stand for in them.
struct Reader<'a> {
    contents: &'a mut Contents,
    accounts: BTreeMap<i64, i32>,
    guilds: BTreeMap<i64, String>,
    /// The new id and the name of each character, or `None` for one that is left out.
    characters: BTreeMap<i64, Option<(i32, String)>>,
}

pub(super) fn read(
    tables: &mut Tables<'_>,
    contents: &mut Contents,
    old: &OldServer,
    rules: &Rules,
) {
    let (accounts, guilds, characters) = Default::default();
    let mut it = Reader { contents, accounts, guilds, characters };
    let columns = "name id password_hash real_name location email hdid? created_at";
    tables.each("accounts", columns, |row| it.account(row));
    tables.each("guilds", "tag id name description bank created_at", |row| it.guild(row));
    tables.each("guild_ranks", "guild_id id index rank", |row| it.rank(row));
    let columns = COLUMNS.with(&format!("name id account_id guild_id admin_level {SLOTS}"));
    tables.each("characters", &columns, |row| it.character(row));

    for (table, storage) in
        [("character_inventory", Storage::Carried), ("character_bank", Storage::Locker)]
    {
        it.belongings(tables, table, "item_id quantity", |row, character| {
            let (item, amount) = (row.long("item_id"), row.long("quantity"));
            character.add_item(row, storage, item, amount);
        });
    }
    it.belongings(tables, "character_spells", "spell_id level", |row, character| {
        let (spell, level) = (row.long("spell_id"), row.long("level"));
        character.add_spell(row, spell, level);
    });
    let columns = "quest_id state npc_kills player_kills done_at completions?";
    it.belongings(tables, "character_quest_progress", columns, |row, character| {
        let id = row.long("quest_id");
        let progress = quest(row, old.quest_states.get(&id));
        character.add_quest(row, id, progress);
    });

    tables.each("bans?", "account_id ip duration created_at", |row| it.ban(row));
    let mut boards = BTreeMap::<i64, Vec<Post>>::new();
    let columns = "subject id board_id character_id body created_at";
    tables.each("board_posts?", columns, |row| it.post(row, &mut boards));
    it.add_posts(boards, old.report_board.unwrap_or(REPORT_BOARD), rules, tables.audit);
}

/// Reads a time. Returns `None` if the cell is NULL or not a valid time, and warns of the latter.
fn time_ms(row: &mut Row<'_>, column: &str) -> Option<i64> {
    let raw = row.raw(column);
    let time = NaiveDateTime::parse_from_str(&raw.replace('T', " "), "%Y-%m-%d %H:%M:%S%.f");
    if time.is_err() && !raw.is_empty() {
        row.warn(format!("{column} {} is no time, and is left out", excerpt(&raw)));
    }
    Some(time.ok()?.and_utc().timestamp_millis().clamp(0, MAX_TIME_MS))
}

/// Notes what the row's id stands for in the new database.
fn note_id<T>(ids: &mut BTreeMap<i64, T>, row: &mut Row<'_>, ours: T) {
    if ids.insert(row.long("id"), ours).is_some() {
        row.error("an earlier row has its id, so there is no telling what belongs to which");
    }
}

impl Reader<'_> {
    fn account(&mut self, row: &mut Row<'_>) {
        let hash = password::of_reoserv(&row.raw("name"), &row.raw("password_hash"));
        let last_machine = text::clean(&row.raw("hdid"), 20);
        let mut account = ImportedAccount { last_machine, ..ImportedAccount::default() };
        account.record.created_at_ms = time_ms(row, "created_at").unwrap_or(0);
        let hash = hash.ok_or(DAMAGED_HASH);
        let id = self.contents.add_account(row, ["name", "real_name"], hash, account);
        note_id(&mut self.accounts, row, id);
    }

    fn guild(&mut self, row: &mut Row<'_>) {
        let created_at_ms = time_ms(row, "created_at").unwrap_or(0);
        let tag = self.contents.add_guild(row, created_at_ms);
        note_id(&mut self.guilds, row, tag);
    }

    fn rank(&mut self, row: &mut Row<'_>) {
        let tag = self.guilds.get(&row.long("guild_id")).map(String::as_str);
        let (index, name) = (row.long("index"), row.raw("rank"));
        self.contents.name_rank(row, tag, index, &name);
    }

    fn character(&mut self, row: &mut Row<'_>) {
        let mut character = Character::read(row, &COLUMNS);
        character.account = self.accounts.get(&row.long("account_id")).copied();
        character.record.admin = row.number("admin_level", MAX_ADMIN);
        for (slot, column) in SLOTS.split_whitespace().enumerate() {
            let item = row.long(column);
            character.wear(row, slot, item);
        }
        if !row.raw("guild_id").is_empty() {
            let tag = self.guilds.get(&row.long("guild_id")).map(String::as_str);
            character.guild = self.contents.membership(row, tag);
        }
        let id = self.contents.add_character(row, character);
        let name = row.raw("name").to_lowercase();
        note_id(&mut self.characters, row, id.map(|id| (id, name)));
    }

    /// Reads a table of what characters have. It holds one character's rows at a time.
    fn belongings(
        &mut self,
        tables: &mut Tables<'_>,
        table: &str,
        columns: &str,
        give: impl Fn(&mut Row<'_>, &mut Character),
    ) {
        let mut owner = Character::default();
        tables.each_by_owner(table, &format!("character_id {columns}"), |row| {
            let known = self.characters.get(&row.long("character_id"));
            let Some(Some((id, _))) = known else {
                if known.is_none() {
                    row.warn("its character does not exist, so it is left out");
                }
                let mut nobody = Character::default();
                give(row, &mut nobody);
                return nobody.leave_out_belongings(row.audit);
            };
            if owner.record.id != *id {
                self.contents.add_belongings(std::mem::take(&mut owner.record));
                owner.record.id = *id;
            }
            give(row, &mut owner);
        });
        self.contents.add_belongings(owner.record);
    }

    fn ban(&mut self, row: &mut Row<'_>) {
        let account = self.accounts.get(&row.long("account_id"));
        let account = account.and_then(|id| self.contents.account_name(*id));
        let address = row.raw("ip").parse().map(|ip: IpAddr| ip.to_canonical().to_string());
        let of = Caller {
            account: account.unwrap_or_default().into(),
            address: address.unwrap_or_default(),
            machine: String::new(),
        };
        let (at_ms, minutes) = (time_ms(row, "created_at").unwrap_or(0), row.long("duration"));
        let until_ms = at_ms.saturating_add(minutes.saturating_mul(60_000)).clamp(0, MAX_TIME_MS);
        let until_ms = (minutes != 0).then_some(until_ms);
        self.contents.add_ban(row, Ban { of, at_ms, until_ms, ..Ban::default() });
    }

    fn post(&mut self, row: &mut Row<'_>, boards: &mut BTreeMap<i64, Vec<Post>>) {
        row.audit.found(Quantity::Posts, 1);
        let board = row.long("board_id");
        let author = self.characters.get(&row.long("character_id")).and_then(Option::as_ref);
        let Some((_, author)) = author.filter(|_| (1..=BOARDS).contains(&board)) else {
            row.audit.left_out(Quantity::Posts, 1);
            return row.warn("its author or its board does not exist, so it is left out");
        };
        let body = row.raw("body");
        boards.entry(board).or_default().push(Post {
            author: author.clone(),
            subject: row.text("subject", SUBJECT_CHARS),
            body: row.cleaned("body", &body, text::clean_lines(&body, BODY_CHARS)),
            at_ms: time_ms(row, "created_at").unwrap_or(0),
        });
    }

    /// Adds the boards' posts. Reports move from board `theirs` to our report board, so that only
    /// admins can read them.
    fn add_posts(
        &mut self,
        boards: BTreeMap<i64, Vec<Post>>,
        theirs: i64,
        rules: &Rules,
        audit: &mut Audit,
    ) {
        let ours = i64::from(rules.society.report_board);
        for (old, posts) in boards {
            let board = match old {
                _ if old == theirs => ours,
                _ if old == ours && (1..=BOARDS).contains(&theirs) => theirs,
                _ => old,
            };
            if board != old {
                audit.warn(format!(
                    "the posts of board {old} go to board {board}, since reports were on board \
                     {theirs} and rules.report_board is {ours}"
                ));
            }
            // reoserv never deletes a post; it only stops listing it.
            let room = if board == ours { REPORTS } else { rules.society.board_posts };
            let older = posts.len().saturating_sub(room);
            if older > 0 {
                audit.left_out(Quantity::Posts, older as i64);
                audit
                    .warn(format!("board {old} keeps its newest {room} posts, of {}", posts.len()));
            }
            let numbered = posts.into_iter().skip(older).zip(1..);
            self.contents.add_changes(numbered.map(|(post, number)| {
                Change::Society(SocietyChange::Post { board: board as i32, number, post })
            }));
        }
    }
}

/// Reads a quest's progress. `states` names the states in the quest's script, if there is a script.
fn quest(row: &mut Row<'_>, states: Option<&Vec<String>>) -> QuestProgress {
    let kills = row.raw("npc_kills");
    let npcs: BTreeMap<i32, i32> = serde_json::from_str(&kills).unwrap_or_else(|_| {
        row.warn(format!("npc_kills {} cannot be read, and is left out", excerpt(&kills)));
        BTreeMap::new()
    });
    let tallies = npcs.into_iter().map(|(npc, kills)| (Tally::NpcsKilled(npc), kills));
    let tallies = tallies.chain([(Tally::PlayersKilled, row.number("player_kills", i32::MAX))]);
    let tallies = tallies.filter(|(_, count)| *count > 0).map(|(it, count)| (it.key(), count));
    let tallies = BTreeMap::from_iter(tallies);

    let (position, done_at_ms) = (row.long("state"), time_ms(row, "done_at"));
    let done_today = row.number("completions", i32::MAX);
    let name = states.and_then(|states| states.get(usize::try_from(position).ok()?));
    let state = match name {
        // A reset goes back to the first state without entering it.
        _ if position == 0 && done_at_ms.is_some() && tallies.is_empty() => String::new(),
        Some(name) => name.clone(),
        None => {
            let state = format!("#{position}");
            let id = row.raw("quest_id");
            row.warn(format!(
                "no script of quest {} has a state at position {position}; it is kept as {state:?}",
                excerpt(&id)
            ));
            state
        }
    };
    QuestProgress {
        state,
        // A daily quest also has a completion time, but its count for the day is not 0.
        is_finished: done_at_ms.is_some() && position != 0 && done_today == 0,
        tallies,
        done_today,
        done_at_ms: done_at_ms.unwrap_or(0),
    }
}
