//! The recycler, which a quest opens. It looks like an empty chest, and turns items into materials.

use eolib::protocol::Coords;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::server::*;
use rand::RngExt;

use crate::content::{GOLD, notice};
use crate::protocol::geometry::at;
use crate::records::{Amounts, Cause};
use crate::sim::ledger::{Part, Sink, Source};
use crate::sim::scene::{Outcome, Scene, status};
use crate::sim::{Dice, SessionId};

/// The open container of a player who is recycling. No map has this tile.
const RECYCLER: Coords = at(-1, -1);

const MAX_AT_ONCE: i32 = 100;

pub fn open(scene: &mut Scene, session: SessionId) -> Outcome {
    let player = scene.players.edit(session)?;
    player.container = Some(RECYCLER);
    let coords = player.tile();
    scene.send(session, &ChestOpenServerPacket { coords, items: Vec::new() });
    Ok(())
}

/// Says whether what a player puts into a chest goes to the recycler. The request's tile cannot
/// tell, since eoweb names the last chest that it asked to open.
pub fn is_open(scene: &Scene, session: SessionId) -> bool {
    scene.player(session).is_ok_and(|player| player.container == Some(RECYCLER))
}

pub fn recycle(
    scene: &mut Scene,
    dice: &mut Dice,
    session: SessionId,
    item: i32,
    wanted: i32,
) -> Outcome {
    let (content, from) = (scene.content.clone(), Source::Inventory(session));
    let amount = scene.ledger().movable(item, wanted.min(MAX_AT_ONCE), from, Sink::Gone)?;
    let materials = content.recycling.get(&item).filter(|materials| !materials.is_empty());
    let materials = materials.ok_or_else(|| notice::cannot_recycle(content.item_name(item)))?;
    let mut gains = Amounts::new();
    for material in (0..amount).flat_map(|_| materials) {
        if dice.random_bool(material.chance) {
            *gains.entry(material.item).or_default() += dice.random_range(material.amount.clone());
        }
    }
    gains.retain(|_, amount| *amount > 0);
    let gained = gains.iter().map(|(item, amount)| Part::gained(session, *item, *amount));
    let parts = Vec::from_iter([Part::spent(session, item, amount)].into_iter().chain(gained));
    scene.ledger().deal(Cause::Recycling, &parts)?;
    tell(scene, session, item, &gains)
}

fn tell(scene: &mut Scene, session: SessionId, item: i32, gains: &Amounts) -> Outcome {
    let (left, weight) = status::carried(scene, session, item)?;
    let mut named = Vec::new();
    for (&id, &amount) in gains {
        let item = ThreeItem { id, amount };
        scene.send(session, &ItemObtainServerPacket { item, current_weight: weight.current });
        named.push(format!("{amount} {}", scene.content.item_name(id)));
    }
    let (remaining_amount, items) = (left.amount, Vec::new());
    scene.send(
        session,
        &ChestReplyServerPacket { added_item_id: item, remaining_amount, weight, items },
    );
    if item == GOLD && remaining_amount == 0 {
        status::correct_count(scene, session, item)?;
    }
    let outcome = match named.is_empty() {
        true => notice::recycled_into_nothing(),
        false => notice::recycled_into(named.join(", ")),
    };
    scene.notify(session, &outcome);
    Ok(())
}
