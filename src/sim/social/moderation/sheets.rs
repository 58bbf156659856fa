//! What an admin can be shown of a player.

use eolib::protocol::net::Item;
use eolib::protocol::net::server::*;
use serde::{Deserialize, Serialize};

use super::answer;
use crate::protocol::Raw;
use crate::sim::ledger::listed;
use crate::sim::{Character, MapSim, SessionId};

/// Kinds of item that the words for one inventory name.
const NAMED_ITEMS: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sheet {
    Stats,
    Inventory,
    Paperdoll,
    Book,
}

impl MapSim {
    /// The first two come in words as well, since eoweb has no windows for them.
    pub(super) fn sheet(&self, of: SessionId, sheet: Sheet) -> Vec<Raw> {
        let Some(character) = self.character(of) else { return Vec::new() };
        let (window, lines) = match sheet {
            Sheet::Stats => {
                (Raw::of(&self.stats_window(character)), vec![stats_in_words(character)])
            }
            Sheet::Inventory => {
                (Raw::of(&self.inventory_window(character)), self.inventory_in_words(character))
            }
            Sheet::Paperdoll => (self.paperdoll(of).as_ref().and_then(Raw::of), Vec::new()),
            Sheet::Book => (self.book(of).as_ref().and_then(Raw::of), Vec::new()),
        };
        window.into_iter().chain(lines.iter().filter_map(|line| Raw::of(&answer(line)))).collect()
    }

    fn stats_window(&self, character: &Character) -> AdminInteractTellServerPacket {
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
            weight: character.weight(&self.content),
        }
    }

    fn inventory_window(&self, character: &Character) -> AdminInteractListServerPacket {
        let known =
            character.holdings.items().filter(|(id, _)| self.content.items.contains_key(id));
        AdminInteractListServerPacket {
            name: character.name.clone(),
            usage: character.played_minutes,
            gold_bank: character.holdings.belongings().bank_gold,
            inventory: known.map(|(id, amount)| Item { id, amount }).collect(),
            bank: listed(&character.holdings.belongings().locker, &self.content),
        }
    }

    fn inventory_in_words(&self, character: &Character) -> Vec<String> {
        let AdminInteractListServerPacket { name, gold_bank, inventory, bank, .. } =
            self.inventory_window(character);
        let head = format!(
            "{name} carries {} kinds of item, with {} in the locker and {gold_bank} gold in the bank.",
            inventory.len(),
            bank.len()
        );
        let items = inventory
            .iter()
            .take(NAMED_ITEMS)
            .map(|item| format!("{} {}", item.amount, self.content.item_name(item.id)));
        [head]
            .into_iter()
            .chain(Vec::from_iter(items).chunks(6).map(|items| items.join(", ")))
            .collect()
    }
}

fn stats_in_words(Character { name, standing, stats, holdings, admin, .. }: &Character) -> String {
    let (level, spot) = (holdings.progress().level, standing.spot);
    format!(
        "{name}: level {level}, admin level {admin}, {} of {} HP, on {spot}.",
        standing.hp, stats.max_hp
    )
}
