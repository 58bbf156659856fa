//! Barbers.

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
    pub(super) fn handle_barber(&mut self, _session: SessionId, request: Request) -> Option<()> {
        match request {}
    }
}
