//! One connection's state machine: handshake, accounts, downloads, warps, limits, held packets.
//!
//! It is synchronous, and reaches the rest of the server only through [`Links`].

mod account;
mod characters;
mod cost;
mod greeting;
mod loading;
mod moderation;
mod old_files;
mod outbox;
mod refused;
mod renewal;
mod travel;
mod welcome;

use std::collections::VecDeque;
use std::ops::DerefMut;
use std::sync::Arc;

use bytes::BytesMut;
use eolib::protocol::net::server::{MessagePongServerPacket, TalkServerServerPacket};
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use rand::RngExt;

use self::account::{Account, Pending};
use self::outbox::Outbox;
pub(crate) use self::refused::Refused;
use self::travel::Visit;
use crate::content::settings::{Limits, Settings};
use crate::content::{Content, notice};
use crate::protocol::wire::ServerEnd;
use crate::protocol::{Bundle, MAX_SAFE_SHORT, Malformed, Packet, Raw, RawRef};
use crate::records::{Answer, Batch, BatchNumber, Health, Query};
use crate::sim::hub::command::{CommandReply, Operation, RunningCommand};
use crate::sim::hub::{ConnectionIds, Context, Hub};
use crate::sim::{Action, Character, Dice, Effects, HubRequest, Input, Mail, Order, PartyId, dice};

/// The range of session ids. A client would read an id below 10 as a verdict.
const SESSION_IDS: std::ops::RangeInclusive<i32> = 10..=MAX_SAFE_SHORT;

/// How long a request may wait for the store or for a password hash.
const JOB_TIMEOUT_MS: i64 = 60_000;

/// A client may send one second's allowance of packets at once. The rest wait in the socket.
const PACKET_BURST_US: i64 = 1_000_000;

/// What a session needs from its driver.
pub(crate) trait Links {
    fn hub(&self) -> impl DerefMut<Target = Hub>;
    /// Carries out the hub's effects. It is called with the hub locked, to keep the order.
    fn post(&self, effects: Effects);
    /// Returns the content as of the last reload.
    fn content(&self) -> Arc<Content>;
    fn store_health(&self) -> Health;
    fn count(&self, why: Refused);
    /// Queues a batch behind everything that maps have queued so far.
    fn save(&mut self, batch: Batch) -> BatchNumber;
    /// Has the queued batches committed without gathering more.
    fn hurry(&mut self);
    fn tell_map(&mut self, map: i32, input: Input);
    /// Starts slow work, which ends in [`Event::Done`]. There is one job at a time.
    fn start(&mut self, job: Job);
}

pub(crate) enum Job {
    Ask(Query),
    Hash { password: String },
    Verify { password: String, hash: String },
    Operate(Operation, RunningCommand),
}

pub(crate) enum Outcome {
    Answer(Answer),
    Hash(String),
    Verified(bool),
    Operated(CommandReply),
    Failed,
}

pub(crate) enum Event {
    /// Bytes were added to [`Session::input`], or [`Session::deadline_ms`] has come.
    Wake,
    Mail(Mail),
    Done(Outcome),
    /// Every batch up to this one is committed.
    Committed(BatchNumber),
    Close(String),
    /// The server is stopping, which a player is told before the close.
    Stop,
}

enum Stage {
    /// The session waits for `Init_Init`.
    Greeting,
    /// The session waits for `Connection_Accept`.
    Accepting,
    Lobby,
    /// The client has logged in.
    Menu,
    /// The client is downloading files. Its character is chosen, but is on no map.
    Chosen(Box<Character>),
    Playing(Visit),
    /// The session is closed, and keeps the account until this batch is committed.
    Saving(BatchNumber),
    Finished,
}

/// A menu request whose first step hands the client a session id for its second.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ticket {
    CreateAccount,
    CreateCharacter,
    DeleteCharacter,
    Enter,
}

fn changes_an_offer(raw: &Raw) -> bool {
    matches!((raw.family, raw.action), (F::Trade, A::Reply | A::Admin))
}

fn answers_a_step(raw: RawRef<'_>) -> bool {
    matches!((raw.family, raw.action), (F::Walk | F::Refresh, A::Reply) | (F::Warp, A::Request))
}

