//! The old server's ports, and its limits on connections.

use super::NewSettings;

pub(super) fn carry(_: &mut NewSettings<'_>) {}
