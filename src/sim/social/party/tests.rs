use super::{HubRequest, PartyRequestType};
use crate::sim::Mail;
use crate::testing::kit::prelude::*;

#[test]
fn only_the_member_who_levels_gets_new_stats_and_onlookers_see_who() {
    let (mut game, ann) = TestWorld::new().spawn("Pinata", (5, 6)).with_ann(&[]);
    let bo = game.enter_as("bo", (7, 7), |record| record.progress.experience = 130);
    let stranger = game.enter("cy", (8, 8));
    game.form_party(&[ann, bo]);
    game.batches.clear();
    game.strike(ann, Direction::Down);

    assert_eq!(game.one::<NpcSpecServerPacket>(ann).experience, Some(5));
    assert_eq!(
        game.one::<PartyTargetGroupServerPacket>(bo).gains,
        [PartyExpShare { player_id: game.id(bo), experience: 5, level_up: 1 }]
    );
    assert_eq!(
        [ann, bo, stranger].map(|player| game.take::<RecoverTargetGroupServerPacket>(player).len()),
        [0, 1, 0]
    );
    assert_eq!(
        [ann, stranger].map(|player| game.one::<ItemAcceptServerPacket>(player).player_id),
        [game.id(bo); 2]
    );
    assert_eq!(
        game.batches[0].iter().filter(|change| matches!(change, Change::Progress { .. })).count(),
        2
    );
}

#[test]
fn shares_are_rounded_up_and_go_only_to_members_who_are_here() {
    let shares = |rule| {
        let mut game =
            TestWorld::new().set("rules.party_share", rule).spawn("Pinata", (5, 6)).start();
        let players =
            [("ann", 0), ("bo", 2), ("cy", 7), ("di", 7), ("ed", 7)].map(|(name, level)| {
                game.enter_as(name, (5, 5), |record| record.progress.level = level)
            });
        game.form_party(&players[..4]);
        game.map.scene.players.get_mut(&players[3]).unwrap().is_warping = true;
        game.strike(players[0], Direction::Down);
        players.map(|player| game.character(player).holdings.progress().experience)
    };
    assert_eq!((shares("'equal'"), shares("'level'")), ([4, 4, 4, 0, 0], [1, 2, 7, 0, 0]));
}

#[test]
fn the_hub_hears_of_a_request_only_for_another_player_in_view_and_of_each_change_of_health() {
    let (mut game, ann) = TestWorld::new().with_ann(&[]);
    let (bo, far) = (game.enter("bo", (5, 6)), game.enter("cy", (30, 30)));
    for other in [ann, bo, far] {
        game.act(
            ann,
            Action::AskForParty { player_id: game.id(other), kind: PartyRequestType::Invite },
        );
    }
    game.character(ann).standing.hp = 500;
    game.run(500);
    let requests = game.mail.iter().filter_map(|(_, mail)| {
        if let Mail::Hub(request) = mail { Some(request.clone()) } else { None }
    });
    assert_eq!(
        Vec::from_iter(requests),
        [
            HubRequest::AskForParty { whom: bo, kind: PartyRequestType::Invite },
            HubRequest::Report { level: 0, hp_percentage: 50 }
        ]
    );
}
