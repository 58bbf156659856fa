//! Which NPCs open each of the source's shops, trainers or inns.

use std::collections::BTreeSet;

use eolib::protocol::r#pub::{EnfRecord, NpcType};

use super::pubs::Pubs;
use crate::content::report::{Place, Report};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Keyed {
    ByNpc,
    #[default]
    ByBehavior,
    /// The key may be either kind of id. reoserv reads an epf file's keys as behaviour ids, but the
    /// editors of those files wrote NPC ids.
    InDoubt,
}

/// Returns the NPCs that open each table, by the table's key. Of two tables with one key, the old
/// servers use the first.
pub(super) fn keepers(
    keys: &[(Option<i32>, Keyed, &Place)],
    wanted: NpcType,
    pubs: &Pubs,
    report: &mut Report,
) -> Vec<BTreeSet<i32>> {
    let records = pubs.npcs.records::<EnfRecord>();
    let npcs = Vec::from_iter(records.filter(|(_, record)| record.r#type == wanted));
    let [by_npc, by_behavior] = [Keyed::ByNpc, Keyed::ByBehavior].map(|keyed| {
        let mut free = npcs.clone();
        let opened = keys.iter().map(|(key, ..)| {
            let opens = |(id, record): &mut (i32, EnfRecord)| {
                *key == Some(if keyed == Keyed::ByNpc { *id } else { record.behavior_id })
            };
            BTreeSet::from_iter(free.extract_if(.., opens).map(|(id, _)| id))
        });
        Vec::from_iter(opened)
    });
    let [as_npcs, as_behaviors] = [&by_npc, &by_behavior].map(|sets| sets.iter().flatten().count());
    match keys.first() {
        Some((_, Keyed::ByNpc, _)) => by_npc,
        Some((_, Keyed::InDoubt, place)) if as_npcs > as_behaviors => {
            report.warn(
                place,
                format!("its keys match {as_npcs} NPCs by id and {as_behaviors} by behaviour id, so they are read as NPC ids, although reoserv would not"),
            );
            by_npc
        }
        _ => by_behavior,
    }
}
