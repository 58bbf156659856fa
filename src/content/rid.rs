//! The revision id at bytes 3 to 6 of a map or pub, which clients use to detect a stale copy.

use bytes::Bytes;

use crate::protocol::{self, MAX_SHORT};

/// Returns the id as raw bytes, since real maps have ids that two shorts cannot hold.
pub(crate) fn of(file: &[u8]) -> [u8; 4] {
    file.get(3..7).and_then(|rid| rid.try_into().ok()).unwrap_or_default()
}

pub(super) fn derive(content: &[u8]) -> [u8; 4] {
    let checksum = crc32fast::hash(content);
    let half = |value: u32| protocol::encode::<2>(1 + (value % MAX_SHORT as u32) as i32);
    let ([a, b], [c, d]) = (half(checksum), half(checksum / MAX_SHORT as u32));
    [a, b, c, d]
}

/// Returns the file as it is announced and sent. An `FF` in the id would end a chunk of
/// `Welcome_Reply`, and eoweb cannot store a map that has one, so such a file is restamped.
pub(super) fn mended(file: &Bytes) -> Bytes {
    if !of(file).contains(&0xFF) {
        return file.clone();
    }
    let mut copy = file.to_vec();
    copy.iter_mut().skip(3).take(4).filter(|byte| **byte == 0xFF).for_each(|byte| *byte = 0xFD);
    copy.into()
}
