//! Packets on their way to one client, and those that must wait for a commit.

use std::collections::VecDeque;

use bytes::BytesMut;

use super::loading::{self, Loading};
use super::old_files::leave_out;
use crate::protocol::wire::{ServerEnd, TooLarge};
use crate::protocol::{Bundle, Raw, RawRef};
use crate::records::BatchNumber;
use crate::sim::MissingIds;

/// A held packet costs this many bytes beyond its body.
const HELD_PACKET_BYTES: usize = size_of::<(BatchNumber, Raw)>();

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("too many bytes are waiting for it (limits.outbound_kb)")]
    Overflow,
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

#[derive(Default)]
pub(super) struct Outbox {
    /// The limit on unsent bytes, which counts held packets too.
    most_bytes: usize,
    pub ready: BytesMut,
    /// The held packets are in order, each with the batch that it waits for.
    held: VecDeque<(BatchNumber, Raw)>,
    held_bytes: usize,
    hold_until: BatchNumber,
    committed: BatchNumber,
    /// The ids that the client's files lack, once the world has any.
    pub missing: Option<Box<MissingIds>>,
    /// While the client is loading, the first packet that the client is not ready for waits, with
    /// all behind it.
    pub loading: Option<Loading>,
}

impl Outbox {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, ..Self::default() }
    }

    pub fn hold_until(&mut self, number: BatchNumber) {
        self.hold_until = self.hold_until.max(number);
    }

    pub fn awaited_batch(&self) -> Option<BatchNumber> {
        let next = self.held.front().map_or(self.hold_until, |(number, _)| *number);
        (next > self.committed).then_some(next)
    }

    pub fn is_holding(&self, is_meant: impl Fn(&Raw) -> bool) -> bool {
        self.held.iter().any(|(_, raw)| is_meant(raw))
    }

    pub fn push(&mut self, raw: RawRef<'_>, wire: &ServerEnd) -> Result<(), Fault> {
        match &self.missing {
            None => self.queue(raw, wire),
            Some(missing) => {
                leave_out(missing, raw.into()).map_or(Ok(()), |raw| self.queue((&raw).into(), wire))
            }
        }
    }

    /// Says whether a packet that is held for this batch cannot be sent yet.
    fn must_wait(&self, number: BatchNumber, raw: RawRef<'_>) -> bool {
        number > self.committed || self.loading.is_some() && loading::is_too_early(raw)
    }

    fn queue(&mut self, raw: RawRef<'_>, wire: &ServerEnd) -> Result<(), Fault> {
        if !self.held.is_empty() || self.must_wait(self.hold_until, raw) {
            self.held_bytes += HELD_PACKET_BYTES + raw.body.len();
            self.held.push_back((self.hold_until, raw.into()));
        } else {
            wire.write(raw, &mut self.ready)?;
        }
        if self.ready.len() + self.held_bytes > self.most_bytes {
            Err(Fault::Overflow)
        } else {
            Ok(())
        }
    }

    /// Returns the packets as frames, unless anything is ahead of them, they might not fit, or they
    /// might need editing or holding.
    pub fn encrypt_ahead(&self, packets: &Bundle, wire: &ServerEnd) -> Option<BytesMut> {
        let is_clear = self.ready.is_empty()
            && self.awaited_batch().is_none()
            && self.missing.is_none()
            && self.loading.is_none();
        let room = Some(packets.bytes()).filter(|room| is_clear && *room <= self.most_bytes)?;
        // Use a new buffer rather than `ready`, since memory that was just freed is likely to be in
        // the cache.
        let mut frames = BytesMut::with_capacity(room);
        packets.iter().try_for_each(|raw| wire.write(raw, &mut frames)).ok().map(|()| frames)
    }

    pub fn release(&mut self, committed: BatchNumber, wire: &ServerEnd) -> Result<(), Fault> {
        self.committed = self.committed.max(committed);
        while let Some((number, raw)) = self.held.front()
            && !self.must_wait(*number, raw.into())
        {
            wire.write(raw, &mut self.ready)?;
            self.held_bytes -= HELD_PACKET_BYTES + raw.body.len();
            self.held.pop_front();
        }
        Ok(())
    }
}
