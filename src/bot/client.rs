//! What a real client does by itself: framing, pings, warps, and asking about unknown players and
//! NPCs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use bytes::BytesMut;
use eolib::protocol::Coords;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{InitInitServerPacketReplyCodeData as InitData, *};
use tokio::sync::Notify;

use super::describe::draw;
use super::files::{FileCache, Revision, read_map};
use super::strict::Strict;
use super::swarm::PacketTimer;
use super::view::{View, moves_somebody};
use crate::content::map::Map;
use crate::lock::lock;
use crate::protocol::wire::{ClientEnd, Keys};
use crate::protocol::{Packet, Raw};

const KEPT_PACKETS: usize = 1000;

/// A swarm keeps few packets, since its bots never look back and there are thousands of them.
const KEPT_IN_A_SWARM: usize = 16;

/// No packet says that a door has closed. eoweb shuts a door after this long.
const DOOR_OPEN_MS: i64 = 3000;

/// The start of the reason for which a bot hangs up by itself.
const OBJECTION: &str = "the server sent what no client could take: ";

/// A client that is shared between its bot and the task that moves its bytes.
pub(crate) struct SharedClient {
    client: Mutex<Client>,
    /// Wakes the bot when bytes have arrived or the connection has closed.
    pub(super) received: Notify,
    /// Wakes a bot that only lets time pass, which packets need not do.
    pub(super) closed: Notify,
    /// Wakes the socket's task when the bot has changed the client.
    pub(super) changed: Notify,
}

impl SharedClient {
    pub(super) fn new(files: Arc<FileCache>, strict: Option<Strict>, now_ms: i64) -> Self {
        Self {
            client: Mutex::new(Client { files, strict, connected_ms: now_ms, ..Client::default() }),
            received: Notify::new(),
            closed: Notify::new(),
            changed: Notify::new(),
        }
    }

    pub fn client(&self) -> MutexGuard<'_, Client> {
        lock(&self.client)
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Client) -> T) -> T {
        let result = change(&mut self.client());
        self.changed.notify_one();
        result
    }

    pub fn receive(&self, bytes: &[u8], now_ms: i64) {
        let mut client = self.client();
        if let Err(cause) = client.receive(bytes, now_ms) {
            let cause = format!("{OBJECTION}{cause}");
            client.view.closed.get_or_insert(cause);
            client.has_hung_up = true;
            self.closed.notify_one();
        }
        self.received.notify_one();
    }

    pub fn look<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        read(&self.client().view)
    }

    /// Returns why the bot hung up on the server, if it has.
    pub fn objection(&self) -> Option<String> {
        self.look(|view| view.closed.clone()).filter(|cause| cause.starts_with(OBJECTION))
    }

    /// Draws the map as the client sees it. The text is empty before it has entered the game.
    pub fn draw(&self) -> String {
        self.look(|view| view.map.as_ref().map(|map| draw(view, map))).unwrap_or_default()
    }

    /// Returns the packets from `mark` on.
    #[cfg(test)]
    pub fn packets_from(&self, mark: u64) -> Vec<Raw> {
        let client = self.client();
        let start = mark.checked_sub(client.forgotten).expect("the log has moved on");
        client.log.range(start as usize..).map(|entry| entry.raw.clone()).collect()
    }

    pub fn close(&self, cause: Option<String>) {
        let cause = cause.map_or("the server closed the connection".into(), |cause| {
            format!("the connection broke: {cause}")
        });
        self.client().view.closed.get_or_insert(cause);
        self.closed.notify_one();
        self.received.notify_one();
    }
}

pub(super) struct Received {
    /// The time since the client connected.
    pub at_ms: i64,
    pub raw: Raw,
    is_taken: bool,
}

struct Warp {
    request: WarpRequestServerPacket,
    /// The destination map, or `None` until it is downloaded.
    map: Option<Arc<Map>>,
    is_answered: bool,
}

impl Warp {
    fn revision(&self) -> Option<Revision> {
        let WarpRequestServerPacketWarpTypeData::MapSwitch(data) =
            self.request.warp_type_data.as_ref()?;
        Some((data.map_rid, data.map_file_size))
    }
}

/// Checks the length of an `Init_Init`. It has raw bytes, and eolib panics if one is missing.
fn is_cut_short(raw: &Raw) -> bool {
    let least_bytes = match raw.body.first().copied().map(InitReply::from) {
        Some(InitReply::OK) => 5,
        Some(InitReply::Banned) if raw.body.get(1).is_some_and(|kind| *kind < 2) => 3,
        Some(InitReply::Banned) => 2,
        _ => 1,
    };
    raw.is::<InitInitServerPacket>() && raw.body.len() < least_bytes
}

