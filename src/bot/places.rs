//! Chairs, doors and signs.

use eolib::protocol::Direction::{self, Down, Left, Right, Up};
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{DoorOpenServerPacket, SitState};

use super::path::Path;
use super::{Bot, Result, STEP_MS};
use crate::protocol::Raw;
use crate::protocol::geometry::{DIRECTIONS, ahead, at, distance};

/// Returns the sides from which eoweb lets a player onto a chair.
fn open_sides(spec: MapTileSpec) -> &'static [Direction] {
    match spec {
        MapTileSpec::ChairDown => &[Down],
        MapTileSpec::ChairLeft => &[Left],
        MapTileSpec::ChairRight => &[Right],
        MapTileSpec::ChairUp => &[Up],
        MapTileSpec::ChairDownRight => &[Down, Right],
        // eoweb opens this chair to the right, despite its name.
        MapTileSpec::ChairUpLeft => &[Up, Right],
        MapTileSpec::ChairAll => &DIRECTIONS,
        _ => &[],
    }
}

impl Bot {
    /// Walks to a side from which the chair on this tile can be entered, and sits on it.
    pub async fn sit_on_chair(&mut self, x: i32, y: i32) -> Result<()> {
        if self.look(|view| view.is_sitting()) {
            self.stand().await?;
        }
        self.rest().await?;
        let coords = at(x, y);
        let side = self.look(|view| {
            let sides = open_sides(view.map.as_ref()?.fixtures.spec(coords)?);
            sides.iter().map(|side| ahead(coords, *side)).min_by_key(|tile| {
                let is_cut_off = *tile != view.tile && Path::find(view, *tile, 0).is_none();
                (is_cut_off, distance(view.tile, *tile))
            })
        });
        let side = side.ok_or_else(|| self.fail(format!("there is no chair at ({x}, {y})")))?;
        self.walk_near(side, 0).await?;
        self.rest().await?;
        let data = ChairRequestClientPacketSitActionDataSit { coords };
        let request = ChairRequestClientPacket {
            sit_action: SitAction::Sit,
            sit_action_data: Some(ChairRequestClientPacketSitActionData::Sit(data)),
        };
        let mark = self.begin(&request, STEP_MS)?;
        self.answer(&request, mark, |client| {
            (client.view.seat == SitState::Chair).then_some(Ok(()))
        })
        .await
    }

    /// Walks next to the door on this tile and opens it, unless it stands open.
    pub async fn open_door(&mut self, x: i32, y: i32) -> Result<()> {
        let coords = at(x, y);
        self.rest().await?;
        if !self.look(|view| view.has_door(coords)) {
            return Err(self.fail(format!("there is no door at ({x}, {y})")));
        }
        self.walk_near(coords, 1).await?;
        self.rest().await?;
        let now_ms = self.now_ms();
        if self.with_client(|client| client.is_door_open(coords, now_ms)) {
            return Ok(());
        }
        let opened = |raw: &Raw| raw.read() == Some(DoorOpenServerPacket { coords });
        self.ask_until(&DoorOpenClientPacket { coords }, opened).await
    }

    /// Returns the title and text of the sign on this tile. They are in the map file, so nothing is
    /// sent.
    pub async fn read_sign(&mut self, x: i32, y: i32) -> Result<(String, String)> {
        self.rest().await?;
        let sign = self.look(|view| view.map.as_ref()?.fixtures.sign(at(x, y)).cloned());
        let sign = sign.ok_or_else(|| self.fail(format!("there is no sign at ({x}, {y})")))?;
        Ok((sign.title, sign.text))
    }
}
