//! Problems found in a world's files, each with its place.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file, and a line of it when it is text.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub file: String,
    pub line: Option<usize>,
    /// The offset of a value in the decoded text, which distinguishes values on the same line.
    pub offset: Option<usize>,
}

impl Place {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), line: None, offset: None }
    }

    pub fn line(file: impl Into<String>, line: usize) -> Self {
        Self { file: file.into(), line: Some(line), offset: None }
    }

    /// Returns the place of another line in the same file, or this place if `line` is `None`.
    pub fn on_line(&self, line: Option<usize>) -> Self {
        Self { line: line.or(self.line), ..self.clone() }
    }
}

/// Something that a problem can be reported at, such as a path or a TOML value.
pub(crate) trait Located {
    fn place(&self) -> Place;
}

impl Located for Place {
    fn place(&self) -> Place {
        self.clone()
    }
}

impl Located for Path {
    fn place(&self) -> Place {
        Place::file(self.display().to_string())
    }
}

impl Located for PathBuf {
    fn place(&self) -> Place {
        self.as_path().place()
    }
}

impl<T: Located + ?Sized> Located for &T {
    fn place(&self) -> Place {
        T::place(self)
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
    /// Errors that only disable a quest. A server starts despite them, but refuses a reload or an
    /// edit that adds one.
    pub faults: Vec<Problem>,
}

impl Report {
    pub fn error(&mut self, at: impl Located, message: impl Into<String>) {
        self.errors.push(Problem { place: at.place(), message: message.into() });
    }

    pub fn warn(&mut self, at: impl Located, message: impl Into<String>) {
        self.warnings.push(Problem { place: at.place(), message: message.into() });
    }

    pub fn fault(&mut self, at: impl Located, message: impl Into<String>) {
        self.faults.push(Problem { place: at.place(), message: message.into() });
    }

    /// Returns the value, or else reports the failure as an error.
    pub fn ok<T>(&mut self, at: &(impl Located + ?Sized), result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.error(at, message)).ok()
    }

    /// Sorts the problems by file and line, the order in which someone would fix them.
    pub fn sort(&mut self) {
        for problems in [&mut self.errors, &mut self.warnings, &mut self.faults] {
            problems
                .sort_by(|a, b| (&a.place.file, a.place.line).cmp(&(&b.place.file, b.place.line)));
        }
    }
}

/// Returns `; did you mean "x"?` when one of `known` is close to `word`.
pub(crate) fn suggestion<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(word, known).map(|best| format!("; did you mean {best:?}?"))
}

/// Returns a suggestion, or nothing if no known word is close.
pub(crate) fn hint<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggestion(word, known).unwrap_or_default()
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

/// Returns a suggestion, or the whole list of known words if none is close.
pub(crate) fn choices(word: &str, known: &[&str]) -> String {
    suggestion(word, known.iter().copied())
        .unwrap_or_else(|| format!("; use one of: {}", known.join(", ")))
}
