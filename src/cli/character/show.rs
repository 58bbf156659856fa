//! The `character` commands that only read.

use serde_json::{Value, json};

use crate::admin::help::DeletedRow;
use crate::admin::players::{Character, find_in};
use crate::cli::output::{date_and_time, print, print_json, printable, table};
use crate::cli::{Outcome, WorldChoice, now_ms};
use crate::records::MAX_BANS_LISTED;
use crate::sim::{Ties, replay};
use crate::store::{Access, Bans};

pub(super) fn character(world: &WorldChoice, name: &str, as_json: bool) -> Outcome {
    let (content, now_ms) = (world.load()?.content, now_ms());
    let character = world.transact(Access::Read, async |it| {
        let (record, summary) = find_in(it, name).await??;
        let bans = it.bans(Bans::Against(&summary.caller), now_ms, MAX_BANS_LISTED as u32).await?;
        let ties = Ties::of(&it.society().await?, &record.name);
        Ok(Character::as_saved(
            &content,
            &record,
            &summary,
            ties,
            bans.iter().map(Into::into).collect(),
            now_ms,
        ))
    })?;
    let mut shown = json!(character);
    // Only a server knows who is online.
    if let Some(fields) = shown.as_object_mut() {
        fields.retain(|key, _| key != "online" && key != "at_menu");
    }
    if as_json { print_json(shown) } else { print(&lines(&shown)) }
}

/// Writes a value of the JSON in words. A thing that has a name is shown by that.
fn in_words(value: &Value) -> String {
    let field = |key| value.get(key).map(in_words).filter(|text| !text.is_empty());
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::Bool(true) => "yes".into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(values) => Vec::from_iter(values.iter().map(in_words)).join(", "),
        Value::Object(_) => {
            let id = field("id").or(field("tag")).map(|id| format!("({id})"));
            let state = field("finished").map(|_| "finished".into());
            let state = state.or(field("state").map(|state| format!("in {state}")));
            let parts = [field("amount"), field("name"), id, state];
            Vec::from_iter(parts.into_iter().flatten()).join(" ")
        }
    }
}

fn lines(character: &Value) -> String {
    const KEYS: [&str; 20] = [
        "name",
        "account",
        "admin",
        "level",
        "experience",
        "class",
        "title",
        "home",
        "map",
        "tile",
        "guild",
        "partner",
        "fiance",
        "frozen",
        "bans",
        "inventory",
        "gear",
        "bank",
        "locker",
        "quests",
    ];
    let values = KEYS.into_iter().filter_map(|key| Some((key, in_words(character.get(key)?))));
    let known = values.filter(|(_, value)| !value.is_empty());
    known.map(|(key, value)| format!("{key:<12}{}\n", replay::printable(&value))).collect()
}

pub(super) fn deleted(world: &WorldChoice, as_json: bool) -> Outcome {
    let deleted = world.transact(Access::Read, async |it| it.deleted(now_ms()).await)?;
    let rows = Vec::from_iter(deleted.into_iter().map(DeletedRow::from));
    if as_json {
        return print_json(json!(rows));
    }
    if rows.is_empty() {
        return print("There is no deleted character to restore.");
    }
    let cells = |DeletedRow { id, name, level, account, deleted_at_ms, .. }: &DeletedRow| {
        [
            printable(name),
            id.to_string(),
            level.to_string(),
            printable(account),
            date_and_time(*deleted_at_ms),
        ]
    };
    let head = ["character", "id", "level", "account", "deleted"].map(String::from);
    print(&table(&Vec::from_iter([head].into_iter().chain(rows.iter().map(cells)))))
}