/// One connection's state machine.
///
/// To drive it, pass each [`Event`] to [`Session::handle`], and write out [`Session::output`]. Once
/// it [is closed](Session::is_closed), drop the socket, but go on passing mail and commits until it
/// [is finished](Session::is_finished). A session outlives its socket until the last save.
pub(crate) struct Session<L> {
    pub links: L,
    /// Bytes from the client that are not handled yet.
    pub input: BytesMut,
    ids: ConnectionIds,
    /// The content is taken afresh as a login or a warp begins, so that each sees one version to
    /// its end.
    content: Arc<Content>,
    dice: Dice,
    now_ms: i64,
    limits: Limits,
    wire: ServerEnd,
    outbox: Outbox,
    stage: Stage,
    /// The hardware id that the client gave in its handshake.
    hardware_id: String,
    account: Option<Account>,
    /// The stored hash that a password was last checked against.
    password_hash: String,
    /// The party that the hub last named, which each map is told when the character arrives.
    party: Option<PartyId>,
    /// The hub's orders are kept here, oldest first, until a map has obeyed them.
    orders: VecDeque<Box<Order>>,
    entered_ms: i64,
    /// The menu's tickets share this id, so that a double click cannot leave the client with a
    /// stale id.
    ticket_id: i32,
    tickets: Vec<Ticket>,
    /// The request whose job is under way, and its deadline. Later packets wait, so they are
    /// handled in order.
    pending: Option<(Pending, i64)>,
    attempts: account::Attempts,
    ping_ms: i64,
    next_ping_ms: i64,
    /// This time is in microseconds, since not every rate is a whole number of milliseconds apart.
    packets_paid_until_us: i64,
    /// The time at which the connection is closed unless the client has moved on, and the reason.
    overdue: Option<(i64, &'static str)>,
    is_closed: bool,
}

impl<L: Links> Session<L> {
    pub fn new(links: L, ids: ConnectionIds, settings: &Settings, seed: u64, now_ms: i64) -> Self {
        let Settings { ping_ms, limits, .. } = *settings;
        let mut dice = dice(seed, b's', ids.session.0);
        let ticket_id = dice.random_range(SESSION_IDS);
        Self {
            content: links.content(),
            links,
            input: BytesMut::new(),
            ids,
            dice,
            now_ms,
            limits,
            wire: ServerEnd::new(limits.frame_bytes),
            outbox: Outbox::new(limits.outbound_bytes),
            stage: Stage::Greeting,
            hardware_id: String::new(),
            account: None,
            password_hash: String::new(),
            party: None,
            orders: VecDeque::new(),
            entered_ms: now_ms,
            ticket_id,
            tickets: Vec::new(),
            pending: None,
            attempts: account::Attempts::default(),
            ping_ms,
            next_ping_ms: now_ms + ping_ms,
            packets_paid_until_us: 1000 * now_ms,
            overdue: Some((now_ms + limits.handshake_ms, "the handshake took too long")),
            is_closed: false,
        }
    }

    /// Returns the encrypted frames for the client. The driver removes what it has written.
    pub fn output(&mut self) -> &mut BytesMut {
        &mut self.outbox.ready
    }

    /// Returns frames for a driver to write by itself, unless the packets must take their turn.
    /// What it cannot write goes to [`Session::output`].
    pub fn encrypt_ahead(&self, packets: &Bundle) -> Option<BytesMut> {
        (!self.is_closed).then(|| self.outbox.encrypt_ahead(packets, &self.wire))?
    }

    pub fn wants_input(&self) -> bool {
        !self.is_closed && self.input.len() < 2 * self.limits.frame_bytes
    }

    /// Returns the batch whose commit the session is waiting to hear of.
    pub fn awaited_batch(&self) -> Option<BatchNumber> {
        match self.stage {
            Stage::Saving(number) => Some(number),
            _ => self.outbox.awaited_batch().filter(|_| !self.is_closed),
        }
    }

    pub fn deadline_ms(&self) -> Option<i64> {
        let throttled = Some(self.next_packet_ms()).filter(|at_ms| *at_ms > self.now_ms);
        let deadlines = [
            self.outbox.loading.map(|loading| loading.until_ms),
            Some(self.next_ping_ms),
            self.overdue.map(|(at_ms, _)| at_ms),
            self.job_due_ms(),
            throttled,
        ];
        deadlines.into_iter().flatten().min().filter(|_| !self.is_closed)
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Finished)
    }

