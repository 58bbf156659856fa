use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use crate::content::Spot;
use crate::protocol::geometry::at;
use crate::records::Change;
use crate::sim::economy::trade;
use crate::sim::{Action, MapSim, SessionId};
use crate::testing::kit::{CURSED_HAT, GOLD, RING, SPARK, SWORD, TestWorld};
use crate::testing::kit::{PURSE, TestGame};

/// Starts a game with Ann, an admin of level 5, on (6, 2), and Bo on (7, 2).
fn game_of(setup: TestWorld) -> (TestGame, SessionId, SessionId) {
    let mut game = setup.with_guild_hall().start_with_hub();
    let (ann, bo) = (game.join_as("ann", 5), game.join_as("bo", 0));
    game.settle();
    game.names(ann);
    game.names(bo);
    (game, ann, bo)
}

fn new_game() -> (TestGame, SessionId, SessionId) {
    game_of(TestWorld::new())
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
        let (mut game, ann, _) = new_game();
        game.command(ann, line);
        assert_eq!(game.warps(), [to], "{line}");
        assert!(game.changes().any(
            |change| matches!(change, Change::Standing { standing, .. } if standing.spot == to)
        ));
    }
}

#[test]
fn no_client_is_told_of_one_who_hides_and_nobody_bumps_into_them() {
    let (mut game, ann, bo) = new_game();
    game.command(ann, "hide");
    assert_eq!(game.names(bo), ["Avatar_Remove"]);
    game.walk(ann, Direction::Down);
    game.walk(ann, Direction::Up);
    game.place(ann, (5, 5));
    game.act(ann, Action::SitOnChair(crate::testing::kit::CHAIR));
    assert_eq!(game.tile(ann), (5, 4));
    game.act(ann, Action::Stand);
    game.place(ann, (6, 2));
    game.send(ann, &TalkReportClientPacket { message: "boo".into() });
    game.send(bo, &PlayerRangeRequestClientPacket { player_ids: vec![game.id(ann)] });
    assert_eq!(game.names(bo), [""; 0]);
    game.send(bo, &PlayersAcceptClientPacket { name: "ann".into() });
    game.one::<PlayersPingServerPacket>(bo);
    game.walk(bo, Direction::Left);
    game.act(bo, Action::Refresh);
    assert_eq!(
        (game.tile(bo), game.one::<RefreshReplyServerPacket>(bo).nearby.characters.len()),
        ((6, 2), 1)
    );
    game.command(ann, "show");
    assert!(!game.one::<PlayersAgreeServerPacket>(bo).nearby.characters[0].invisible);
}

#[test]
fn only_an_admin_passes_walls_and_not_the_edge_of_the_map() {
    let (mut game, ann, bo) = game_of(TestWorld::new().draw('#', [(6, 1), (7, 1)]));
    for session in [ann, bo, ann, ann] {
        let (x, y) = game.tile(session);
        let walk_action = WalkAction {
            direction: Direction::Up,
            timestamp: game.timestamp(),
            coords: at(x, (y - 1).rem_euclid(253)),
        };
        game.send(session, &WalkAdminClientPacket { walk_action });
    }
    assert_eq!([ann, bo].map(|session| game.tile(session)), [(6, 0), (7, 2)]);
}

#[test]
fn the_frozen_can_talk_but_not_act_and_are_not_attacked() {
    let (mut game, ann, bo) = new_game();
    game.command(ann, "freeze bo");
    game.walk(bo, Direction::Down);
    game.act(bo, Action::Junk { item: GOLD, amount: 1 });
    game.send(bo, &TalkReportClientPacket { message: "why".into() });
    assert_eq!(game.names(bo), ["Walk_Close", "Message_Open", "Refresh_Reply"]);
    assert_eq!(
        (game.tile(bo), game.gold(bo), game.map.scene.can_be_hurt(bo)),
        ((7, 2), PURSE, false)
    );
    game.one::<TalkPlayerServerPacket>(ann);
    game.command(ann, "unfreeze bo");
    game.walk(bo, Direction::Down);
    assert_eq!(game.tile(bo), (7, 3));
}

#[test]
fn nothing_is_dropped_traded_or_read_in_jail() {
    let (mut game, ann) = TestWorld::town()
        .set("jail", "[1, 9, 9]")
        .with_ann(&[(GOLD, 5), (crate::testing::kit::SCROLL, 1)]);
    let bo = game.enter("bo", (5, 6));
    game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None });
    game.trade(ann, trade::Request::Ask { player_id: game.id(bo) });
    game.act(ann, Action::Use { item: crate::testing::kit::SCROLL });
    assert_eq!(
        game.refusals(ann),
        ["You cannot do that in jail.", "You cannot do that in jail.", "Scrolls do not work here."]
    );
}

