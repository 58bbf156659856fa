//! EO+ quest scripts.

use std::path::Path;

use super::document::Table;
use super::files::Files;
use super::report::Report;
use super::{Content, Counts};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Quests;

impl Quests {
    /// Reads `quests/` of a data folder, whose other content has been loaded.
    pub(super) fn load(
        _entries: Vec<Table<'_>>,
        _files: &Files,
        _folder: &Path,
        _content: &Content,
        _report: &mut Report,
    ) -> Self {
        Self
    }

    pub(super) fn counts(&self) -> Counts {
        Counts::new()
    }
}
