//! Frames, encryption and sequence numbers, for both ends of a connection.

#[cfg(test)]
mod tests;

use bytes::{Buf, BufMut, BytesMut};
use eolib::data::decode_number;
use eolib::encrypt::swap_multiples;
use eolib::packet::Sequencer;
use eolib::protocol::net::{PacketAction, PacketFamily};
use smallvec::SmallVec;

use crate::protocol::{self, MAX_FRAME_BYTES, Malformed, Raw, RawRef};

/// With a start up to here, a sequence number is always one byte.
pub(crate) const MAX_SEQUENCE_START: i32 = 240;

const PREFIX_BYTES: usize = 2;

/// What a handshake agrees on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Keys {
    pub server_multiple: u8,
    pub client_multiple: u8,
    pub sequence_start: i32,
}

/// Returns the size, prefix included, of the frame that `bytes` starts with.
pub(crate) fn frame_bytes(bytes: &[u8]) -> Option<usize> {
    let length = decode_number(bytes.get(..PREFIX_BYTES)?);
    Some(PREFIX_BYTES + usize::try_from(length).unwrap_or(0))
}

/// Takes one whole frame off the buffer, without its prefix.
fn take_frame(input: &mut BytesMut, most_bytes: usize) -> Result<Option<BytesMut>, Malformed> {
    let Some(total) = frame_bytes(input) else { return Ok(None) };
    let length = total - PREFIX_BYTES;
    if !(2..=most_bytes).contains(&length) {
        return Err(Malformed(format!("a frame of {length} bytes is outside 2 to {most_bytes}")));
    }
    if input.len() < total {
        return Ok(None);
    }
    input.advance(PREFIX_BYTES);
    Ok(Some(input.split_to(length)))
}

fn read_frame(mut frame: BytesMut, multiple: Option<u8>) -> Raw {
    // A frame that starts so is an `Init_Init`, which is never encrypted.
    if let Some(multiple) = multiple.filter(|_| !frame.starts_with(&[0xFF; 2])) {
        decrypt(&mut frame, multiple);
    }
    let action = PacketAction::from(frame.try_get_u8().unwrap_or(0));
    let family = PacketFamily::from(frame.try_get_u8().unwrap_or(0));
    Raw { family, action, body: frame.freeze() }
}

fn write_frame(
    raw: RawRef<'_>,
    [sequence, spare]: [&[u8]; 2],
    multiple: Option<u8>,
    output: &mut BytesMut,
) -> Result<(), TooLarge> {
    let length = 2 + sequence.len() + raw.body.len() + spare.len();
    if length > MAX_FRAME_BYTES {
        return Err(TooLarge(format!("{} of {length} bytes", Raw::from(raw))));
    }
    let mut plain = SmallVec::<[u8; 256]>::from_slice(&[raw.action.into(), raw.family.into()]);
    for part in [sequence, raw.body, spare].into_iter().filter(|part| !part.is_empty()) {
        plain.extend_from_slice(part);
    }
    output.put_slice(&protocol::encode::<2>(protocol::count(length)));
    match multiple.filter(|_| !is_init(raw)) {
        Some(multiple) => encrypt(&mut plain, multiple, output),
        None => output.put_slice(&plain),
    }
    Ok(())
}

/// Encrypts as eolib does, without its allocation for each packet to each player.
fn encrypt(plain: &mut [u8], multiple: u8, output: &mut BytesMut) {
    if may_have_a_run(plain, multiple) {
        swap_multiples(plain, multiple);
    }
    let start = output.len();
    output.resize(start + plain.len(), 0);
    let (pairs, middle) = output.get_mut(start..).unwrap_or_default().as_chunks_mut();
    for ((pair, front), back) in pairs.iter_mut().zip(&*plain).zip(plain.iter().rev()) {
        *pair = [flip(*front), flip(*back)];
    }
    if let ([encrypted], Some(byte)) = (middle, plain.get(pairs.len())) {
        *encrypted = flip(*byte);
    }
}

fn decrypt(frame: &mut [u8], multiple: u8) {
    let woven = SmallVec::<[u8; 256]>::from_slice(frame);
    let (front, back) = frame.split_at_mut(woven.len().div_ceil(2));
    front.iter_mut().zip(woven.iter().step_by(2)).for_each(|(to, from)| *to = flip(*from));
    let odd = woven.iter().skip(1).step_by(2);
    back.iter_mut().rev().zip(odd).for_each(|(to, from)| *to = flip(*from));
    if may_have_a_run(frame, multiple) {
        swap_multiples(frame, multiple);
    }
}

fn flip(byte: u8) -> u8 {
    if byte & 0x7F == 0 { byte } else { byte ^ 0x80 }
}

/// Returns whether two adjacent bytes may both be divisible by `multiple`, which is true of few
/// packets. Unlike the swap, this test needs no division or branch for each byte.
fn may_have_a_run(plain: &[u8], multiple: u8) -> bool {
    let Some(most) = u16::MAX.checked_div(multiple.into()) else { return true };
    // This is Lemire's test of divisibility.
    let divides = |byte: &u8| u16::from(*byte).wrapping_mul(most.wrapping_add(1)) <= most;
    let pairs = plain.iter().zip(plain.iter().skip(1));
    pairs.fold(false, |found, (left, right)| found | (divides(left) & divides(right)))
}

