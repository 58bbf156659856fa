//! What the hub asks of a player's map.

use eolib::protocol::net::server::MarriageReply;
use serde::{Deserialize, Serialize};

use super::effects::Mail;
use super::hub::{HubRequest, Ties};
use super::moderation::AdminAction;
use super::{MapSim, SessionId};
use crate::records::{Change, Sanction, SocietyChange};

/// The player's session keeps each until a map has obeyed it, so that none is lost in a warp.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Order {
    Ties(Ties),
    /// Takes gold, and saves what it buys in the same batch. Answered by [`HubRequest::Billed`].
    Pay {
        gold: i32,
        /// A map's state does not depend on it, and it may hold a player's words.
        #[serde(skip)]
        purchase: Vec<SocietyChange>,
    },
    /// With an author, they are told what came of it.
    Command {
        author: Option<SessionId>,
        deed: AdminAction,
    },
    /// The same for what the hub has already saved. Answered by [`HubRequest::Sanctioned`].
    Sanction {
        author: Option<SessionId>,
        sanction: Sanction,
    },
}

impl MapSim {
    pub(super) fn obey(&mut self, session: SessionId, order: Order) -> Option<()> {
        self.players.get(&session)?;
        self.effects.mail(session, Mail::Obeyed);
        match order {
            Order::Ties(ties) => {
                let old =
                    std::mem::replace(&mut self.players.get_mut(&session)?.character.ties, ties);
                let new = self.character(session)?.ties.clone();
                if new.marriage.partner.is_empty() && !old.marriage.partner.is_empty() {
                    self.lawyer_says(session, MarriageReply::DivorceNotification);
                }
                (old.guild.tag != new.guild.tag).then(|| self.show_afresh(session))?
            }
            Order::Command { author, deed } => self.carry_out(session, author, deed),
            Order::Sanction { author, sanction } => {
                let deed = match sanction {
                    Sanction::Mute { until_ms } => AdminAction::Mute { until_ms },
                    Sanction::Freeze(freezes) => AdminAction::Freeze(freezes),
                    Sanction::Move(to) => AdminAction::Warp(to),
                    Sanction::Level(level) => AdminAction::SetAdmin(level),
                };
                self.carry_out(session, author, deed);
                self.effects.mail(session, Mail::Hub(HubRequest::Sanctioned));
                Some(())
            }
            Order::Pay { gold, purchase } => {
                let charged = self.charge(session, gold);
                let is_paid = self.or_explain(session, charged).is_some();
                if is_paid {
                    self.send_guild_receipt(session, &purchase);
                    for change in purchase {
                        self.effects.save(Change::Society(change), [session]);
                    }
                }
                self.effects.mail(session, Mail::Hub(HubRequest::Billed { is_paid }));
                Some(())
            }
        }
    }
}
