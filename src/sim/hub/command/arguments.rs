//! Reads a command's arguments.

use std::ops::RangeInclusive;

use crate::content::commands::Command;
use crate::content::names::Names;

const UNITS_MS: [(&str, i64); 5] =
    [("w", 604_800_000), ("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000)];

/// A time is at most a century, so that no sum overflows.
const MAX_TIME_MS: i64 = 36_500 * 86_400_000;

pub(super) struct Arguments<'a> {
    command: &'a Command,
    rest: &'a str,
}

pub(super) fn usage(command: &Command) -> String {
    format!("${} {}", command.name(), command.arguments).trim_end().into()
}

/// Writes a time in its two largest units, such as `2d 3h`.
pub(super) fn format_time(mut ms: i64) -> String {
    let mut parts = Vec::new();
    for (unit, each) in UNITS_MS.into_iter().skip(1) {
        parts.extend((ms >= each && parts.len() < 2).then(|| format!("{}{unit}", ms / each)));
        ms %= each;
    }
    if parts.is_empty() { "0s".into() } else { parts.join(" ") }
}

/// Reads a time such as `1d12h`, in milliseconds.
pub(crate) fn time_ms(word: &str) -> Result<i64, String> {
    let part = |part: &str| {
        let (count, each) =
            UNITS_MS.iter().find_map(|(unit, each)| Some((part.strip_suffix(unit)?, each)))?;
        i64::from(count.parse::<u32>().ok()?).checked_mul(*each)
    };
    let lower = word.to_ascii_lowercase();
    let total = lower
        .split_inclusive(char::is_alphabetic)
        .try_fold(0, |total: i64, it| total.checked_add(part(it)?));
    total
        .filter(|ms| (1..=MAX_TIME_MS).contains(ms))
        .ok_or(format!("{word:?} is not a time such as 90s, 10m, 2h, 3d or 1w, of up to a century"))
}

pub(super) fn number(word: &str, range: RangeInclusive<i32>) -> Result<i32, String> {
    let number = word.parse().ok().filter(|number| range.contains(number));
    number.ok_or(format!("{word:?} is not a number from {} to {}", range.start(), range.end()))
}

impl<'a> Arguments<'a> {
    pub fn new(command: &'a Command, rest: &'a str) -> Self {
        Self { command, rest: rest.trim() }
    }

    fn usage_error(&self) -> String {
        format!("write it as {}", usage(self.command))
    }

    fn peek(&self) -> Option<&'a str> {
        self.rest.split_whitespace().next()
    }

    pub fn optional(&mut self) -> Option<&'a str> {
        let word = self.peek()?;
        self.rest = self.rest.strip_prefix(word)?.trim_start();
        Some(word)
    }

    pub fn word(&mut self) -> Result<&'a str, String> {
        self.optional().ok_or_else(|| self.usage_error())
    }

    /// Takes the next word, which must be the last.
    pub fn only(mut self) -> Result<&'a str, String> {
        let word = self.word()?;
        self.end().map(|()| word)
    }

    /// Takes the next word if it is `wanted`, and says whether it was.
    pub fn take_word(&mut self, wanted: &str) -> bool {
        self.peek().is_some_and(|word| word.eq_ignore_ascii_case(wanted))
            && self.optional().is_some()
    }

    pub fn optional_number(&mut self, range: RangeInclusive<i32>) -> Result<Option<i32>, String> {
        self.optional().map(|word| number(word, range)).transpose()
    }

    /// Takes a time, in milliseconds, if the next word starts as a number does.
    pub fn optional_time(&mut self) -> Result<Option<i64>, String> {
        let Some(word) =
            self.peek().filter(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        else {
            return Ok(None);
        };
        self.optional();
        time_ms(word).map(Some)
    }

    /// Returns the rest of the line, which may be empty.
    pub fn rest(self) -> &'a str {
        self.rest
    }

    /// Returns the rest of the line, which must not be empty.
    pub fn text(self) -> Result<&'a str, String> {
        if self.rest.is_empty() { Err(self.usage_error()) } else { Ok(self.rest) }
    }

    /// Reads an id or a name, which may have spaces, and then an optional number.
    pub fn thing_and_number<'n>(
        self,
        kind: &'static str,
        things: impl Iterator<Item = (i32, &'n str)> + Clone,
        range: RangeInclusive<i32>,
    ) -> Result<(i32, Option<i32>), String> {
        let text = self.text()?;
        match (Names::meant_by(text, kind, things.clone()).find(text), text.rsplit_once(' ')) {
            (Err(_), Some((thing, last)))
                if last.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                Ok((Names::find_once(thing, kind, things)?, Some(number(last, range)?)))
            }
            _ => Ok((Names::find_once(text, kind, things)?, None)),
        }
    }

    pub fn end(self) -> Result<(), String> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.usage_error()) }
    }
}
