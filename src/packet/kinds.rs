//! The family and action of each packet type that is in use; `eolib` does not pair them.

use eolib::protocol::net::{PacketAction, PacketFamily, client, server};

use super::{ClientPacket, Packet, Raw, ServerPacket};

macro_rules! packets {
    ($side:ident $marker:ident: $($family:ident $action:ident $kind:ident,)*) => {
        $(impl Packet for $side::$kind {
            const FAMILY: PacketFamily = PacketFamily::$family;
            const ACTION: PacketAction = PacketAction::$action;
        }
        impl $marker for $side::$kind {})*
    };
}

macro_rules! server_packets {
    ($($family:ident $action:ident $kind:ident,)*) => {
        packets! { server ServerPacket: $($family $action $kind,)* }

        pub(super) fn describe_server_packet(raw: &Raw) -> Option<String> {
            $(if let Some(packet) = raw.read::<server::$kind>() {
                return Some(format!("{packet:?}"));
            })*
            None
        }
    };
}

packets! { client ClientPacket:
    Init Init InitInitClientPacket,
    Connection Accept ConnectionAcceptClientPacket,
    Connection Ping ConnectionPingClientPacket,
    Account Request AccountRequestClientPacket,
    Account Create AccountCreateClientPacket,
    Account Agree AccountAgreeClientPacket,
    Character Request CharacterRequestClientPacket,
    Character Create CharacterCreateClientPacket,
    Character Take CharacterTakeClientPacket,
    Character Remove CharacterRemoveClientPacket,
    Login Request LoginRequestClientPacket,
    Welcome Request WelcomeRequestClientPacket,
    Welcome Msg WelcomeMsgClientPacket,
    Welcome Agree WelcomeAgreeClientPacket,
    Talk Report TalkReportClientPacket,
    Talk Player TalkPlayerClientPacket,
    Talk Use TalkUseClientPacket,
    Attack Use AttackUseClientPacket,
    Sit Request SitRequestClientPacket,
    Emote Report EmoteReportClientPacket,
    Face Player FacePlayerClientPacket,
    Walk Admin WalkAdminClientPacket,
    Walk Spec WalkSpecClientPacket,
    Walk Player WalkPlayerClientPacket,
    Item Drop ItemDropClientPacket,
    Item Junk ItemJunkClientPacket,
    Item Get ItemGetClientPacket,
    Warp Accept WarpAcceptClientPacket,
    Warp Take WarpTakeClientPacket,
    Message Ping MessagePingClientPacket,
    Players Request PlayersRequestClientPacket,
    Players List PlayersListClientPacket,
    Door Open DoorOpenClientPacket,
    Refresh Request RefreshRequestClientPacket,
    Range Request RangeRequestClientPacket,
    PlayerRange Request PlayerRangeRequestClientPacket,
    NpcRange Request NpcRangeRequestClientPacket,
}

server_packets! {
    Init Init InitInitServerPacket,
    Connection Player ConnectionPlayerServerPacket,
    Account Reply AccountReplyServerPacket,
    Character Reply CharacterReplyServerPacket,
    Character Player CharacterPlayerServerPacket,
    Login Reply LoginReplyServerPacket,
    Welcome Reply WelcomeReplyServerPacket,
    Talk Player TalkPlayerServerPacket,
    Talk Server TalkServerServerPacket,
    Message Open MessageOpenServerPacket,
    Message Pong MessagePongServerPacket,
    Attack Player AttackPlayerServerPacket,
    Sit Player SitPlayerServerPacket,
    Sit Close SitCloseServerPacket,
    Sit Remove SitRemoveServerPacket,
    Sit Reply SitReplyServerPacket,
    Emote Player EmotePlayerServerPacket,
    Face Player FacePlayerServerPacket,
    Avatar Remove AvatarRemoveServerPacket,
    Players Agree PlayersAgreeServerPacket,
    Range Reply RangeReplyServerPacket,
    Refresh Reply RefreshReplyServerPacket,
    Npc Agree NpcAgreeServerPacket,
    Npc Reply NpcReplyServerPacket,
    Npc Spec NpcSpecServerPacket,
    Npc Accept NpcAcceptServerPacket,
    Npc Player NpcPlayerServerPacket,
    Effect Player EffectPlayerServerPacket,
    Effect Agree EffectAgreeServerPacket,
    Walk Player WalkPlayerServerPacket,
    Walk Reply WalkReplyServerPacket,
    Item Drop ItemDropServerPacket,
    Item Add ItemAddServerPacket,
    Item Remove ItemRemoveServerPacket,
    Item Junk ItemJunkServerPacket,
    Item Get ItemGetServerPacket,
    Item Spec ItemSpecServerPacket,
    Item Accept ItemAcceptServerPacket,
    Warp Request WarpRequestServerPacket,
    Warp Agree WarpAgreeServerPacket,
    Door Open DoorOpenServerPacket,
    Door Close DoorCloseServerPacket,
    Recover Player RecoverPlayerServerPacket,
    Recover Reply RecoverReplyServerPacket,
    Recover List RecoverListServerPacket,
    Recover TargetGroup RecoverTargetGroupServerPacket,
}
