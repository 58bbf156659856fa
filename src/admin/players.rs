//! Who is in the game, and all that is known of one character.

use axum::Json;
use axum::extract::Path;
use serde::Serialize;

use super::accounts::{Account, BanRow, if_later, non_empty};
use super::failure::{Failure, Reply};
use super::moderation::bans;
use super::who::Who;
use super::world::Named;
use super::{Admin, State};
use crate::content::Content;
use crate::content::commands::Verb;
use crate::protocol::geometry::pair;
use crate::records::{AccountSummary, Amounts, Belongings, CharacterRecord};
use crate::sim::hub::Listing;
use crate::sim::{MapSim, Ties};
use crate::store::{Bans, Transaction, Whose};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct PlayerRow {
    name: String,
    level: i32,
    map: i32,
    /// The guild's tag.
    guild: Option<String>,
    admin: i32,
    hidden: bool,
    muted_until_ms: Option<i64>,
}

pub(super) async fn list(admin: State) -> Json<Vec<PlayerRow>> {
    let now_ms = admin.server.now_ms();
    let row = |listing: &Listing| PlayerRow {
        name: listing.name.clone(),
        level: listing.level,
        map: listing.map,
        guild: non_empty(listing.guild_tag.trim()),
        admin: listing.profile.admin,
        hidden: listing.profile.hidden,
        muted_until_ms: if_later(listing.profile.muted_until_ms, now_ms),
    };
    let mut rows = Vec::from_iter(admin.server.hub().online().map(row));
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    Json(rows)
}

/// Returns a character as it is saved, and its account. The inner error says that there is none.
pub(crate) async fn find_in(
    transaction: &mut Transaction,
    name: &str,
) -> Result<Result<(CharacterRecord, AccountSummary), String>, String> {
    let name = name.trim().to_lowercase();
    Ok(transaction.summary(Whose::Character(&name)).await?.and_then(|summary| {
        let character = summary.characters.iter().find(|character| character.name == name).cloned();
        Ok((character.ok_or(format!("{name:?} is not a name that a client can send"))?, summary))
    }))
}

