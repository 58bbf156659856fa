use eolib::protocol::Emote;
use eolib::protocol::net::server::*;

use crate::sim::Action;
use crate::testing::TestWorld;

#[test]
fn chat_reaches_those_in_view_and_is_not_echoed() {
    let mut stage = TestWorld::new().stage();
    let players = [("ann", 5), ("bo", 16), ("cy", 17)].map(|(name, x)| stage.enter(name, (x, 5)));
    stage.act(players[0], Action::Say("5 € each".into()));
    stage.run(50);
    let said =
        TalkPlayerServerPacket { player_id: stage.id(players[0]), message: "5 € each".into() };
    assert_eq!(
        players.map(|player| stage.take::<TalkPlayerServerPacket>(player)),
        [vec![], vec![said], vec![]]
    );
}

#[test]
fn chat_is_cut_to_128_plain_characters() {
    let mut stage = TestWorld::new().stage();
    let (ann, bo) = (stage.enter("ann", (5, 5)), stage.enter("bo", (6, 5)));
    for message in [format!("a\nÿ{}", "é".repeat(500)), " ".into()] {
        stage.act(ann, Action::Say(message));
    }
    stage.run(50);
    assert_eq!(stage.one::<TalkPlayerServerPacket>(bo).message, format!("a y{}", "é".repeat(125)));
}

#[test]
fn emotes_are_shown_to_others_but_a_level_up_cannot_be_faked() {
    let mut stage = TestWorld::new().stage();
    let (ann, bo) = (stage.enter("ann", (5, 5)), stage.enter("bo", (6, 5)));
    for emote in [Emote::LevelUp, Emote::Unrecognized(200), Emote::Hearts] {
        stage.act(ann, Action::Emote(emote));
    }
    stage.run(50);
    assert_eq!(stage.one::<EmotePlayerServerPacket>(bo).emote, Emote::Hearts);
    assert_eq!(stage.take::<EmotePlayerServerPacket>(ann), []);
}
