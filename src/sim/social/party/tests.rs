use super::{HubRequest, PartyRequestType};
use crate::sim::Mail;
use crate::testing::town::*;

#[test]
fn only_the_member_who_levels_gets_new_stats_and_onlookers_see_who() {
    let (mut stage, ann) = TestWorld::new().spawn("Pinata", (5, 6)).with_ann(&[]);
    let bo = stage.enter_as("bo", (7, 7), |record| record.progress.experience = 130);
    let stranger = stage.enter("cy", (8, 8));
    stage.form_party(&[ann, bo]);
    stage.batches.clear();
    stage.strike(ann, Direction::Down);

    assert_eq!(stage.one::<NpcSpecServerPacket>(ann).experience, Some(5));
    assert_eq!(
        stage.one::<PartyTargetGroupServerPacket>(bo).gains,
        [PartyExpShare { player_id: stage.id(bo), experience: 5, level_up: 1 }]
    );
    assert_eq!(
        [ann, bo, stranger]
            .map(|player| stage.take::<RecoverTargetGroupServerPacket>(player).len()),
        [0, 1, 0]
    );
    assert_eq!(
        [ann, stranger].map(|player| stage.one::<ItemAcceptServerPacket>(player).player_id),
        [stage.id(bo); 2]
    );
    assert_eq!(
        stage.batches[0].iter().filter(|change| matches!(change, Change::Progress { .. })).count(),
        2
    );
}

#[test]
fn shares_are_rounded_up_and_go_only_to_members_who_are_here() {
    let shares = |rule| {
        let mut stage =
            TestWorld::new().set("rules.party_share", rule).spawn("Pinata", (5, 6)).stage();
        let players =
            [("ann", 0), ("bo", 2), ("cy", 7), ("di", 7), ("ed", 7)].map(|(name, level)| {
                stage.enter_as(name, (5, 5), |record| record.progress.level = level)
            });
        stage.form_party(&players[..4]);
        stage.map.scene.players.get_mut(&players[3]).unwrap().is_warping = true;
        stage.strike(players[0], Direction::Down);
        players.map(|player| stage.character(player).holdings.progress().experience)
    };
    assert_eq!((shares("'equal'"), shares("'level'")), ([4, 4, 4, 0, 0], [1, 2, 7, 0, 0]));
}

#[test]
fn the_hub_hears_of_a_request_only_for_another_player_in_view_and_of_each_change_of_health() {
    let (mut stage, ann) = TestWorld::new().with_ann(&[]);
    let (bo, far) = (stage.enter("bo", (5, 6)), stage.enter("cy", (30, 30)));
    for other in [ann, bo, far] {
        stage.act(
            ann,
            Action::AskForParty { player_id: stage.id(other), kind: PartyRequestType::Invite },
        );
    }
    stage.character(ann).standing.hp = 500;
    stage.run(500);
    let requests = stage.mail.iter().filter_map(|(_, mail)| {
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