fn is_init(raw: RawRef<'_>) -> bool {
    (raw.family, raw.action) == (PacketFamily::Init, PacketAction::Init)
}

/// Returns the counter as it is after the client's `Init_Init`, which uses up a number without
/// sending it.
fn sequencer_after_init(start: i32) -> Sequencer {
    let mut sequencer = Sequencer::new(start);
    sequencer.next_sequence();
    sequencer
}

/// A packet that no frame can carry.
#[derive(Debug, thiserror::Error)]
#[error("{0} does not fit in a frame of {MAX_FRAME_BYTES}")]
pub(crate) struct TooLarge(String);

/// The server's end of a connection.
#[derive(Debug)]
pub(crate) struct ServerEnd {
    /// The size of the largest frame that this end accepts.
    frame_bytes: usize,
    agreed: Option<(Keys, Sequencer)>,
    /// The sequence start in an unanswered ping. Packets in flight still use the old start.
    ping_start: Option<i32>,
}

impl ServerEnd {
    pub fn new(frame_bytes: usize) -> Self {
        Self { frame_bytes, agreed: None, ping_start: None }
    }

    pub fn agree(&mut self, keys: Keys) {
        self.agreed = Some((keys, sequencer_after_init(keys.sequence_start)));
    }

    pub fn ping(&mut self, start: i32) {
        self.ping_start = Some(start);
    }

    pub fn ping_is_unanswered(&self) -> bool {
        self.ping_start.is_some()
    }

    /// Returns the start that the client will hold once it has read all that was sent so far.
    /// `Account_Reply` repeats it, so it cannot cross a ping or a packet in flight.
    pub fn latest_start(&self) -> i32 {
        let current = self.agreed.as_ref().map_or(0, |(_, sequencer)| sequencer.get_start());
        self.ping_start.unwrap_or(current)
    }

    pub fn read(&mut self, input: &mut BytesMut) -> Result<Option<Raw>, Malformed> {
        let Some(frame) = take_frame(input, self.frame_bytes)? else { return Ok(None) };
        let Some((keys, sequencer)) = &mut self.agreed else {
            return Ok(Some(read_frame(frame, None)));
        };
        let mut raw = read_frame(frame, Some(keys.client_multiple));
        if (raw.family, raw.action) == (PacketFamily::Connection, PacketAction::Ping)
            && let Some(start) = self.ping_start.take()
        {
            sequencer.set_start(start);
        }
        let expected = sequencer.next_sequence();
        let sent = raw.body.try_get_u8().map_err(|_| raw.malformed("has no sequence number"))?;
        let sent = decode_number(&[sent]);
        if is_init((&raw).into()) || sent != expected {
            return Err(raw.malformed(&format!("is out of sequence: {sent}, not {expected}")));
        }
        Ok(Some(raw))
    }

    pub fn write<'a>(
        &self,
        raw: impl Into<RawRef<'a>>,
        output: &mut BytesMut,
    ) -> Result<(), TooLarge> {
        let raw = raw.into();
        // eoweb does not decrypt a packet that ends in `7F`. Every client ignores a spare byte.
        let spare: &[u8] = if raw.body.ends_with(&[0x7F]) && !is_init(raw) { &[0xFE] } else { &[] };
        write_frame(
            raw,
            [&[], spare],
            self.agreed.as_ref().map(|(keys, _)| keys.server_multiple),
            output,
        )
    }
}

/// A client's end of a connection.
#[derive(Debug, Default)]
pub(crate) struct ClientEnd {
    agreed: Option<(Keys, Sequencer)>,
}

impl ClientEnd {
    pub fn agree(&mut self, keys: Keys) {
        self.agreed = Some((keys, sequencer_after_init(keys.sequence_start)));
    }

    pub fn set_start(&mut self, start: i32) {
        if let Some((_, sequencer)) = &mut self.agreed {
            sequencer.set_start(start);
        }
    }

    pub fn read(&self, input: &mut BytesMut) -> Result<Option<Raw>, Malformed> {
        let multiple = self.agreed.as_ref().map(|(keys, _)| keys.server_multiple);
        Ok(take_frame(input, MAX_FRAME_BYTES)?.map(|frame| read_frame(frame, multiple)))
    }

    pub fn write(&mut self, raw: &Raw, output: &mut BytesMut) -> Result<(), TooLarge> {
        let raw = raw.into();
        let Some((keys, sequencer)) = &mut self.agreed else {
            return write_frame(raw, [&[], &[]], None, output);
        };
        let multiple = Some(keys.client_multiple);
        // Other servers pick starts that take the number past one byte.
        match sequencer.next_sequence() {
            wide if wide > protocol::MAX_CHAR => {
                write_frame(raw, [&protocol::encode::<2>(wide), &[]], multiple, output)
            }
            narrow => write_frame(raw, [&protocol::encode::<1>(narrow), &[]], multiple, output),
        }
    }
}
