//! What spans maps: who is connected, who holds each account, who is in the game,
//! their parties, guilds, boards and chat, and the commands of admins.

mod attempts;
mod boards;
mod chat;
pub(crate) mod command;
mod connections;
mod guild;
mod party;
#[cfg(test)]
mod party_tests;
mod review;
mod sanctions;
#[cfg(test)]
mod tests;
mod ties;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use eolib::protocol::net::server::{MessageOpenServerPacket, TalkServerServerPacket};

pub(crate) use self::attempts::Attempt;
use self::connections::Connection;
pub(crate) use self::connections::{ConnectionIds, EntryRefusal};
use super::{Character, Effects, Mail, Order, SessionId};
use crate::content::notice::{self, Notice};
use crate::content::settings::Limits;
use crate::content::{Content, Spot, World};
use crate::protocol::{Bundle, Packet, Raw};
use crate::records::{Health, Sanction, Society};
use crate::sim::character::Profile;
use crate::sim::scene::{HubRequest, PartyId};

/// A line of the online list.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Listing {
    pub name: String,
    pub level: i32,
    pub profile: Profile,
    /// Padded.
    pub guild_tag: String,
    pub map: i32,
    pub hp_percentage: i32,
    pub party: Option<PartyId>,
}

/// A player who is in the game.
#[derive(Default)]
struct Member {
    listing: Listing,
    /// The id of their character.
    character: i32,
    /// Where they would respawn, as of their last arrival.
    home: Spot,
    /// The map that a sanction is sending them to.
    bound_for: Option<i32>,
    asked: Vec<party::Asked>,
    refuses_whispers: bool,
    paid_until_ms: i64,
    /// How many lines of global chat there had been when they came.
    lines_missed: u64,
    founding: Option<guild::Founding>,
    application: Option<guild::Application>,
}

/// What the hub must be told before a call, since it has no clock and no store.
#[derive(Clone)]
pub(crate) struct Context {
    pub content: Arc<Content>,
    pub now_ms: i64,
    pub store: Health,
}

/// To drive it: make each call through [`Hub::at`], and carry out the effects before the next.
pub(crate) struct Hub {
    max_players: usize,
    max_per_address: usize,
    limits: Limits,
    attempts: attempts::Attempts,
    connections: BTreeMap<SessionId, Connection>,
    per_address: BTreeMap<IpAddr, usize>,
    /// Who holds each account.
    leases: BTreeMap<i32, SessionId>,
    /// How many admin levels it has saved, by which a review knows that it is outdated.
    levels_given: u64,
    player_ids: BTreeMap<i32, SessionId>,
    members: BTreeMap<SessionId, Member>,
    names: BTreeMap<String, SessionId>,
    /// The members of each, its leader first.
    parties: BTreeMap<PartyId, Vec<SessionId>>,
    last_party: PartyId,
    backlog: chat::Backlog,
    is_global_locked: bool,
    society: Society,
    /// At most one for each player.
    bills: BTreeMap<SessionId, guild::Bill>,
    started_ms: i64,
    context: Context,
    effects: Effects,
    last: ConnectionIds,
}

impl Hub {
    pub fn new(world: &World, society: Society, now_ms: i64) -> Self {
        let settings = &world.settings;
        Self {
            max_players: settings.max_players,
            max_per_address: settings.max_connections_per_ip,
            limits: settings.limits,
            attempts: attempts::Attempts::default(),
            connections: BTreeMap::new(),
            per_address: BTreeMap::new(),
            leases: BTreeMap::new(),
            levels_given: 0,
            player_ids: BTreeMap::new(),
            members: BTreeMap::new(),
            names: BTreeMap::new(),
            parties: BTreeMap::new(),
            last_party: PartyId::default(),
            backlog: chat::Backlog::default(),
            is_global_locked: false,
            society,
            bills: BTreeMap::new(),
            started_ms: now_ms,
            context: Context { content: world.content.clone(), now_ms, store: Health::Keeping },
            effects: Effects::default(),
            last: ConnectionIds { session: SessionId(0), player_id: 0 },
        }
    }

    pub fn at<T>(&mut self, context: Context, call: impl FnOnce(&mut Self) -> T) -> (T, Effects) {
        self.context = context;
        (call(self), std::mem::take(&mut self.effects))
    }

