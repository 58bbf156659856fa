//! Problems found in a world's files, each with its place.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) use super::hints::{Hints, choices, closest, hint, suggestion};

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
    /// The suggestions for the names of shared tables and of quests' states.
    pub hints: Hints,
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
