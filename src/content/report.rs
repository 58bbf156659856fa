//! Problems found in a world's files, each with its place.

use std::fmt;

/// A file, and a line of it when it is text.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub file: String,
    pub line: Option<usize>,
    /// Of a value in the decoded text, which tells apart those on one line.
    pub offset: Option<usize>,
}

impl Place {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), line: None, offset: None }
    }

    pub fn line(file: impl Into<String>, line: usize) -> Self {
        Self { file: file.into(), line: Some(line), offset: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Problem {
    pub place: Place,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Names from a file end up in terminals and logs, so they must stay on one plain line.
        for c in format!("{}: {}", self.place, self.message).chars() {
            match c.is_control() {
                true => write!(f, "{}", c.escape_default())?,
                false => write!(f, "{c}")?,
            }
        }
        Ok(())
    }
}

/// Everything wrong with a world. Errors refuse it; warnings do not.
#[derive(Debug, Clone, Default)]
pub(crate) struct Report {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Errors that keep only a quest from running. A server starts with them, but takes no new one.
    pub faults: Vec<Problem>,
}

impl Report {
    pub fn error(&mut self, place: Place, message: impl Into<String>) {
        self.errors.push(Problem { place, message: message.into() });
    }

    pub fn warn(&mut self, place: Place, message: impl Into<String>) {
        self.warnings.push(Problem { place, message: message.into() });
    }

    pub fn fault(&mut self, place: Place, message: impl Into<String>) {
        self.faults.push(Problem { place, message: message.into() });
    }

    /// The value, or else the failure as an error at `place`.
    pub fn ok<T>(&mut self, place: &Place, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.error(place.clone(), message)).ok()
    }

    /// Puts problems in the order that someone fixing them reads.
    pub fn sort(&mut self) {
        for problems in [&mut self.errors, &mut self.warnings, &mut self.faults] {
            problems
                .sort_by(|a, b| (&a.place.file, a.place.line).cmp(&(&b.place.file, b.place.line)));
        }
    }
}

/// `; did you mean "x"?` when one of `known` is close to `word`.
pub(crate) fn suggestion<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(word, known).map(|best| format!("; did you mean {best:?}?"))
}

pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        let one_slip = strsim::damerau_levenshtein(&word, &other) <= 1;
        strsim::jaro_winkler(&word, &other) + f64::from(u8::from(one_slip))
    };
    let scored = known.into_iter().map(|other| (likeness(other), other));
    let (score, best) = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (score >= 0.8).then_some(best)
}

/// A suggestion, or else the whole list.
pub(crate) fn choices(word: &str, known: &[&str]) -> String {
    suggestion(word, known.iter().copied())
        .unwrap_or_else(|| format!("; use one of: {}", known.join(", ")))
}
