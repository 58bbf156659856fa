use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use crate::content::Spot;
use crate::protocol::geometry::at;
use crate::records::Change;
use crate::sim::economy::trade;
use crate::sim::{Action, MapSim, SessionId};
use crate::testing::realm::{PURSE, Realm};
use crate::testing::town::{CURSED_HAT, RING, SPARK, SWORD};
use crate::testing::{GOLD, TestWorld};

/// With Ann, an admin of level 5, on (6, 2), and Bo on (7, 2).
fn realm_of(setup: TestWorld) -> (Realm, SessionId, SessionId) {
    let mut realm = setup.realm();
    let (ann, bo) = (realm.join_as("ann", 5), realm.join_as("bo", 0));
    realm.settle();
    realm.names(ann);
    realm.names(bo);
    (realm, ann, bo)
}

fn realm() -> (Realm, SessionId, SessionId) {
    realm_of(TestWorld::new())
}

fn spot(map: i32, x: i32, y: i32) -> Spot {
    Spot { map, tile: at(x, y) }
}

#[test]
fn warps_go_where_they_say_and_are_saved_before_the_client_accepts() {
    for (line, to) in [
        ("w 2 3 4", spot(2, 3, 4)),
        ("warp 2", spot(2, 20, 20)),
        ("warpmeto bo", spot(1, 7, 2)),
        ("warptome bo", spot(1, 6, 2)),
        ("jail bo", spot(2, 9, 9)),
    ] {
        let (mut realm, ann, _) = realm();
        realm.command(ann, line);
        assert_eq!(realm.warps(), [to], "{line}");
        assert!(realm.changes().any(
            |change| matches!(change, Change::Standing { standing, .. } if standing.spot == to)
        ));
    }
}

#[test]
fn no_client_is_told_of_one_who_hides_and_nobody_bumps_into_them() {
    let (mut realm, ann, bo) = realm();
    realm.command(ann, "hide");
    assert_eq!(realm.names(bo), ["Avatar_Remove"]);
    realm.walk(ann, Direction::Down);
    realm.walk(ann, Direction::Up);
    realm.place(ann, (5, 5));
    realm.act(ann, Action::SitOnChair(crate::testing::town::CHAIR));
    assert_eq!(realm.tile(ann), (5, 4));
    realm.act(ann, Action::Stand);
    realm.place(ann, (6, 2));
    realm.send(ann, &TalkReportClientPacket { message: "boo".into() });
    realm.send(bo, &PlayerRangeRequestClientPacket { player_ids: vec![realm.id(ann)] });
    assert_eq!(realm.names(bo), [""; 0]);
    realm.send(bo, &PlayersAcceptClientPacket { name: "ann".into() });
    realm.one::<PlayersPingServerPacket>(bo);
    realm.walk(bo, Direction::Left);
    realm.act(bo, Action::Refresh);
    assert_eq!(
        (realm.tile(bo), realm.one::<RefreshReplyServerPacket>(bo).nearby.characters.len()),
        ((6, 2), 1)
    );
    realm.command(ann, "show");
    assert!(!realm.one::<PlayersAgreeServerPacket>(bo).nearby.characters[0].invisible);
}

#[test]
fn only_an_admin_passes_walls_and_not_the_edge_of_the_map() {
    let (mut realm, ann, bo) = realm_of(TestWorld::new().draw('#', [(6, 1), (7, 1)]));
    for session in [ann, bo, ann, ann] {
        let (x, y) = realm.tile(session);
        let walk_action = WalkAction {
            direction: Direction::Up,
            timestamp: realm.timestamp(),
            coords: at(x, (y - 1).rem_euclid(253)),
        };
        realm.send(session, &WalkAdminClientPacket { walk_action });
    }
    assert_eq!([ann, bo].map(|session| realm.tile(session)), [(6, 0), (7, 2)]);
}

#[test]
fn the_frozen_can_talk_but_not_act_and_are_not_attacked() {
    let (mut realm, ann, bo) = realm();
    realm.command(ann, "freeze bo");
    realm.walk(bo, Direction::Down);
    realm.act(bo, Action::Junk { item: GOLD, amount: 1 });
    realm.send(bo, &TalkReportClientPacket { message: "why".into() });
    assert_eq!(realm.names(bo), ["Walk_Close", "Message_Open", "Refresh_Reply"]);
    assert_eq!(
        (realm.tile(bo), realm.gold(bo), realm.map.scene.can_be_hurt(bo)),
        ((7, 2), PURSE, false)
    );
    realm.one::<TalkPlayerServerPacket>(ann);
    realm.command(ann, "unfreeze bo");
    realm.walk(bo, Direction::Down);
    assert_eq!(realm.tile(bo), (7, 3));
}

#[test]
fn nothing_is_dropped_traded_or_read_in_jail() {
    let (mut stage, ann) = TestWorld::town()
        .set("jail", "[1, 9, 9]")
        .with_ann(&[(GOLD, 5), (crate::testing::town::SCROLL, 1)]);
    let bo = stage.enter("bo", (5, 6));
    stage.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None });
    stage.trade(ann, trade::Request::Ask { player_id: stage.id(bo) });
    stage.act(ann, Action::Use { item: crate::testing::town::SCROLL });
    assert_eq!(
        stage.refusals(ann),
        ["You cannot do that in jail.", "You cannot do that in jail.", "Scrolls do not work here."]
    );
}