fn is_a_players_move(raw: &Raw) -> bool {
    raw.is::<WalkPlayerServerPacket>()
        || raw.is::<FacePlayerServerPacket>()
        || raw.is::<AttackPlayerServerPacket>()
}

#[derive(Default)]
pub(crate) struct Client {
    pub output: BytesMut,
    pub has_hung_up: bool,
    pub is_frozen: bool,
    pub(super) view: View,
    pub(super) log: VecDeque<Received>,
    pub(super) files: Arc<FileCache>,
    pub(super) timer: Option<PacketTimer>,
    /// An errand looks back for its replies, so a swarm's bot keeps all its packets meanwhile.
    pub(super) is_on_errand: bool,
    /// The reason why a strict bot hung up. It is kept until the scenario has been told.
    pub(super) objection: Option<String>,
    strict: Option<Strict>,
    /// The number of packets that have left the front of the log.
    forgotten: u64,
    connected_ms: i64,
    input: BytesMut,
    wire: ClientEnd,
    warp: Option<Warp>,
    holds_warps: bool,
}

impl Client {
    pub(super) fn send(&mut self, raw: &Raw) -> Result<(), String> {
        if let Some(cause) = &self.view.closed {
            return Err(format!("cannot send {raw}: {cause}"));
        }
        self.strict.iter_mut().for_each(|strict| strict.note_sent(raw));
        self.wire.write(raw, &mut self.output).map_err(|error| error.to_string())
    }

    fn answer(&mut self, packet: &impl Packet) -> Result<(), String> {
        self.send(&Raw::try_of(packet).map_err(|error| error.to_string())?)
    }

    /// Returns the number of the next packet to arrive, from which a later search can start.
    pub(super) fn mark(&self) -> u64 {
        self.forgotten + self.log.len() as u64
    }

    /// Takes the first packet from `mark` on that `read` accepts and that was not taken before.
    pub(super) fn take<T>(
        &mut self,
        mark: u64,
        mut read: impl FnMut(&Raw) -> Option<T>,
    ) -> Option<T> {
        let start = self.position_of(mark);
        let mut untaken = self.log.iter_mut().skip(start).filter(|entry| !entry.is_taken);
        untaken.find_map(|entry| read(&entry.raw).inspect(|_| entry.is_taken = true))
    }

    /// Finds the first packet from `mark` on that `read` accepts, and leaves it for a scenario to
    /// expect.
    pub(super) fn find<T>(&self, mark: u64, read: impl Fn(&Raw) -> Option<T>) -> Option<T> {
        self.log.iter().skip(self.position_of(mark)).find_map(|entry| read(&entry.raw))
    }

    /// Returns whether a packet of this kind has arrived since `mark`.
    pub(super) fn has_received<P: Packet>(&self, mark: u64) -> bool {
        self.log.iter().skip(self.position_of(mark)).any(|entry| entry.raw.is::<P>())
    }

    fn position_of(&self, mark: u64) -> usize {
        mark.saturating_sub(self.forgotten) as usize
    }

    pub(super) fn is_door_open(&self, tile: Coords, now_ms: i64) -> bool {
        let since_ms = now_ms - self.connected_ms - DOOR_OPEN_MS;
        let recent = self.log.iter().rev().take_while(|entry| entry.at_ms > since_ms);
        let on_this_map = recent.take_while(|entry| !entry.raw.is::<WarpAgreeServerPacket>());
        let mut opened = on_this_map.filter_map(|entry| entry.raw.read::<DoorOpenServerPacket>());
        opened.any(|door| door.coords == tile)
    }

    pub(super) fn is_warping(&self) -> bool {
        self.warp.as_ref().map_or(self.view.is_dead, |warp| warp.is_answered) && !self.holds_warps
    }

    pub(super) fn has_warped_since(&self, mark: u64) -> bool {
        self.has_received::<WarpAgreeServerPacket>(mark)
    }

    pub(super) fn has_warp_request(&self) -> bool {
        self.warp.is_some()
    }

    pub(super) fn hold_warps(&mut self, hold: bool) {
        self.holds_warps = hold;
        // Answering can only fail on a closed connection, which the next verb reports.
        let _ = self.answer_warp();
    }

