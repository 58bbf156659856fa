//! What an NPC's drop odds depend on, so that kills are only compared with the odds that they had.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::content::Content;
use crate::content::drops::{CERTAIN, Circumstances, LootGroup};
use crate::content::event::Event;
use crate::content::npc::NpcKind;

/// Returns a hash of each NPC's drop odds. The store notes the time for each NPC whose odds differ
/// from those that it knows.
pub(super) fn fingerprints(content: &Content) -> Vec<(i32, i64)> {
    let fingerprints = content.npcs.values().filter(|kind| kind.fights()).map(|kind| {
        let groups = content.loot_groups(kind, &Circumstances::default());
        let mut bytes = Vec::new();
        for group in &groups {
            bytes.extend(odds_as_bytes(content, group));
            let maps = group.maps.iter().filter(|_| groups.len() > 1);
            bytes.extend(maps.flat_map(|(map, _)| map.to_le_bytes()));
        }
        // Once an event has been changed or removed, nothing else tells when it was on.
        for event in events_that_change_odds(content, kind, &[]) {
            bytes.extend(format!("{:?} {}", event.schedule, event.drop_multiplier).bytes());
        }
        (kind.id, xxh3_64(&bytes) as i64)
    });
    fingerprints.collect()
}

/// Odds that one classic table could give are written as that table, which is the form that is
/// stored for them.
fn odds_as_bytes(content: &Content, LootGroup { loot, .. }: &LootGroup<'_>) -> Vec<u8> {
    let odds = loot.odds();
    let fits = odds.iter().map(|it| it.rolled).sum::<f64>() <= CERTAIN;
    let rows = match fits && odds.iter().all(|it| it.applies) {
        true => loot.as_one_table(),
        false => odds.iter().map(|it| it.row).collect(),
    };
    let numbers = rows.iter().flat_map(|row| [row.item, row.rate]).flat_map(i32::to_le_bytes);
    let terms =
        odds.iter().filter_map(|it| Some(format!("{} {}", it.row.item, it.terms(content)?)));
    numbers.chain(terms.flat_map(String::into_bytes)).collect()
}

/// Returns the events that change an NPC's odds, where it spawns or on `other_maps`.
pub(crate) fn events_that_change_odds<'a>(
    content: &'a Content,
    kind: &NpcKind,
    other_maps: &[i32],
) -> impl Iterator<Item = &'a Event> + use<'a> {
    let maps = content.spawned.get(&kind.id).into_iter().flatten().map(|(map, _)| map);
    let maps = maps.chain(other_maps).copied().map(Some).chain([None]);
    let rows = maps.flat_map(|map| content.candidates(kind, map)).flat_map(|it| it.rows);
    let of_rows = BTreeSet::from_iter(rows.map(|row| row.conditions.event));
    content.events.iter().filter_map(move |(position, event)| {
        let multiplies = event.drop_multiplier != 1.0 && !of_rows.is_empty();
        (multiplies || of_rows.contains(&Some(position))).then_some(event)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::World;

    const RAT: &str = "item = [{ id = 1, name = 'Gold' }, { id = 2, name = 'Gem' }]
        [[npc]]\nid = 1\nname = 'Rat'\ntype = 'passive'\nhp = 1
        drops = [{ item = 1, chance = '50%' }]\n";
    const GEMS: &str =
        "[[drop_table]]\nname = 'A'\nglobal = true\ndrops = [{ item = 2, chance = '20%' }]\n";
    const FEAST: &str =
        "[[event]]\nname = 'Feast'\nfrom = 2001-01-01T00:00:00Z\nuntil = 2001-01-02T00:00:00Z\n";

    fn fingerprint(toml: &str) -> i64 {
        fingerprints(&World::inline(toml).unwrap().content)[0].1
    }

    #[test]
    fn odds_that_fit_one_table_have_the_fingerprint_of_its_items_and_rates() {
        let of = |numbers: &[i32]| {
            xxh3_64(&Vec::from_iter(numbers.iter().flat_map(|it| it.to_le_bytes()))) as i64
        };
        assert_eq!(fingerprint(RAT), of(&[1, 32_000]));
        assert_eq!(
            fingerprint(&format!("{RAT}{FEAST}experience_multiplier = 2")),
            of(&[1, 32_000])
        );
        assert_eq!(fingerprint(&format!("{RAT}{GEMS}")), of(&[2, 12_800, 1, 40_000]));
    }

    #[test]
    fn every_change_of_odds_changes_the_fingerprint() {
        let worlds = [
            RAT.into(),
            RAT.replace("'50%'", "'50%', sure_by = 5"),
            RAT.replace("'50%'", "'50%', min_level = 5"),
            RAT.replace("'50%'", "'50%', min_level = 6"),
            format!("{RAT}extra_drops = [{{ item = 2, chance = '60%' }}]"),
            format!("{RAT}extra_drops = [{{ item = 2, chance = '96%' }}]").replace("50%", "80%"),
            format!("{RAT}{GEMS}"),
            format!("{RAT}{GEMS}each_player = true"),
            format!("{RAT}{GEMS}event = 'Feast'\n{FEAST}"),
            format!("{RAT}{FEAST}drop_multiplier = 2"),
            format!("{RAT}{FEAST}drop_multiplier = 3"),
            format!("{RAT}{FEAST}drop_multiplier = 3").replace("01-02", "01-03"),
        ];
        assert_eq!(
            BTreeSet::from_iter(worlds.iter().map(|it| fingerprint(it))).len(),
            worlds.len()
        );
    }
}
