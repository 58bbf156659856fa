use eolib::protocol::Emote;
use eolib::protocol::net::server::*;

use crate::sim::Action;
use crate::testing::kit::TestWorld;

#[test]
fn chat_reaches_those_in_view_and_is_not_echoed() {
    let mut game = TestWorld::new().start();
    let players = [("ann", 5), ("bo", 16), ("cy", 17)].map(|(name, x)| game.enter(name, (x, 5)));
    game.act(players[0], Action::Say("5 € each".into()));
    game.run(50);
    let said =
        TalkPlayerServerPacket { player_id: game.id(players[0]), message: "5 € each".into() };
    assert_eq!(
        players.map(|player| game.take::<TalkPlayerServerPacket>(player)),
        [vec![], vec![said], vec![]]
    );
}

#[test]
fn chat_is_cut_to_128_plain_characters() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (6, 5)));
    for message in [format!("a\nÿ{}", "é".repeat(500)), " ".into()] {
        game.act(ann, Action::Say(message));
    }
    game.run(50);
    assert_eq!(game.one::<TalkPlayerServerPacket>(bo).message, format!("a y{}", "é".repeat(125)));
}

#[test]
fn emotes_are_shown_to_others_but_a_level_up_cannot_be_faked() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (6, 5)));
    for emote in [Emote::LevelUp, Emote::Unrecognized(200), Emote::Hearts] {
        game.act(ann, Action::Emote(emote));
    }
    game.run(50);
    assert_eq!(game.one::<EmotePlayerServerPacket>(bo).emote, Emote::Hearts);
    assert_eq!(game.take::<EmotePlayerServerPacket>(ann), []);
}
