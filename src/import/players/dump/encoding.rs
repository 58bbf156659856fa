//! Reads a dump that starts with a byte order mark as UTF-8. PowerShell's `>` writes UTF-16.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, Encoding};

/// Returns the bytes of a dump, and whether it had a mark and so has been decoded.
pub(super) fn without_mark<'a>(
    mut input: impl Read + 'a,
) -> io::Result<(Box<dyn Read + 'a>, bool)> {
    let mut start = Vec::new();
    input.by_ref().take(3).read_to_end(&mut start)?;
    let encoding = Encoding::for_bom(&start);
    let input = Cursor::new(start).chain(input);
    Ok(match encoding {
        Some((encoding, _)) => {
            let (input, decoder) = (BufReader::new(input), encoding.new_decoder());
            (Box::new(Decoded { input, decoder }), true)
        }
        None => (Box::new(input), false),
    })
}

struct Decoded<R> {
    input: BufReader<R>,
    decoder: Decoder,
}

impl<R: Read> Read for Decoded<R> {
    /// `output` needs room for a character, which a `BufReader` gives it.
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let bytes = self.input.fill_buf()?;
            let (_, read, written, _) = self.decoder.decode_to_utf8(bytes, output, false);
            self.input.consume(read);
            if written > 0 || read == 0 {
                return Ok(written);
            }
        }
    }
}
