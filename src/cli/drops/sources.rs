//! The shops, recipes, chests and quests that give an item, for `drops who`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::cli::output::counted;
use crate::content::Content;
use crate::content::services::Shop;

pub(super) struct Source {
    pub line: String,
    pub json: Value,
}

/// Lists the shops that sell an item, cheapest first, then its recipes, chests and quests.
pub(super) fn of(content: &Content, item: i32) -> Vec<Source> {
    let mut trades = Vec::from_iter(content.open_shops().filter_map(|shop| {
        Some((shop.trades.iter().find(|trade| trade.item == item && trade.buy > 0)?.buy, shop))
    }));
    trades.sort_by_key(|(price, _)| *price);
    let bought = trades.into_iter().map(|(price, shop)| {
        in_shop(
            content,
            shop,
            &format!("Sold for {price} gold"),
            json!({ "source": "shop", "price": price }),
        )
    });
    let crafted = content.open_shops().filter_map(|shop| {
        let parts = shop.crafts.iter().find(|craft| craft.item == item)?.ingredients.iter();
        let (words, from): (Vec<_>, Vec<_>) = parts
            .map(|&(item, amount)| {
                let name = content.item_name(item);
                (
                    format!("{amount} {name}"),
                    json!({ "item": item, "name": name, "amount": amount }),
                )
            })
            .unzip();
        let how = format!("Crafted from {}", words.join(", "));
        Some(in_shop(content, shop, &how, json!({ "source": "recipe", "from": from })))
    });
    let rewards = content.quests.rewards(item).map(|(quest, state, amount)| Source {
        line: format!("{amount} from quest {} {:?}, in its state {}.", quest.id, quest.name, state.name),
        json: json!({
            "source": "quest", "quest": quest.id, "name": quest.name, "state": state.name, "amount": amount, "maps": [],
        }),
    });
    bought.chain(crafted).chain(in_chests(content, item)).chain(rewards).collect()
}

fn in_shop(content: &Content, shop: &Shop, how: &str, mut json: Value) -> Source {
    let spawns = shop.npcs.iter().filter_map(|npc| content.spawned.get(npc));
    let maps = BTreeSet::from_iter(spawns.flat_map(|maps| maps.keys().copied()));
    let places = match Vec::from_iter(maps.iter().map(|map| map_title(content, *map))) {
        names if names.is_empty() => "no map".into(),
        names => names.join(", "),
    };
    let maps = maps.iter().map(|id| json!({ "id": id, "name": content.map_name(*id) }));
    let more = [("shop", json!(shop.name)), ("npcs", json!(shop.npcs)), ("maps", maps.collect())];
    if let Some(fields) = json.as_object_mut() {
        fields.extend(more.map(|(key, value)| (key.into(), value)));
    }
    Source { line: format!("{how} at {:?}, on {places}.", shop.name), json }
}

fn in_chests(content: &Content, item: i32) -> Vec<Source> {
    let mut sources = Vec::new();
    for (id, map) in &content.maps {
        for (tile, chest) in map.fixtures.chests() {
            for refill in chest.refills.iter().filter(|refill| refill.item == item) {
                let rivals = chest.refills.iter().filter(|other| other.slot == refill.slot).count();
                let odds = (rivals > 1).then(|| format!(", one time in {rivals}"));
                let lock = (chest.key > 0).then(|| format!(", locked with key {}", chest.key));
                let line = format!(
                    "{} in the chest at ({}, {}) on {}, after {}{}.",
                    refill.amount,
                    tile.x,
                    tile.y,
                    map_title(content, *id),
                    counted(refill.minutes as usize, "minute"),
                    String::from_iter(odds.into_iter().chain(lock)),
                );
                let json = json!({
                    "source": "chest", "maps": [{ "id": id, "name": map.name }], "at": [tile.x, tile.y],
                    "amount": refill.amount, "minutes": refill.minutes, "one_in": rivals, "key": chest.key,
                });
                sources.push(Source { line, json });
            }
        }
    }
    sources
}

pub(super) fn map_title(content: &Content, map: i32) -> String {
    format!("{} (map {map})", content.map_name(map)).trim().into()
}
