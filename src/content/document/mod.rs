//! Reads TOML so that every value knows its line, and every key is either used or reported.

mod nesting;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use eolib::protocol::Coords;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) use self::nesting::{MAX_NESTING, check_nesting};
use super::Spot;
use super::report::{Located, Place, Report, choices};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT, text};

/// A type that a TOML integer can be read as.
pub(crate) trait Whole:
    TryFrom<i64> + PartialOrd + std::fmt::Display + Copy + 'static
{
}
impl<T: TryFrom<i64> + PartialOrd + std::fmt::Display + Copy + 'static> Whole for T {}

pub(crate) struct Document<'a> {
    file: String,
    text: &'a str,
    /// The offset of each line after the first. Text from the command line has no lines.
    line_starts: Option<Vec<usize>>,
    root: Spanned<DeValue<'a>>,
}

impl<'a> Document<'a> {
    /// Parses a TOML file. Returns `None` after reporting syntax errors, since whatever follows a
    /// syntax error cannot be trusted.
    pub fn parse(
        file: &str,
        text: &'a str,
        most_nesting: usize,
        report: &mut Report,
    ) -> Option<Self> {
        if let Err((line, cause)) = check_nesting(text, most_nesting) {
            report.error(Place::line(file, line), cause);
            return None;
        }
        let (table, errors) = DeTable::parse_recoverable(text);
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let document = Self { file: file.into(), text, line_starts: Some(breaks.collect()), root };
        let (lines, mut reported) = (Vec::from_iter(text.lines()), BTreeSet::new());
        for error in &errors {
            let place = document.place(error.span().map_or(0, |span| span.start));
            if reported.insert(place.line) {
                let line = lines.get(place.line.unwrap_or(1) - 1).unwrap_or(&"");
                let pasted = line.chars().find(|c| "\u{a0}‘’“”".contains(*c));
                let hint = pasted.map(|c| {
                    format!("; the line holds {c:?}, where TOML needs a plain space or quote")
                });
                report.error(
                    place,
                    format!("not valid TOML: {}{}", error.message(), hint.unwrap_or_default()),
                );
            }
        }
        errors.is_empty().then_some(document)
    }

    pub fn root(&self) -> Table<'_> {
        Table::of(Node { document: self, key: "the file", value: &self.root })
    }

    /// Leaves line numbers out of problems, which suits text from the command line.
    pub fn without_lines(self) -> Self {
        Self { line_starts: None, ..self }
    }

    fn place(&self, offset: usize) -> Place {
        match &self.line_starts {
            None => Place::file(&self.file),
            Some(starts) => Place {
                offset: Some(offset),
                ..Place::line(&self.file, 1 + starts.partition_point(|start| *start <= offset))
            },
        }
    }
}

/// A TOML value with its key. The methods that read it report a wrong value and return `None`.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    document: &'a Document<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl Located for Node<'_> {
    fn place(&self) -> Place {
        self.document.place(self.value.span().start)
    }
}

impl<'a> Node<'a> {
    pub fn last_line(&self) -> Option<usize> {
        self.document.place(self.value.span().end).line
    }

