//! Text as clients hold it: Windows-1252, without the `FF` byte that separates chunks.

use encoding_rs::WINDOWS_1252;

/// Says whether a client can be sent this character.
pub(crate) fn is_sendable(c: char) -> bool {
    if c.is_control() || c == 'ÿ' {
        return false;
    }
    c.is_ascii() || !WINDOWS_1252.encode(c.encode_utf8(&mut [0; 4])).2
}

/// Cuts a text to `most_chars` characters, and replaces those that cannot be sent.
pub(crate) fn clean(text: &str, most_chars: usize) -> String {
    let replace = |c: char| match c {
        'ÿ' => 'y',
        _ if c.is_control() => ' ',
        _ if is_sendable(c) => c,
        _ => '?',
    };
    text.chars().take(most_chars).map(replace).collect()
}

/// Cleans a post as [`clean`] does, but keeps the carriage returns and line feeds that end its
/// lines.
pub(crate) fn clean_lines(text: &str, most_chars: usize) -> String {
    let kept = clean(text, most_chars);
    let keep = |(was, is)| if matches!(was, '\r' | '\n') { was } else { is };
    text.chars().zip(kept.chars()).map(keep).collect()
}

/// Returns a character's name as clients show it.
pub(crate) fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

pub(crate) fn to_bytes(text: &str) -> Vec<u8> {
    WINDOWS_1252.encode(text).0.into_owned()
}

pub(crate) fn from_bytes(bytes: &[u8]) -> String {
    WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_keeps_the_code_page_and_replaces_the_rest() {
        assert_eq!(clean("Café €5\n日ÿ\0", 20), "Café €5 ?y ");
        assert_eq!(clean("ééé", 2), "éé");
    }

    #[test]
    fn a_sendable_character_is_one_byte() {
        assert_eq!(to_bytes("é€"), [0xE9, 0x80]);
        assert_eq!(from_bytes(&[0xE9, 0x80]), "é€");
    }
}
