//! EOSERV's ini files, read as EOSERV reads them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::content::document::{MAX_NESTING, check_nesting};
use crate::content::report::{Located, Place, Report};
use crate::import::world::source::{Outside, Source};

/// One ini may pull in this many files, repeats included.
const MAX_INCLUDES: usize = 200;

const NO_EQUALS_SIGN: &str = "this line has no \"=\"; it is skipped, as EOSERV skips it";

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub key: String,
    pub value: String,
    pub place: Place,
}

impl Entry {
    pub fn number(&self, report: &mut Report) -> f64 {
        // EOSERV's own settings are written like 2,000,000.
        let is_grouped = self.value.split(',').skip(1).all(|group| group.len() == 3);
        self.read_number(&self.value.replace(',', if is_grouped { "" } else { "," }), report)
    }

    /// Reads a switch exactly as EOSERV does. Only a whole number at the very start counts.
    pub fn is_on(&self) -> bool {
        let unsigned = self.value.strip_prefix(['+', '-']).unwrap_or(&self.value);
        unsigned.chars().take_while(char::is_ascii_digit).any(|digit| digit != '0')
            || ["yes", "true", "enabled"].iter().any(|word| self.value.eq_ignore_ascii_case(word))
    }

    pub fn is_a_plain_switch(&self) -> bool {
        let words = ["", "yes", "no", "true", "false", "enabled", "disabled"];
        words.iter().any(|it| self.value.eq_ignore_ascii_case(it))
            || self.value.parse::<i64>().is_ok()
    }

    /// Reads a list that came from a TOML file.
    pub fn toml(&self) -> Option<toml::Value> {
        check_nesting(&format!("key = {}", self.value), MAX_NESTING).ok()?;
        self.value.parse().ok()
    }

    /// Reads a flat list of numbers. An empty field is 0.
    pub fn numbers(&self, report: &mut Report) -> Vec<f64> {
        self.value.split(',').map(|field| self.read_number(field, report)).collect()
    }

    /// Reads rows of `N` whole numbers. Returns no rows if the last row is incomplete.
    pub fn rows<const N: usize>(&self, report: &mut Report) -> Vec<[i32; N]> {
        let numbers = self.numbers(report);
        let (rows, spare) = numbers.as_chunks::<N>();
        if spare.is_empty() {
            return rows.iter().map(|row| row.map(|number| number as i32)).collect();
        }
        if !self.value.is_empty() {
            let fault =
                format!("{} has {} numbers, not whole rows of {N}", self.key, numbers.len());
            report.warn(&self.place, format!("{fault}; they are skipped, as EOSERV skips them"));
        }
        Vec::new()
    }

    /// Splits a key such as `12.name`.
    pub fn id_and_field(&self) -> Option<(i32, &str)> {
        let (id, field) = self.key.split_once('.')?;
        Some((plain_id(id)?, field))
    }

    pub fn warn_of_unknown_key(&self, report: &mut Report) {
        report.warn(&self.place, format!("the key {:?} is not imported", self.key));
    }

    fn read_number(&self, text: &str, report: &mut Report) -> f64 {
        let (number, is_plain) = number(text);
        if !is_plain {
            let fault = format!("{:?} is not a plain number; it is read as {number}", text.trim());
            let has_comment = text.contains(['#', ';']);
            let hint =
                if has_comment { ", for which a comment needs a line of its own" } else { "" };
            report.warn(&self.place, format!("{fault}, as EOSERV reads it{hint}"));
        }
        number
    }
}

/// Reads an id only in the form in which EOSERV looks it up, so not `012` or `+12`.
pub(crate) fn plain_id(text: &str) -> Option<i32> {
    text.parse().ok().filter(|id: &i32| id.to_string() == text)
}

/// Returns the sum of a text's parts, such as `1m30s`, and whether it held nothing else.
fn number(text: &str) -> (f64, bool) {
    const UNITS: [(&str, f64); 7] = [
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("h", 3600.0),
        ("d", 86_400.0),
        ("k", 1000.0),
        ("%", 0.01),
    ];
    let text = text.trim().to_ascii_lowercase();
    let value = |digits: &str| digits.parse::<f64>().ok().filter(|number| number.is_finite());
    let (mut total, mut digits, mut is_plain) = (0.0, String::new(), true);
    let mut rest = text.strip_prefix('-').unwrap_or(&text);
    while let Some(c) = rest.chars().next() {
        if let Some((after, scale)) =
            UNITS.iter().find_map(|(unit, scale)| Some((rest.strip_prefix(unit)?, scale)))
        {
            is_plain &= value(&digits).is_some();
            total += value(&std::mem::take(&mut digits)).unwrap_or(0.0) * scale;
            rest = after;
            continue;
        }
        match c {
            '0'..='9' => digits.push(c),
            '.' if !digits.contains('.') => digits.push(c),
            _ => is_plain = false,
        }
        rest = rest.get(c.len_utf8()..).unwrap_or_default();
    }
    total += value(&digits).unwrap_or(0.0);
    (if text.contains('-') { -total } else { total }, is_plain)
}

