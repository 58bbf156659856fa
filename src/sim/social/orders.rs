//! Carries out what the hub asks of a player's map.

use eolib::protocol::net::server::MarriageReply;

use super::moderation::Moderation;
use super::{guild, help};
use crate::records::{Cause, Change, Sanction, SocietyChange};
use crate::sim::SessionId;
use crate::sim::character::Ties;
use crate::sim::ledger::Sink;
use crate::sim::scene::{AdminAction, HubRequest, Mail, Order, Outcome, QuestEvent, Scene};
use crate::sim::town::marriage::lawyers_reply;

pub fn obey(mut moderation: Moderation<'_>, session: SessionId, order: Order) -> Outcome {
    moderation.scene.effects.mail(session, Mail::Obeyed);
    match order {
        Order::Ties(ties) => set_ties(moderation.scene, session, ties),
        Order::PartySize(size) => set_party_size(moderation.scene, session, size),
        Order::Pay { gold, purchase } => pay(moderation.scene, session, gold, purchase),
        Order::Command { author, action } => moderation.carry_out(session, author, action),
        Order::Help { amendment, request } => help::obey(moderation, session, &amendment, request),
        Order::Sanction { author, sanction } => {
            let action = match sanction {
                Sanction::Mute { until_ms } => AdminAction::Mute { until_ms },
                Sanction::Freeze(freezes) => AdminAction::Freeze(freezes),
                Sanction::Move(to) => AdminAction::Warp(to),
                Sanction::Level(level) => AdminAction::SetAdmin(level),
            };
            moderation.carry_out(session, author, action)?;
            moderation.scene.ask_hub(session, HubRequest::Sanctioned);
            Ok(())
        }
    }
}

fn set_ties(scene: &mut Scene, session: SessionId, new: Ties) -> Outcome {
    let old = std::mem::replace(&mut scene.players.edit(session)?.character.ties, new.clone());
    if new.marriage.partner.is_empty() && !old.marriage.partner.is_empty() {
        scene.send(session, &lawyers_reply(MarriageReply::DivorceNotification));
    }
    if old.guild.tag == new.guild.tag { Ok(()) } else { scene.show_afresh(session) }
}

fn set_party_size(scene: &mut Scene, session: SessionId, size: Option<i32>) -> Outcome {
    scene.players.edit(session)?.character.party_size = size;
    scene.players.note_for_quests(session, QuestEvent::Changed);
    Ok(())
}

fn pay(scene: &mut Scene, session: SessionId, gold: i32, purchase: Vec<SocietyChange>) -> Outcome {
    let to = match &purchase[..] {
        [SocietyChange::GuildBank { tag, .. }] => Sink::Guild(tag),
        _ => Sink::Gone,
    };
    let charged = scene.ledger().pay(Cause::Guild, session, gold, to);
    if charged.is_ok() {
        guild::send_receipt(scene, session, &purchase)?;
        // The ledger has saved a deposit already.
        for change in
            purchase.into_iter().filter(|it| !matches!(it, SocietyChange::GuildBank { .. }))
        {
            scene.effects.save(Change::Society(change), [session]);
        }
    }
    scene.ask_hub(session, HubRequest::Billed { is_paid: charged.is_ok() });
    Ok(charged?)
}
