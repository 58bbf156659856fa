//! Chairs, and how a character sits.

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::server::SitState;
use eolib::protocol::{Coords, Direction};

use crate::content::map::Map;
use crate::records::Standing;

/// Returns the ways that a chair faces, which are the sides that it is entered from.
pub fn sides(map: &Map, tile: Coords) -> &'static [Direction] {
    use Direction::*;
    match map.fixtures.spec(tile) {
        Some(MapTileSpec::ChairDown) => &[Down],
        Some(MapTileSpec::ChairLeft) => &[Left],
        Some(MapTileSpec::ChairRight) => &[Right],
        Some(MapTileSpec::ChairUp) => &[Up],
        Some(MapTileSpec::ChairDownRight) => &[Down, Right],
        // eoweb enters this chair from the right.
        Some(MapTileSpec::ChairUpLeft) => &[Up, Left, Right],
        Some(MapTileSpec::ChairAll) => &[Down, Left, Up, Right],
        _ => &[],
    }
}

pub fn sit_state(standing: &Standing, map: &Map) -> SitState {
    match standing.sitting {
        false => SitState::Stand,
        true if sides(map, standing.spot.tile).is_empty() => SitState::Floor,
        true => SitState::Chair,
    }
}
