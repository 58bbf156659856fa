//! Gives, takes and sets a quest's state at an admin's request, by the same rules whether the
//! character is on a map or only in the database.

use eolib::protocol::net::server::PaperdollRemoveServerPacket;

use super::moderation::Moderation;
use crate::content::map::Map;
use crate::content::{Content, GOLD};
use crate::records::*;
use crate::sim::SessionId;
use crate::sim::character::outfit;
use crate::sim::ledger::{
    self, Chests, Ground, Holdings, Ledger, Owner, Owners, Saves, Sink, Source,
};
use crate::sim::scene::{Amendment, Outcome, Scene, belongings, changes};

/// Returns where a character keeps an item in a pocket, and how many can be taken from there at once.
fn find(holdings: &Holdings, session: SessionId, item: i32, pocket: Pocket) -> (Source, i32) {
    let Belongings { worn, bank_gold, locker, .. } = holdings.belongings();
    match pocket {
        Pocket::Inventory => (Source::Inventory(session), holdings.amount(item)),
        Pocket::Worn => {
            let slot = outfit::slot_of_worn(worn, item, 0).map(|(slot, _)| slot);
            (Source::Worn(session, slot.unwrap_or(0)), slot.is_some().into())
        }
        Pocket::Bank => (Source::Bank(session), if item == GOLD { *bank_gold } else { 0 }),
        Pocket::Locker => (Source::Locker(session), locker.get(&item).copied().unwrap_or(0)),
    }
}

fn explain(refusal: ledger::Refusal) -> String {
    match refusal {
        ledger::Refusal::StoreBehind => "the database is behind; try again in a moment".into(),
        _ => "the world no longer has that item".into(),
    }
}

/// Makes a change in full, or none of it.
fn amend(
    ledger: &mut Ledger<'_>,
    session: SessionId,
    name: &str,
    amendment: &Amendment,
    note: String,
) -> Verdict {
    let (content, why) = (ledger.content, Cause::Admin.noted(note));
    let holdings = ledger.owners.owner(session).ok_or(format!("{name} has gone"))?.holdings;
    match *amendment {
        Amendment::Give { item, amount } => {
            let (to, thing) = (Sink::InventoryIgnoringWeight(session), content.item_name(item));
            let room = match ledger.movable(item, amount, Source::Made, to) {
                Err(ledger::Refusal::TooHeavy) => 0,
                room => room.map_err(explain)?,
            };
            if room < amount {
                return Err(format!(
                    "the inventory of {name} has room for {room} more {thing}, not {amount}"
                ));
            }
            ledger.transfer(why, item, amount, Source::Made, to).map_err(explain)?;
            Ok(format!("Gave {name} {amount} {thing}."))
        }
        Amendment::Take { item, amount, from } => {
            let ((source, held), thing) =
                (find(holdings, session, item, from), content.item_name(item));
            if held < amount {
                let has = |pocket: &Pocket| {
                    *pocket != from && find(holdings, session, item, *pocket).1 > 0
                };
                let elsewhere = Pocket::ALL.into_iter().find(has);
                let hint = elsewhere.map(|it| format!("; try {:?}", it.key())).unwrap_or_default();
                return Err(format!(
                    "{name} has {held} {thing} in {:?}, not {amount}{hint}",
                    from.key()
                ));
            }
            let most = ledger.movable(item, amount, source, Sink::Gone).map_err(explain)?;
            if most < amount {
                return Err(format!("at most {most} can be taken at once"));
            }
            ledger.transfer(why, item, amount, source, Sink::Gone).map_err(explain)?;
            Ok(format!("Took {amount} {thing} from {name}."))
        }
        Amendment::Quest { quest, ref state } => {
            let mut progress =
                holdings.belongings().quests.get(&quest).cloned().unwrap_or_default();
            progress.move_later(state);
            ledger.set_quest(session, quest, Some(progress)).map_err(explain)?;
            Ok(format!("Put {name} in the state {state} of quest {quest}."))
        }
    }
}

/// Changes a character that is on a map, and tells its client.
pub(super) fn obey(
    Moderation { scene, quests, .. }: Moderation<'_>,
    session: SessionId,
    amendment: &Amendment,
    request: Option<Box<HelpRequest>>,
) -> Outcome {
    let player = scene.player(session)?;
    let (name, holdings) = (player.character.name.clone(), &player.character.holdings);
    let worn = holdings.belongings().worn;
    if let Amendment::Take { item, amount, from: Pocket::Inventory } = *amendment
        && amount <= holdings.amount(item)
        && player.trade.as_ref().is_some_and(|trade| trade.offer.contains_key(&item))
    {
        scene.cancel_trade(session);
    }
    let note = request.as_ref().map(|request| request.note()).unwrap_or_default();
    let verdict = amend(&mut scene.ledger(), session, &name, amendment, note);
    for change in request.iter().flat_map(|it| it.answered(scene.now_ms, verdict.clone())) {
        scene.effects.save(change, []);
    }
    match *amendment {
        _ if verdict.is_err() => {}
        Amendment::Give { item, amount } => changes::tell_of_gain(scene, session, item, amount)?,
        Amendment::Take { item, from: Pocket::Inventory, .. } => {
            changes::tell_of_loss(scene, session, item)?
        }
        Amendment::Take { item, from: Pocket::Worn, .. } => {
            tell_of_lost_gear(scene, session, &worn, item)?
        }
        // A client learns what is in the bank or the locker when it next opens them.
        Amendment::Take { .. } => {}
        Amendment::Quest { quest, .. } => quests.note_outside_change(session, quest),
    }
    Ok(())
}

/// No packet destroys one worn item, so the client is told that it came off and was then taken.
fn tell_of_lost_gear(scene: &mut Scene, session: SessionId, worn: &Worn, item_id: i32) -> Outcome {
    let (slot, sub_loc) = outfit::slot_of_worn(worn, item_id, 0).unwrap_or_default();
    belongings::show_change(scene, session, outfit::is_visible(slot), |change, stats| {
        PaperdollRemoveServerPacket { change, item_id, sub_loc, stats }
    })?;
    changes::tell_of_loss(scene, session, item_id)
}

/// A character that is on no map.
struct Absent {
    id: i32,
    holdings: Holdings,
}

impl Owners for Absent {
    fn owner(&self, _: SessionId) -> Option<Owner<'_>> {
        Some(Owner { character: self.id, holdings: &self.holdings, max_weight: 0, offer: None })
    }

    fn holdings_mut(&mut self, _: SessionId) -> Option<(i32, &mut Holdings)> {
        Some((self.id, &mut self.holdings))
    }

    fn note_change(&mut self, _: SessionId) {}
}

/// Returns the batch that changes a stored character and answers the request.
pub fn batch_for_absent(
    content: &Content,
    now_ms: i64,
    record: CharacterRecord,
    amendment: &Amendment,
    request: &HelpRequest,
) -> Batch {
    let CharacterRecord { id, name, progress, items, belongings, .. } = record;
    let (map, mut saves) = (Map::nirvana(), Saves::default());
    let mut ledger = Ledger {
        content,
        map: &map,
        now_ms,
        store: Health::Keeping,
        owners: &mut Absent { id, holdings: Holdings::new(progress, items, belongings) },
        ground: &mut Ground::new(content, &map, MapRecord::default()),
        chests: &mut Chests::default(),
        saves: &mut saves,
    };
    let verdict = amend(&mut ledger, SessionId(0), &name, amendment, request.note());
    saves.into_parts().0.into_iter().chain(request.answered(now_ms, verdict)).collect()
}
