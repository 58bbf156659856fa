//! Quest scripts, which are taken as they are.

use super::setup::Setup;
use super::source::Source;
use crate::content::files::Files;

/// By their paths in the new data folder.
pub(super) fn read(_source: &mut Source, _setup: &Setup) -> Files {
    Files::new()
}