    fn receive(&mut self, bytes: &[u8], now_ms: i64) -> Result<(), String> {
        self.input.extend_from_slice(bytes);
        let (arrived, mut has_moves) = (Instant::now(), false);
        while let Some(raw) = self.wire.read(&mut self.input).map_err(|error| error.to_string())? {
            if is_cut_short(&raw) {
                return Err(format!("{raw} is cut short"));
            }
            if let Some(timer) = &mut self.timer {
                timer.observe(&raw, arrived);
            }
            let keeps_few = self.timer.is_some() && !self.is_on_errand;
            // Most of what a swarm hears is others' steps, turns and swings, which no verb awaits.
            if self.timer.is_some() && is_a_players_move(&raw) {
                let strangers = self.view.learn_of_a_players_move(&raw);
                self.ask_about(&strangers)?;
                has_moves = true;
                continue;
            }
            let kept = if keeps_few { KEPT_IN_A_SWARM } else { KEPT_PACKETS };
            while self.log.len() >= kept {
                self.log.pop_front();
                self.forgotten += 1;
            }
            let at_ms = now_ms - self.connected_ms;
            self.log.push_back(Received { at_ms, raw: raw.clone(), is_taken: false });
            self.judge(|strict, view| strict.check(&raw, view, now_ms))?;
            self.react(&raw)?;
            let strangers = self.view.learn(&raw);
            self.judge(|strict, view| strict.check_for_ghosts(&raw, view))?;
            has_moves |= moves_somebody(&raw);
            // Only a strict bot needs its view to be exact between two packets of one read.
            if self.is_strict() && std::mem::take(&mut has_moves) {
                self.view.forget_the_unseen();
            }
            self.ask_about(&strangers)?;
        }
        if has_moves {
            self.view.forget_the_unseen();
        }
        self.judge(|strict, _| strict.check_nothing_is_owed())
    }

    fn ask_about(&mut self, strangers: &RangeRequestClientPacket) -> Result<(), String> {
        match strangers.player_ids.is_empty() && strangers.npc_indexes.is_empty() {
            true => Ok(()),
            false => self.answer(strangers),
        }
    }

    pub(super) fn is_strict(&self) -> bool {
        self.strict.is_some()
    }

    fn judge(
        &mut self,
        check: impl FnOnce(&mut Strict, &View) -> Result<(), String>,
    ) -> Result<(), String> {
        let verdict = self.strict.as_mut().map_or(Ok(()), |strict| check(strict, &self.view));
        self.objection = self.objection.take().or(verdict.clone().err());
        verdict
    }

    fn react(&mut self, raw: &Raw) -> Result<(), String> {
        if let Some(ConnectionPlayerServerPacket { seq1, seq2 }) = raw.read() {
            self.wire.set_start(seq1 - seq2);
            self.answer(&ConnectionPingClientPacket {})?;
        } else if let Some(AccountReplyServerPacket {
            reply_code_data: Some(AccountReplyServerPacketReplyCodeData::Default(data)),
            ..
        }) = raw.read()
        {
            self.wire.set_start(data.sequence_start);
        } else if let Some(request) = raw.read::<WarpRequestServerPacket>() {
            let mut warp = Warp { request, map: None, is_answered: false };
            warp.map = warp.revision().map_or(self.view.map.clone(), |revision| {
                self.files.maps.get(warp.request.map_id, &revision)
            });
            self.warp = Some(warp);
            self.answer_warp()?;
        } else if raw.is::<WarpAgreeServerPacket>() {
            self.view.map = self.warp.take().and_then(|warp| warp.map);
        } else if let Some(InitInitServerPacket { reply_code_data: Some(data), .. }) = raw.read() {
            self.react_to_init(data)?;
        }
        Ok(())
    }

    fn react_to_init(&mut self, data: InitData) -> Result<(), String> {
        match (data, &mut self.warp) {
            (InitData::OK(data), _) => {
                let (server_multiple, client_multiple) =
                    (data.server_encryption_multiple, data.client_encryption_multiple);
                let sequence_start =
                    eolib::packet::get_init_sequence_start(data.seq1.into(), data.seq2.into());
                self.wire.agree(Keys { server_multiple, client_multiple, sequence_start });
                self.view.player_id = data.player_id;
                self.answer(&ConnectionAcceptClientPacket {
                    client_encryption_multiple: client_multiple.into(),
                    server_encryption_multiple: server_multiple.into(),
                    player_id: data.player_id,
                })
            }
            (InitData::MapMutation(data), _) => {
                self.view.map = Some(Arc::new(read_map(self.view.map(), data.map_file.content)?));
                Ok(())
            }
            (InitData::WarpMap(data), Some(warp)) => {
                let (id, revision) = (warp.request.map_id, warp.revision().unwrap_or_default());
                warp.map = Some(self.files.put_map(id, revision, data.map_file.content)?);
                warp.is_answered = false;
                self.answer_warp()
            }
            _ => Ok(()),
        }
    }

    fn answer_warp(&mut self) -> Result<(), String> {
        let Some(warp) = self.warp.as_mut().filter(|warp| !warp.is_answered && !self.holds_warps)
        else {
            return Ok(());
        };
        warp.is_answered = true;
        let WarpRequestServerPacket { map_id, session_id, .. } = warp.request;
        match warp.map {
            Some(_) => self.answer(&WarpAcceptClientPacket { map_id, session_id }),
            None => self.answer(&WarpTakeClientPacket { map_id, session_id }),
        }
    }
}
