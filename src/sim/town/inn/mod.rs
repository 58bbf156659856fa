//! Citizenship, and sleeping at inns.

mod quotes;
#[cfg(test)]
pub(super) mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

pub(super) use self::quotes::{Quotes, Service};
use super::{MapSim, SessionId};
use crate::content::notice;
use crate::content::town::{Home, QUESTIONS};
use crate::protocol::{MAX_CHAR, Malformed, Raw, count, text};

/// What clients are told the open inn is. They only compare it with the player's home, for which
/// a real behaviour id might be too big.
const THIS_INN: i32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open { npc_index: i32 },
    Join { dialog: i32, answers: [String; QUESTIONS] },
    Leave,
    AskForBed { dialog: i32 },
    Sleep { dialog: i32 },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Citizen, A::Open) => {
                Self::Open { npc_index: raw.parse::<CitizenOpenClientPacket>(2)?.npc_index }
            }
            (F::Citizen, A::Reply) => {
                let CitizenReplyClientPacket { session_id, answers, .. } = raw.parse(6)?;
                let answers = answers.map(|answer| text::clean(&answer, MAX_CHAR as usize));
                Self::Join { dialog: session_id, answers }
            }
            (F::Citizen, A::Remove) => Self::Leave,
            (F::Citizen, A::Request) => {
                Self::AskForBed { dialog: raw.parse::<CitizenRequestClientPacket>(4)?.session_id }
            }
            (F::Citizen, A::Accept) => {
                Self::Sleep { dialog: raw.parse::<CitizenAcceptClientPacket>(4)?.session_id }
            }
            _ => return Ok(None),
        }))
    }
}

impl MapSim {
    pub(super) fn handle_inn(&mut self, session: SessionId, request: Request) -> Option<()> {
        let npc = match request {
            Request::Open { npc_index } => self.npc_to_talk_to(session, npc_index, NpcType::Inn)?,
            Request::Leave => self.require_dialog(session, NpcType::Inn, None)?,
            Request::Join { dialog, .. }
            | Request::AskForBed { dialog }
            | Request::Sleep { dialog } => {
                self.require_dialog(session, NpcType::Inn, Some(dialog))?
            }
        };
        let content = self.content.clone();
        let Some(home) = content.town.inn_of(npc) else {
            return self.refuse(session, notice::inn_is_closed());
        };
        let own = content.town.home_called(&self.character(session)?.repute.home);
        let is_citizen = own == Some(home);
        match request {
            Request::Open { .. } => self.open_inn(session, npc, home, is_citizen),
            Request::Join { answers, .. } => self.join_town(session, home, &answers),
            Request::Leave => self.leave_town(session, is_citizen),
            Request::AskForBed { .. } => {
                self.require_bed(session, home)?;
                let cost = self.quote(session, Service::Sleep)?;
                self.send(session, &CitizenRequestServerPacket { cost })
            }
            Request::Sleep { .. } => self.sleep(session, home),
        }
    }

    /// A citizen of another town is shown as of none, or clients would not let them move here.
    fn open_inn(
        &mut self,
        session: SessionId,
        npc: i32,
        home: &Home,
        is_citizen: bool,
    ) -> Option<()> {
        let question =
            |number| home.questions.get(number).map(|(ask, _): &(String, _)| ask.clone());
        let open = CitizenOpenServerPacket {
            behavior_id: THIS_INN,
            current_home_id: if is_citizen { THIS_INN } else { 0 },
            session_id: self.open_dialog(session, npc)?,
            questions: std::array::from_fn(|number| question(number).unwrap_or_default()),
        };
        self.send(session, &open)
    }

    fn join_town(&mut self, session: SessionId, home: &Home, answers: &[String]) -> Option<()> {
        let plain = |answer: &str| answer.trim().to_lowercase();
        let pairs = home.questions.iter().zip(answers);
        let wrong = pairs.filter(|((_, right), given)| plain(right) != plain(given)).count();
        if wrong == 0 {
            self.or_explain(session, self.can_save())?;
            self.change_repute(session, |repute| repute.home.clone_from(&home.key));
        }
        self.send(session, &CitizenReplyServerPacket { questions_wrong: count(wrong) })
    }

    fn leave_town(&mut self, session: SessionId, is_citizen: bool) -> Option<()> {
        let mut reply_code = InnUnsubscribeReply::NotCitizen;
        if is_citizen {
            self.or_explain(session, self.can_save())?;
            self.change_repute(session, |repute| repute.home.clear());
            reply_code = InnUnsubscribeReply::Unsubscribed;
        }
        self.send(session, &CitizenRemoveServerPacket { reply_code })
    }

    /// Those whose home it is by their level may sleep too.
    fn require_bed(&mut self, session: SessionId, home: &Home) -> Option<()> {
        let guest = self.character(session)?;
        let own = self.content.town.home_of(&guest.repute.home, guest.holdings.progress().level);
        if home.room.is_none() {
            self.refuse(session, notice::no_beds())
        } else if own != Some(home) {
            self.refuse(session, notice::beds_are_for_citizens(&home.name))
        } else if (guest.standing.hp, guest.standing.tp) == (guest.stats.max_hp, guest.stats.max_tp)
        {
            self.refuse(session, notice::no_need())
        } else {
            Some(())
        }
    }

    fn sleep(&mut self, session: SessionId, home: &Home) -> Option<()> {
        self.require_bed(session, home)?;
        let gold_amount = self.pay_for(session, Service::Sleep)?;
        let guest = &mut self.players.get_mut(&session)?.character;
        (guest.standing.hp, guest.standing.tp) = (guest.stats.max_hp, guest.stats.max_tp);
        self.send(session, &CitizenAcceptServerPacket { gold_amount });
        // This saves the HP and TP too, in the batch of the price.
        self.send_to(session, home.room?, WarpEffect::None)
    }
}
