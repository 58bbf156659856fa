//! The guild master's window. The hub keeps the guilds, and answers what is asked in it.

use eolib::protocol::net::PacketAction as A;
use eolib::protocol::net::client::{GuildAgreeClientPacketInfoTypeData as Info, *};
use eolib::protocol::net::server::{
    GuildBuyServerPacket, GuildCreateServerPacket, GuildOpenServerPacket,
};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use crate::content::{GOLD, notice};
use crate::protocol::{Malformed, Raw};
use crate::records::SocietyChange;
use crate::sim::SessionId;
use crate::sim::npc::Npcs;
use crate::sim::scene::{GuildRequest, HubRequest, Outcome, Scene, refuse};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open {
        npc_index: i32,
    },
    /// The player gathers founders. The map checks that they could pay for the guild.
    Propose {
        dialog: i32,
        #[serde(skip)]
        request: Box<GuildRequest>,
    },
    Ask {
        dialog: i32,
        #[serde(skip)]
        request: Box<GuildRequest>,
    },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        let (dialog, request) = match raw.action {
            A::Open => {
                return Ok(Some(Self::Open {
                    npc_index: raw.parse::<GuildOpenClientPacket>(2)?.npc_index,
                }));
            }
            A::Request => {
                let GuildRequestClientPacket { session_id, guild_tag, guild_name } =
                    raw.parse(4)?;
                let request = GuildRequest::Propose { tag: guild_tag, name: guild_name }.into();
                return Ok(Some(Self::Propose { dialog: session_id, request }));
            }
            A::Create => {
                let GuildCreateClientPacket { session_id, description, .. } = raw.parse(4)?;
                (session_id, GuildRequest::Found { description })
            }
            A::Player => {
                let GuildPlayerClientPacket { session_id, guild_tag, recruiter_name } =
                    raw.parse(4)?;
                (session_id, GuildRequest::Apply { tag: guild_tag, recruiter: recruiter_name })
            }
            A::Remove => (raw.parse::<GuildRemoveClientPacket>(4)?.session_id, GuildRequest::Leave),
            A::Junk => (raw.parse::<GuildJunkClientPacket>(4)?.session_id, GuildRequest::Disband),
            A::Kick => {
                let GuildKickClientPacket { session_id, member_name } = raw.parse(4)?;
                (session_id, GuildRequest::Expel { name: member_name })
            }
            A::Rank => {
                let GuildRankClientPacket { session_id, rank, member_name } = raw.parse(5)?;
                (session_id, GuildRequest::Rank { name: member_name, rank })
            }
            A::Take => {
                let GuildTakeClientPacket { session_id, info_type, .. } = raw.parse(6)?;
                (session_id, GuildRequest::Read(info_type))
            }
            A::Agree => match raw.parse(6)? {
                GuildAgreeClientPacket {
                    session_id,
                    info_type_data: Some(Info::Description(it)),
                    ..
                } => (session_id, GuildRequest::Describe(it.description)),
                GuildAgreeClientPacket {
                    session_id,
                    info_type_data: Some(Info::Ranks(it)),
                    ..
                } => (session_id, GuildRequest::NameRanks(it.ranks.into())),
                _ => return Err(raw.malformed("is neither a description nor ranks")),
            },
            A::Buy => {
                let GuildBuyClientPacket { session_id, gold_amount } = raw.parse(8)?;
                (session_id, GuildRequest::Deposit { gold: gold_amount })
            }
            A::Tell => {
                let GuildTellClientPacket { session_id, guild_identity } = raw.parse(4)?;
                (session_id, GuildRequest::ListMembers(guild_identity))
            }
            A::Report => {
                let GuildReportClientPacket { session_id, guild_identity } = raw.parse(4)?;
                (session_id, GuildRequest::LookUp(guild_identity))
            }
            _ => return Ok(None),
        };
        Ok(Some(Self::Ask { dialog, request: request.into() }))
    }
}

pub fn handle(scene: &mut Scene, npcs: &Npcs, session: SessionId, request: Request) -> Outcome {
    let (dialog, request, price) = match request {
        Request::Open { npc_index } => {
            let npc = npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Guild)?;
            let session_id = scene.open_dialog(session, npc)?;
            scene.send(session, &GuildOpenServerPacket { session_id });
            return Ok(());
        }
        Request::Propose { dialog, request } => {
            (dialog, request, scene.content.rules.society.guild_price)
        }
        Request::Ask { dialog, request } => (dialog, request, 0),
    };
    scene.require_dialog(session, NpcType::Guild, Some(dialog))?;
    if scene.holdings(session)?.amount(GOLD) < price {
        return refuse(notice::not_enough());
    }
    scene.ask_hub(session, HubRequest::Guild(*request));
    Ok(())
}

/// Tells a player what they have paid for.
///
/// The receipt sets the client's gold, so it must stay in order with the map's other packets. If
/// the hub sent it, it could arrive after a later change of gold, and undo that on the player's
/// screen.
pub(super) fn send_receipt(
    scene: &mut Scene,
    session: SessionId,
    purchase: &[SocietyChange],
) -> Outcome {
    let gold_amount = scene.holdings(session)?.amount(GOLD);
    if let [SocietyChange::Charter { tag, charter }, SocietyChange::Member { rank, .. }] = purchase
    {
        let founded = GuildCreateServerPacket {
            leader_player_id: scene.player(session)?.id,
            guild_tag: tag.clone(),
            guild_name: charter.name.clone(),
            rank_name: charter.rank_name(*rank).into(),
            gold_amount,
        };
        scene.send(session, &founded);
    } else {
        scene.send(session, &GuildBuyServerPacket { gold_amount });
    }
    Ok(())
}
