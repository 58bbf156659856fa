//! Wearing items and taking them off, and what others can look up about a player.

mod slots;
#[cfg(test)]
mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::{EifRecord, ItemType};
use serde::{Deserialize, Serialize};

pub(crate) use self::slots::Outfit;
pub(super) use self::slots::{ARMOR, SHIELD, WEAPON, dressed, side_of};

use super::ledger::{Refusal, Sink, Source};
use super::{MapSim, SessionId};
use crate::content::notice;
use crate::protocol::MAX_THREE;
use crate::protocol::{Malformed, Raw};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    /// `side` picks one of a pair of slots.
    Wear {
        item: i32,
        side: i32,
    },
    TakeOff {
        item: i32,
        side: i32,
    },
    Paperdoll {
        player_id: i32,
    },
    Book {
        player_id: i32,
    },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Paperdoll, A::Add) => {
                let PaperdollAddClientPacket { item_id, sub_loc } = raw.parse(3)?;
                Self::Wear { item: item_id, side: sub_loc }
            }
            (F::Paperdoll, A::Remove) => {
                let PaperdollRemoveClientPacket { item_id, sub_loc } = raw.parse(3)?;
                Self::TakeOff { item: item_id, side: sub_loc }
            }
            (F::Paperdoll, A::Request) => Self::Paperdoll {
                player_id: raw.parse::<PaperdollRequestClientPacket>(2)?.player_id,
            },
            (F::Book, A::Request) => {
                Self::Book { player_id: raw.parse::<BookRequestClientPacket>(2)?.player_id }
            }
            _ => return Ok(None),
        }))
    }
}

pub(super) fn stats_needed(item: &EifRecord) -> [i32; 6] {
    [
        item.str_requirement,
        item.int_requirement,
        item.wis_requirement,
        item.agi_requirement,
        item.con_requirement,
        item.cha_requirement,
    ]
}

impl MapSim {
    pub(super) fn handle_gear(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::Wear { item, side } => self.wear(session, item, side),
            Request::TakeOff { item, side } => self.take_off(session, item, side),
            Request::Paperdoll { player_id } => {
                self.send(session, &self.paperdoll(self.look_up(session, player_id))?)
            }
            Request::Book { player_id } => {
                self.send(session, &self.book(self.look_up(session, player_id))?)
            }
        }
    }

    fn wear(&mut self, session: SessionId, item_id: i32, sub_loc: i32) -> Option<()> {
        let (character, record) = (self.character(session)?, self.content.items.get(&item_id)?);
        let Some(slot) = slots::for_item(record.r#type, sub_loc) else {
            return self.refuse(session, notice::wrong_slot());
        };
        if !character.is_of_class(record.class_requirement, &self.content) {
            let class_id = self.content.shown_class(character.class);
            // EndlessClient does not know this packet.
            self.send(session, &PaperdollPingServerPacket { class_id });
            return self.refuse(session, notice::another_class());
        }
        if record.r#type == ItemType::Armor && record.spec2 != character.looks.gender {
            return self.refuse(session, notice::wrong_gender());
        }
        if let Some(lack) = character.lack(record.level_requirement, stats_needed(record)) {
            return self.refuse(session, lack);
        }
        let moved =
            self.transfer(item_id, 1, Source::Inventory(session), Sink::Worn(session, slot));
        self.or_explain(session, moved)?;
        let remaining_amount = self.holdings(session)?.amount(item_id).min(MAX_THREE);
        self.redress(session, slots::is_visible(slot), |change, stats| {
            Raw::of(&PaperdollAgreeServerPacket {
                change,
                item_id,
                remaining_amount,
                sub_loc,
                stats,
            })
        })
    }

    pub(super) fn take_off(&mut self, session: SessionId, item_id: i32, side: i32) -> Option<()> {
        let (slot, sub_loc) =
            slots::holding(&self.holdings(session)?.belongings().worn, item_id, side)?;
        let moved = self.transfer(item_id, 1, Source::Worn(session, slot), Sink::Burden(session));
        self.or_explain(session, moved)?;
        self.redress(session, slots::is_visible(slot), |change, stats| {
            Raw::of(&PaperdollRemoveServerPacket { change, item_id, sub_loc, stats })
        })
    }

    /// After what a player wears has changed: new stats, the reply, and the look for onlookers.
    pub(super) fn redress(
        &mut self,
        session: SessionId,
        is_visible: bool,
        reply: impl FnOnce(AvatarChange, CharacterStatsEquipmentChange) -> Option<Raw>,
    ) -> Option<()> {
        let player = self.players.get_mut(&session)?;
        let before = player.character.stats;
        player.character.work_out_stats(&self.content);
        let (stats, equipment) =
            (player.character.stats, player.character.attire(&self.content).change());
        let change = AvatarChange {
            player_id: player.id,
            change_type: AvatarChangeType::Equipment,
            sound: false,
            change_type_data: Some(AvatarChangeChangeTypeData::Equipment(
                AvatarChangeChangeTypeDataEquipment { equipment },
            )),
        };
        self.players.pending(session)?.extend(reply(change.clone(), stats.with_gear()));
        self.tell_what_the_reply_lacks(session, before);
        is_visible.then(|| self.show_others(session, &AvatarAgreeServerPacket { change }))?
    }

    /// Uses up a cure, and destroys all that is worn and cursed.
    pub(super) fn lift_curses(&mut self, session: SessionId, cure: i32) -> Result<(), Refusal> {
        let worn = self.character(session).ok_or(Refusal::Nothing)?.outfit(&self.content).cursed();
        if worn.is_empty() {
            return Err(Refusal::NoCurse);
        }
        self.transfer(cure, 1, Source::Inventory(session), Sink::Gone)?;
        worn.into_iter().try_for_each(|(slot, item)| {
            self.transfer(item, 1, Source::Worn(session, slot), Sink::Gone).map(drop)
        })
    }

    /// Anyone on the map who is not hidden, or else the asker.
    fn look_up(&self, session: SessionId, player_id: i32) -> SessionId {
        let named = self
            .players
            .iter()
            .find(|(_, player)| player.id == player_id && !player.character.repute.hidden);
        named.map_or(session, |(named, _)| *named)
    }

    pub(super) fn paperdoll(&self, of: SessionId) -> Option<PaperdollReplyServerPacket> {
        let (details, icon) = self.players.get(&of)?.introduction(&self.content);
        let equipment = self.character(of)?.outfit(&self.content).paperdoll();
        Some(PaperdollReplyServerPacket { details, equipment, icon })
    }

    pub(super) fn book(&self, of: SessionId) -> Option<BookReplyServerPacket> {
        let (details, icon) = self.players.get(&of)?.introduction(&self.content);
        Some(BookReplyServerPacket { details, icon, quest_names: self.finished_quests(of) })
    }
}
