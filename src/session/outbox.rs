//! Packets on their way to one client, and those that must wait for a commit.

use std::collections::VecDeque;

use bytes::BytesMut;

use super::loading::{self, Loading};
use super::old_files::leave_out;
use crate::protocol::wire::{ServerEnd, TooLarge};
use crate::protocol::{Bundle, Raw, RawRef};
use crate::records::BatchNumber;
use crate::sim::MissingIds;

/// What a held packet costs beyond its body.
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
    /// Unsent, held ones included.
    most_bytes: usize,
    pub ready: BytesMut,
    /// In order, each with the batch that it waits for.
    held: VecDeque<(BatchNumber, Raw)>,
    held_bytes: usize,
    hold_until: BatchNumber,
    committed: BatchNumber,
    /// What the client's files lack, once the world has any of it.
    pub missing: Option<Box<MissingIds>>,
    /// Until it ends, the first packet that the client is not ready for waits, with all behind it.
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

    fn queue(&mut self, raw: RawRef<'_>, wire: &ServerEnd) -> Result<(), Fault> {
        let is_early = self.loading.is_some() && loading::must_wait(raw);
        if self.hold_until > self.committed || is_early || !self.held.is_empty() {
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

    /// `None` if anything is ahead of them, or if they might not fit or be fit to send.
    pub fn seal_ahead(&self, packets: &Bundle, wire: &ServerEnd) -> Option<BytesMut> {
        let is_clear = self.ready.is_empty()
            && self.awaited_batch().is_none()
            && self.missing.is_none()
            && self.loading.is_none();
        let room = Some(packets.bytes()).filter(|room| is_clear && *room <= self.most_bytes)?;
        // Unlike `ready`, memory that was just freed is likely to be in the cache.
        let mut sealed = BytesMut::with_capacity(room);
        packets.iter().try_for_each(|raw| wire.write(raw, &mut sealed)).ok().map(|()| sealed)
    }

    pub fn release(&mut self, committed: BatchNumber, wire: &ServerEnd) -> Result<(), Fault> {
        self.committed = self.committed.max(committed);
        let is_due = |(number, raw): &mut (BatchNumber, Raw)| {
            *number <= self.committed
                && !(self.loading.is_some() && loading::must_wait((&*raw).into()))
        };
        while let Some((_, raw)) = self.held.pop_front_if(is_due) {
            self.held_bytes -= HELD_PACKET_BYTES + raw.body.len();
            wire.write(&raw, &mut self.ready)?;
        }
        Ok(())
    }
}
