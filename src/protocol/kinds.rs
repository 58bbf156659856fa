//! The family and action of each packet type that is in use; `eolib` does not pair them.
//!
//! A type's name is its family, its action and its side. So `Door: Open` in the first table stands
//! for `DoorOpenClientPacket`.

use eolib::protocol::net::{PacketAction, PacketFamily, client, server};
use pastey::paste;

use super::{ClientPacket, Packet, Raw, ServerPacket};

macro_rules! packets {
    ($module:ident $side:ident, $($family:ident: $($action:ident)*;)*) => { paste! {
        $($(impl Packet for $module::[<$family $action $side>] {
            const FAMILY: PacketFamily = PacketFamily::$family;
            const ACTION: PacketAction = PacketAction::$action;
        }
        impl $side for $module::[<$family $action $side>] {})*)*
    } };
}

macro_rules! server_packets {
    ($($family:ident: $($action:ident)*;)*) => { paste! {
        packets! { server ServerPacket, $($family: $($action)*;)* }

        pub(super) fn is_a_server_packet(raw: &Raw) -> bool {
            $($(raw.read::<server::[<$family $action ServerPacket>]>().is_some())||*)||*
        }

        pub(super) fn describe_server_packet(raw: &Raw) -> Option<String> {
            $($(if let Some(packet) = raw.read::<server::[<$family $action ServerPacket>]>() {
                return Some(format!("{packet:?}"));
            })*)*
            None
        }
    } };
}

packets! { client ClientPacket,
    Account: Agree Create Request;
    AdminInteract: Report Tell;
    Attack: Use;
    Bank: Add Open Take;
    Barber: Buy Open;
    Board: Create Open Remove Take;
    Book: Request;
    Chair: Request;
    Character: Create Remove Request Take;
    Chest: Add Open Take;
    Citizen: Accept Open Remove Reply Request;
    Connection: Accept Ping;
    Door: Open;
    Emote: Report;
    Face: Player;
    Global: Close Open Player Remove;
    Guild: Accept Agree Buy Create Junk Kick Open Player Rank Remove Report Request Take Tell Use;
    Init: Init;
    Item: Drop Get Junk Use;
    Jukebox: Msg Open Use;
    Locker: Add Buy Open Take;
    Login: Request;
    Marriage: Open Request;
    Message: Ping;
    NpcRange: Request;
    Paperdoll: Add Remove Request;
    Party: Accept Remove Request Take;
    PlayerRange: Request;
    Players: Accept List Request;
    Priest: Accept Open Request Use;
    Quest: Accept List Use;
    Range: Request;
    Refresh: Request;
    Shop: Buy Create Open Sell;
    Sit: Request;
    Spell: Request TargetGroup TargetOther TargetSelf Use;
    StatSkill: Add Junk Open Remove Take;
    Talk: Admin Announce Msg Open Player Report Request Tell Use;
    Trade: Accept Add Agree Close Remove Request;
    Walk: Admin Player Spec;
    Warp: Accept Take;
    Welcome: Agree Msg Request;
}

server_packets! {
    Account: Reply;
    AdminInteract: Agree List Remove Reply Tell;
    Arena: Accept Drop Spec Use;
    Attack: Player;
    Avatar: Admin Agree Remove Reply;
    Bank: Open Reply;
    Barber: Agree Open;
    Board: Open Player;
    Book: Reply;
    Cast: Accept Reply Spec;
    Chair: Close Player Remove Reply;
    Character: Player Reply;
    Chest: Agree Close Get Open Reply Spec;
    Citizen: Accept Open Remove Reply Request;
    Connection: Player;
    Door: Close Open;
    Effect: Admin Agree Player Report Spec TargetOther Use;
    Emote: Player;
    Face: Player;
    Guild: Accept Agree Buy Create Kick Open Rank Reply Report Request Sell Take Tell;
    Init: Init;
    Item: Accept Add Agree Drop Get Junk Kick Obtain Remove Reply Spec;
    Jukebox: Agree Msg Open Player Reply Use;
    Locker: Buy Get Open Reply Spec;
    Login: Reply;
    Marriage: Open Reply;
    Message: Accept Close Open Pong;
    Music: Player;
    Npc: Accept Agree Dialog Junk Player Reply Spec;
    Paperdoll: Agree Ping Remove Reply;
    Party: Add Agree Close Create List Remove Reply Request TargetGroup;
    Players: Agree Net242 Ping Pong;
    Priest: Open Reply Request;
    Quest: Dialog List Report;
    Range: Reply;
    Recover: Agree List Player Reply TargetGroup;
    Refresh: Reply;
    Shop: Buy Create Open Sell;
    Sit: Close Player Remove Reply;
    Spell: Request TargetGroup TargetOther TargetSelf;
    StatSkill: Accept Junk Open Player Remove Reply Take;
    Talk: Admin Announce List Msg Open Player Reply Request Server Spec Tell;
    Trade: Admin Agree Close Open Reply Request Spec Use;
    Walk: Close Open Player Reply;
    Warp: Agree Request;
    Welcome: Reply;
}
