use eolib::protocol::net::Item;

use super::*;
use crate::protocol::Packet;
use crate::protocol::geometry::at;
use crate::testing::kit::TestWorld;

fn raw(packet: &impl Packet) -> Raw {
    Raw::of(packet).unwrap()
}

/// Returns the objection to packets that come at once to a player beside NPC 1 on (5, 6).
fn objection(packets: &[Raw]) -> Option<String> {
    let setup = TestWorld::new().spawn_with("Sheep", (5, 6), "speed = 7");
    let mut view = setup.harness().run(async |game| game.join("ann").await).unwrap().view();
    let mut strict = Strict::new(Arc::new(true.into()));
    let judged = packets.iter().try_for_each(|raw| {
        strict.check(raw, &view, 0)?;
        view.learn(raw);
        strict.check_for_ghosts(raw, &view)
    });
    judged.and(strict.check_nothing_is_owed()).err()
}

fn death(damage: i32) -> NpcKilledData {
    NpcKilledData { killer_id: 9, npc_index: 1, damage, ..Default::default() }
}

fn step_to(x: i32) -> Raw {
    let step = NpcUpdatePosition { npc_index: 1, coords: at(x, 6), ..Default::default() };
    raw(&NpcPlayerServerPacket { positions: vec![step], ..Default::default() })
}

fn npc(id: i32) -> Raw {
    raw(&NpcAgreeServerPacket { npcs: vec![NpcMapInfo { index: 1, id, ..Default::default() }] })
}

#[test]
fn a_strict_bot_objects_to_each_packet_that_upsets_a_client() {
    let kill =
        |damage| raw(&NpcSpecServerPacket { npc_killed_data: death(damage), experience: None });
    let warp = raw(&WarpRequestServerPacket {
        map_id: 1,
        warp_type: WarpType::Local,
        ..Default::default()
    });
    let stack = ItemAddServerPacket { item_id: 1, item_index: 1, item_amount: 1, coords: at(5, 5) };
    let listed = ItemMapInfo { uid: 1, id: 1, amount: 1, coords: at(5, 5) };
    let blow = |npc_index, hp| {
        let hit = NpcUpdateAttack {
            npc_index,
            player_id: 1,
            damage: 1,
            killed: PlayerKilledState::Alive,
            ..Default::default()
        };
        raw(&NpcPlayerServerPacket {
            attacks: vec![hit],
            hp: Some(hp),
            tp: Some(0),
            ..Default::default()
        })
    };
    let bo = CharacterMapInfo { player_id: 9, guild_tag: "   ".into(), ..Default::default() };
    let bo = raw(&PlayersAgreeServerPacket {
        nearby: NearbyInfo { characters: vec![bo], ..Default::default() },
    });
    let no_gold =
        ItemReplyServerPacket { used_item: Item { id: 1, amount: 0 }, ..Default::default() };
    for (packets, expected) in [
        (
            vec![raw(&NpcAcceptServerPacket { npc_killed_data: death(1), ..Default::default() })],
            "has no level",
        ),
        (vec![kill(0)], "shows as a miss"),
        (vec![kill(1), npc(1)], "has yet to erase"),
        (vec![npc(99)], "names NPC 99"),
        (vec![raw(&ItemAddServerPacket { item_id: 99, ..stack })], "names item 99"),
        (vec![raw(&stack), raw(&stack)], "doubles a stack"),
        (vec![raw(&ItemAddServerPacket { coords: at(5, 126), ..stack })], "ends in 7F"),
        (
            vec![raw(&WalkReplyServerPacket { items: vec![listed], ..Default::default() })],
            "wrong index",
        ),
        (vec![step_to(19)], "as a ghost"),
        (vec![warp.clone(), warp.clone()], "comes during a warp"),
        (vec![warp, step_to(6)], "a step during a warp"),
        (vec![raw(&RefreshReplyServerPacket::default())], "does not list the player"),
        (vec![blow(2, 999)], "cannot see"),
        (vec![blow(1, 500)], "other HP"),
        (vec![bo, raw(&SpellRequestServerPacket { player_id: 9, spell_id: 0 })], "has not drawn"),
        (vec![raw(&QuestDialogServerPacket::default())], "has no text"),
        (vec![raw(&ItemSpecServerPacket {})], "unless Message_Open follows"),
        (vec![raw(&no_gold)], "unless Item_Kick follows"),
    ] {
        let objection = objection(&packets).unwrap_or_default();
        assert!(objection.contains(expected), "{expected:?} is not in {objection:?}");
    }
    assert_eq!(objection(&[step_to(15), blow(1, 999), raw(&stack), kill(1)]), None);
}

#[test]
#[should_panic = "names item 99"]
fn a_bot_that_only_looks_on_fails_its_scenario_as_it_is_dropped() {
    let harness = TestWorld::new().harness();
    let _ = harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        let unknown = raw(&ItemAddServerPacket { item_id: 99, ..Default::default() });
        harness.post(1, crate::sim::Mail::Packets([unknown].into_iter().collect()));
        ann.wait(std::time::Duration::from_secs(1)).await
    });
}