#[test]
fn an_evacuation_counts_down_spares_admins_and_can_be_called_off() {
    let (mut game, ann, bo) = new_game();
    game.command(ann, "evacuate 3");
    game.command(ann, "evacuate");
    game.run(5000);
    assert_eq!((game.heard(bo).len(), game.warps()), (2, vec![]));
    game.command(ann, "evacuate 12");
    game.run(10_000);
    assert_eq!(
        (game.heard(bo), game.warps()),
        (
            [12, 10, 5]
                .map(|left| format!("Everybody must leave this map within {left} seconds."))
                .into(),
            vec![]
        )
    );
    game.run(1000);
    assert_eq!(game.warps(), [spot(1, 5, 5)]);
}

#[test]
fn a_late_tick_of_a_late_shift_repeats_no_reminder() {
    let mut game = TestWorld::new().start();
    std::sync::Arc::make_mut(&mut game.map.scene.map).id = 5;
    let ann = game.enter("ann", (5, 5));
    game.map.evacuation.toggle(&mut game.map.scene, 11);
    for _ in 0..30 {
        game.now_ms = game.map.next_tick_ms().unwrap() + 15;
        let effects = game.map.handle(game.now_ms, crate::sim::Input::Tick);
        game.carry_out(effects);
    }
    assert_eq!(game.take::<TalkServerServerPacket>(ann).len(), 2, "at 11 s and at 10 s");
}

#[test]
fn items_and_spells_are_made_and_saved() {
    let (mut game, ann, bo) = new_game();
    assert_eq!(game.command(ann, "si sword 2"), "Made 2 Sword.");
    assert_eq!(game.command(ann, "si 1 2000000000"), "Made 1999900000 Gold.");
    assert_eq!(game.command(ann, "si gold"), "Not done: You cannot carry any more of that.");
    game.command(ann, "di ring");
    game.send(bo, &ItemGetClientPacket { item_index: game.ground()[0].0 });
    game.command(ann, "learn spark 7");
    assert_eq!((game.holds(ann, [SWORD, GOLD]), game.holds(bo, [RING])), ([2, 2_000_000_000], [1]));
    assert!(
        game.changes()
            .any(|change| *change == Change::Spell { character: 1, spell: SPARK, level: Some(7) })
    );
}

#[test]
fn set_changes_and_saves_each_property() {
    let (mut game, ann, bo) = new_game();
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
        assert!(!game.command(ann, line).starts_with("Not done"), "{line}");
    }
    let mut store = crate::records::MemoryStore::default();
    store.characters.insert(2, (1, Default::default()));
    store.characters.insert(1, (1, Default::default()));
    for change in game.changes() {
        store.apply(change.clone()).unwrap();
    }
    let (saved, live) = (store.characters[&2].1.clone(), game.character(bo).clone());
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
    game.command(ann, "paperdoll bo");
    let PaperdollReplyServerPacket { details, icon, .. } = game.one(ann);
    assert_eq!((&*details.title, &*details.partner, icon), ("The Great", "ann", CharacterIcon::Gm));
    assert_eq!(game.take::<RecoverListServerPacket>(bo).pop().unwrap().stats.base_stats.str, 7);
}

#[test]
fn strip_keeps_every_item_and_a_costume_changes_only_the_look() {
    let (mut game, ann, bo) = new_game();
    for item in [SWORD, CURSED_HAT] {
        game.command(ann, &format!("si {item}"));
        game.wear(ann, item);
    }
    assert_eq!(
        (game.command(ann, "strip ann"), game.holds(ann, [SWORD, CURSED_HAT])),
        ("Took 1 items off ann.".into(), [1, 0])
    );
    let weapon = |game: &mut TestGame, line| {
        game.command(ann, line);
        game.take::<PlayersAgreeServerPacket>(ann).pop().unwrap().nearby.characters[0]
            .equipment
            .weapon
    };
    assert_eq!(
        [
            weapon(&mut game, "dress bo sword"),
            game.character(bo).stats.max_damage,
            weapon(&mut game, "undress bo")
        ],
        [11, 1, 0]
    );
}

