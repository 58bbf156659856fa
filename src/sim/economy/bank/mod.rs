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

use crate::content::GOLD;

use crate::protocol::{Malformed, Raw};
use crate::records::Cause;
use crate::sim::SessionId;
use crate::sim::ledger::{Sink, Source, listed};
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Refusal, Scene, status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open { npc_index: i32 },
    Deposit { dialog: i32, gold: i32 },
    Withdraw { dialog: i32, gold: i32 },
    Upgrade,
    OpenLocker(Coords),
    Put { tile: Coords, item: i32, amount: i32 },
    Take { tile: Coords, item: i32 },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(scene: &mut Scene, npcs: &Npcs, session: SessionId, request: Request) -> Outcome {
    match request {
        Request::Open { npc_index } => {
            let banker = npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Bank)?;
            open_bank(scene, session, banker)
        }
        Request::Deposit { dialog, gold } => {
            scene.require_dialog(session, NpcType::Bank, Some(dialog))?;
            scene.ledger().transfer(
                Cause::Bank,
                GOLD,
                gold,
                Source::Inventory(session),
                Sink::Bank(session),
            )?;
            tell_balance(scene, session)
        }
        Request::Withdraw { dialog, gold } => {
            scene.require_dialog(session, NpcType::Bank, Some(dialog))?;
            scene.ledger().transfer(
                Cause::Bank,
                GOLD,
                gold,
                Source::Bank(session),
                Sink::Inventory(session),
            )?;
            tell_balance(scene, session)
        }
        Request::Upgrade => upgrade_locker(scene, session),
        Request::OpenLocker(tile) => open_locker(scene, session, tile),
        Request::Put { tile, item, amount } => {
            scene.require_container(session, tile, MapTileSpec::BankVault)?;
            put_in_locker(scene, session, item, amount)
        }
        Request::Take { tile, item } => {
            scene.require_container(session, tile, MapTileSpec::BankVault)?;
            take_from_locker(scene, session, item)
        }
    }
}

fn open_bank(scene: &mut Scene, session: SessionId, banker: i32) -> Outcome {
    let session_id = scene.open_dialog(session, banker)?;
    let belongings = scene.holdings(session)?.belongings();
    let (gold_bank, locker_upgrades) = (belongings.bank_gold, belongings.locker_upgrades);
    scene.send(session, &BankOpenServerPacket { gold_bank, session_id, locker_upgrades });
    Ok(())
}

fn tell_balance(scene: &mut Scene, session: SessionId) -> Outcome {
    let holdings = scene.holdings(session)?;
    let (gold_inventory, gold_bank) = (holdings.amount(GOLD), holdings.belongings().bank_gold);
    scene.send(session, &BankReplyServerPacket { gold_inventory, gold_bank });
    Ok(())
}

fn upgrade_locker(scene: &mut Scene, session: SessionId) -> Outcome {
    scene.require_dialog(session, NpcType::Bank, None)?;
    scene.ledger().buy_locker_upgrade(session)?;
    let holdings = scene.holdings(session)?;
    let (gold_amount, locker_upgrades) =
        (holdings.amount(GOLD), holdings.belongings().locker_upgrades);
    scene.send(session, &LockerBuyServerPacket { gold_amount, locker_upgrades });
    Ok(())
}

fn locker_items(scene: &Scene, session: SessionId) -> Outcome<Vec<ThreeItem>> {
    Ok(listed(&scene.holdings(session)?.belongings().locker, &scene.content))
}

fn open_locker(scene: &mut Scene, session: SessionId, locker_coords: Coords) -> Outcome {
    if scene.map.fixtures.spec(locker_coords) != Some(MapTileSpec::BankVault) {
        return Err(Refusal::Ignored);
    }
    scene.open_container(session, locker_coords)?;
    let locker_items = locker_items(scene, session)?;
    scene.send(session, &LockerOpenServerPacket { locker_coords, locker_items });
    Ok(())
}

fn put_in_locker(scene: &mut Scene, session: SessionId, item: i32, amount: i32) -> Outcome {
    scene.ledger().transfer(
        Cause::Locker,
        item,
        amount,
        Source::Inventory(session),
        Sink::Locker(session),
    )?;
    let (deposited_item, weight) = status::carried(scene, session, item)?;
    let locker_items = locker_items(scene, session)?;
    scene.send(session, &LockerReplyServerPacket { deposited_item, weight, locker_items });
    // `Locker_Reply` carries the amount left in the inventory, but eoweb reads it as the amount
    // deposited.
    status::correct_count(scene, session, item)
}

fn take_from_locker(scene: &mut Scene, session: SessionId, id: i32) -> Outcome {
    let (from, to) = (Source::Locker(session), Sink::Inventory(session));
    let taken_item = ThreeItem {
        id,
        amount: scene.ledger().transfer(Cause::Locker, id, i32::MAX, from, to)?.amount,
    };
    let (_, weight) = status::carried(scene, session, id)?;
    let locker_items = locker_items(scene, session)?;
    scene.send(session, &LockerGetServerPacket { taken_item, weight, locker_items });
    Ok(())
}
