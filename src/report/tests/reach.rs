//! Items, NPCs and maps.

use super::Kind::*;
use super::*;

const BACK: &str = "warps = [{ at = [2, 0], to = [1, 0, 0] }]";

fn room(id: i32, keys: &str) -> String {
    format!("[[map]]\nid = {id}\ngrid = '...'\n{keys}\n")
}

fn beast(id: i32, keys: &str) -> String {
    format!("[[npc]]\nid = {id}\nname = 'Beast'\ntype = 'aggressive'\nhp = 5\n{keys}\n")
}

#[test]
fn what_lies_behind_a_door_follows_from_its_lost_key() {
    let door = "warps = [{ at = [0, 2], to = [2, 0, 0], key = 2 }]";
    let world = items(&["Key, type = 'key'; spec1 = 2", "Fang"])
        + &beast(4, "drops = [{ item = 'Fang', chance = '1%' }]")
        + &room(2, &format!("{BACK}\nspawns = [{{ npc = 4, at = [1, 0] }}]"));
    let locked = report(door, &world);
    assert_eq!((locked.findings.len(), locked.root_of(UnobtainableItem, 2)), (4, None));
    for (kind, id) in [(UnreachableMap, 2), (UnreachableNpc, 4), (UnobtainableItem, 3)] {
        assert_eq!(locked.root_of(kind, id), Some("Key (item 2)"));
    }
    locked.assert_why(UnreachableMap, 2, "[inline world:28], but nobody can get key 2");
    assert_eq!(locked.finding(UnobtainableItem, 2).place, "inline world:29");
    assert_eq!(report(door, &(world.clone() + "[kit]\nitems = [{ item = 'Key' }]")).findings, []);

    let key_inside = report(door, &world.replace("item = 'Fang'", "item = 'Key'"));
    let roots = key_inside.findings.iter().filter(|it| it.follows_from.is_none());
    assert_eq!(roots.count(), 2, "the fang, and one of the ring of key, beast and map");
}

#[test]
fn walls_and_levels_close_a_warp() {
    let warps = "warps = [{ at = [4, 0], to = [2, 0, 0] }, { at = [3, 0], to = [3, 0, 0] },
        { at = [0, 2], to = [4, 0, 0], level = 11 }, { at = [4, 2], to = [5, 0, 0], level = 10 }]";
    let report = report(warps, &String::from_iter((2..=6).map(|id| room(id, BACK))));
    assert_eq!(report.ids(UnreachableMap), [2, 3, 4, 6]);
    report.assert_why(UnreachableMap, 2, "nobody can stand beside it");
    report.assert_why(UnreachableMap, 3, "it is on a wall");
    report.assert_why(UnreachableMap, 4, "nobody can reach level 11");
    report.assert_why(UnreachableMap, 6, "no warp, scroll, home or quest leads there");
}

#[test]
fn scrolls_homes_beds_quests_and_the_jail_lead_to_maps() {
    let more = items(&["Scroll, type = 'teleport'; spec1 = 2"])
        + &String::from_iter((2..=5).map(|id| room(id, BACK)))
        + &room(6, "")
        + &quest("state Begin { action SetCoord(5, 0, 0) action End() }")
        + "[[npc]]\nid = 4\nname = 'Other'\ntype = 'inn'\n[[spawn]]\nmap = 1\nnpc = 4\nat = [0, 1]\n\
           [[home]]\nname = 'Inn'\nspawn = [3, 0, 0]\nroom = [4, 0, 0]\nnpcs = [4]\n\
           [kit]\nitems = [{ item = 'Scroll' }]";
    assert_eq!(Report::of(&town("jail = [6, 0, 0]", "", &more), USUAL_HOURS).findings, []);
    let bare = Report::of(&town("rules.inn_guests = 'nobody'", "", &more), USUAL_HOURS);
    assert_eq!(bare.ids(UnreachableMap), [4, 6]);
}

