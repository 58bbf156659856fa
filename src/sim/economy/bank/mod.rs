//! A character's gold at the bank, and its locker.

#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::ledger::{Sink, Source, listed};
use super::{MapSim, SessionId};
use crate::content::GOLD;

use crate::protocol::{Malformed, Raw};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open { npc_index: i32 },
    Deposit { dialog: i32, gold: i32 },
    Withdraw { dialog: i32, gold: i32 },
    Upgrade,
    OpenLocker(Coords),
    Put { tile: Coords, item: i32, amount: i32 },
    Take { tile: Coords, item: i32 },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Bank, A::Open) => {
                Self::Open { npc_index: raw.parse::<BankOpenClientPacket>(2)?.npc_index }
            }
            (F::Bank, A::Add) => {
                let BankAddClientPacket { amount, session_id } = raw.parse(4)?;
                Self::Deposit { dialog: session_id, gold: amount }
            }
            (F::Bank, A::Take) => {
                let BankTakeClientPacket { amount, session_id } = raw.parse(4)?;
                Self::Withdraw { dialog: session_id, gold: amount }
            }
            (F::Locker, A::Buy) => Self::Upgrade,
            (F::Locker, A::Open) => {
                Self::OpenLocker(raw.parse::<LockerOpenClientPacket>(2)?.locker_coords)
            }
            (F::Locker, A::Add) => {
                let LockerAddClientPacket { locker_coords, deposit_item } = raw.parse(7)?;
                Self::Put {
                    tile: locker_coords,
                    item: deposit_item.id,
                    amount: deposit_item.amount,
                }
            }
            (F::Locker, A::Take) => {
                let LockerTakeClientPacket { locker_coords, take_item_id } = raw.parse(4)?;
                Self::Take { tile: locker_coords, item: take_item_id }
            }
            _ => return Ok(None),
        }))
    }
}

impl MapSim {
    pub(super) fn handle_bank(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::Open { npc_index } => self.open_bank(session, npc_index),
            Request::Deposit { dialog, gold } => self.move_gold(
                session,
                dialog,
                gold,
                Source::Inventory(session),
                Sink::Bank(session),
            ),
            Request::Withdraw { dialog, gold } => self.move_gold(
                session,
                dialog,
                gold,
                Source::Bank(session),
                Sink::Inventory(session),
            ),
            Request::Upgrade => self.upgrade_locker(session),
            Request::OpenLocker(tile) => self.open_locker(session, tile),
            Request::Put { tile, item, amount } => self.put_in_locker(session, tile, item, amount),
            Request::Take { tile, item } => self.take_from_locker(session, tile, item),
        }
    }

    fn open_bank(&mut self, session: SessionId, npc_index: i32) -> Option<()> {
        let session_id =
            self.open_dialog(session, self.npc_to_talk_to(session, npc_index, NpcType::Bank)?)?;
        let belongings = self.holdings(session)?.belongings();
        let (gold_bank, locker_upgrades) = (belongings.bank_gold, belongings.locker_upgrades);
        self.send(session, &BankOpenServerPacket { gold_bank, session_id, locker_upgrades })
    }

    fn move_gold(
        &mut self,
        session: SessionId,
        dialog: i32,
        gold: i32,
        from: Source,
        to: Sink,
    ) -> Option<()> {
        self.require_dialog(session, NpcType::Bank, Some(dialog))?;
        let moved = self.transfer(GOLD, gold, from, to);
        self.or_explain(session, moved)?;
        let holdings = self.holdings(session)?;
        let (gold_inventory, gold_bank) = (holdings.amount(GOLD), holdings.belongings().bank_gold);
        self.send(session, &BankReplyServerPacket { gold_inventory, gold_bank })
    }

    fn upgrade_locker(&mut self, session: SessionId) -> Option<()> {
        self.require_dialog(session, NpcType::Bank, None)?;
        let bought = self.buy_locker_upgrade(session);
        self.or_explain(session, bought)?;
        let holdings = self.holdings(session)?;
        let (gold_amount, locker_upgrades) =
            (holdings.amount(GOLD), holdings.belongings().locker_upgrades);
        self.send(session, &LockerBuyServerPacket { gold_amount, locker_upgrades })
    }

    fn locker_items(&self, session: SessionId) -> Option<Vec<ThreeItem>> {
        Some(listed(&self.holdings(session)?.belongings().locker, &self.content))
    }

    fn open_locker(&mut self, session: SessionId, locker_coords: Coords) -> Option<()> {
        self.map.fixtures.spec(locker_coords).filter(|spec| *spec == MapTileSpec::BankVault)?;
        self.open_container(session, locker_coords)?;
        self.send(
            session,
            &LockerOpenServerPacket { locker_coords, locker_items: self.locker_items(session)? },
        )
    }

    fn put_in_locker(
        &mut self,
        session: SessionId,
        tile: Coords,
        item: i32,
        amount: i32,
    ) -> Option<()> {
        self.require_container(session, tile, MapTileSpec::BankVault)?;
        let moved = self.transfer(item, amount, Source::Inventory(session), Sink::Locker(session));
        self.or_explain(session, moved)?;
        let ((deposited_item, weight), locker_items) =
            (self.left_with(session, item)?, self.locker_items(session)?);
        self.send(session, &LockerReplyServerPacket { deposited_item, weight, locker_items });
        // That gave what is left, which eoweb takes for what went in.
        self.correct_count(session, item)
    }

    fn take_from_locker(&mut self, session: SessionId, tile: Coords, id: i32) -> Option<()> {
        self.require_container(session, tile, MapTileSpec::BankVault)?;
        let moved = self.transfer(id, i32::MAX, Source::Locker(session), Sink::Inventory(session));
        let taken_item = ThreeItem { id, amount: self.or_explain(session, moved)?.amount };
        let ((_, weight), locker_items) =
            (self.left_with(session, id)?, self.locker_items(session)?);
        self.send(session, &LockerGetServerPacket { taken_item, weight, locker_items })
    }
}