#[test]
fn an_admin_is_shown_a_players_windows_and_can_pass_for_a_player() {
    let (mut game, ann, bo) = new_game();
    assert!(game.command(ann, "inventory bo").ends_with("\n100000 Gold"));
    assert_eq!(game.one::<AdminInteractListServerPacket>(ann).inventory[0].amount, PURSE);
    game.command(ann, "player bo");
    assert_eq!(game.one::<AdminInteractTellServerPacket>(ann).map_coords, BigCoords { x: 7, y: 2 });
    game.command(ann, "book bo");
    assert_eq!(game.one::<BookReplyServerPacket>(ann).details.name, "bo");
    let icons = [(); 2].map(|()| {
        game.command(ann, "duty");
        game.send(bo, &PaperdollRequestClientPacket { player_id: game.id(ann) });
        game.one::<PaperdollReplyServerPacket>(bo).icon
    });
    assert_eq!(icons, [CharacterIcon::Player, CharacterIcon::Hgm]);
    game.command(ann, "quake 3");
    game.one::<EffectUseServerPacket>(bo);
}

fn living(game: &TestGame) -> Vec<String> {
    game.map
        .npcs
        .living()
        .skip(4)
        .map(|npc| format!("{} {}", npc.index, npc.kind.record.name))
        .collect()
}

#[test]
fn a_made_npc_fights_and_drops_once_and_its_index_is_used_again() {
    let (mut game, ann, _) = new_game();
    assert_eq!(game.command(ann, "snpc pinata"), "Made 1.");
    game.swing(ann, 5);
    game.run(60_000);
    assert_eq!((living(&game), game.ground().len()), (vec![], 1));
    game.command(ann, "snpc pinata 2");
    assert_eq!(living(&game), ["5 Pinata", "6 Pinata"]);
    assert_eq!(
        (game.command(ann, "dnpc"), living(&game), game.map.npcs.living().count()),
        ("Removed 2.".into(), vec![], 4)
    );
}

#[test]
fn made_npcs_stop_at_the_last_index() {
    let (mut game, ann, _) = new_game();
    let answers = Vec::from_iter((0..14).map(|_| game.command(ann, "snpc crier 20")));
    assert_eq!(
        (&*answers[12], &answers[13][..8], game.map.npcs.living().count()),
        ("Made 8.", "Not done", 252)
    );
}

#[test]
fn a_made_npc_outlasts_a_reload_and_a_snapshot() {
    let (mut game, ann, _) = new_game();
    game.command(ann, "snpc sheep");
    game.provoke(ann, 5, 40);
    let snapshot = rmp_serde::to_vec_named(&game.map.snapshot()).unwrap();
    let (content, map) = (game.map.scene.content.clone(), game.map.scene.map.clone());
    let mut copy = MapSim::new(content, map, Default::default(), 0, 0);
    copy.restore(rmp_serde::from_slice(&snapshot).unwrap()).unwrap();
    assert_eq!(
        (copy.state_hash(), &*copy.npcs.get(5).unwrap().kind.record.name),
        (game.map.state_hash(), "Sheep")
    );
    let content = TestWorld::new()
        .spawn("Sheep", (30, 30))
        .with_guild_hall()
        .start_with_hub()
        .map
        .scene
        .content
        .clone();
    game.input(crate::sim::Input::Reload(content));
    game.run(100);
    assert_eq!(
        [1, 6].map(|index| (game.npc(index).kind.id, game.npc(index).hp)),
        [(1, 100), (1, 60)]
    );
}

#[test]
fn guilds_boards_and_commands_replay_alike_with_no_players_words_recorded() {
    let (mut game, ann, bo) = game_of(TestWorld::new().set("rules.guild_founders", 2));
    game.found(ann, &[bo]);
    game.deposit(bo, 1000);
    game.post(bo, "secret");
    for line in
        ["snpc wolf 3", "di sword", "setlevel bo 9", "mute bo", "hide", "evacuate 3", "freeze bo"]
    {
        game.command(ann, line);
    }
    let (content, map) = (game.map.scene.content.clone(), game.map.scene.map.clone());
    let mut copy = MapSim::new(content, map, Default::default(), 0, crate::testing::kit::START_MS);
    for (at_ms, input) in &game.inputs {
        let recorded = rmp_serde::to_vec_named(input).unwrap();
        let text = String::from_utf8_lossy(&recorded);
        assert!(!text.contains("secret") && !text.contains("We hoot"), "{text}");
        drop(copy.handle(*at_ms, rmp_serde::from_slice(&recorded).unwrap()));
    }
    assert_eq!((copy.state_hash(), game.gold(bo)), (game.map.state_hash(), PURSE - 1000));
}
