use eolib::protocol::net::client::{ConnectionPingClientPacket, TalkReportClientPacket};
use eolib::protocol::net::server::InitInitServerPacket;
use proptest::prelude::*;

use super::*;
use crate::testing::kit::seeded;

const KEYS: Keys = Keys { server_multiple: 7, client_multiple: 10, sequence_start: 240 };

fn ends() -> (ClientEnd, ServerEnd) {
    let (mut client, mut server) = (ClientEnd::default(), ServerEnd::new(8192));
    client.agree(KEYS);
    server.agree(KEYS);
    (client, server)
}

fn talk(body: &[u8]) -> Raw {
    Raw::with_body::<TalkReportClientPacket>(body.to_vec())
}

#[test]
fn a_packet_arrives_whole_one_byte_at_a_time() {
    let (mut client, mut server) = ends();
    let (mut sent, mut input) = (BytesMut::new(), BytesMut::new());
    client.write(&talk(b"hello"), &mut sent).unwrap();
    let mut read = Vec::new();
    for byte in sent {
        input.put_u8(byte);
        read.extend(server.read(&mut input).unwrap());
    }
    assert_eq!(read, [talk(b"hello")]);
}

#[test]
fn frames_too_short_or_too_long_are_errors() {
    for frame in [&[1, 0xFE][..], &[2, 0xFE, 9], &[3, 0xFE, 9, 9], &[0, 0], &[0xFD, 0xFD]] {
        assert!(ends().1.read(&mut BytesMut::from(frame)).is_err(), "{frame:?}");
    }
}

#[test]
fn a_repeated_packet_is_out_of_sequence() {
    let (mut client, mut server) = ends();
    let mut sent = BytesMut::new();
    client.write(&talk(b"once"), &mut sent).unwrap();
    assert!(server.read(&mut sent.clone()).is_ok());
    assert_eq!(
        server.read(&mut sent).unwrap_err().0,
        "Talk_Report is out of sequence: 241, not 242"
    );
}

#[test]
fn packets_in_flight_keep_the_old_start_until_the_ping_is_answered() {
    let (mut client, mut server) = ends();
    let mut sent = BytesMut::new();
    server.ping(17);
    assert_eq!(server.latest_start(), 17);
    client.write(&talk(b"in flight"), &mut sent).unwrap();
    client.set_start(17);
    client.write(&Raw::of(&ConnectionPingClientPacket {}).unwrap(), &mut sent).unwrap();
    for _ in 0..12 {
        client.write(&talk(b"after"), &mut sent).unwrap();
    }
    assert_eq!(std::iter::from_fn(|| server.read(&mut sent).unwrap()).count(), 14);
    assert!(!server.ping_is_unanswered());
}

#[test]
fn init_is_never_encrypted_and_a_frame_has_a_largest_size() {
    let (_, server) = ends();
    let mut sent = BytesMut::new();
    server.write(&Raw::with_body::<InitInitServerPacket>(vec![7, 14]), &mut sent).unwrap();
    assert_eq!(sent[..], [5, 0xFE, 0xFF, 0xFF, 7, 14]);
    assert!(server.write(&talk(&[1; MAX_FRAME_BYTES - 2]), &mut sent).is_ok());
    assert!(server.write(&talk(&[1; MAX_FRAME_BYTES - 1]), &mut sent).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_body_survives_both_ways(body in prop::collection::vec(any::<u8>(), 1..300)) {
        let (mut client, mut server) = ends();
        let mut bytes = BytesMut::new();
        client.write(&talk(&body), &mut bytes).unwrap();
        prop_assert_eq!(server.read(&mut bytes).unwrap(), Some(talk(&body)));
        server.write(&talk(&body), &mut bytes).unwrap();
        let spare: &[u8] = if body.ends_with(&[0x7F]) { &[0xFE] } else { &[] };
        prop_assert_eq!(client.read(&mut bytes).unwrap(), Some(talk(&[&body, spare].concat())));
    }
}

#[test]
fn no_packet_of_the_server_looks_unencrypted_to_eoweb() {
    let (client, server) = ends();
    for (body, read) in [(&[][..], &[][..]), (&[0x7F], &[0x7F, 0xFE])] {
        let mut sent = BytesMut::new();
        server.write(&talk(body), &mut sent).unwrap();
        assert_eq!(sent[2], u8::from(PacketAction::Report) ^ 0x80);
        assert_ne!(sent[3], 0xFF);
        assert_eq!(client.read(&mut sent).unwrap(), Some(talk(read)));
    }
}

#[test]
fn a_frame_of_any_length_is_encrypted_as_eolib_would() {
    let mut dice = crate::sim::dice(0, b'w', 0);
    for (length, multiple) in (3..3000).map(|n| 3 + n % 300).zip((0..=13).chain([255]).cycle()) {
        let mut plain = Vec::from_iter((0..length).map(|_| rand::RngExt::random::<u8>(&mut dice)));
        // `Init_Init`, which starts with two of these, is never encrypted.
        plain[0] = plain[0].min(0xFE);
        let (mut ours, mut theirs) = (BytesMut::new(), plain.clone());
        encrypt(&mut plain, multiple, &mut ours);
        eolib::encrypt::encrypt_packet(&mut theirs, multiple);
        assert_eq!(ours, theirs);
    }
}

#[test]
fn a_run_is_looked_for_just_where_there_is_one() {
    for (multiple, byte) in (1..=255).flat_map(|multiple| (0..=255).map(move |it| (multiple, it))) {
        assert_eq!(may_have_a_run(&[0, byte], multiple), byte % multiple == 0);
    }
}
