//! What an admin can be shown of a player.

use eolib::protocol::net::server::*;

use super::answer;
use crate::content::Content;
use crate::protocol::Raw;
use crate::sim::character::Character;
use crate::sim::ledger::listed;
use crate::sim::scene::{Player, Sheet};

/// The most kinds of item that the text form of an inventory names.
const NAMED_ITEMS: usize = 60;

/// Returns a sheet's packets. Stats and inventory also come in words, since eoweb has no windows
/// for them.
pub(super) fn packets(player: &Player, sheet: Sheet, content: &Content) -> Vec<Raw> {
    let character = &player.character;
    let (window, lines) = match sheet {
        Sheet::Stats => {
            (Raw::of(&stats_window(character, content)), vec![stats_in_words(character)])
        }
        Sheet::Inventory => {
            (Raw::of(&inventory_window(character, content)), inventory_in_words(character, content))
        }
        Sheet::Paperdoll => (Raw::of(&player.paperdoll(content)), Vec::new()),
        Sheet::Book => (Raw::of(&player.book(content)), Vec::new()),
    };
    window.into_iter().chain(lines.iter().filter_map(|line| Raw::of(&answer(line)))).collect()
}

fn stats_window(character: &Character, content: &Content) -> AdminInteractTellServerPacket {
    let Character { standing, stats, holdings, .. } = character;
    let CharacterSecondaryStats { min_damage, max_damage, accuracy, evade, armor } =
        stats.secondary();
    AdminInteractTellServerPacket {
        name: character.name.clone(),
        usage: character.played_minutes,
        gold_bank: holdings.belongings().bank_gold,
        exp: holdings.progress().experience,
        level: holdings.progress().level,
        map_id: standing.spot.map,
        map_coords: BigCoords { x: standing.spot.tile.x, y: standing.spot.tile.y },
        stats: CharacterStatsInfoLookup {
            hp: standing.hp,
            max_hp: stats.max_hp,
            tp: standing.tp,
            max_tp: stats.max_tp,
            base_stats: stats.base(),
            secondary_stats: CharacterSecondaryStatsInfoLookup {
                max_damage,
                min_damage,
                accuracy,
                evade,
                armor,
            },
            elemental_stats: CharacterElementalStats::default(),
        },
        weight: character.weight(content),
    }
}

fn inventory_window(character: &Character, content: &Content) -> AdminInteractListServerPacket {
    AdminInteractListServerPacket {
        name: character.name.clone(),
        usage: character.played_minutes,
        gold_bank: character.holdings.belongings().bank_gold,
        inventory: character.holdings.listed_items(content),
        bank: listed(&character.holdings.belongings().locker, content),
    }
}

fn inventory_in_words(character: &Character, content: &Content) -> Vec<String> {
    let AdminInteractListServerPacket { name, gold_bank, inventory, bank, .. } =
        inventory_window(character, content);
    let head = format!(
        "{name} carries {} kinds of item, with {} in the locker and {gold_bank} gold in the bank.",
        inventory.len(),
        bank.len()
    );
    let items = inventory
        .iter()
        .take(NAMED_ITEMS)
        .map(|item| format!("{} {}", item.amount, content.item_name(item.id)));
    [head]
        .into_iter()
        .chain(Vec::from_iter(items).chunks(6).map(|items| items.join(", ")))
        .collect()
}

fn stats_in_words(character: &Character) -> String {
    let Character { name, standing, stats, holdings, admin, repute, .. } = character;
    let (level, spot) = (holdings.progress().level, standing.spot);
    let fame = if repute.fame > 0 { format!(", {} fame", repute.fame) } else { String::new() };
    format!(
        "{name}: level {level}{fame}, admin level {admin}, {} of {} HP, on {spot}.",
        standing.hp, stats.max_hp
    )
}
