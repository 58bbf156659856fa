use super::*;
use crate::protocol::MAX_SAFE_SHORT;
use crate::records::Answer;
use crate::testing::kit::TestWorld;

fn hub(setup: TestWorld) -> Hub {
    Hub::new(&setup.world(), Society::default(), 0)
}

#[test]
fn an_account_has_one_holder_at_a_time() {
    let mut hub = hub(TestWorld::new());
    let [first, second] = [(); 2].map(|()| hub.connect(None).unwrap().session);
    assert_eq!((hub.lease(first, 7), hub.lease(second, 7)), (Ok(()), Err(EntryRefusal::LoggedIn)));
    hub.disconnect(first);
    assert_eq!(hub.lease(second, 7), Ok(()));
}

#[test]
fn players_and_connections_have_limits() {
    let mut hub =
        hub(TestWorld::new().set("server.max_players", 1).set("limits.lobby_connections", 7));
    let connections: Vec<ConnectionIds> = std::iter::from_fn(|| hub.connect(None).ok()).collect();
    assert_eq!(connections.len(), 1 + 7);
    assert_eq!(
        (hub.lease(connections[0].session, 1), hub.lease(connections[1].session, 2)),
        (Ok(()), Err(EntryRefusal::Full))
    );
}

#[test]
fn each_address_has_its_own_limit() {
    let mut hub = hub(TestWorld::new().set("server.max_connections_per_ip", 2));
    let [here, there] = [1, 2].map(|last| Some(IpAddr::from([127, 0, 0, last])));
    let connections = [here, here, there].map(|address| hub.connect(address).unwrap());
    assert_eq!(hub.connect(here), Err(EntryRefusal::CrowdedAddress));
    hub.disconnect(connections[0].session);
    assert!(hub.connect(here).is_ok());
    assert_eq!(hub.connect(here), Err(EntryRefusal::CrowdedAddress));
}

#[test]
fn player_ids_go_round_past_those_in_use_and_session_ids_never_repeat() {
    let mut hub = hub(TestWorld::new());
    assert_eq!(hub.connect(None).unwrap().player_id, 1);
    for id in 2..=MAX_SAFE_SHORT {
        let ids = hub.connect(None).unwrap();
        assert_eq!(ids.player_id, id);
        hub.disconnect(ids.session);
    }
    assert_eq!(
        hub.connect(None),
        Ok(ConnectionIds { session: SessionId(MAX_SAFE_SHORT as u64 + 1), player_id: 2 })
    );
}

#[test]
fn an_ipv6_network_counts_as_one_address() {
    let mut hub = hub(TestWorld::new().set("server.max_connections_per_ip", 1));
    let [first, neighbour, stranger] =
        ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"].map(|address| address.parse().ok());
    let ids = hub.connect(first).unwrap();
    assert_eq!(hub.connect(neighbour), Err(EntryRefusal::CrowdedAddress));
    assert!(hub.connect(stranger).is_ok());
    hub.disconnect(ids.session);
    assert!(hub.connect(neighbour).is_ok());
}

#[test]
fn a_review_that_crosses_an_admins_new_level_is_thrown_away() {
    let mut hub = hub(TestWorld::new());
    let answer = || Answer::Clearances { accounts: Vec::new(), banned: Vec::new() };
    let (_, crossed) = hub.begin_review();
    hub.impose(None, 1, Sanction::Level(0), None);
    let (_, later) = hub.begin_review();
    assert_eq!(hub.finish_review(crossed, answer()), Err(review::Outdated));
    assert_eq!(hub.finish_review(later, answer()), Ok(()));
}
