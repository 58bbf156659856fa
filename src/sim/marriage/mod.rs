//! Lawyers, priests and weddings.

use serde::{Deserialize, Serialize};

use super::{MapSim, SessionId};
use crate::packet::{Malformed, Raw};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {}

impl Request {
    pub(super) fn parse(_raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(None)
    }
}

impl MapSim {
    pub(super) fn handle_marriage(&mut self, _session: SessionId, request: Request) -> Option<()> {
        match request {}
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Chapel {}

impl MapSim {
    /// Once a second.
    pub(super) fn run_wedding(&mut self) {}
}
