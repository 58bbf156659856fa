//! Approval to marry, and divorce.

use std::ops::RangeInclusive;

use eolib::protocol::net::server::*;

use super::player_called;
use crate::content::{GOLD, notice};
use crate::records::Marriage;
use crate::sim::SessionId;
use crate::sim::scene::{Outcome, Refusal, Scene, changes, refuse};
use crate::sim::town::quotes::{Quotes, Service};

/// The lengths that a character's name can have, so that nobody pays for an impossible name.
const NAME_LETTERS: RangeInclusive<usize> = 2..=12;

pub fn lawyers_reply(reply_code: MarriageReply) -> MarriageReplyServerPacket {
    MarriageReplyServerPacket { reply_code, reply_code_data: None }
}

fn lawyer_refuses(why: MarriageReply) -> Outcome {
    Err(Refusal::reply(&lawyers_reply(why)))
}

pub(super) fn open(
    scene: &mut Scene,
    quotes: &mut Quotes,
    session: SessionId,
    npc: i32,
) -> Outcome {
    let session_id = scene.open_dialog(session, npc)?;
    scene.send(session, &MarriageOpenServerPacket { session_id });
    quotes.name_price(scene, session, Service::Engagement)?;
    quotes.name_price(scene, session, Service::Divorce)
}

pub(super) fn engage(
    scene: &mut Scene,
    quotes: &mut Quotes,
    session: SessionId,
    fiance: String,
) -> Outcome {
    let character = scene.character(session)?;
    let is_a_name = NAME_LETTERS.contains(&fiance.len())
        && fiance.bytes().all(|byte| byte.is_ascii_lowercase());
    if !character.ties.marriage.partner.is_empty() {
        return lawyer_refuses(MarriageReply::AlreadyMarried);
    }
    if !is_a_name || fiance == character.name {
        return lawyer_refuses(MarriageReply::WrongName);
    }
    if fiance == character.ties.marriage.fiance {
        return refuse(notice::already_engaged(fiance));
    }
    pay(scene, quotes, session, Service::Engagement)?;
    changes::set_marriage(scene, session, Marriage { fiance, partner: String::new() })
}

pub(super) fn divorce(
    scene: &mut Scene,
    quotes: &mut Quotes,
    session: SessionId,
    name: &str,
) -> Outcome {
    let character = scene.character(session)?;
    let own_name = character.name.clone();
    match character.ties.marriage.partner.as_str() {
        "" => return lawyer_refuses(MarriageReply::NotMarried),
        partner if partner != name => return lawyer_refuses(MarriageReply::WrongName),
        _ => pay(scene, quotes, session, Service::Divorce)?,
    }
    changes::end_marriage(scene, session)?;
    // The hub will divorce the partner too, but a partner on this map could pay for a second
    // divorce before then.
    let Some(other) = player_called(scene, name) else { return Ok(()) };
    let Marriage { fiance, partner } = scene.character(other)?.ties.marriage.clone();
    if partner == own_name {
        changes::set_marriage(scene, other, Marriage { fiance, partner: String::new() })?;
        scene.send(other, &lawyers_reply(MarriageReply::DivorceNotification));
    }
    Ok(())
}

fn pay(scene: &mut Scene, quotes: &mut Quotes, session: SessionId, service: Service) -> Outcome {
    if quotes.agreed_price(scene, session, service)? > scene.holdings(session)?.amount(GOLD) {
        return lawyer_refuses(MarriageReply::NotEnoughGold);
    }
    let gold_amount = quotes.pay_for(scene, session, service)?;
    let paid = MarriageReplyServerPacketReplyCodeDataSuccess { gold_amount };
    let reply_code_data = Some(MarriageReplyServerPacketReplyCodeData::Success(paid));
    let reply_code = MarriageReply::Success;
    scene.send(session, &MarriageReplyServerPacket { reply_code, reply_code_data });
    Ok(())
}
