//! Cuts a dump into pieces that are small enough to parse: statements, and the rows of an `INSERT`.
//!
//! `sqlparser` needs all of a text in memory, and knows nothing of the `mysql` client's
//! `DELIMITER`. So this follows quotes and comments as that client does, and no other part of SQL.

use std::io::{self, BufReader, Bytes, Read};
use std::iter::Peekable;

/// A row may hold a few cells of the largest size, or one in hex.
pub(super) const MAX_PIECE_BYTES: usize = 4 << 20;

const MAX_DELIMITER_BYTES: usize = 16;

/// A whole statement, a statement up to its `VALUES`, or one of the rows that follow that.
#[derive(Default)]
pub(super) struct Piece {
    /// The SQL, with no comments and no delimiter. It is incomplete if the piece is too long.
    pub code: Vec<u8>,
    /// What stands in its last comment of the form `/*!40101 … */`, which only some servers run.
    pub conditional: Vec<u8>,
    pub is_too_long: bool,
    pub is_a_row: bool,
}

impl Piece {
    fn is_empty(&self) -> bool {
        self.code.is_empty() && self.conditional.is_empty() && !self.is_too_long
    }

    fn push(&mut self, byte: u8, is_conditional: bool) {
        let text = if is_conditional { &mut self.conditional } else { &mut self.code };
        if text.len() == MAX_PIECE_BYTES {
            text.clear();
            self.is_too_long = true;
        }
        if !(text.is_empty() && byte.is_ascii_whitespace()) {
            text.push(byte);
        }
    }

    fn ends_with_values(&self) -> bool {
        let mut words =
            self.code.trim_ascii_end().rsplit(|it| it.is_ascii_whitespace() || b")`".contains(it));
        words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"values"))
    }
}

pub(super) struct Pieces<R: Read> {
    input: Peekable<Bytes<BufReader<R>>>,
    delimiter: Vec<u8>,
    is_among_rows: bool,
    lines_passed: usize,
    /// The line on which the last piece began or, once the file has ended, its last line.
    pub line: usize,
    /// The last line that holds more than its line break.
    last_line: usize,
}

impl<R: Read> Pieces<R> {
    pub fn new(input: R) -> Self {
        let input = BufReader::new(input).bytes().peekable();
        Self {
            input,
            delimiter: b";".into(),
            is_among_rows: false,
            lines_passed: 0,
            line: 1,
            last_line: 1,
        }
    }

    fn byte(&mut self) -> Result<Option<u8>, String> {
        let byte = self.input.next().transpose();
        let byte = byte.map_err(|error: io::Error| format!("cannot be read: {error}"))?;
        match byte {
            Some(b'\n') => self.lines_passed += 1,
            Some(_) => self.last_line = self.lines_passed + 1,
            None => self.line = self.last_line,
        }
        Ok(byte)
    }

    /// Returns the next byte of something that has to go on.
    fn needed_byte(&mut self) -> Result<u8, String> {
        self.byte()?.ok_or_else(|| super::cut_off("in the middle of a statement"))
    }

    fn is_next(&mut self, byte: u8) -> bool {
        self.input.peek().is_some_and(|next| next.as_ref().is_ok_and(|next| *next == byte))
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.is_next(byte) && self.input.next().is_some()
    }

    /// Reads to the end of the line, and returns its first word.
    fn rest_of_line(&mut self) -> Result<Vec<u8>, String> {
        let mut word = Vec::new();
        while let Some(byte) = self.byte()?.filter(|byte| !b"\r\n".contains(byte)) {
            if !byte.is_ascii_whitespace() && word.len() < MAX_DELIMITER_BYTES {
                word.push(byte);
            }
        }
        Ok(word)
    }

    /// Adds a quoted text or name to the piece. A doubled quote reads as two of them.
    fn quoted(&mut self, quote: u8, piece: &mut Piece, is_conditional: bool) -> Result<(), String> {
        piece.push(quote, is_conditional);
        loop {
            let byte = self.needed_byte()?;
            piece.push(byte, is_conditional);
            if byte == quote {
                return Ok(());
            } else if byte == b'\\' && quote != b'`' {
                piece.push(self.needed_byte()?, is_conditional);
            }
        }
    }

    /// Returns the next piece, or `None` if the file ends between two statements.
    pub fn next_piece(&mut self) -> Result<Option<Piece>, String> {
        let mut piece = Piece { is_a_row: self.is_among_rows, ..Piece::default() };
        let (mut depth, mut is_conditional) = (0_usize, false);
        loop {
            if piece.code.is_empty() && !piece.is_too_long {
                self.line = self.lines_passed + 1;
            }
            if depth == 0 && !piece.is_a_row && self.is_next(b'(') && piece.ends_with_values() {
                self.is_among_rows = true;
                return Ok(Some(piece));
            }
            let byte = match self.byte()? {
                Some(byte) => byte,
                None if piece.is_empty() && !piece.is_a_row && !is_conditional => return Ok(None),
                None => self.needed_byte()?,
            };
            match byte {
                b'\'' | b'"' | b'`' => self.quoted(byte, &mut piece, is_conditional)?,
                b'#' | b'-' if byte == b'#' || self.skip(b'-') => {
                    self.rest_of_line()?;
                    piece.push(b' ', is_conditional);
                }
                b'/' if self.skip(b'*') => {
                    // MariaDB has an M before the mark.
                    self.skip(b'M');
                    if self.skip(b'!') {
                        is_conditional = true;
                        piece.conditional.clear();
                    } else {
                        while !(self.needed_byte()? == b'*' && self.skip(b'/')) {}
                    }
                    piece.push(b' ', is_conditional);
                }
                b'*' if is_conditional && self.skip(b'/') => {
                    is_conditional = false;
                    piece.push(b' ', false);
                }
                _ if is_conditional => piece.push(byte, true),
                b' ' | b'\t' if piece.code.eq_ignore_ascii_case(b"delimiter") => {
                    piece.code.clear();
                    let delimiter = Some(self.rest_of_line()?).filter(|word| !word.is_empty());
                    self.delimiter = delimiter.unwrap_or(b";".into());
                }
                b',' if depth == 0 && piece.is_a_row => return Ok(Some(piece)),
                _ => {
                    depth =
                        (depth + usize::from(byte == b'(')).saturating_sub((byte == b')').into());
                    piece.push(byte, false);
                    if self.delimiter.last() == Some(&byte) && piece.code.ends_with(&self.delimiter)
                    {
                        piece.code.truncate(piece.code.len() - self.delimiter.len());
                        self.is_among_rows = false;
                        return Ok(Some(piece));
                    }
                }
            }
        }
    }
}
