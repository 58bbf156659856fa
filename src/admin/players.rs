//! Who is in the game, and all that is known of one character.

use axum::Json;
use axum::extract::Path;
use serde_json::{Value, json};

use super::failure::{Answer, Failure};
use super::moderation::{bans, describe_account, describe_ban, known};
use super::{Admin, State};
use crate::content::Content;
use crate::records::{Amounts, Belongings, CharacterRecord, Dossier};
use crate::sim::MapSim;
use crate::sim::hub::{Listing, Ties};
use crate::store::registry::{Bans, Whose};

pub(super) async fn list(admin: State) -> Json<Value> {
    let now_ms = admin.shared.now_ms();
    let mut online = Vec::from_iter(admin.shared.hub().online().cloned());
    online.sort_by(|a, b| a.name.cmp(&b.name));
    let row = |Listing { name, level, profile, guild_tag, map, .. }: &Listing| {
        json!({
            "name": name, "level": level, "map": map, "guild": known(guild_tag.trim()),
            "admin": profile.admin, "hidden": profile.hidden,
            "muted_until_ms": Some(profile.muted_until_ms).filter(|until_ms| *until_ms > now_ms),
        })
    };
    Json(online.iter().map(row).collect())
}

/// The character as it is saved, and its account.
pub(super) async fn find(admin: &Admin, name: &str) -> Result<(CharacterRecord, Dossier), Failure> {
    let name = name.to_lowercase();
    let mut glance = admin.shared.reader().glance().await.map_err(Failure::unavailable)?;
    let found = glance.registry().dossier(Whose::Character(&name)).await;
    let dossier = found.map_err(Failure::unavailable)?.map_err(Failure::missing)?;
    let character = dossier.characters.iter().find(|character| character.name == name).cloned();
    let unplayable = || Failure::missing(format!("{name:?} is not a name that a client can send"));
    Ok((character.ok_or_else(unplayable)?, dossier))
}

pub(super) async fn show(admin: State, Path(name): Path<String>) -> Answer {
    let (character, dossier) = find(&admin, &name).await?;
    let bans = bans(&admin, Bans::Against(&dossier.caller)).await?;
    let CharacterRecord { name, class, progress, standing, repute, .. } = &character;
    let (Ties { guild, marriage }, live_map, is_at_the_menu) = {
        let hub = admin.shared.hub();
        let listing = hub.online().find(|listing| listing.name == *name);
        (hub.ties(name), listing.map(|listing| listing.map), hub.menu_of(name).is_some())
    };
    // Where it stands is the one thing that is not saved as it happens.
    let roster = match live_map {
        Some(map) => admin.shared.look(map, MapSim::roster).await.unwrap_or_default(),
        None => Vec::new(),
    };
    let row = roster.iter().find(|row| row.get("name").is_some_and(|other| other == name));
    let (map, tile) = match live_map.zip(row.and_then(|row| row.get("tile"))) {
        Some((map, tile)) => (map, tile.clone()),
        None => (standing.spot.map, json!([standing.spot.tile.x, standing.spot.tile.y])),
    };

    let (content, now_ms) = (admin.shared.world().content, admin.shared.now_ms());
    let Belongings { worn, bank_gold, locker, .. } = &character.belongings;
    let gear = worn.iter().filter(|item| **item != 0);
    let gear = gear.map(|item| json!({ "id": item, "name": content.item_name(*item) }));
    let class_name = content.classes.get(class).map_or("", |class| &class.name);
    let guild = known(&guild.tag).map(|tag| {
        json!({ "tag": tag, "name": guild.name, "rank": guild.rank, "rank_name": guild.rank_name })
    });
    Ok(Json(json!({
        "name": name,
        "online": live_map.is_some(),
        "at_menu": is_at_the_menu,
        "account": describe_account(&dossier, now_ms),
        "admin": character.admin,
        "level": progress.level,
        "experience": progress.experience,
        "class": { "id": class, "name": class_name },
        "title": known(&repute.title),
        "home": content.town.home_of(&repute.home, progress.level).map(|home| &home.name),
        "played_minutes": character.played_minutes,
        "map": { "id": map, "name": content.map_name(map) },
        "tile": tile,
        "guild": guild,
        "partner": known(&marriage.partner),
        "fiance": known(&marriage.fiance),
        "hidden": repute.hidden,
        "frozen": repute.frozen,
        "muted_until_ms": Some(repute.muted_until_ms).filter(|until_ms| *until_ms > now_ms),
        "inventory": stacks(&content, &character.items),
        "gear": Value::from_iter(gear),
        "bank": bank_gold,
        "locker": stacks(&content, locker),
        "quests": quests(&content, &character.belongings),
        "bans": Value::from_iter(bans.iter().map(describe_ban)),
    })))
}

fn stacks(content: &Content, amounts: &Amounts) -> Value {
    let stack = |(item, amount): (&i32, &i32)| json!({ "id": item, "name": content.item_name(*item), "amount": amount });
    amounts.iter().map(stack).collect()
}

/// Without those that were reset, of which only a daily count is left.
fn quests(content: &Content, belongings: &Belongings) -> Value {
    let begun = belongings.quests.iter().filter(|(_, it)| it.is_finished || !it.state.is_empty());
    let rows = begun.map(|(id, progress)| {
        let name = content.quests.get(*id).map_or("", |quest| &quest.name);
        json!({ "id": id, "name": name, "state": progress.state, "finished": progress.is_finished })
    });
    rows.collect()
}
