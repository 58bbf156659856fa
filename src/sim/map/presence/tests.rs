use eolib::protocol::Direction;
use eolib::protocol::net::server::*;

use crate::content::Spot;
use crate::protocol::geometry::at;
use crate::records::{Change, Health, Looks};
use crate::sim::{Action, Character, Mail};
use crate::testing::kit::TestWorld;

#[test]
fn others_see_a_player_arrive_and_leave() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (8, 5)));
    let id = game.id(bo);
    game.leave(bo);
    game.leave(bo);
    game.run(50);
    assert_eq!(game.one::<PlayersAgreeServerPacket>(ann).nearby.characters[0].player_id, id);
    assert_eq!(game.one::<AvatarRemoveServerPacket>(ann).player_id, id);
    assert_eq!(game.mail.iter().filter(|(_, mail)| matches!(mail, Mail::Departed(..))).count(), 1);
}

#[test]
fn hp_and_tp_recover_every_90_s_and_twice_as_fast_sitting() {
    let mut game = TestWorld::new().start();
    let hurt = |hp, sitting| {
        move |record: &mut crate::records::CharacterRecord| {
            (record.standing.hp, record.standing.tp, record.standing.sitting) = (hp, 0, sitting)
        }
    };
    let players = [("ann", 100, false), ("bo", 100, true), ("cy", 950, false)]
        .map(|(name, hp, sitting)| game.enter_as(name, (5, 5), hurt(hp, sitting)));
    let whole = game.enter("di", (5, 5));
    game.run(179_950);
    let recoveries = players.map(|player| game.timed::<RecoverPlayerServerPacket>(player));
    assert_eq!(
        recoveries,
        [(200, 1), (300, 2), (1000, 1)]
            .map(|(hp, tp)| vec![(90_000, RecoverPlayerServerPacket { hp, tp })])
    );
    assert_eq!(game.take::<RecoverPlayerServerPacket>(whole), []);
}

#[test]
fn a_position_is_saved_within_10_s_and_holds_nothing_back() {
    let mut game = TestWorld::new().start();
    let ann = game.enter("ann", (5, 5));
    game.batches.clear();
    game.walk(ann, Direction::Right);
    game.walk(ann, Direction::Right);
    game.run(9100);
    assert!(
        matches!(game.changes().collect::<Vec<_>>()[..], [Change::Standing { standing, .. }] if standing.spot.tile == at(7, 5))
    );
    game.run(60_000);
    assert_eq!(game.batches.len(), 1, "nothing has changed since");
    assert!(!game.mail.iter().any(|(_, mail)| matches!(mail, Mail::Hold(_))));
}

#[test]
fn players_are_told_to_go_when_the_store_is_lost() {
    let mut game = TestWorld::new().start();
    let ann = game.enter("ann", (5, 5));
    for (health, kicks) in [(Health::Behind, false), (Health::Lost, true)] {
        game.store = health;
        game.act(ann, Action::Refresh);
        assert_eq!(game.mail.iter().any(|(_, mail)| matches!(mail, Mail::Kicked(_))), kicks);
    }
}

#[test]
fn a_character_from_nirvana_or_from_a_lost_place_enters_at_the_start() {
    let content = TestWorld::new().set("formulas.hp", "'11'").world().content;
    for (map, tile, hp, expected) in [
        (2, at(3, 4), 7, (2, at(3, 4), 7)),
        (0, at(0, 0), 0, (1, at(5, 5), 5)),
        (9, at(3, 4), 7, (1, at(5, 5), 7)),
        (2, at(40, 4), 99, (1, at(5, 5), 11)),
    ] {
        let mut record = Character::create("ann".into(), Looks::default(), &content);
        (record.standing.spot, record.standing.hp) = (Spot { map, tile }, hp);
        let standing = Character::load(record, &content).standing;
        assert_eq!((standing.spot.map, standing.spot.tile, standing.hp), expected);
    }
}

#[test]
fn a_respawn_gives_at_least_1_hp() {
    let content = TestWorld::new().set("formulas.hp", "'1'").world().content;
    let mut record = Character::create("ann".into(), Looks::default(), &content);
    record.standing.hp = 0;
    assert_eq!(Character::load(record, &content).standing.hp, 1);
}

#[test]
fn a_new_character_has_the_class_the_facing_and_the_spell_levels_of_the_kit() {
    let kit =
        "{ class = 'Priest', facing = 'up', spells = ['Mend', { spell = 'Spark', level = 3 }] }";
    let (mut game, ann) = TestWorld::town().set("kit", kit).with_ann(&[]);
    let ann = game.character(ann);
    assert_eq!((ann.class, i32::from(ann.standing.direction)), (2, 2));
    assert_eq!(ann.holdings.belongings().spells, [(1, 0), (2, 3)].into());
}
