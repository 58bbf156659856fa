//! Players whose clients got their files before a reload added to the world.
//!
//! No packet gives a client new files during play, so such a player plays on without what is new.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Mail, Player, Scene};
use crate::content::{Content, notice};
use crate::sim::SessionId;

/// The runs of ids that a pub has no record for, each as its first and last.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gaps(Vec<(i32, i32)>);

impl Gaps {
    fn of<T>(records: &BTreeMap<i32, T>) -> Self {
        let befores = [0].into_iter().chain(records.keys().copied());
        let afters = records.keys().copied().chain([i32::MAX]);
        let gaps = befores.zip(afters).map(|(before, after)| (before + 1, after - 1));
        Self(gaps.filter(|(first, last)| first <= last).collect())
    }

    pub fn contains(&self, id: i32) -> bool {
        self.0.iter().any(|(first, last)| (*first..=*last).contains(&id))
    }

    fn hide_any_of<T>(&self, records: &BTreeMap<i32, T>) -> bool {
        self.0
            .iter()
            .any(|(first, last)| records.range(first..).next().is_some_and(|(id, _)| id <= last))
    }
}

/// The ids that a client's files lack. By default they lack none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingIds {
    pub items: Gaps,
    pub npcs: Gaps,
    pub spells: Gaps,
    pub classes: Gaps,
    /// Whether the world now uses any of the missing ids. The player is told when this becomes
    /// true.
    are_in_use: bool,
}

impl MissingIds {
    /// Returns the missing ids of a client that has the files of this content.
    pub fn of(content: &Content) -> Self {
        Self {
            items: Gaps::of(&content.items),
            npcs: Gaps::of(&content.npcs),
            spells: Gaps::of(&content.spells),
            classes: Gaps::of(&content.classes),
            are_in_use: false,
        }
    }

    fn hide_any_of(&self, content: &Content) -> bool {
        self.items.hide_any_of(&content.items)
            || self.npcs.hide_any_of(&content.npcs)
            || self.spells.hide_any_of(&content.spells)
            || self.classes.hide_any_of(&content.classes)
    }
}

impl Player {
    /// Returns whether the player's client can draw a kind of NPC. If not, the player and the NPC
    /// cannot fight each other.
    pub fn knows_npc(&self, kind: i32) -> bool {
        !self.missing.npcs.contains(kind)
    }
}

impl Scene {
    /// Says whether an item is newer than a player's files.
    pub fn lacks_item(&self, session: SessionId, id: i32) -> bool {
        self.players.get(&session).is_some_and(|player| player.missing.items.contains(id))
    }

    /// Tells the session to leave out of its packets the ids that the client lacks, once the world
    /// uses any of them. Returns true only the first time that this happens.
    pub fn note_old_files(&mut self, session: SessionId) -> bool {
        let Some(Player { missing, .. }) = self.players.get_mut(&session) else { return false };
        let is_news = !missing.are_in_use && missing.hide_any_of(&self.content);
        if is_news {
            missing.are_in_use = true;
            self.effects.mail(session, Mail::OldFiles(Box::new(missing.clone())));
        }
        is_news
    }

    pub fn tell_of_old_files(&mut self, session: SessionId) {
        self.say_as_server(session, &notice::old_files());
    }
}