pub(super) async fn find(
    admin: &Admin,
    name: &str,
) -> Result<(CharacterRecord, AccountSummary), Failure> {
    let found = admin.server.reader().read(async |it| find_in(it, name).await).await;
    found.map_err(Failure::unavailable)?.map_err(Failure::not_found)
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Character {
    name: String,
    online: bool,
    /// Whether the account is logged in, but not yet in the game.
    at_menu: bool,
    account: Option<Account>,
    admin: i32,
    level: i32,
    experience: i32,
    class: Named,
    title: Option<String>,
    home: Option<String>,
    played_minutes: i32,
    map: Named,
    tile: (i32, i32),
    guild: Option<Guild>,
    partner: Option<String>,
    fiance: Option<String>,
    hidden: bool,
    frozen: bool,
    muted_until_ms: Option<i64>,
    inventory: Vec<Stack>,
    gear: Vec<Named>,
    bank: Option<i32>,
    locker: Vec<Stack>,
    quests: Vec<Quest>,
    /// The bans against the account, or against its last address or machine.
    bans: Vec<BanRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Guild {
    tag: String,
    name: String,
    rank: i32,
    rank_name: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Stack {
    id: i32,
    name: String,
    amount: i32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Quest {
    id: i32,
    name: String,
    state: String,
    finished: bool,
}

pub(super) async fn show(admin: State, who: Who, Path(name): Path<String>) -> Reply<Character> {
    let (character, summary) = find(&admin, &name).await?;
    let bans = bans(&admin, &who, Bans::Against(&summary.caller)).await?;
    let (ties, live_map, at_menu) = {
        let (hub, name) = (admin.server.hub(), &character.name);
        let listing = hub.online().find(|listing| listing.name == *name);
        (hub.ties(name), listing.map(|listing| listing.map), hub.menu_of(name).is_some())
    };
    let (content, now_ms) = (admin.server.world().content, admin.server.now_ms());
    let saved = Character::as_saved(&content, &character, &summary, ties, bans, now_ms);
    let mut shown = Character { online: live_map.is_some(), at_menu, ..saved };
    // A character's tile is the only thing that is not saved on every change, so ask the map for
    // it.
    let roster = match live_map {
        Some(map) => admin.server.look(map, MapSim::roster).await.unwrap_or_default(),
        None => Vec::new(),
    };
    if let Some(row) = roster.iter().find(|row| row.name == character.name) {
        (shown.map, shown.tile) = (Named::new(row.map, content.map_name(row.map)), row.tile);
    }
    Ok(Json(shown.seen_by(&who)))
}

impl Character {
    /// Describes a character as the database has it, and as if it were offline.
    pub fn as_saved(
        content: &Content,
        character: &CharacterRecord,
        summary: &AccountSummary,
        Ties { guild, marriage }: Ties,
        bans: Vec<BanRow>,
        now_ms: i64,
    ) -> Self {
        let CharacterRecord { name, class, progress, standing, repute, .. } = character;
        let Belongings { worn, bank_gold, locker, .. } = &character.belongings;
        let gear = worn.iter().filter(|item| **item != 0);
        Self {
            name: name.clone(),
            online: false,
            at_menu: false,
            account: Some(Account::new(summary, now_ms)),
            admin: character.admin,
            level: progress.level,
            experience: progress.experience,
            class: Named::new(*class, content.classes.get(class).map_or("", |class| &class.name)),
            title: non_empty(&repute.title),
            home: content.town.home_of(&repute.home, progress.level).map(|home| home.name.clone()),
            played_minutes: character.played_minutes,
            map: Named::new(standing.spot.map, content.map_name(standing.spot.map)),
            tile: pair(standing.spot.tile),
            guild: non_empty(&guild.tag).map(|tag| Guild {
                tag,
                name: guild.name,
                rank: guild.rank,
                rank_name: guild.rank_name,
            }),
            partner: non_empty(&marriage.partner),
            fiance: non_empty(&marriage.fiance),
            hidden: repute.hidden,
            frozen: repute.frozen,
            muted_until_ms: if_later(repute.muted_until_ms, now_ms),
            inventory: stacks(content, &character.items),
            gear: gear.map(|item| Named::new(*item, content.item_name(*item))).collect(),
            bank: Some(*bank_gold),
            locker: stacks(content, locker),
            quests: quests(content, &character.belongings),
            bans,
        }
    }

    /// Leaves out each part whose command the admin may not use.
    fn seen_by(mut self, who: &Who) -> Self {
        self.account.take_if(|_| !who.may(Verb::Ban));
        self.bank.take_if(|_| !who.may(Verb::Inventory));
        self.inventory.retain(|_| self.bank.is_some());
        self.locker.retain(|_| self.bank.is_some());
        self.gear.retain(|_| who.may(Verb::Paperdoll));
        self.quests.retain(|_| who.may(Verb::Book));
        self.bans.retain(|_| who.may(Verb::Bans));
        self
    }
}

fn stacks(content: &Content, amounts: &Amounts) -> Vec<Stack> {
    let stack =
        |(&id, &amount): (&i32, &i32)| Stack { id, name: content.item_name(id).into(), amount };
    amounts.iter().map(stack).collect()
}

/// Lists a character's quests, except those that were reset and keep only a daily count.
fn quests(content: &Content, belongings: &Belongings) -> Vec<Quest> {
    let begun = belongings.quests.iter().filter(|(_, it)| it.is_finished || !it.state.is_empty());
    let rows = begun.map(|(&id, progress)| Quest {
        id,
        name: content.quests.get(id).map_or("", |quest| &quest.name).into(),
        state: progress.state.clone(),
        finished: progress.is_finished,
    });
    rows.collect()
}
