//! The simulator's world. It is small, so that players keep meeting, and it has two editions.

use std::sync::LazyLock;

use crate::World;

pub(super) const TOWN: i32 = 1;
pub(super) const FIELD: i32 = 2;

/// The items that players deal in.
pub(super) const GOODS: [&str; 8] =
    ["Gold", "Fang", "Rock", "Gem", "Sword", "Ring", "Potion", "Scroll"];

pub(super) const FANG: i32 = 2;

/// The only items that players junk or use up: fangs, potions and scrolls.
pub(super) const PERISHABLE: [i32; 3] = [FANG, 7, 8];

/// The two editions of the world, between which each reload switches. The second has other prices,
/// a new wall, fewer rats, one chest fewer and one more map.
pub(super) static EDITIONS: LazyLock<[World; 2]> = LazyLock::new(|| [false, true].map(edition));

/// Returns the tiles that lead off a map.
pub(super) fn exits(map: i32) -> &'static [(i32, i32)] {
    match map {
        TOWN => &[(0, 2), (0, 2), (6, 2), (3, 5)],
        FIELD => &[(0, 0), (0, 0), (5, 0)],
        _ => &[(0, 0)],
    }
}

fn edition(is_second: bool) -> World {
    let (price, wall, rats) = if is_second { (13, '#', 2) } else { (10, '.', 4) };
    let open = "......\n".repeat(5);
    let (pit_chest, stairs, cellar) = match is_second {
        false => ("{ at = [3, 4] }", "", String::new()),
        true => (
            "",
            "{ at = [3, 5], to = [4, 1, 1] }",
            format!(
                "[[map]]\nid = 4\ngrid = '''{open}'''\nchests = [{{ at = [3, 4] }}]\n\
                 warps = [{{ at = [0, 0], to = [1, 3, 3] }}]\nspawns = [{{ npc = 'Rat', at = [4, 2] }}]"
            ),
        ),
    };
    let text = format!(
        r#"
        world.start = [1, 3, 2]
        formulas = {{ hp = '20', hit_rate = '1', damage = 'damage' }}
        item = [
            {{ id = 1, name = "Gold" }},
            {{ id = 2, name = "Fang" }},
            {{ id = 3, name = "Rock", weight = 9 }},
            {{ id = 4, name = "Gem" }},
            {{ id = 5, name = "Sword", type = "weapon", min_damage = 4, max_damage = 6, weight = 2 }},
            {{ id = 6, name = "Ring", type = "ring", hp = 5 }},
            {{ id = 7, name = "Potion", type = "heal", hp = 5 }},
            {{ id = 8, name = "Scroll", type = "teleport" }},
        ]
        npc = [
            {{ id = 1, name = "Smith", type = "shop" }},
            {{ id = 2, name = "Banker", type = "bank" }},
            {{ id = 3, name = "Master", type = "guild" }},
            {{ id = 4, name = "Rat", type = "passive", hp = 2, experience = 20, drops = [
                {{ item = "Gold", amount = [1, 50], chance = "50%" }}, {{ item = "Gem", chance = "30%" }} ], extra_drops = [
                {{ item = "Potion", chance = "30%", sure_by = 3 }}, {{ item = "Rock", chance = "40%", max_level = 1 }} ] }},
            {{ id = 5, name = "Wolf", type = "aggressive", hp = 8, min_damage = 4, max_damage = 8, experience = 90, drops = [
                {{ item = "Fang", amount = 3, chance = "100%" }} ] }},
        ]
        drop_table = [{{ name = "Hoard", global = true, each_player = true, drops = [{{ item = "Gold", amount = 7, chance = "50%" }}] }}]
        shop = [{{ name = "Smithy", npcs = ["Smith"], trades = [
            {{ item = "Sword", buy = 100, sell = 20 }},
            {{ item = "Rock", buy = {price}, sell = 3 }},
            {{ item = "Potion", buy = 7, sell = 2 }},
            {{ item = "Scroll", buy = {price}, sell = 5 }},
        ], crafts = [{{ item = "Ring", from = [{{ item = "Gem", amount = 2 }}, {{ item = "Gold", amount = 5 }}] }}] }}]
        kit.items = [
            {{ item = "Gold", amount = 5000 }}, {{ item = "Fang", amount = 60 }}, {{ item = "Rock", amount = 4 }},
            {{ item = "Gem", amount = 30 }}, {{ item = "Sword", amount = 3 }}, {{ item = "Ring", amount = 4 }},
            {{ item = "Potion", amount = 20 }}, {{ item = "Scroll", amount = 10 }},
        ]

        [rules]
        item_expiry_seconds = 20
        npc_drop_protection_seconds = 3
        player_drop_protection_seconds = 1
        locker_upgrade_price = 40
        locker_upgrade_step = 0
        guild_founders = 1
        guild_price = 300
        guild_recruit_price = 25
        guild_min_deposit = 1

        [[map]]
        id = 1
        grid = '''
        .......
        .......
        ....{wall}..
        .......
        ....L..
        .......
        '''
        legend = {{ L.tile = "bank_vault" }}
        chests = [{{ at = [2, 4] }}]
        spawns = [
            {{ npc = "Smith", at = [2, 0], speed = 7 }},
            {{ npc = "Banker", at = [3, 0], speed = 7 }},
            {{ npc = "Master", at = [4, 0], speed = 7 }},
        ]
        warps = [{{ at = [0, 2], to = [2, 1, 1] }}, {{ at = [6, 2], to = [3, 1, 1], door = true }}, {stairs}]

        [[map]]
        id = 2
        grid = '''{open}'''
        chests = [{{ at = [3, 4], refills = [{{ item = "Gem", amount = 5, minutes = 1 }}] }}]
        spawns = [{{ npc = "Rat", at = [3, 2], amount = {rats}, speed = 3, respawn_seconds = 2 }}]
        warps = [{{ at = [0, 0], to = [1, 2, 2] }}, {{ at = [5, 0], to = [3, 1, 1] }}]

        [[map]]
        id = 3
        pk = true
        grid = '''{open}'''
        chests = [{pit_chest}]
        spawns = [{{ npc = "Wolf", at = [4, 2], amount = 2, speed = 0, respawn_seconds = 3 }}]
        warps = [{{ at = [0, 0], to = [1, 3, 3] }}]

        {cellar}
        "#
    );
    World::inline(&text).unwrap()
}
