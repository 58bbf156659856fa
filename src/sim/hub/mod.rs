//! The hub holds what spans maps: who is connected, who holds each account, who is in the game,
//! their parties, guilds, boards and chat, and the commands of admins.

mod attempts;
mod boards;
mod chat;
pub(crate) mod command;
mod connections;
mod guild;
mod help;
#[cfg(test)]
mod help_tests;
mod online;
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
pub(crate) use self::help::HelpStep;
use super::{Character, Effects, Mail, Order, SessionId};
use crate::content::notice::{self, Notice};
use crate::content::settings::{Limits, SocietyRules};
use crate::content::{Content, Spot, World};
use crate::protocol::{Bundle, Packet, Raw};
use crate::records::{Health, Sanction, Society};
use crate::sim::character::Profile;
use crate::sim::scene::{AdminAction, HubRequest, Outcome, PartyId, Refusal, quake, refuse};

/// A line of the online list.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Listing {
    pub name: String,
    pub level: i32,
    pub profile: Profile,
    /// The tag is padded to three characters, as packets carry it.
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
    party_requests: Vec<party::PartyRequest>,
    refuses_whispers: bool,
    /// The rate limiter's clock. Each line or request moves it forward, and is refused if it is too
    /// far ahead of the present.
    rate_limit_ms: i64,
    /// How many lines of global chat there had been when the player came.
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

