//! Tiles, directions and how far a client sees.

use eolib::protocol::{Coords, Direction};

/// In the protocol's order.
pub(crate) const DIRECTIONS: [Direction; 4] =
    [Direction::Down, Direction::Left, Direction::Up, Direction::Right];

const VIEW: i32 = 11;

/// The isometric screen shows further towards the lower right.
pub(crate) const FURTHEST_VIEW: i32 = 14;

pub(crate) const fn at(x: i32, y: i32) -> Coords {
    Coords { x, y }
}

pub(crate) fn pair(tile: Coords) -> (i32, i32) {
    (tile.x, tile.y)
}

/// Manhattan distance.
pub(crate) fn distance(a: Coords, b: Coords) -> i32 {
    (a.x - b.x).abs() + (a.y - b.y).abs()
}

/// Not symmetric: A can see B while B cannot see A.
pub(crate) fn sees(viewer: Coords, other: Coords) -> bool {
    let lower_right = other.x > viewer.x && other.y > viewer.y;
    distance(viewer, other) <= if lower_right { FURTHEST_VIEW } else { VIEW }
}

pub(crate) fn ahead(from: Coords, direction: Direction) -> Coords {
    match direction {
        Direction::Down => at(from.x, from.y + 1),
        Direction::Left => at(from.x - 1, from.y),
        Direction::Up => at(from.x, from.y - 1),
        Direction::Right => at(from.x + 1, from.y),
        Direction::Unrecognized(_) => from,
    }
}

/// The way to a neighbouring tile; `None` for any other.
pub(crate) fn direction_to(from: Coords, to: Coords) -> Option<Direction> {
    DIRECTIONS.into_iter().find(|direction| ahead(from, *direction) == to)
}

/// Whether a client may still hold something at `other`. It forgets what is out of view only
/// about once a second, which is time enough to step away and back.
pub(crate) fn may_remember(viewer: Coords, other: Coords) -> bool {
    sees(viewer, other)
        || DIRECTIONS.into_iter().any(|direction| sees(ahead(viewer, direction), other))
}
