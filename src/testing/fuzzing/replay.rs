//! A recording, played and drawn as `tilekeep replay` does.

use super::{FAIR, pieces};
use crate::recording::{Event, Playback, Reader, sealed};
use crate::sim::replay::Frame;

pub(super) const ENTRY: &[u8] = b"\n@entry\n";

/// No fuzzer gets past a checksum, so with `is_bare` the bytes are the bodies of entries, with
/// [`ENTRY`] between them. Returns the number of hashes that matched.
pub(super) fn replay(bytes: &[u8], is_bare: bool) -> u64 {
    let stream = if is_bare { sealed(pieces(bytes, ENTRY)) } else { bytes.into() };
    let playback = Reader::open(&stream[..]).and_then(|reader| Playback::start(reader, &FAIR));
    let Ok(mut playback) = playback else { return 0 };
    let frame = Frame { width: 80, rows: 24, list_lines: 24, follow: Some("ann") };
    playback.rerun.picture(&frame);
    loop {
        match advance(&mut playback) {
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(_) => return playback.hashes,
        }
    }
    drop((playback.rerun.picture(&frame), playback.odd_ending()));
    playback.hashes
}

/// A made-up snapshot can break what the rules take for granted. Playback catches that panic and
/// reports it, so libFuzzer's hook, which aborts, is set aside. A panic that escapes still counts.
fn advance(playback: &mut Playback<&[u8]>) -> Result<Option<Event>, String> {
    if cfg!(test) {
        return playback.advance();
    }
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let event = playback.advance();
    std::panic::set_hook(hook);
    event
}