/// The state that all maps share. Make each call through [`Hub::at`], and carry out its effects
/// before the next.
pub(crate) struct Hub {
    max_players: usize,
    max_per_address: usize,
    limits: Limits,
    attempts: attempts::Attempts,
    connections: BTreeMap<SessionId, Connection>,
    per_address: BTreeMap<IpAddr, usize>,
    /// The session that holds each account.
    leases: BTreeMap<i32, SessionId>,
    /// How many admin level changes the hub has saved. A review is outdated if this changes while
    /// it runs.
    levels_given: u64,
    player_ids: BTreeMap<i32, SessionId>,
    members: BTreeMap<SessionId, Member>,
    names: BTreeMap<String, SessionId>,
    /// The members of each party, its leader first.
    parties: BTreeMap<PartyId, Vec<SessionId>>,
    last_party: PartyId,
    backlog: chat::Backlog,
    is_global_locked: bool,
    society: Society,
    /// The payments that maps have yet to confirm, at most one for each player.
    bills: BTreeMap<SessionId, guild::Bill>,
    /// The key of the request for help that waits for a session to obey it, or to end.
    awaited_help: Option<(String, SessionId)>,
    started_ms: i64,
    context: Context,
    effects: Effects,
    last: ConnectionIds,
    online_lists: online::Lists,
    /// What the hub was last asked to do, for the log of slow steps.
    pub cause: &'static str,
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
            awaited_help: None,
            started_ms: now_ms,
            context: Context { content: world.content.clone(), now_ms, store: Health::Keeping },
            effects: Effects::default(),
            last: ConnectionIds { session: SessionId(0), player_id: 0 },
            online_lists: online::Lists::default(),
            cause: "",
        }
    }

    pub fn at<T>(&mut self, context: Context, call: impl FnOnce(&mut Self) -> T) -> (T, Effects) {
        self.context = context;
        (call(self), std::mem::take(&mut self.effects))
    }

    /// Records a character's arrival on a map, and fills in its guild and marriage. `is_passing`
    /// means that the character is on its way to another map. Returns how many sanctions its
    /// session has just been sent.
    pub fn note_arrival(
        &mut self,
        session: SessionId,
        character: &mut Character,
        is_passing: bool,
    ) -> usize {
        self.cause = "Arrive";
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
        self.update_profile(session, character.profile());
        self.update_vitals(session, character.holdings.progress().level, character.hp_percentage());
        if is_entering { self.pending(session).count() } else { 0 }
    }

    pub fn online(&self) -> impl Iterator<Item = &Listing> {
        self.members.values().map(|member| &member.listing)
    }

    /// Carries out a request, or tells the player why not.
    pub fn handle(&mut self, session: SessionId, request: HubRequest) {
        self.cause = request.name();
        let outcome = self.try_to_handle(session, request);
        self.explain(session, outcome);
    }

    fn try_to_handle(&mut self, session: SessionId, request: HubRequest) -> Outcome {
        match request {
            HubRequest::Report { level, hp_percentage } => {
                self.update_vitals(session, level, hp_percentage)
            }
            HubRequest::ProfileChanged(profile) => self.update_profile(session, profile),
            HubRequest::Sanctioned => self.confirm_sanction(session),
            HubRequest::Billed { is_paid } => self.settle_bill(session, is_paid),
            HubRequest::Relay { to, packets } => {
                if self.members.contains_key(&to) {
                    self.effects.mail(to, Mail::Packets(Bundle::from_iter(packets)));
                }
            }
            HubRequest::Fetch { whom, to } => {
                self.order(whom, Order::Command { author: None, action: AdminAction::Warp(to) })
            }
            HubRequest::Guild(request) => self.handle_guild(session, request)?,
            HubRequest::Board(board, request) => self.handle_board(session, board, request)?,
            HubRequest::WriteToAdmins { about, message } => {
                self.write_to_admins(session, about, &message)?
            }
            HubRequest::QuakeWorld { strength } => self.send(self.everyone(), &quake(strength)),
            HubRequest::AskForParty { whom, kind } => self.ask_for_party(session, whom, kind)?,
            HubRequest::AcceptParty { asker_id, kind } => {
                self.accept_party(session, asker_id, kind)?
            }
            HubRequest::RemoveFromParty { player_id } => {
                self.remove_from_party(session, player_id)?
            }
            HubRequest::ListParty => self.list_party(session),
            HubRequest::Say(channel, message) => self.say(session, channel, &message)?,
            HubRequest::AllowWhispers(allows) => {
                self.member_mut(session)?.refuses_whispers = !allows
            }
            HubRequest::OpenGlobal => self.send_backlog(session)?,
            HubRequest::Find(name) => self.find(session, &name)?,
        }
        Ok(())
    }

    /// Tells a player why their request was refused, if it was.
    fn explain(&mut self, session: SessionId, outcome: Outcome) {
        match outcome {
            Ok(()) | Err(Refusal::Ignored) => {}
            Err(Refusal::Notice(notice)) => self.notify([session], &notice),
            Err(Refusal::Reply(packet)) => self.send_raw([session], &packet),
            // The hub has no ledger, so either of these is a bug.
            Err(refusal @ (Refusal::Missing | Refusal::Ledger(_))) => {
                tracing::error!("a rule of the hub failed: {refusal:?}");
                debug_assert!(false, "a rule of the hub failed: {refusal:?}");
            }
        }
    }

    fn rules(&self) -> &SocietyRules {
        &self.context.content.rules.society
    }

    fn everyone(&self) -> Vec<SessionId> {
        self.members.keys().copied().collect()
    }

    /// Returns a player who is in the game. A request from or about anyone else is ignored.
    fn member(&self, session: SessionId) -> Outcome<&Member> {
        self.members.get(&session).ok_or(Refusal::Ignored)
    }

    fn member_mut(&mut self, session: SessionId) -> Outcome<&mut Member> {
        self.members.get_mut(&session).ok_or(Refusal::Ignored)
    }

    fn name(&self, session: SessionId) -> Outcome<&str> {
        Ok(&self.member(session)?.listing.name)
    }

    fn player_id(&self, session: SessionId) -> Outcome<i32> {
        Ok(self.connections.get(&session).ok_or(Refusal::Ignored)?.player_id)
    }

    fn is_hidden(&self, session: SessionId) -> bool {
        self.member(session).is_ok_and(|member| member.listing.profile.hidden)
    }

    fn require_visible(&self, session: SessionId) -> Outcome {
        if self.is_hidden(session) { refuse(notice::not_while_hidden()) } else { Ok(()) }
    }

    /// Refuses while the store is behind.
    fn can_save(&self) -> Outcome {
        if self.context.store == Health::Keeping { Ok(()) } else { refuse(notice::cannot_save()) }
    }

    /// Gives an order to a player's map, if they are still in the game.
    fn order(&mut self, session: SessionId, order: Order) {
        if self.members.contains_key(&session) {
            self.effects.mail(session, Mail::Order(order.into()));
        }
    }

    fn send(&mut self, to: impl IntoIterator<Item = SessionId>, packet: &impl Packet) {
        if let Some(raw) = Raw::of(packet) {
            self.send_raw(to, &raw);
        }
    }

    fn send_raw(&mut self, to: impl IntoIterator<Item = SessionId>, raw: &Raw) {
        for session in to {
            self.effects.mail(session, Mail::Packets(Bundle::from_iter([raw.clone()])));
        }
    }

    fn words(&self, notice: &Notice) -> String {
        self.context.content.wording.of(notice)
    }

    /// Shows a notice in the status bar.
    fn notify(&mut self, to: impl IntoIterator<Item = SessionId>, notice: &Notice) {
        self.send(to, &MessageOpenServerPacket { message: self.words(notice) });
    }

    /// Sends a notice as a line of chat from the server.
    fn tell(&mut self, to: impl IntoIterator<Item = SessionId>, notice: &Notice) {
        self.send(to, &TalkServerServerPacket { message: self.words(notice) });
    }

    pub fn tell_everyone(&mut self, notice: &Notice) {
        self.cause = "Announcement";
        self.tell(self.everyone(), notice);
    }
}