    /// Notes a character's arrival on a map, and gives it its ties. With `is_passing` it is bound
    /// for another. Returns how many sanctions its session has just been sent.
    pub fn note_arrival(
        &mut self,
        session: SessionId,
        character: &mut Character,
        is_passing: bool,
    ) -> usize {
        character.ties = self.ties(&character.name);
        let is_being_moved =
            is_passing || self.pending(session).any(|it| matches!(it, Sanction::Move(_)));
        let is_entering = !self.members.contains_key(&session);
        let member = self.members.entry(session).or_insert_with(|| {
            self.names.insert(character.name.clone(), session);
            let listing = Listing { name: character.name.clone(), ..Listing::default() };
            Member { listing, lines_missed: self.backlog.count, ..Member::default() }
        });
        (member.character, member.home) = (character.id, character.home(&self.context.content));
        member.bound_for.take_if(|_| !is_being_moved);
        let Listing { guild_tag, map, .. } = &mut member.listing;
        (*guild_tag, *map) = (character.ties.guild.padded_tag(), character.standing.spot.map);
        if is_entering {
            self.deliver_pending(session);
        }
        self.describe(session, character.profile());
        self.report(session, character.holdings.progress().level, character.hp_percentage());
        if is_entering { self.pending(session).count() } else { 0 }
    }

    pub fn online(&self) -> impl Iterator<Item = &Listing> {
        self.members.values().map(|member| &member.listing)
    }

    pub fn handle(&mut self, session: SessionId, request: HubRequest) -> Option<()> {
        let (now_ms, most) = (self.context.now_ms, self.context.content.rules.max_party_size);
        match request {
            HubRequest::Report { level, hp_percentage } => {
                self.report(session, level, hp_percentage)
            }
            HubRequest::Describe(profile) => {
                self.describe(session, profile);
                Some(())
            }
            HubRequest::Sanctioned => self.confirm_sanction(session),
            // Saved again, so that of two that cross the database ends on the same one as the hub.
            HubRequest::Note(change) => {
                self.save_change(session, *change);
                Some(())
            }
            HubRequest::Billed { is_paid } => self.settle_bill(session, is_paid),
            HubRequest::Relay { to, packets } => self
                .members
                .contains_key(&to)
                .then(|| self.effects.mail(to, Mail::Packets(Bundle::from_iter(packets)))),
            HubRequest::Fetch { whom, to } => self.fetch(whom, to),
            HubRequest::Guild(request) => self.handle_guild(session, request),
            HubRequest::Board(board, request) => self.handle_board(session, board, request),
            HubRequest::WriteToAdmins { about, message } => {
                self.write_to_admins(session, about, &message)
            }
            HubRequest::QuakeWorld { strength } => {
                self.send(self.everyone(), &crate::sim::scene::quake(strength))
            }
            HubRequest::AskForParty { whom, kind } => {
                self.may_ask(session)?;
                self.ask_for_party(session, whom, kind, most, now_ms)
            }
            HubRequest::AcceptParty { asker_id, kind } => {
                self.accept_party(session, asker_id, kind, most, now_ms)
            }
            HubRequest::RemoveFromParty { player_id } => self.remove_from_party(session, player_id),
            HubRequest::ListParty => self.list_party(session),
            HubRequest::Say(channel, message) => self.say(session, channel, &message),
            HubRequest::AllowWhispers(allows) => {
                self.members.get_mut(&session).map(|member| member.refuses_whispers = !allows)
            }
            HubRequest::OpenGlobal => self.send_backlog(session),
            HubRequest::Find(name) => self.find(session, &name),
        }
    }

    fn everyone(&self) -> Vec<SessionId> {
        self.members.keys().copied().collect()
    }

    fn name(&self, session: SessionId) -> Option<&str> {
        Some(&self.members.get(&session)?.listing.name)
    }

    fn is_hidden(&self, session: SessionId) -> bool {
        self.members.get(&session).is_some_and(|member| member.listing.profile.hidden)
    }

    fn order(&mut self, session: SessionId, order: Order) -> Option<()> {
        self.members.get(&session)?;
        self.effects.mail(session, Mail::Order(order.into()));
        Some(())
    }

    fn player_id(&self, session: SessionId) -> Option<i32> {
        Some(self.connections.get(&session)?.player_id)
    }

    fn send(
        &mut self,
        to: impl IntoIterator<Item = SessionId>,
        packet: &impl Packet,
    ) -> Option<()> {
        let raw = Raw::of(packet)?;
        for session in to {
            self.effects.mail(session, Mail::Packets(Bundle::from_iter([raw.clone()])));
        }
        Some(())
    }

    fn words(&self, notice: &Notice) -> String {
        self.context.content.wording.of(notice)
    }

    /// Always `None`, so that the caller can return it.
    fn refuse<T>(&mut self, session: SessionId, notice: Notice) -> Option<T> {
        self.send([session], &MessageOpenServerPacket { message: self.words(&notice) }).and(None)
    }

    /// As a line of chat from the server.
    fn proclaim(&mut self, to: impl IntoIterator<Item = SessionId>, notice: &Notice) -> Option<()> {
        self.send(to, &TalkServerServerPacket { message: self.words(notice) })
    }

    pub fn tell_everyone(&mut self, notice: &Notice) {
        self.proclaim(self.everyone(), notice);
    }

    /// Tells the player if not.
    fn can_save(&mut self, session: SessionId) -> Option<()> {
        if self.context.store == Health::Keeping {
            Some(())
        } else {
            self.refuse(session, notice::cannot_save())
        }
    }
}