#[test]
fn an_evacuation_counts_down_spares_admins_and_can_be_called_off() {
    let (mut realm, ann, bo) = realm();
    realm.command(ann, "evacuate 3");
    realm.command(ann, "evacuate");
    realm.run(5000);
    assert_eq!((realm.heard(bo).len(), realm.warps()), (2, vec![]));
    realm.command(ann, "evacuate 12");
    realm.run(10_000);
    assert_eq!(
        (realm.heard(bo), realm.warps()),
        (
            [12, 10, 5]
                .map(|left| format!("Everybody must leave this map within {left} seconds."))
                .into(),
            vec![]
        )
    );
    realm.run(1000);
    assert_eq!(realm.warps(), [spot(1, 5, 5)]);
}

#[test]
fn a_late_tick_of_a_late_shift_repeats_no_reminder() {
    let mut stage = TestWorld::new().stage();
    std::sync::Arc::make_mut(&mut stage.map.scene.map).id = 5;
    let ann = stage.enter("ann", (5, 5));
    stage.map.evacuation.toggle(&mut stage.map.scene, 11);
    for _ in 0..30 {
        stage.now_ms = stage.map.next_tick_ms().unwrap() + 15;
        let effects = stage.map.handle(stage.now_ms, crate::sim::Input::Tick);
        stage.carry_out(effects);
    }
    assert_eq!(stage.take::<TalkServerServerPacket>(ann).len(), 2, "at 11 s and at 10 s");
}

#[test]
fn items_and_spells_are_made_and_saved() {
    let (mut realm, ann, bo) = realm();
    assert_eq!(realm.command(ann, "si sword 2"), "Made 2 Sword.");
    assert_eq!(realm.command(ann, "si 1 2000000000"), "Made 1999900000 Gold.");
    assert_eq!(realm.command(ann, "si gold"), "Not done: You cannot carry any more of that.");
    realm.command(ann, "di ring");
    realm.send(bo, &ItemGetClientPacket { item_index: realm.ground()[0].0 });
    realm.command(ann, "learn spark 7");
    assert_eq!(
        (realm.holds(ann, [SWORD, GOLD]), realm.holds(bo, [RING])),
        ([2, 2_000_000_000], [1])
    );
    assert!(
        realm
            .changes()
            .any(|change| *change == Change::Spell { character: 1, spell: SPARK, level: Some(7) })
    );
}

#[test]
fn set_changes_and_saves_each_property() {
    let (mut realm, ann, bo) = realm();
    for line in [
        "setlevel bo 10",
        "set STR bo 7",
        "setkarma bo 5",
        "set gender bo male",
        "setrace bo 4",
        "sethair bo 3",
        "settitle bo The Great",
        "setpartner bo Ann",
        "setstatpoints bo 9",
        "set rank bo 2",
    ] {
        assert!(!realm.command(ann, line).starts_with("Not done"), "{line}");
    }
    let mut store = crate::harness::store::MemoryStore::default();
    store.characters.insert(2, (1, Default::default()));
    store.characters.insert(1, (1, Default::default()));
    for change in realm.changes() {
        store.apply(change.clone()).unwrap();
    }
    let (saved, live) = (store.characters[&2].1.clone(), realm.character(bo).clone());
    assert_eq!(
        (saved.progress, saved.looks, &saved.repute, saved.admin),
        (*live.holdings.progress(), live.looks, &live.repute, 2)
    );
    let progress = saved.progress;
    assert_eq!(
        [
            progress.level,
            progress.experience,
            progress.base[0],
            progress.stat_points,
            saved.repute.karma,
            saved.looks.gender,
            saved.looks.skin,
            saved.looks.hair_style
        ],
        [10, 133_100, 7, 9, 5, 1, 4, 3]
    );
    realm.command(ann, "paperdoll bo");
    let PaperdollReplyServerPacket { details, icon, .. } = realm.one(ann);
    assert_eq!((&*details.title, &*details.partner, icon), ("The Great", "ann", CharacterIcon::Gm));
    assert_eq!(realm.take::<RecoverListServerPacket>(bo).pop().unwrap().stats.base_stats.str, 7);
}

#[test]
fn strip_keeps_every_item_and_a_costume_changes_only_the_look() {
    let (mut realm, ann, bo) = realm();
    for item in [SWORD, CURSED_HAT] {
        realm.command(ann, &format!("si {item}"));
        realm.wear(ann, item);
    }
    assert_eq!(
        (realm.command(ann, "strip ann"), realm.holds(ann, [SWORD, CURSED_HAT])),
        ("Took 1 items off ann.".into(), [1, 0])
    );
    let weapon = |realm: &mut Realm, line| {
        realm.command(ann, line);
        realm.take::<PlayersAgreeServerPacket>(ann).pop().unwrap().nearby.characters[0]
            .equipment
            .weapon
    };
    assert_eq!(
        [
            weapon(&mut realm, "dress bo sword"),
            realm.character(bo).stats.max_damage,
            weapon(&mut realm, "undress bo")
        ],
        [11, 1, 0]
    );
}