#[test]
fn a_player_steps_off_a_wall_and_an_arena_leads_into_its_ring() {
    let keys = "warps = [{ at = [0, 2], to = [2, 1, 0] }]";
    let more = items(&["Prize"])
        + "[[map]]\nid = 2\ngrid = '.#.#..#'\nwarps = [{ at = [0, 0], to = [1, 0, 0] }]\n\
           chests = [{ at = [6, 0], refills = [{ item = 'Prize', minutes = 1 }] }]\n";
    report(keys, &more).assert_why(UnobtainableItem, 2, "nobody can reach that part of map 2");
    let arena = "[[arena]]\nmap = 2\ngates = [{ from = [2, 0], to = [4, 0] }]";
    assert_eq!(report(keys, &(more + arena)).ids(UnobtainableItem), [0; 0]);
}

#[test]
fn a_map_has_a_way_out_by_a_warp_a_quest_or_death() {
    let traps = |keys: &str, more: &str| {
        let rooms = room(2, "warps = [{ at = [2, 0], to = [3, 0, 0] }]") + &room(3, keys);
        report("warps = [{ at = [0, 2], to = [2, 0, 0] }]", &(rooms + more)).ids(MapWithNoWayOut)
    };
    assert_eq!(traps("warps = [{ at = [2, 0], to = [2, 0, 0] }]", ""), [2, 3]);
    assert_eq!(traps("warps = [{ at = [2, 0], to = [1, 0, 0], key = 9 }]", ""), [2, 3]);
    assert_eq!(traps(BACK, ""), [0; 0]);
    assert_eq!(traps("spawns = [{ npc = 3, at = [1, 0] }]", ""), [0; 0]);
    let guide = quest("state Begin { rule EnterMap(3) SetCoord(1, 0, 0) }");
    assert_eq!(traps("", &guide), [0; 0]);
}

#[test]
fn npcs_come_by_hours_events_luck_and_summons() {
    let summoner = |summon| format!("brain = 'tactical'\nabilities = [{{ {summon} }}]");
    let more = items(&["Fang"])
        + &beast(4, &summoner("summon = 5"))
        + &beast(5, "drops = [{ item = 'Fang', chance = '5%' }]")
        + &beast(6, "")
        + &beast(7, &summoner("summon = 8"))
        + &beast(8, "")
        + "[[event]]\nname = 'Fair'\nfrom = 2030-01-01T00:00:00Z\nuntil = 2030-01-02T00:00:00Z\n\
           [[spawn]]\nmap = 1\nnpc = 4\nat = [0, 1]\nhours = '20:00-21:00'\nevent = 'Fair'\n\
           rare = { npc = 6, chance = '1%' }";
    let report = |more: &str| Report::of(&town("time_zone = 'UTC'", "", more), USUAL_HOURS);
    let found = report(&more);
    assert_eq!(found.ids(UnspawnedNpc), [7, 8]);
    assert_eq!(found.root_of(UnspawnedNpc, 8), Some("Beast (NPC 7)"));
    found.assert_why(UnobtainableItem, 2, "nobody can kill Beast (NPC 5) for a reward");
    let changed =
        report(&more.replace("summon = 5", "summon = 5, rewards = true").replace("'1%'", "'0%'"));
    assert_eq!((changed.ids(UnobtainableItem), changed.ids(UnspawnedNpc)), (vec![], vec![6, 7, 8]));
}

#[test]
fn a_drop_needs_a_true_chance_and_conditions_that_can_hold() {
    let drops = "drops = [{ item = 2, rate = 64000 }, { item = 3, rate = 64000 }]
        extra_drops = [{ item = 4, chance = '0%', sure_by = 5 }, { item = 5, chance = '0%' },
        { item = 6, chance = '1%', min_level = 10 }, { item = 7, chance = '1%', min_level = 11 },
        { item = 8, chance = '1%', class = 2 }]";
    let more = items(&["A", "B", "C", "D", "E", "F", "G", "H", "I"])
        + &beast(4, drops)
        + &room(2, "spawns = [{ npc = 3, at = [1, 0] }]")
        + "[[class]]\nid = 1\nname = 'Other'\n[[class]]\nid = 2\nname = 'Other'\n[[spawn]]\nmap = 1\nnpc = 4\nat = [0, 1]\n\
           [[drop_table]]\nname = 'a'\nmaps = [1]\ndrops = [{ item = 9, chance = '1%' }]\n\
           [[drop_table]]\nname = 'b'\nmaps = [2]\ndrops = [{ item = 10, chance = '1%' }]\n";
    let found = report("", &more);
    assert_eq!(found.ids(UnobtainableItem), [3, 5, 7, 8, 10]);
    found.assert_why(UnobtainableItem, 3, "its true chance is 0");
    assert_eq!(found.root_of(UnobtainableItem, 10), Some("map 2"));
    let class = quest("state Begin { action SetClass(2) action End() }");
    assert_eq!(report("", &(more + &class)).ids(UnobtainableItem), [3, 5, 7, 10]);
}