    /// Returns the value as it was written.
    pub fn source(&self) -> &'a str {
        self.document.text.get(self.value.span()).unwrap_or_default()
    }

    pub fn fail<T>(&self, report: &mut Report, message: impl Into<String>) -> Option<T> {
        report.error(self.place(), message);
        None
    }

    /// Reports that the value is not what its key takes.
    pub fn expected<T>(&self, report: &mut Report, wanted: &str) -> Option<T> {
        let found = match self.value.get_ref() {
            DeValue::String(text) => format!("{:?}", text.chars().take(60).collect::<String>()),
            DeValue::Integer(number) if number.radix() == 10 => number.as_str().into(),
            DeValue::Float(number) => number.as_str().into(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            other => format!("this {}", other.type_str()),
        };
        self.fail(report, format!("{} must be {wanted}, not {found}", self.key))
    }

    pub fn as_str(&self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub fn as_integer(&self) -> Option<i64> {
        let number = self.value.get_ref().as_integer()?;
        i64::from_str_radix(number.as_str(), number.radix()).ok()
    }

    pub fn is_list(&self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn integer<T: Whole>(&self, report: &mut Report, range: RangeInclusive<T>) -> Option<T> {
        let number =
            self.as_integer().and_then(|n| T::try_from(n).ok()).filter(|n| range.contains(n));
        let (least, most) = range.into_inner();
        number.or_else(|| self.expected(report, &format!("a whole number from {least} to {most}")))
    }

    pub fn number(&self, report: &mut Report, range: RangeInclusive<f64>) -> Option<f64> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        let number = float.or(self.as_integer().map(|n| n as f64)).filter(|n| range.contains(n));
        number.or_else(|| {
            self.expected(report, &format!("a number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn flag(&self, report: &mut Report) -> Option<bool> {
        self.value.get_ref().as_bool().or_else(|| self.expected(report, "true or false"))
    }

    pub fn string(&self, report: &mut Report) -> Option<&'a str> {
        self.as_str().or_else(|| self.expected(report, "text in quotes"))
    }

    /// Reads text that clients will be sent.
    pub fn game_text(&self, report: &mut Report, most_chars: usize) -> Option<String> {
        let string = self.string(report)?;
        let fault = match (string.chars().find(|c| !text::is_sendable(*c)), string.chars().count())
        {
            (Some(c), _) => format!("holds {c:?}, which clients cannot show; keep to Windows-1252"),
            (None, length) if length <= most_chars => return Some(string.to_owned()),
            (None, length) => format!("is {length} characters long; clients take {most_chars}"),
        };
        self.fail(report, format!("{} {fault}", self.key))
    }

    /// Returns the position of a word among `words`, in any letter case.
    pub fn word(&self, report: &mut Report, words: &[&str]) -> Option<usize> {
        let word = self.string(report)?;
        let known: Vec<&str> = words.iter().copied().filter(|known| !known.is_empty()).collect();
        let position =
            words.iter().position(|known| !known.is_empty() && known.eq_ignore_ascii_case(word));
        position.or_else(|| {
            self.fail(report, format!("unknown {} {word:?}{}", self.key, choices(word, &known)))
        })
    }

    /// Reads one of the words of `options`, and returns what it stands for.
    pub fn choice<T: Copy>(&self, report: &mut Report, options: &[(&str, T)]) -> Option<T> {
        let words = Vec::from_iter(options.iter().map(|(word, _)| *word));
        Some(options.get(self.word(report, &words)?)?.1)
    }

    /// Reads an enum value as one of `words`, or as a number, since some values have no word.
    pub fn word_or_number(&self, report: &mut Report, words: &[&str], most: i32) -> Option<i32> {
        match self.as_str() {
            Some(_) => self.word(report, words).map(crate::protocol::count),
            None => self.integer(report, 0..=most),
        }
    }

    /// Reads a probability written as `"2.5%"` or `"1/40"`.
    pub fn chance(&self, report: &mut Report) -> Option<f64> {
        self.share(report, 1)
    }

    /// Reads a share written as `"2.5%"` or `"1/40"`. It may be up to `most` times 100%.
    pub fn share(&self, report: &mut Report, most: u8) -> Option<f64> {
        self.as_str()
            .and_then(parse_share)
            .filter(|share| (0.0..=most.into()).contains(share))
            .or_else(|| {
                let wanted = format!(
                    r#"from "0%" to "{most}00%", written like "2.5%", "1/40" or "1 in 40""#
                );
                self.expected(report, &wanted)
            })
    }

    /// Reads a whole number, or `[min, max]`.
    pub fn bounds(&self, report: &mut Report, range: RangeInclusive<i32>) -> Option<[i32; 2]> {
        if !self.is_list() {
            return self.integer(report, range).map(|number| [number; 2]);
        }
        match self.integers(report, "a number or [min, max]", [range.clone(), range])? {
            [min, max] if min > max => self.fail(
                report,
                format!("the {}'s minimum {min} is above its maximum {max}", self.key),
            ),
            bounds => Some(bounds),
        }
    }

    /// Reads a list of no more than `most` values.
    pub fn short_list(&self, report: &mut Report, most: usize) -> Vec<Node<'a>> {
        let mut nodes = self.list(report);
        if let Some(extra) = nodes.get(most) {
            report.error(extra, format!("{} holds at most {most} entries", self.key));
        }
        nodes.truncate(most);
        nodes
    }

    pub fn list(&self, report: &mut Report) -> Vec<Node<'a>> {
        let items = self
            .value
            .get_ref()
            .as_array()
            .or_else(|| self.expected(report, "a list in [brackets]"));
        items.into_iter().flatten().map(|value| Node { value, ..*self }).collect()
    }

    /// Reads a list of exactly `N` whole numbers, such as `[map, x, y]`.
    pub fn integers<const N: usize>(
        &self,
        report: &mut Report,
        shape: &str,
        ranges: [RangeInclusive<i32>; N],
    ) -> Option<[i32; N]> {
        let items = self.value.get_ref().as_array().filter(|items| items.len() == N);
        let items = items.or_else(|| self.expected(report, shape))?;
        let nodes = items.iter().map(|value| Node { value, ..*self });
        let numbers: Vec<i32> =
            nodes.zip(ranges).filter_map(|(node, range)| node.integer(report, range)).collect();
        numbers.try_into().ok()
    }

    /// Reads a tile written as `[x, y]`. `shape` describes the expected form in error messages.
    pub fn tile(&self, report: &mut Report, shape: &str) -> Option<Coords> {
        let [x, y] = self.integers(report, shape, [0..=MAX_CHAR, 0..=MAX_CHAR])?;
        Some(at(x, y))
    }

    pub fn spot(&self, report: &mut Report) -> Option<Spot> {
        let ranges = [1..=MAX_SHORT, 0..=MAX_CHAR, 0..=MAX_CHAR];
        let [map, x, y] = self.integers(report, "[map, x, y]", ranges)?;
        Some(Spot { map, tile: at(x, y) })
    }

    pub fn table(&self, report: &mut Report) -> Option<Table<'a>> {
        let is_table = self.value.get_ref().is_table();
        if is_table { Some(Table::of(*self)) } else { self.expected(report, "a table") }
    }

    /// Reads the entries of `[[key]]`.
    pub fn tables(&self, report: &mut Report) -> Vec<Table<'a>> {
        if self.value.get_ref().is_table() {
            report.error(
                self.place(),
                format!("{0} is a list of entries; start each with [[{0}]]", self.key),
            );
            return Vec::new();
        }
        self.list(report).iter().filter_map(|entry| entry.table(report)).collect()
    }
}