    pub fn handle(&mut self, now_ms: i64, event: Event) {
        self.now_ms = now_ms;
        match event {
            Event::Wake => {}
            Event::Mail(mail) => self.handle_mail(mail),
            Event::Done(outcome) => {
                if let Some((pending, _)) = self.pending.take() {
                    self.resume(pending, outcome);
                }
            }
            Event::Committed(number) => self.committed(number),
            Event::Close(reason) => self.close(&reason),
            Event::Stop => {
                if let Stage::Playing(_) = self.stage {
                    self.send(&TalkServerServerPacket {
                        message: self.links.content().wording.of(&notice::stopped()),
                    });
                }
                self.close("the server is stopping");
            }
        }
        self.end_loading_if(|loading| loading.until_ms <= now_ms);
        if let Err(malformed) = self.read_packets() {
            self.refuse_as_malformed(&malformed);
        }
        match self.overdue {
            _ if self.is_closed => {}
            Some((at_ms, reason)) if at_ms <= now_ms => self.refuse(Refused::TooSlow, reason),
            _ if self.job_due_ms().is_some_and(|at_ms| at_ms <= now_ms) => {
                self.close("its request waited too long")
            }
            _ if self.next_ping_ms <= now_ms => self.ping(),
            _ => {}
        }
    }

    fn read_packets(&mut self) -> Result<(), Malformed> {
        while !self.is_closed && !self.is_busy() && self.next_packet_ms() <= self.now_ms {
            let Some(raw) = self.wire.read(&mut self.input)? else { break };
            self.packets_paid_until_us = self.packets_paid_until_us.max(1000 * self.now_ms)
                + cost::in_packets(&raw) * 1_000_000 / self.limits.packets_per_second;
            self.end_loading_if(|loading| loading.is_ended_by(&raw));
            self.route(&raw)?;
        }
        Ok(())
    }

    fn next_packet_ms(&self) -> i64 {
        (self.packets_paid_until_us - PACKET_BURST_US + 999) / 1000
    }

    fn job_due_ms(&self) -> Option<i64> {
        self.pending.as_ref().map(|(_, due_ms)| *due_ms)
    }

    fn is_busy(&self) -> bool {
        self.pending.is_some()
            || matches!(&self.stage, Stage::Playing(visit) if visit.is_leaving || visit.awaited_sanctions > 0)
    }

    fn route(&mut self, raw: &Raw) -> Result<(), Malformed> {
        use Stage::*;
        if matches!(self.stage, Playing(_)) && self.start_if_a_command(raw) {
            return Ok(());
        }
        let is_a_menu_request = matches!(raw.family, F::Account | F::Character | F::Welcome);
        if is_a_menu_request && matches!(self.stage, Menu | Chosen(_)) {
            self.restart_menu_timeout();
            if self.read_menu_again_first(raw) {
                return Ok(());
            }
        }
        match (&self.stage, raw.family, raw.action) {
            // Server lists ask without logging in, and some without a handshake.
            (_, F::Players, A::Request | A::List) => self.list_players(raw.action == A::List),
            (Greeting, F::Init, A::Init) => self.greet(raw)?,
            (Accepting, F::Connection, A::Accept) => self.accept(raw)?,
            (Greeting | Accepting, ..) => {
                return Err(raw.malformed("came before the handshake ended"));
            }
            (_, F::Connection, A::Ping) => {}
            (_, F::Message, A::Ping) => self.send(&MessagePongServerPacket {}),
            (Lobby, F::Account, A::Request) => self.check_account_name(raw.parse(0)?),
            (Lobby, F::Account, A::Create) => self.create_account(raw.parse(3)?)?,
            (Lobby, F::Login, A::Request) => self.log_in(raw.parse(0)?),
            (Lobby, F::Login, A::Use) => self.refuse_token(),
            (Menu, F::Account, A::Agree) => self.change_password(raw.parse(0)?),
            (Menu, F::Character, A::Request) => self.offer_character(),
            (Menu, F::Character, A::Create) => self.create_character(raw.parse(11)?)?,
            (Menu, F::Character, A::Take) => self.offer_deletion(raw.parse(1)?)?,
            (Menu, F::Character, A::Remove) => self.delete_character(raw.parse(3)?)?,
            (Menu | Chosen(_), F::Welcome, A::Request) => self.choose(raw.parse(1)?)?,
            (Chosen(_), F::Welcome, A::Agree) => self.download(raw.parse(3)?)?,
            (Chosen(_), F::Welcome, A::Msg) => self.enter(raw.parse(4)?)?,
            (Playing(_), F::Warp, A::Take) => self.download_for_warp(raw.parse(4)?),
            (Playing(_), F::Warp, A::Accept) => self.accept_warp(raw.parse(4)?),
            // The client agreed before it was shown a changed offer. The change withdraws any
            // agreement, so ignore this one.
            (Playing(_), F::Trade, A::Agree) if self.outbox.is_holding(changes_an_offer) => {}
            (Playing(visit), ..) => match Action::parse(raw)? {
                Some(action) if action.is_empty() => {}
                Some(action) => {
                    self.links.tell_map(visit.map, Input::Act(self.ids.session, action))
                }
                None => match HubRequest::parse(raw)? {
                    Some(request) => self.tell_hub(request),
                    None => tracing::debug!(
                        session = self.ids.session.0,
                        "ignored {raw}: not supported"
                    ),
                },
            },
            _ => tracing::debug!(
                session = self.ids.session.0,
                "ignored {raw}: not supported outside the game"
            ),
        }
        Ok(())
    }

