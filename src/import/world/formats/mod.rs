//! The file formats of the old servers.

pub(super) mod ini;
pub(super) mod json;
pub(super) mod server_pubs;
