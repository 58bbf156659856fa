//! Cuts a script into tokens.

use std::fmt;

use super::Fault;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A keyword, a name or a number.
    Word(&'a str),
    Text(String),
    Sign(char),
}

impl<'a> Token<'a> {
    pub fn word(&self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is_one_of(&self, keywords: &[&str]) -> bool {
        self.word().is_some_and(|word| keywords.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "{:?}", shortened(word)),
            Self::Text(text) => write!(f, "the text {:?}", shortened(text)),
            Self::Sign(sign @ ('“' | '”' | '‘' | '’' | '\'')) => {
                write!(f, "{sign}; write text between plain double quotes")
            }
            Self::Sign(sign) => write!(f, "{:?}", sign.to_string()),
        }
    }
}

/// Cuts text to a length that suits a message.
pub(super) fn shortened(text: &str) -> String {
    text.chars().take(40).collect()
}

fn is_in_a_word(c: char) -> bool {
    c.is_alphanumeric() || "_$.-".contains(c)
}

/// Returns each token with its line. Semicolons mean nothing, and are left out.
pub(super) fn tokens<'a>(
    script: &'a str,
    faults: &mut Vec<Fault>,
    remarks: &mut Vec<Fault>,
) -> Vec<(Token<'a>, usize)> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), script, 1);
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map(|end| end + "/**/".len()).unwrap_or_else(|| {
                faults.push((line, "this comment has no closing */".into()));
                rest.len()
            })
        } else if first == '"' {
            let (text, length, is_closed) = quoted(rest);
            if is_closed {
                tokens.push((Token::Text(text), line));
            } else if let Some(argument) = last_argument(&text) {
                remarks.push((line, "this text has no closing quote, so it ends at the )".into()));
                tokens.extend([(Token::Text(argument.into()), line), (Token::Sign(')'), line)]);
            } else {
                let hint = r#"keep it on one line, and write a quote within it as \""#;
                faults.push((line, format!("this text has no closing quote; {hint}")));
                tokens.push((Token::Text(text), line));
            }
            length
        } else if is_in_a_word(first) {
            let (word, _) = rest.split_at(rest.find(|c| !is_in_a_word(c)).unwrap_or(rest.len()));
            tokens.push((Token::Word(word), line));
            word.len()
        } else {
            // Old editors end a file with NULs or a Ctrl-Z.
            if !first.is_whitespace() && !";\0\x1a".contains(first) {
                tokens.push((Token::Sign(first), line));
            }
            first.len_utf8()
        };
        let (read, after) = rest.split_at(length);
        line += read.matches('\n').count();
        rest = after;
    }
    tokens
}

/// Returns what an unclosed text says, if it runs to the `)` that ends its line. With any other
/// bracket in it, it may have swallowed another call.
fn last_argument(text: &str) -> Option<&str> {
    let text = text.trim_end().trim_end_matches(';').trim_end().strip_suffix(')')?;
    Some(text.trim_end()).filter(|text| !text.contains(['(', ')']))
}

/// Returns the text that starts at a quote, how many bytes it takes up, and whether it is closed.
fn quoted(script: &str) -> (String, usize, bool) {
    let (mut text, mut is_escaped) = (String::new(), false);
    for (offset, c) in script.char_indices().skip(1) {
        match (c, std::mem::take(&mut is_escaped)) {
            ('\n', false) => return (text, offset, false),
            ('"', false) => return (text, offset + 1, true),
            ('\\', false) => is_escaped = true,
            _ => text.push(c),
        }
    }
    (text, script.len(), false)
}