/// A TOML table. Take each key with `get` or `require`, then call `finish` to report those left
/// over.
pub(crate) struct Table<'a> {
    pub node: Node<'a>,
    unread: Vec<Node<'a>>,
    known: Vec<&'static str>,
}

impl<'a> Table<'a> {
    fn of(node: Node<'a>) -> Self {
        let entries = node.value.get_ref().as_table().into_iter().flatten();
        let unread = entries.map(|(key, value)| Node { key: key.get_ref(), value, ..node });
        Self { node, unread: unread.collect(), known: Vec::new() }
    }

    pub fn get(&mut self, key: &'static str) -> Option<Node<'a>> {
        self.known.push(key);
        self.take(key)
    }

    /// Takes a key as `get` does, but never suggests this key as the fix for a misspelt one.
    pub fn take(&mut self, key: &str) -> Option<Node<'a>> {
        let position = self.unread.iter().position(|node| node.key == key)?;
        Some(self.unread.remove(position))
    }

    /// Returns the first of these keys that is there, and leaves it unread.
    pub fn peek(&self, keys: &[&str]) -> Option<Node<'a>> {
        self.unread.iter().find(|node| keys.contains(&node.key)).copied()
    }

    pub fn require(&mut self, report: &mut Report, key: &'static str) -> Option<Node<'a>> {
        self.get(key).or_else(|| {
            self.node.fail(report, format!("this {} entry has no {key}", self.node.key))
        })
    }

    pub fn integer<T: Whole>(
        &mut self,
        report: &mut Report,
        key: &'static str,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        self.get(key)?.integer(report, range)
    }

    pub fn flag(&mut self, report: &mut Report, key: &'static str) -> Option<bool> {
        self.get(key)?.flag(report)
    }

    pub fn chance(&mut self, report: &mut Report, key: &'static str) -> Option<f64> {
        self.get(key)?.chance(report)
    }

    pub fn text(&mut self, report: &mut Report, key: &'static str, most: usize) -> Option<String> {
        self.get(key)?.game_text(report, most)
    }

    /// Returns the values of the list `key`, which may have up to `most`. An absent key gives an
    /// empty list.
    pub fn list(&mut self, report: &mut Report, key: &'static str, most: usize) -> Vec<Node<'a>> {
        self.get(key).map(|node| node.short_list(report, most)).unwrap_or_default()
    }

    /// Returns the entries of `[[key]]`. An absent key gives an empty list.
    pub fn tables(&mut self, report: &mut Report, key: &'static str) -> Vec<Table<'a>> {
        self.get(key).map(|node| node.tables(report)).unwrap_or_default()
    }

    /// Returns the values of the inner table `key`, whose own keys are not known beforehand.
    pub fn entries(&mut self, report: &mut Report, key: &'static str) -> Vec<Node<'a>> {
        let inner = self.get(key).and_then(|node| node.table(report));
        inner.map(Self::into_entries).unwrap_or_default()
    }

    /// Whether every key has been taken.
    pub fn is_read(&self) -> bool {
        self.unread.is_empty()
    }

    /// Returns every unread value, for a table whose keys are not known beforehand.
    pub fn into_entries(self) -> Vec<Node<'a>> {
        self.unread
    }

    pub fn finish(self, report: &mut Report) {
        for node in self.unread {
            report.error(
                node,
                format!("unknown key {:?}{}", node.key, choices(node.key, &self.known)),
            );
        }
    }
}

/// Keeps the first `most` entries of one kind, and reports an error at the first extra entry.
pub(super) fn at_most<'a>(
    mut entries: Vec<Table<'a>>,
    most: usize,
    report: &mut Report,
) -> Vec<Table<'a>> {
    if let Some(Table { node, .. }) = entries.get(most) {
        report.error(node, format!("a world has at most {most} {}s", node.key));
    }
    entries.truncate(most);
    entries
}

/// Reads a share written as `"2.5%"`, `"1/40"` or `"1 in 40"`.
pub(crate) fn parse_share(text: &str) -> Option<f64> {
    let number =
        |text: &str| text.trim().parse::<f64>().ok().filter(|n| n.is_finite() && *n >= 0.0);
    let text = text.trim().to_lowercase();
    if let Some(percent) = text.strip_suffix('%') {
        return Some(number(percent)? / 100.0);
    }
    if let Some((part, whole)) = text.split_once('/') {
        return Some(number(part)? / number(whole)?);
    }
    let (part, whole) = text.split_once("in")?;
    // In "1 in 2,500" the mark parts thousands. In "1 in 2.500" it may do that, or begin decimals.
    let in_threes = |marks: &[char]| whole.trim().split(marks).skip(1).all(|it| it.len() == 3);
    let is_clear = in_threes(&[',', ' ']) && !(whole.contains('.') && in_threes(&['.']));
    Some(number(part)? / number(&whole.replace([',', ' '], "")).filter(|_| is_clear)?)
}

/// Writes text as a one-line TOML string.
pub(crate) fn quoted(text: &str) -> String {
    // JSON's escapes are a subset of TOML's, apart from DEL, which JSON leaves bare.
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
