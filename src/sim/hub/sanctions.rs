//! Brings a sanction to a character, whether it is in the game, at the menu or offline.
//!
//! The hub saves each sanction at once. A session or a map that holds a copy of the character could
//! overwrite that save, so the sanction also stays pending until it is applied to the copy.

use super::Hub;
use crate::records::{Change, CharacterRecord, Sanction};
use crate::sim::character::Profile;
use crate::sim::{Order, SessionId};

/// A character of an account that is logged in.
pub(super) struct Playable {
    pub id: i32,
    pub name: String,
    pub admin: i32,
}

impl Hub {
    /// Saves a sanction and delivers it. Returns whether a map will answer `author`.
    pub(super) fn impose(
        &mut self,
        account: Option<i32>,
        character: i32,
        sanction: Sanction,
        author: Option<SessionId>,
    ) -> bool {
        let playing = self.members.iter().find(|(_, member)| member.character == character);
        let playing = playing.map(|(session, _)| *session);
        self.effects.save(Change::Sanction { character, sanction }, playing);
        self.levels_given += u64::from(matches!(sanction, Sanction::Level(_)));
        if let Some(session) = playing.or_else(|| self.leases.get(&account?).copied()) {
            self.deliver(session, character, sanction, author);
        }
        playing.is_some()
    }

    /// Passes a sanction that is already saved to the session that holds the character's account.
    pub(super) fn deliver(
        &mut self,
        session: SessionId,
        character: i32,
        sanction: Sanction,
        author: Option<SessionId>,
    ) {
        let Some(connection) = self.connections.get_mut(&session) else { return };
        if let Sanction::Level(level) = sanction
            && let Some(playable) = connection.characters.iter_mut().find(|it| it.id == character)
        {
            playable.admin = level;
        }
        match self.members.get_mut(&session) {
            None => connection.pending.push((character, sanction)),
            // A session never returns to the menu, so its other characters count as offline.
            Some(member) if member.character != character => {}
            Some(member) => {
                connection.pending.push((character, sanction));
                if let Sanction::Move(to) = sanction {
                    member.bound_for = Some(to.map);
                }
                let profile = member.listing.profile.clone();
                self.update_profile(session, profile);
                self.order(session, Order::Sanction { author, sanction });
            }
        }
    }

    /// Applies pending sanctions to the records at a session's menu, and remembers which characters
    /// the session has.
    pub fn update_menu(&mut self, session: SessionId, records: &mut [CharacterRecord]) {
        let Some(connection) = self.connections.get_mut(&session) else { return };
        for (character, sanction) in connection.pending.drain(..) {
            records.iter_mut().filter(|it| it.id == character).for_each(|it| sanction.apply(it));
        }
        let playable =
            |it: &CharacterRecord| Playable { id: it.id, name: it.name.clone(), admin: it.admin };
        connection.characters = records.iter().map(playable).collect();
    }

    /// Returns the session that holds a character's account, if it has not entered the game yet.
    pub fn menu_of(&self, name: &str) -> Option<SessionId> {
        let mut at_menus = self.connections.iter().filter(|(it, _)| !self.members.contains_key(it));
        let found = at_menus.find(|(_, it)| it.characters.iter().any(|it| it.name == name));
        found.map(|(session, _)| *session)
    }

    /// Hands a character's first map the sanctions that came while its client was downloading.
    pub(super) fn deliver_pending(&mut self, session: SessionId) {
        let pending = self.connections.get_mut(&session).map(|it| std::mem::take(&mut it.pending));
        for (character, sanction) in pending.into_iter().flatten() {
            self.deliver(session, character, sanction, None);
        }
    }

    pub(super) fn pending(&self, session: SessionId) -> impl Iterator<Item = Sanction> {
        let pending = self.connections.get(&session).into_iter().flat_map(|it| &it.pending);
        pending.map(|(_, sanction)| *sanction)
    }

    /// Notes a profile that a map reports, and applies the sanctions that the map has yet to hear
    /// of.
    pub(super) fn update_profile(&mut self, session: SessionId, mut profile: Profile) {
        for sanction in self.pending(session) {
            match sanction {
                Sanction::Mute { until_ms } => profile.muted_until_ms = until_ms,
                Sanction::Freeze(is_frozen) => profile.frozen = is_frozen,
                Sanction::Level(level) => profile.admin = level,
                Sanction::Move(_) => {}
            }
        }
        let Some(member) = self.members.get_mut(&session) else { return };
        let vanishes = profile.hidden && !member.listing.profile.hidden;
        member.listing.profile = profile;
        // To other players, hiding must look like logging out.
        if vanishes {
            member.party_requests.clear();
            (member.founding, member.application) = (None, None);
            self.leave_party(session);
        }
    }

    /// Notes that the map has carried out the oldest pending sanction.
    pub(super) fn confirm_sanction(&mut self, session: SessionId) {
        if let Some(connection) = self.connections.get_mut(&session)
            && !connection.pending.is_empty()
        {
            connection.pending.remove(0);
        }
    }

    /// Saves again the sanctions that were still pending when a character left, so that they are
    /// committed after its last save.
    pub(super) fn save_pending(&mut self, pending: Vec<(i32, Sanction)>) {
        // No map saves a level, and the command line may have given a newer one.
        for (character, sanction) in
            pending.into_iter().filter(|(_, sanction)| !matches!(sanction, Sanction::Level(_)))
        {
            self.effects.save(Change::Sanction { character, sanction }, []);
        }
    }

    /// Returns whether a player is in jail. A player counts as jailed as soon as the command is
    /// given, even if their client delays the warp.
    pub(super) fn is_jailed(&self, session: SessionId) -> bool {
        self.members.get(&session).is_some_and(|member| {
            self.context.content.is_jail(member.bound_for.unwrap_or(member.listing.map))
        })
    }

    /// If `map` is the jail, makes a player who died there respawn in the cell. Returns whether it
    /// did so.
    pub fn keep_in_jail(&mut self, session: SessionId, map: i32) -> bool {
        let cell = self.context.content.town.jail.filter(|jail| jail.map == map);
        let character = self.members.get(&session).map(|member| member.character);
        cell.zip(character).is_some_and(|(cell, character)| {
            self.impose(None, character, Sanction::Move(cell), None)
        })
    }
}
