//! Citizenship, and sleeping at inns.

#[cfg(test)]
pub mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::quotes::{Quotes, Service};
use crate::content::Spot;
use crate::content::notice;
use crate::content::settings::Guests;
use crate::content::town::{Home, QUESTIONS};
use crate::protocol::{MAX_CHAR, Malformed, Raw, count, text};
use crate::sim::SessionId;
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Scene, changes, refuse};

/// The id that clients are given for the open inn. They only compare it with the id of the player's
/// home, and a real behaviour id might be too big for that field.
const THIS_INN: i32 = 1;
const ANOTHER_INN: i32 = 2;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open { npc_index: i32 },
    Join { dialog: i32, answers: [String; QUESTIONS] },
    Leave,
    AskForBed { dialog: i32 },
    Sleep { dialog: i32 },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(
    scene: &mut Scene,
    npcs: &Npcs,
    quotes: &mut Quotes,
    session: SessionId,
    request: Request,
) -> Outcome {
    let npc = match request {
        Request::Open { npc_index } => {
            npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Inn)?
        }
        Request::Leave => scene.require_dialog(session, NpcType::Inn, None)?,
        Request::Join { dialog, .. }
        | Request::AskForBed { dialog }
        | Request::Sleep { dialog } => scene.require_dialog(session, NpcType::Inn, Some(dialog))?,
    };
    let content = scene.content.clone();
    let home = content.town.inn_of(npc).ok_or_else(notice::inn_is_closed)?;
    let (own, rules) =
        (content.town.home_called(&scene.character(session)?.repute.home), &content.rules.society);
    // A citizen of a home with no innkeeper could never leave it, and so is free to move.
    let bound_to =
        own.filter(|own| rules.citizens_must_leave_first && *own != home && !own.npcs.is_empty());
    match request {
        Request::Open { .. } => {
            // Clients let a player move here only if they are shown as having no home.
            let elsewhere = bound_to.map_or(0, |_| ANOTHER_INN);
            open(scene, session, npc, home, if own == Some(home) { THIS_INN } else { elsewhere })
        }
        Request::Join { answers, .. } => match bound_to {
            Some(own) => refuse(notice::citizen_elsewhere(&own.name)),
            None => join_town(scene, session, home, &answers),
        },
        Request::Leave => leave_town(
            scene,
            session,
            own.is_some_and(|own| own == home || rules.citizens_leave_anywhere),
        ),
        Request::AskForBed { .. } => {
            require_bed(scene, session, home)?;
            let cost = quotes.quote(scene, session, Service::Sleep)?;
            scene.send(session, &CitizenRequestServerPacket { cost });
            Ok(())
        }
        Request::Sleep { .. } => sleep(scene, quotes, session, home),
    }
}

fn open(
    scene: &mut Scene,
    session: SessionId,
    npc: i32,
    home: &Home,
    current_home_id: i32,
) -> Outcome {
    let question = |number| home.questions.get(number).map(|(ask, _): &(String, _)| ask.clone());
    let open = CitizenOpenServerPacket {
        behavior_id: THIS_INN,
        current_home_id,
        session_id: scene.open_dialog(session, npc)?,
        questions: std::array::from_fn(|number| question(number).unwrap_or_default()),
    };
    scene.send(session, &open);
    Ok(())
}

fn join_town(scene: &mut Scene, session: SessionId, home: &Home, answers: &[String]) -> Outcome {
    let plain = |answer: &str| answer.trim().to_lowercase();
    let pairs = home.questions.iter().zip(answers);
    let wrong = pairs.filter(|((_, right), given)| plain(right) != plain(given)).count();
    if wrong == 0 {
        scene.can_save()?;
        changes::change_repute(scene, session, |repute| repute.home.clone_from(&home.key))?;
    }
    scene.send(session, &CitizenReplyServerPacket { questions_wrong: count(wrong) });
    Ok(())
}

fn leave_town(scene: &mut Scene, session: SessionId, can_leave: bool) -> Outcome {
    let mut reply_code = InnUnsubscribeReply::NotCitizen;
    if can_leave {
        scene.can_save()?;
        changes::change_repute(scene, session, |repute| repute.home.clear())?;
        reply_code = InnUnsubscribeReply::Unsubscribed;
    }
    scene.send(session, &CitizenRemoveServerPacket { reply_code });
    Ok(())
}

/// Returns the inn's room if the player needs rest and may sleep here. A home by level counts as a
/// citizenship.
fn require_bed(scene: &Scene, session: SessionId, home: &Home) -> Outcome<Spot> {
    let (guests, guest) = (scene.content.rules.society.inn_guests, scene.character(session)?);
    let room = home.room.filter(|_| guests != Guests::Nobody).ok_or_else(notice::no_beds)?;
    let own = scene.content.town.home_of(&guest.repute.home, guest.holdings.progress().level);
    if guests == Guests::Citizens && own != Some(home) {
        refuse(notice::beds_are_for_citizens(&home.name))
    } else if (guest.standing.hp, guest.standing.tp) == (guest.stats.max_hp, guest.stats.max_tp) {
        refuse(notice::no_need())
    } else {
        Ok(room)
    }
}

fn sleep(scene: &mut Scene, quotes: &mut Quotes, session: SessionId, home: &Home) -> Outcome {
    let room = require_bed(scene, session, home)?;
    let gold_amount = quotes.pay_for(scene, session, Service::Sleep)?;
    let guest = &mut scene.players.edit(session)?.character;
    (guest.standing.hp, guest.standing.tp) = (guest.stats.max_hp, guest.stats.max_tp);
    scene.send(session, &CitizenAcceptServerPacket { gold_amount });
    // This saves the HP and TP too, in the batch of the price.
    scene.send_to(session, room, WarpEffect::None)
}