#[test]
fn an_admin_is_shown_a_players_windows_and_can_pass_for_a_player() {
    let (mut realm, ann, bo) = realm();
    assert!(realm.command(ann, "inventory bo").ends_with("\n100000 Gold"));
    assert_eq!(realm.one::<AdminInteractListServerPacket>(ann).inventory[0].amount, PURSE);
    realm.command(ann, "player bo");
    assert_eq!(
        realm.one::<AdminInteractTellServerPacket>(ann).map_coords,
        BigCoords { x: 7, y: 2 }
    );
    realm.command(ann, "book bo");
    assert_eq!(realm.one::<BookReplyServerPacket>(ann).details.name, "bo");
    let icons = [(); 2].map(|()| {
        realm.command(ann, "duty");
        realm.send(bo, &PaperdollRequestClientPacket { player_id: realm.id(ann) });
        realm.one::<PaperdollReplyServerPacket>(bo).icon
    });
    assert_eq!(icons, [CharacterIcon::Player, CharacterIcon::Hgm]);
    realm.command(ann, "quake 3");
    realm.one::<EffectUseServerPacket>(bo);
}

fn living(realm: &Realm) -> Vec<String> {
    realm
        .map
        .npcs
        .living()
        .skip(4)
        .map(|npc| format!("{} {}", npc.index, npc.kind.record.name))
        .collect()
}

#[test]
fn a_made_npc_fights_and_drops_once_and_its_index_is_used_again() {
    let (mut realm, ann, _) = realm();
    assert_eq!(realm.command(ann, "snpc pinata"), "Made 1.");
    realm.swing(ann, 5);
    realm.run(60_000);
    assert_eq!((living(&realm), realm.ground().len()), (vec![], 1));
    realm.command(ann, "snpc sheep 2");
    assert_eq!(living(&realm), ["5 Sheep", "6 Sheep"]);
    assert_eq!(
        (realm.command(ann, "dnpc"), living(&realm), realm.map.npcs.living().count()),
        ("Removed 2.".into(), vec![], 4)
    );
}

#[test]
fn made_npcs_stop_at_the_last_index() {
    let (mut realm, ann, _) = realm();
    let answers = Vec::from_iter((0..14).map(|_| realm.command(ann, "snpc crier 20")));
    assert_eq!(
        (&*answers[12], &answers[13][..8], realm.map.npcs.living().count()),
        ("Made 8.", "Not done", 252)
    );
}

#[test]
fn a_made_npc_outlasts_a_reload_and_a_snapshot() {
    let (mut realm, ann, _) = realm();
    realm.command(ann, "snpc sheep");
    realm.provoke(ann, 5, 40);
    let snapshot = rmp_serde::to_vec_named(&realm.map.snapshot()).unwrap();
    let (content, map) = (realm.map.scene.content.clone(), realm.map.scene.map.clone());
    let mut copy = MapSim::new(content, map, Default::default(), 0, 0);
    copy.restore(rmp_serde::from_slice(&snapshot).unwrap()).unwrap();
    assert_eq!(
        (copy.state_hash(), &*copy.npcs.get(5).unwrap().kind.record.name),
        (realm.map.state_hash(), "Sheep")
    );
    let content = TestWorld::new().spawn("Sheep", (30, 30)).realm().map.scene.content.clone();
    realm.input(crate::sim::Input::Reload(content));
    realm.run(100);
    assert_eq!(
        [1, 6].map(|index| (realm.npc(index).kind.id, realm.npc(index).hp)),
        [(1, 100), (1, 60)]
    );
}

#[test]
fn guilds_boards_and_commands_replay_alike_with_no_players_words_recorded() {
    let (mut realm, ann, bo) = realm_of(TestWorld::new().set("rules.guild_founders", 2));
    realm.found(ann, &[bo]);
    realm.deposit(bo, 1000);
    realm.post(bo, "secret");
    for line in
        ["snpc wolf 3", "di sword", "setlevel bo 9", "mute bo", "hide", "evacuate 3", "freeze bo"]
    {
        realm.command(ann, line);
    }
    let (content, map) = (realm.map.scene.content.clone(), realm.map.scene.map.clone());
    let mut copy =
        MapSim::new(content, map, Default::default(), 0, crate::testing::stage::START_MS);
    for (at_ms, input) in &realm.inputs {
        let recorded = rmp_serde::to_vec_named(input).unwrap();
        let text = String::from_utf8_lossy(&recorded);
        assert!(!text.contains("secret") && !text.contains("We hoot"), "{text}");
        drop(copy.handle(*at_ms, rmp_serde::from_slice(&recorded).unwrap()));
    }
    assert_eq!((copy.state_hash(), realm.gold(bo)), (realm.map.state_hash(), PURSE - 1000));
}
