//! Judges a run from outside: by what the database holds, and by the packets that reach clients.
//!
//! Apart from running the ledger's own audit, it shares no code with the ledger. A finding is a panic, whose first word names the check.

mod told;
mod totals;

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::told::Possessions;
use self::totals::Count;
use super::tally::Tally;
use crate::bot::SharedClient;
use crate::protocol::Raw;
use crate::records::{Change, Kill, MemoryStore};

/// What one connection has been told.
pub(super) struct Witness {
    player_id: i32,
    packets: u64,
    /// The connection's character, and the last place in its history that the client was told of.
    place: Option<(i32, usize)>,
}

impl Witness {
    pub fn new(player_id: i32) -> Self {
        Self { player_id, packets: 0, place: None }
    }
}

#[derive(Default)]
pub(super) struct Auditor {
    count: Count,
    /// For each character id, every state of its possessions that was committed, oldest first.
    histories: BTreeMap<i32, Vec<Possessions>>,
    /// Drops that are committed and not yet announced, as owner, item and amount.
    loot: Vec<(i32, i32, i32)>,
}

impl Auditor {
    /// Checks the database after a batch that was made at `made_ms`, or after a query.
    pub fn inspect(&mut self, store: &MemoryStore, batch: &[Change], made_ms: i64) {
        let mut changed_a_character = false;
        for (id, (_, record)) in &store.characters {
            let (history, possessions) =
                (self.histories.entry(*id).or_default(), Possessions::of(record));
            if history.last() != Some(&possessions) {
                history.push(possessions);
                changed_a_character = true;
            }
        }
        for change in batch {
            if let Change::Kill(Kill { drops, .. }) = change {
                self.loot
                    .extend(drops.iter().map(|(it, owner)| (owner.character, it.item, it.amount)));
            }
        }
        self.count.balance(store, batch, made_ms, changed_a_character);
        let unexplained = store.audit();
        assert!(unexplained.is_empty(), "ledger: {batch:?} leaves {unexplained:?}");
    }

    pub fn check_nobody_is_twice<'a>(names: impl Iterator<Item = &'a str>) {
        let mut seen = BTreeSet::new();
        for name in names {
            assert!(seen.insert(name), "twice: there are two of {name}");
        }
    }

    /// Reads what has reached a client since the last call.
    pub fn listen(&mut self, witness: &mut Witness, client: &SharedClient, tally: &mut Tally) {
        for raw in client.packets_from(witness.packets) {
            witness.packets += 1;
            tally.digest = xxh3_64_with_seed(&raw.body, tally.digest);
            self.hear_of_the_menu(witness, &raw);
            self.hear_of_loot(witness, &raw);
            if let Some(kind) = self.hear_of_holdings(witness, &raw) {
                *tally.moves.entry(kind).or_default() += 1;
            }
        }
    }

    /// Checks a menu packet. A login starts from the newest committed state, which may include
    /// moves that a fault left unannounced.
    fn hear_of_the_menu(&self, witness: &mut Witness, raw: &Raw) {
        if let Some(WelcomeReplyServerPacket {
            welcome_code_data: Some(Welcome::SelectCharacter(data)),
            ..
        }) = raw.read()
        {
            witness.place = Some((data.character_id, self.histories[&data.character_id].len() - 1));
        } else if let Some(CharacterReplyServerPacket { reply_code, .. }) = raw.read() {
            // No two players want the same name.
            assert!(reply_code != CharacterReply::Exists, "told: a free name was called taken");
        }
    }

    fn hear_of_loot(&mut self, witness: &Witness, raw: &Raw) {
        let levelled = raw.read().map(|kill: NpcAcceptServerPacket| kill.npc_killed_data);
        let kill = levelled.or(raw.read().map(|kill: NpcSpecServerPacket| kill.npc_killed_data));
        if let (Some(kill), Some((character, _))) = (kill, witness.place)
            && kill.killer_id == witness.player_id
            && kill.drop_id != 0
        {
            let drop = (character, kill.drop_id, kill.drop_amount);
            let saved = self.loot.iter().position(|saved| *saved == drop);
            self.loot.remove(saved.unwrap_or_else(|| panic!("told: of unsaved loot {drop:?}")));
        }
    }

    /// Checks that a player is told each committed state in order, and no other state. This shows
    /// that a crash cannot undo what was told, and that no half of a move is saved alone. Returns
    /// the kind of move.
    fn hear_of_holdings(&self, witness: &mut Witness, raw: &Raw) -> Option<&'static str> {
        let (character, place) = witness.place.as_mut()?;
        let history = &self.histories[character];
        let (kind, told) = history[*place].after(raw, witness.player_id)?;
        if told == history[*place] {
            return None;
        }
        *place += 1;
        let cause = match history.get(*place) {
            Some(next) if *next == told => return Some(kind),
            None => "before it was committed",
            Some(_) if history[*place..].contains(&told) => {
                "though it was saved in parts, or behind another"
            }
            Some(_) => "though something else was saved",
        };
        panic!(
            "told: character {character} heard of a move ({kind}) {cause}\n  had {:?}\n told {told:?}\nsaved {:?}",
            history[*place - 1],
            &history[*place..],
        );
    }

    pub fn untold(&self, witness: &Witness) -> Option<String> {
        let (character, place) = witness.place?;
        let next = self.histories[&character].get(place + 1)?;
        Some(format!("told: character {character} never heard of {next:?}"))
    }
}