/// The entries of an ini file. Keys are case-sensitive, and the last of a repeated key wins.
#[derive(Debug, Default)]
pub(crate) struct Ini {
    pub entries: BTreeMap<String, Entry>,
    includes: usize,
}

impl Ini {
    pub fn read(source: &mut Source, path: &Path) -> Self {
        let mut ini = Self::default();
        ini.read_file(source, path, &mut Vec::new());
        ini
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key).filter(|entry| !entry.value.is_empty())
    }

    pub fn number(&self, key: &str, report: &mut Report) -> Option<f64> {
        Some(self.get(key)?.number(report))
    }

    /// Whether a data file has the format that preceded `Version = 2`.
    pub fn is_version_1(&self, report: &mut Report) -> bool {
        self.number("Version", report).unwrap_or(1.0) < 2.0
    }

    /// Returns a data file's entries, except for its version.
    pub fn data(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| entry.key != "Version")
    }

    /// Reads a file and the files that it includes. `open` holds the chain of files that include
    /// it.
    fn read_file(&mut self, source: &mut Source, path: &Path, open: &mut Vec<PathBuf>) {
        let Some(text) = source.read_text(path) else { return };
        open.push(path.canonicalize().unwrap_or(path.into()));
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            let place = path.place().on_line(Some(number));
            match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                _ if line.is_empty() || line.starts_with('#') => {}
                None => source.report.warn(place, NO_EQUALS_SIGN),
                Some((key @ ("INCLUDE" | "INCLUDE_NOWARN" | "REQUIRE"), name)) => {
                    self.include(source, key, name, place, open)
                }
                Some((key, value)) => {
                    let entry = Entry { key: key.into(), value: unescape(value), place };
                    self.entries.insert(key.into(), entry);
                }
            }
        }
        open.pop();
    }

    fn include(
        &mut self,
        source: &mut Source,
        how: &str,
        name: &str,
        place: Place,
        open: &mut Vec<PathBuf>,
    ) {
        self.includes += 1;
        let fault = match source.resolve(name) {
            Err(Outside) => "leaves the world's folder",
            Ok(None) if how == "REQUIRE" => "is missing",
            Ok(None) if how == "INCLUDE" => {
                return source.report.warn(place, format!("the included file {name:?} is missing"));
            }
            Ok(None) => return,
            Ok(Some(path)) if path.canonicalize().is_ok_and(|path| open.contains(&path)) => {
                "loops back to a file that includes it"
            }
            Ok(Some(_)) if self.includes > MAX_INCLUDES => {
                "is one include too many; the limit is 200"
            }
            Ok(Some(path)) => return self.read_file(source, &path, open),
        };
        source.report.error(place, format!("{how} of {name:?} {fault}"));
    }
}

fn unescape(value: &str) -> String {
    let parts = value
        .split("\\\\")
        .map(|part| part.replace("\\t", "\t").replace("\\r", "\r").replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_suffixes() {
        let texts = ["", " 12 ", "0.5", "10%", "2k", "1m30s", "250ms", "-3"];
        assert_eq!(
            texts.map(number),
            [0.0, 12.0, 0.5, 0.1, 2000.0, 90.0, 0.25, -3.0].map(|value| (value, true))
        );
        assert_eq!(number("5 # rare"), (5.0, false));
    }

    #[test]
    fn a_switch_is_on_only_where_eoserv_reads_it_so() {
        let is_on = |value: &str| {
            Entry { key: String::new(), value: value.into(), place: Place::default() }.is_on()
        };
        assert_eq!(["Yes", "true", "enabled", "1", "-02 x"].map(is_on), [true; 5]);
        assert_eq!(["ChangeMe", "no", "on", "0.5", "no # 1", "yes # x"].map(is_on), [false; 6]);
    }

    #[test]
    fn values_are_unescaped_once() {
        assert_eq!(unescape(r"a\tb\\n\q"), "a\tb\\n\\q");
    }
}
