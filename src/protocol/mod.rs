//! The shared parts of the protocol: packet ids, number ranges, text and view geometry.

mod bundle;
pub(crate) mod geometry;
mod kinds;
pub(crate) mod text;
pub(crate) mod websocket;
pub(crate) mod wire;

use std::fmt;

use bytes::Bytes;
use eolib::data::{EoReader, EoSerialize, EoSerializeError, EoWriter};
use eolib::protocol::net::{PacketAction, PacketFamily, Version};

pub(crate) use self::bundle::{Bundle, RawRef};

pub(crate) const VERSION: Version = Version { major: 0, minor: 0, patch: 28 };

// The largest values of the protocol's number types. eolib accepts one more than each, and writes
// it as 0.
pub(crate) const MAX_CHAR: i32 = 252;
pub(crate) const MAX_SHORT: i32 = 64_008;
pub(crate) const MAX_THREE: i32 = 16_194_276;

/// The most bytes that can follow a frame's length prefix.
pub(crate) const MAX_FRAME_BYTES: usize = MAX_SHORT as usize;

/// The initial capacity for a packet's body. Most bodies fit, so writing one allocates once.
const USUAL_BODY_BYTES: usize = 64;

/// Short ids stay at or below this, so that no packet ends in byte `7F` where a spare byte would
/// read as an optional field.
pub(crate) const MAX_SAFE_SHORT: i32 = 31_000;

/// How long eoweb takes over a step, and over a swing.
pub(crate) const STEP_MS: i64 = 480;
pub(crate) const SWING_MS: i64 = 600;

/// eoweb erases a dead NPC or player up to 840 ms after the blow, even one that has come back.
pub(crate) const BODY_FADES_MS: i64 = 1000;

/// An agreement that comes this soon after the partner changed their offer may be meant for the old
/// offer.
pub(crate) const TRADE_SETTLE_MS: i64 = 1000;

/// The prefix of the answer to an admin's command that was refused.
pub(crate) const REFUSED: &str = "Not done: ";

/// Client timestamps are hundredths of a second since midnight.
pub(crate) const TIMESTAMPS_PER_DAY: i32 = 8_640_000;

/// An `eolib` packet type, with the family and action that it travels under.
/// It cannot be named outside the crate, which seals the two traits below.
pub trait Packet: EoSerialize + fmt::Debug {
    /// The family is the first part of a packet's name, such as `Walk` in `Walk_Reply`.
    const FAMILY: PacketFamily;
    const ACTION: PacketAction;
}

/// A packet that clients send, and that tilekeep handles.
pub trait ClientPacket: Packet {}

/// A packet that tilekeep sends.
pub trait ServerPacket: Packet {}

/// A serialized packet, not yet encrypted. Clones share the body.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Raw {
    pub family: PacketFamily,
    pub action: PacketAction,
    pub body: Bytes,
}

impl Raw {
    pub fn with_body<P: Packet>(body: impl Into<Bytes>) -> Self {
        Self { family: P::FAMILY, action: P::ACTION, body: body.into() }
    }

    pub fn try_of<P: Packet>(packet: &P) -> Result<Self, EoSerializeError> {
        Ok(Self::with_body::<P>(serialize(packet)?))
    }

    /// Serializes one of the server's own packets, whose numbers were checked at load or on input.
    /// A number that still does not fit is a bug. Returning `None` loses only the packet, where a
    /// panic would lose the map.
    pub fn of<P: Packet>(packet: &P) -> Option<Self> {
        let raw = Self::try_of(packet);
        debug_assert!(raw.is_ok(), "cannot serialize {packet:?}");
        raw.inspect_err(|error| {
            tracing::error!("cannot send {:?}_{:?}: {error}", P::FAMILY, P::ACTION)
        })
        .ok()
    }

    pub fn is<P: Packet>(&self) -> bool {
        (self.family, self.action) == (P::FAMILY, P::ACTION)
    }

    /// Returns the packet, if it is of this kind and parses.
    pub fn read<P: Packet>(&self) -> Option<P> {
        self.is::<P>().then(|| self.read_body()).flatten()
    }

    /// Parses the body whatever its id, for packets that share a layout.
    pub fn read_body<T: EoSerialize>(&self) -> Option<T> {
        T::deserialize(&EoReader::new(self.body.clone())).ok()
    }

    /// Parses a client's packet. eolib reads zeros past the end, or panics there if the field is a
    /// raw byte, so the length is checked here.
    pub fn parse<T: EoSerialize>(&self, least_bytes: usize) -> Result<T, Malformed> {
        if self.body.len() < least_bytes {
            return Err(self.malformed("is cut short"));
        }
        self.read_body().ok_or_else(|| self.malformed("does not parse"))
    }

    pub fn malformed(&self, cause: &str) -> Malformed {
        Malformed(format!("{self} {cause}"))
    }

    /// Returns the same packet with `bytes` written over its body at `offset`.
    pub fn patched(self, offset: usize, bytes: &[u8]) -> Self {
        let mut body = self.body.to_vec();
        body.iter_mut().skip(offset).zip(bytes).for_each(|(old, new)| *old = *new);
        Self { body: body.into(), ..self }
    }

    /// Says whether it is a kind that servers send, and parses as one.
    pub fn is_a_server_packet(&self) -> bool {
        kinds::is_a_server_packet(self)
    }

    /// Returns the packet with its fields spelled out, if it is a kind that servers send.
    pub fn describe(&self) -> String {
        kinds::describe_server_packet(self).unwrap_or_else(|| format!("{self} {:02x}", self.body))
    }
}

impl fmt::Display for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}_{:?}", self.family, self.action)
    }
}

/// The reason why a client's bytes cannot be understood. The client is disconnected.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Malformed(pub String);

pub(crate) fn serialize(value: &impl EoSerialize) -> Result<Bytes, EoSerializeError> {
    let mut writer = EoWriter::with_capacity(USUAL_BODY_BYTES);
    value.serialize(&mut writer)?;
    Ok(writer.to_byte_array())
}

/// Encodes a number for the protocol, clamped to what `N` bytes can carry.
pub(crate) fn encode<const N: usize>(number: i32) -> [u8; N] {
    let most = match N {
        1 => MAX_CHAR,
        2 => MAX_SHORT,
        3 => MAX_THREE,
        _ => i32::MAX,
    };
    let bytes = eolib::data::encode_number(number.clamp(0, most)).unwrap_or_default();
    std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0xFE))
}

/// Returns a length or a count as a protocol number.
pub(crate) fn count(length: usize) -> i32 {
    i32::try_from(length).unwrap_or(i32::MAX)
}
