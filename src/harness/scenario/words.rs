//! Splits a line into words, and reads those that need no world: numbers, times and choices.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::content::report::choices;
use crate::sim::hub::command::time_ms;

const DOUBLE_QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
const SINGLE_QUOTES: [char; 4] = ['\'', '‘', '’', '‚'];

/// The result of reading a part of a line. An error is a message that lacks only its place.
pub(super) type Read<T> = Result<T, String>;

#[derive(Debug, Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl Word<'_> {
    /// Returns whether this is a word of the language. A word in quotes never is.
    pub fn is(&self, keyword: &str) -> bool {
        !self.is_quoted && self.text.eq_ignore_ascii_case(keyword)
    }
}

/// Replaces the quotation marks that word processors write with plain ones.
pub(super) fn straighten(text: &str) -> String {
    text.replace(DOUBLE_QUOTES, "\"").replace(SINGLE_QUOTES, "'")
}

/// Returns the form in which a scenario's text is compared with the game's.
pub(super) fn comparable(text: &str) -> String {
    straighten(text).to_lowercase()
}

/// Splits a line up to its comment. A quotation ends at a mark that a space follows, so that it
/// can hold an apostrophe.
pub(super) fn split(line: &str) -> Read<Vec<Word<'_>>> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() && !rest.starts_with('#') {
        let kinds = [&DOUBLE_QUOTES[..], &SINGLE_QUOTES[..]];
        let quoted = kinds.into_iter().find_map(|marks| Some((marks, rest.strip_prefix(marks)?)));
        let (text, after) = match quoted {
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
            Some((marks, inside)) => {
                let mut ends = inside.match_indices(marks).filter_map(|(at, mark)| {
                    let after = inside.get(at + mark.len()..)?;
                    let is_the_end = after.chars().next().is_none_or(char::is_whitespace);
                    is_the_end.then_some((inside.get(..at)?, after))
                });
                ends.next().ok_or("a quotation needs a closing mark, with a space after it")?
            }
        };
        words.push(Word { text, is_quoted: quoted.is_some() });
        rest = after.trim_start();
    }
    Ok(words)
}

/// The words of a line that have not been read yet.
pub(super) struct Words<'a> {
    pub rest: &'a [Word<'a>],
    /// How the line should be written, for the error about a missing or an extra word.
    pub usage: String,
}

impl<'a> Words<'a> {
    pub fn peek(&self) -> Option<Word<'a>> {
        self.rest.first().copied()
    }

    pub fn next(&mut self) -> Read<Word<'a>> {
        let word = self.rest.split_off_first().copied();
        word.ok_or_else(|| format!("something is missing; write it as `{}`", self.usage))
    }

    /// Takes these keywords if they come next, and says whether they did.
    pub fn take(&mut self, keywords: &[&str]) -> bool {
        let Some((first, rest)) = self.rest.split_at_checked(keywords.len()) else { return false };
        let is_there = first.iter().zip(keywords).all(|(word, keyword)| word.is(keyword));
        if is_there {
            self.rest = rest;
        }
        is_there
    }

    pub fn require(&mut self, keyword: &str) -> Read<()> {
        match self.take(&[keyword]) {
            true => Ok(()),
            false => Err(format!("{keyword:?} is missing; write it as `{}`", self.usage)),
        }
    }

    /// Cuts the line at the last use of a keyword, and returns what followed it.
    pub fn take_clause(&mut self, keyword: &str) -> Option<Self> {
        let (before, clause) = self.rest.split_at(self.rest.iter().rposition(|it| it.is(keyword))?);
        self.rest = before;
        Some(Self { rest: clause.get(1..)?, usage: self.usage.clone() })
    }

    pub fn finish(&self) -> Read<()> {
        self.peek().map_or(Ok(()), |extra| {
            Err(format!("{:?} is one word too many; write it as `{}`", extra.text, self.usage))
        })
    }

    pub fn text(&mut self) -> Read<String> {
        Ok(self.next()?.text.into())
    }

    /// Reads one quotation, or else the rest of the line.
    pub fn message(&mut self) -> Read<String> {
        let first = self.next()?;
        let more = if first.is_quoted { &[] } else { std::mem::take(&mut self.rest) };
        Ok(Vec::from_iter([first].iter().chain(more).map(|word| word.text)).join(" "))
    }

    pub fn texts(&mut self) -> Read<Vec<String>> {
        Ok(std::mem::take(&mut self.rest).iter().map(|word| word.text.into()).collect())
    }

    pub fn number_in(&mut self, range: RangeInclusive<i32>) -> Read<i32> {
        let text = self.next()?.text;
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            format!("{text:?} is not a whole number from {} to {}", range.start(), range.end())
        })
    }

    pub fn number(&mut self) -> Read<i32> {
        self.number_in(0..=i32::MAX)
    }

    /// Reads a number, or gives 1 at the end of the line.
    pub fn amount(&mut self) -> Read<i32> {
        if self.rest.is_empty() { Ok(1) } else { self.number() }
    }

    /// Reads a time such as `500ms`, `1.5s` or `1h30m`. A bare number is of seconds.
    pub fn time(&mut self) -> Read<Duration> {
        let text = self.next()?.text.to_ascii_lowercase();
        let (number, unit_ms) = match text.strip_suffix("ms") {
            Some(number) => (number, 1.0),
            None => (text.strip_suffix('s').unwrap_or(&text), 1000.0),
        };
        let ms = match number.parse::<f64>() {
            Ok(number) if (0.0..1e9).contains(&number) => (number * unit_ms).round() as u64,
            _ => time_ms(&text)? as u64,
        };
        Ok(Duration::from_millis(ms))
    }

    /// Reads one of some words, in any letter case.
    pub fn choice<T: Copy>(&mut self, kind: &str, known: &[(&str, T)]) -> Read<T> {
        let text = self.next()?.text;
        let found = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names = Vec::from_iter(known.iter().map(|(name, _)| *name));
            format!("there is no {kind} {text:?}{}", choices(text, &names))
        })
    }

    pub fn yes_or_no(&mut self) -> Read<bool> {
        self.choice("answer", &[("yes", true), ("no", false), ("true", true), ("false", false)])
    }
}