    /// Restarts the menu's idle timeout. Pings do not count as activity, since a client answers
    /// them automatically.
    fn restart_menu_timeout(&mut self) {
        let reason = "it was left idle at the menu (limits.login_seconds)";
        self.overdue = Some((self.now_ms + self.limits.login_ms, reason));
    }

    fn with_hub<T>(&self, call: impl FnOnce(&mut Hub) -> T) -> T {
        let context = Context {
            content: self.links.content(),
            now_ms: self.now_ms,
            store: self.links.store_health(),
        };
        let mut hub = self.links.hub();
        let (outcome, effects) = hub.at(context, call);
        self.links.post(effects);
        outcome
    }

    fn tell_hub(&self, request: HubRequest) {
        self.with_hub(|hub| hub.handle(self.ids.session, request));
    }

    fn send(&mut self, packet: &impl Packet) {
        self.send_all(Raw::of(packet));
    }

    fn send_all(&mut self, packets: impl IntoIterator<Item = Raw>) {
        packets.into_iter().for_each(|raw| self.send_raw((&raw).into()));
    }

    fn send_bundle(&mut self, packets: &Bundle) {
        packets.iter().for_each(|raw| self.send_raw(raw));
    }

    fn send_raw(&mut self, raw: RawRef<'_>) {
        // Few steps come upon a hold, so committing early for them costs little.
        if answers_a_step(raw) && self.outbox.awaited_batch().is_some() {
            self.links.hurry();
        }
        if !self.is_closed
            && let Err(fault) = self.outbox.push(raw, &self.wire)
        {
            tracing::warn!(session = self.ids.session.0, "closing a connection: {fault}");
            self.outbox.ready.clear();
            self.refuse(Refused::NotReading, "it could not be sent its packets");
        }
    }

    fn committed(&mut self, number: BatchNumber) {
        match self.stage {
            Stage::Saving(last) if last <= number => self.finish(),
            _ if self.is_closed => {}
            _ => {
                if let Err(fault) = self.outbox.release(number, &self.wire) {
                    self.close(&fault.to_string());
                }
            }
        }
    }

    /// Starts a job. Its outcome resumes `pending`.
    fn begin(&mut self, pending: Pending, job: Job) {
        self.pending = Some((pending, self.now_ms + JOB_TIMEOUT_MS));
        self.links.start(job);
    }

    fn ask(&mut self, pending: Pending, query: Query) {
        self.begin(pending, Job::Ask(query));
    }

    fn issue(&mut self, ticket: Ticket) -> i32 {
        if !self.tickets.contains(&ticket) {
            self.tickets.push(ticket);
        }
        self.id_of(ticket)
    }

    fn id_of(&self, ticket: Ticket) -> i32 {
        // EndlessClient files its own paperdoll under the id that it enters with.
        if ticket == Ticket::Enter { self.ids.player_id } else { self.ticket_id }
    }

    fn check_ticket(&self, ticket: Ticket, id: i32) -> Result<(), Malformed> {
        match id == self.id_of(ticket) && self.tickets.contains(&ticket) {
            true => Ok(()),
            false => Err(Malformed(format!("session id {id} was not issued for {ticket:?}"))),
        }
    }

    fn refuse(&mut self, why: Refused, reason: &str) {
        self.links.count(why);
        self.close(reason);
    }

    fn refuse_as_malformed(&mut self, malformed: &Malformed) {
        tracing::info!(session = self.ids.session.0, "closing a connection: {malformed}");
        self.refuse(Refused::Malformed, "it sent a malformed packet");
    }

    /// Closes the session. Packets that have arrived but are not handled yet never run.
    fn close(&mut self, reason: &str) {
        if std::mem::replace(&mut self.is_closed, true) {
            return;
        }
        self.pending = None;
        self.input.clear();
        match &self.stage {
            Stage::Playing(visit) => {
                tracing::info!(character = visit.name, "left the game: {reason}");
                self.leave_map();
            }
            _ => {
                tracing::debug!(session = self.ids.session.0, "closed: {reason}");
                self.finish();
            }
        }
    }

    fn finish(&mut self) {
        self.stage = Stage::Finished;
        self.with_hub(|hub| hub.disconnect(self.ids.session));
    }
}
