//! Packets for one player, end to end in one buffer.

use bytes::Bytes;
use eolib::protocol::net::{PacketAction, PacketFamily};

use super::Raw;

/// The capacity that a bundle keeps between two letters. It is enough for a tick in a crowd.
const KEPT_BYTES: usize = 1024;

/// A [`Raw`] whose body is borrowed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RawRef<'a> {
    pub family: PacketFamily,
    pub action: PacketAction,
    pub body: &'a [u8],
}

impl<'a> From<&'a Raw> for RawRef<'a> {
    fn from(raw: &'a Raw) -> Self {
        Self { family: raw.family, action: raw.action, body: &raw.body }
    }
}

impl From<RawRef<'_>> for Raw {
    fn from(RawRef { family, action, body }: RawRef<'_>) -> Self {
        Self { family, action, body: Bytes::copy_from_slice(body) }
    }
}

/// A sequence of packets, each stored as its family, action, length and body. Most bodies are a few
/// bytes, which cost less to copy than to share.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bundle(Vec<u8>);

impl Bundle {
    pub fn push(&mut self, raw: &Raw) {
        self.push_parts(raw.family, raw.action, &[&raw.body]);
    }

    /// Adds one packet, whose body is these parts joined.
    pub fn push_parts(&mut self, family: PacketFamily, action: PacketAction, parts: &[&[u8]]) {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let [a, b, c, d] = (length as u32).to_le_bytes();
        self.0.extend([family.into(), action.into(), a, b, c, d]);
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the bundle's size in bytes, which is an upper bound on the size of its packets as
    /// frames.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Takes the packets out. The bundle keeps its capacity, unless that has grown past
    /// `KEPT_BYTES`.
    pub fn take(&mut self) -> Self {
        if self.0.capacity() > KEPT_BYTES {
            return std::mem::take(self);
        }
        let taken = self.clone();
        self.0.clear();
        taken
    }

    pub fn iter(&self) -> impl Iterator<Item = RawRef<'_>> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let (&[family, action, length @ ..], tail) = rest.split_first_chunk::<6>()?;
            let body;
            (body, rest) = tail.split_at_checked(u32::from_le_bytes(length) as usize)?;
            Some(RawRef { family: family.into(), action: action.into(), body })
        })
    }
}

impl Extend<Raw> for Bundle {
    fn extend<I: IntoIterator<Item = Raw>>(&mut self, packets: I) {
        packets.into_iter().for_each(|raw| self.push(&raw));
    }
}

impl FromIterator<Raw> for Bundle {
    fn from_iter<I: IntoIterator<Item = Raw>>(packets: I) -> Self {
        let mut bundle = Self::default();
        bundle.extend(packets);
        bundle
    }
}

#[cfg(test)]
mod tests {
    use eolib::protocol::net::server::TalkServerServerPacket;

    use super::*;

    #[test]
    fn packets_of_any_size_come_out_as_they_went_in_and_a_large_one_leaves_no_room_behind() {
        let mut bundle = Bundle::default();
        for (lengths, keeps_room) in [([3, 0, 255], true), ([1, 70_000, 0], false)] {
            let packets = lengths.map(|n| Raw::with_body::<TalkServerServerPacket>(vec![7; n]));
            bundle.extend(packets.clone());
            assert_eq!(Vec::from_iter(bundle.take().iter().map(Raw::from)), packets);
            assert_eq!((bundle.is_empty(), bundle.0.capacity() > 0), (true, keeps_room));
        }
    }
}
