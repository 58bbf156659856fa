//! What fuzzing has found: each input as it was, and then others of its kind.

use eolib::protocol::net::{PacketAction, PacketFamily};

use crate::protocol::{Malformed, Raw};
use crate::sim::{Action, HubRequest};
use crate::testing::fuzzing::parsers;

#[test]
fn a_packet_that_ends_before_a_raw_byte_is_malformed() {
    parsers(b"\x01\x1c\x1c\x01\x0d");
    let (family, action) = (PacketFamily::NpcRange, PacketAction::Request);
    let fault = Action::parse(&Raw { family, action, body: vec![2].into() }).err();
    assert_eq!(fault, Some(Malformed("NpcRange_Request is cut short".into())));

    for step in super::plays::written().into_iter().flatten() {
        let (family, action) = (step.bytes[1].into(), step.bytes[2].into());
        for (length, byte) in (0..16).flat_map(|length| [0, 2, 0xFF].map(|byte| (length, byte))) {
            let raw = Raw { family, action, body: vec![byte; length].into() };
            let _ = (Action::parse(&raw), HubRequest::parse(&raw));
        }
    }
}