#[test]
fn shops_recipes_chests_recycling_and_weddings_give_items() {
    let chest = "chests = [{ at = [0, 2], key = 1, refills = [{ item = 'Gem', minutes = 1 }] }]";
    let more = items(&[
        "Ore, recycles_into = [{ item = 'Dust' }]",
        "Key, type = 'key'; spec1 = 1",
        "Gem",
        "Dust",
        "Ring",
    ]) + &quest("state Begin { action Recycle() action Reset() }")
        + "[[npc]]\nid = 4\nname = 'Other'\ntype = 'priest'\n[[spawn]]\nmap = 1\nnpc = 4\nat = [0, 1]\n\
           [[npc]]\nid = 5\nname = 'Other'\ntype = 'lawyer'\n[[spawn]]\nmap = 1\nnpc = 5\nat = [0, 1]\n\
           [wedding]\nring = 'Ring'\n\
           [[shop]]\nname = 'Store'\nnpcs = [2]\ntrades = [{ item = 'Ore', buy = 5 }]\n\
           crafts = [{ item = 'Key', from = [{ item = 'Ore' }] }]\n";
    assert_eq!(report(chest, &more).findings, []);
    let unsold = report(chest, &more.replace("buy = 5", "sell = 5").replace("'lawyer'", "'bank'"));
    assert_eq!(unsold.ids(UnobtainableItem), [2, 3, 4, 5, 6]);
    assert_eq!(unsold.root_of(UnobtainableItem, 4), Some("Ore (item 2)"));
    unsold.assert_why(UnobtainableItem, 6, "a wedding gives it, but nobody can reach a lawyer");
}

#[test]
fn a_warp_that_only_a_chair_is_beside_pulls_players_in() {
    let bedroom = "[[map]]\nid = 2\ngrid = '..c.'\nlegend.c.tile = 'chair_left'\n\
        warps = [{ at = [0, 0], to = [1, 0, 0] }, { at = [3, 0], to = [3, 0, 0] }]\n";
    let closed = |bedroom: String| {
        report("warps = [{ at = [0, 2], to = [2, 1, 0] }]", &(bedroom + &room(3, BACK)))
            .ids(UnreachableMap)
    };
    assert_eq!(closed(bedroom.into()), [0; 0]);
    assert_eq!(closed(bedroom.replace("chair_left", "wall")), [3]);
}

#[test]
fn a_start_that_is_cut_off_has_no_way_out_and_what_lies_beyond_has_one_root() {
    let more = items(&["Lost", "Hat"])
        + &room(2, "warps = [{ at = [2, 0], to = [3, 0, 0] }]")
        + &room(
            3,
            "warps = [{ at = [2, 0], to = [2, 0, 0] }]\nspawns = [{ npc = 4, at = [1, 0] }]",
        )
        + "[[npc]]\nid = 4\nname = 'Hatter'\ntype = 'shop'\n[[shop]]\nname = 'Hats'\nnpcs = [4]\n\
           trades = [{ item = 'Hat', buy = 1 }]\ncrafts = [{ item = 'Hat', from = [{ item = 'Lost' }] }]";
    let report = report("", &more);
    report.assert_why(MapWithNoWayOut, 1, "can reach none of the other 2 maps");
    assert_eq!(report.root_of(UnobtainableItem, 3), Some("map 2"));
}
